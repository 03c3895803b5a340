/* SPDX-License-Identifier: MIT */
#include "client/settings/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/settings/assignment.h"
#include "client/settings/ini_file.h"
#include "client/settings/setting_names.h"
#include "client/settings/setting_types.h"
#include "intervals/rules.h"

void algprof_settings_init(struct algprof_settings *settings)
{
    *settings = (struct algprof_settings){0};
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        const struct algprof_item item = {.setting = setting, .text = setting->default_text};
        /* A list starts empty. */
        if (!algprof_type_of(setting)->clear)
            algprof_type_of(setting)->take((char *)settings + setting->offset, &item);
    }
}

static void clear(struct algprof_settings *settings, const struct algprof_setting *setting)
{
    if (algprof_type_of(setting)->clear)
        algprof_type_of(setting)->clear((char *)settings + setting->offset);
}

void algprof_settings_release(struct algprof_settings *settings)
{
    for (size_t i = 0; i < algprof_setting_count; i++)
        clear(settings, &algprof_setting_table[i]);
}

int algprof_settings_read(struct algprof_settings *settings, const char *name, const void *bytes,
                          size_t size, struct algprof_settings_error *error)
{
    struct algprof_source source = {.name = name, .error = error};
    char *text = NULL;

    if (size > ALGPROF_SETTINGS_MAX_SIZE) {
        algprof_source_fail(&source, NULL, "too large: settings may not exceed 1 MiB");
        return -EFBIG;
    }
    int status = algprof_source_decode(&source, bytes, size, &text);
    if (status == 0)
        status = algprof_ini_read(settings, &source);
    algprof_event_list_settle(&settings->events);
    free(text);
    return status;
}

/* Reads to the end, or until the buffer is full. 0 or an errno. */
static int read_bytes(const char *path, char *bytes, size_t capacity, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int failure = 0;

    if (fd < 0)
        return errno;
    while (*size < capacity && !failure) {
        ssize_t count = read(fd, bytes + *size, capacity - *size);
        if (count == 0)
            break;
        if (count > 0)
            *size += (size_t)count;
        else if (errno != EINTR)
            failure = errno;
    }
    close(fd);
    return failure;
}

int algprof_settings_read_file(struct algprof_settings *settings, const char *path,
                               struct algprof_settings_error *error)
{
    /* One byte more shows that a file is too large, even if it is a pipe. */
    const size_t capacity = ALGPROF_SETTINGS_MAX_SIZE + 1;
    char *bytes = malloc(capacity);
    size_t size = 0;
    int failure = bytes ? read_bytes(path, bytes, capacity, &size) : ENOMEM;
    int status = 0;

    if (failure)
        status = algprof_source_fail_errno(&(struct algprof_source){.name = path, .error = error},
                                           failure);
    else
        status = algprof_settings_read(settings, path, bytes, size, error);
    free(bytes);
    return status;
}

int algprof_settings_override(struct algprof_settings *settings, const char *assignment,
                              struct algprof_settings_error *error)
{
    struct algprof_source source = {.text = assignment, .next = assignment, .error = error};
    struct algprof_key key;

    error->message[0] = '\0';
    int status = algprof_assignment_key(&source, &key);
    if (status != 0)
        return status;
    const struct algprof_setting *setting = algprof_setting_find(ALGPROF_MAIN_SECTION, key.name);
    if (setting) {
        uint32_t bit = UINT32_C(1) << (setting - algprof_setting_table);
        if (!key.adds && !(settings->overridden & bit))
            clear(settings, setting);
        settings->overridden |= bit;
    }
    status = algprof_assign(settings, setting, &source, &key);
    algprof_event_list_settle(&settings->events);
    if (status == 0 && *source.next)
        return algprof_source_fail(&source, NULL, "give each setting an -s of its own");
    return status;
}

int algprof_settings_add_function(struct algprof_settings *settings, const char *pattern,
                                  struct algprof_settings_error *error)
{
    const struct algprof_source source = {.name = "--function", .text = pattern, .error = error};
    const struct algprof_item item = {.text = pattern, .source = &source};

    /* The component would then have a name that the pattern does not match. */
    if (strstr(pattern, "<component>") || strstr(pattern, "<hook>"))
        return algprof_source_fail(
            &source, NULL,
            "named groups need a [hooks] section, with ProfiledAlgs to select among their names");

    int status = algprof_text_list_add_pattern(&settings->component_functions, &item);
    return status != 0 ? status : algprof_text_list_add_pattern(&settings->algorithms, &item);
}

bool algprof_settings_have_hooks(const struct algprof_settings *settings)
{
    return settings->component_functions.count > 0 || settings->dispatchers.count > 0 ||
           settings->event_functions.count > 0 || settings->incident_functions.count > 0;
}

bool algprof_settings_have_io(const struct algprof_settings *settings)
{
    const struct algprof_io_rules defaults = ALGPROF_IO_DEFAULTS;

    return settings->io.enable || settings->io.trace || settings->io.scope != ALGPROF_IO_AUTO ||
           settings->io.excluded.count > 0 || settings->io.included.count > 0 ||
           settings->io.most_records != defaults.most_records ||
           settings->io.most_memory != defaults.most_memory;
}

bool algprof_settings_have_native(const struct algprof_settings *settings)
{
    struct algprof_settings defaults;

    algprof_settings_init(&defaults);
    return settings->native.most_overhead != defaults.native.most_overhead ||
           settings->native.most_timeline != defaults.native.most_timeline ||
           !settings->native.cpu_time || !settings->native.io_counts ||
           !settings->native.instructions || settings->native.timeline;
}

static bool uses_section(const struct algprof_settings *settings, const char *section)
{
    if (!strcmp(section, ALGPROF_HOOKS_SECTION))
        return algprof_settings_have_hooks(settings);
    if (!strcmp(section, ALGPROF_NATIVE_SECTION))
        return algprof_settings_have_native(settings);
    return strcmp(section, ALGPROF_IO_SECTION) != 0 || algprof_settings_have_io(settings);
}

char *algprof_settings_format(const struct algprof_settings *settings)
{
    const char *section = "";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return NULL;
    for (size_t i = 0; i < algprof_setting_count; i++) {
        const struct algprof_setting *setting = &algprof_setting_table[i];
        if (!uses_section(settings, setting->section))
            continue;
        if (strcmp(section, setting->section) != 0)
            fprintf(out, "[%s]\n", setting->section);
        section = setting->section;
        fprintf(out, "%s = ", setting->name);
        algprof_type_of(setting)->write((const char *)settings + setting->offset, out);
        fputc('\n', out);
    }
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
