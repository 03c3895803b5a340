/* SPDX-License-Identifier: MIT */
/*
 * inih splits each header and each key's line. Its options are global, so they are the job's to set
 * and not ours, and any build of it cuts long lines and long names. It therefore gets one line at a
 * time, and what it cuts off is put back. It does not get a value's further lines: only the reader
 * of that kind of value can tell them from keys, as with an indented CC=gcc.
 */
#include "client/settings/ini_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/settings/lines.h"
#include "nolibc/text.h"
#include "nolibc/unicode.h"

/* A line on its way through inih. */
struct split {
    const char *line;
    const char *next_line;
    struct algprof_key found; /* in the source; a header has no value */
    char *name;               /* of the section or the key */
    char *value;
};

static char *give_line(char *buffer, int size, void *data)
{
    struct split *split = data;

    if (!split->line)
        return NULL;
    snprintf(buffer, (size_t)size, "%.*s\n", size - 2, algprof_skip_blanks(split->line));
    /* Only an -s can have a \r. It is an error, which inih would drop as a blank. */
    buffer[strcspn(buffer, "\r")] = '\0';
    split->line = split->next_line;
    split->next_line = NULL;
    return buffer;
}

static int take_parts(void *data, const char *section, const char *key, const char *value)
{
    struct split *split = data;
    const char *whole = split->found.value;

    /* Some builds of inih also call for each header, or for a line without a sign. */
    if (!key || !value)
        return 1;

    /* inih knows neither += nor the blanks of Unicode, and leaves them in the name. */
    struct algprof_slice name = algprof_line_words(whole ? key : section);
    split->name = strndup(name.start, (size_t)(name.end - name.start));
    /* It stops at its limit on lines, and at a " ;" even in quotes or between items. */
    if (whole && asprintf(&split->value, "%s%s", value, strstr(whole, value) + strlen(value)) < 0)
        split->value = NULL;
    return 1;
}

/* Hands the current line, in which a header or a key was found, to inih and on to the handler. */
static int pass_line(struct algprof_source *source, struct algprof_key found,
                     struct ini_handler handler)
{
    /* inih reports a section only with a key, so an empty one follows a header. */
    struct split split = {source->text, found.value ? NULL : "=", .found = found};
    int status = 0;

    ini_parse_stream(give_line, &split, take_parts, &split);
    /* The name was too long for inih, or the job's options made it drop the line. */
    if (!split.name || !algprof_slice_is(found.name, split.name)) {
        free(split.name);
        split.name = strndup(found.name.start, (size_t)(found.name.end - found.name.start));
    }
    if (!split.name) {
        status = algprof_source_fail_errno(source, ENOMEM);
    } else if (found.value) {
        const struct ini_entry entry = {
            .source = source,
            .line = source->line,
            .indent = algprof_line_indent(source->text),
            .key = split.name,
            .adds = found.adds,
            .value = split.value ? split.value : found.value,
        };
        status = handler.entry(handler.data, &entry);
    } else {
        status = handler.section(handler.data, source, split.name);
        algprof_source_next_line(source);
    }
    free(split.name);
    free(split.value);
    return status;
}

/* The line is checked first, since inih takes nearly anything for a name. */
static int read_line(struct algprof_source *source, struct ini_handler handler)
{
    struct algprof_key found = {0};
    const char *expected =
        handler.is_settings ? "'Key = Value' or '[algprof]'" : "'Key = Value' or '[section]'";

    if ((source->name && algprof_line_section(source->text, &found.name)) ||
        algprof_line_key(source->text, &found))
        return pass_line(source, found, handler);
    return algprof_source_fail(source, source->line, "expected %s, but found '%.*s'",
                               source->name ? expected : "Key=Value", ALGPROF_MAX_QUOTED,
                               algprof_skip_blanks(source->text));
}

int algprof_ini_read(const char *name, const void *bytes, size_t size, struct ini_handler handler,
                     struct algprof_settings_error *error)
{
    struct algprof_source source = {.name = name, .error = error};
    char *text = NULL;

    if (size > ALGPROF_SETTINGS_MAX_SIZE) {
        algprof_source_fail(&source, 0, "too large: %s may not exceed 1 MiB",
                            handler.is_settings ? "settings" : "it");
        return -EFBIG;
    }
    int status = algprof_source_decode(&source, bytes, size, &text);
    while (status == 0 && source.text) {
        const char *line = source.text;
        if (handler.statement)
            status = handler.statement(handler.data, &source);
        if (status == 0 && source.text == line)
            status = read_line(&source, handler);
    }
    if (status == 0)
        status = handler.end(handler.data, &source);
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

int algprof_ini_read_file(const char *path, struct ini_handler handler,
                          struct algprof_settings_error *error)
{
    const struct algprof_source source = {.name = path, .error = error};
    /* One byte more shows that a file is too large, even if it is a pipe. */
    const size_t capacity = ALGPROF_SETTINGS_MAX_SIZE + 1;
    char *bytes = malloc(capacity);
    size_t size = 0;
    int failure = bytes ? read_bytes(path, bytes, capacity, &size) : ENOMEM;
    int status = failure ? algprof_source_fail_errno(&source, failure)
                         : algprof_ini_read(path, bytes, size, handler, error);

    free(bytes);
    return status;
}

int algprof_ini_read_override(const char *text, struct ini_handler handler,
                              struct algprof_settings_error *error)
{
    char *copy = strdup(text);
    struct algprof_source source = {.override = text, .rest = copy, .error = error};

    error->message[0] = '\0';
    source.text = strsep(&source.rest, "\n");
    int status = copy ? read_line(&source, handler) : algprof_source_fail_errno(&source, ENOMEM);
    if (status == 0)
        status = source.text ? algprof_source_fail(&source, 0, "give each setting an -s of its own")
                             : handler.end(handler.data, &source);
    free(copy);
    return status;
}

int algprof_ini_find_key(const struct ini_entry *entry, const char *const *keys, size_t *index)
{
    unsigned least = UINT_MAX;
    char name[64];

    snprintf(name, sizeof name, "%s", entry->key);
    for (size_t i = 0; keys[i]; i++) {
        unsigned distance = algprof_text_equal_any_case(name, keys[i])
                                ? 0
                                : 1 + algprof_text_distance(name, keys[i]);
        if (distance < least) {
            least = distance;
            *index = i;
        }
    }
    if (least == 0)
        return 0;
    return algprof_source_fail(entry->source, entry->line,
                               "unknown key '%s'; the nearest valid key here is %s", name,
                               keys[*index]);
}
