/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/platform.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/format.h"
#include "nolibc/libc_version.h"
#include "sidecar/costs/dump.h"

/* The pieces of a file of /proc, one at a time. */
struct pieces {
    FILE *file;
    char *text;
    size_t capacity;
};

static struct pieces open_pieces(pid_t pid, const char *name)
{
    char *path = text_format("/proc/%d/%s", pid, name);
    struct pieces pieces = {.file = fopen(path, "re")};
    free(path);
    return pieces;
}

static bool next_piece(struct pieces *pieces, char end)
{
    return pieces->file != NULL &&
           getdelim(&pieces->text, &pieces->capacity, end, pieces->file) > 0;
}

static void close_pieces(struct pieces *pieces)
{
    if (pieces->file != NULL)
        fclose(pieces->file);
    free(pieces->text);
}

static bool find_library(struct platform *platform, pid_t pid)
{
    struct pieces maps = open_pieces(pid, "maps");
    bool is_found = false;
    while (!is_found && next_piece(&maps, '\n')) {
        const char *path = strchr(text_trim(maps.text), '/');
        is_found = path != NULL && algprof_is_libc(path_base(path));
        if (is_found)
            names_add(&platform->libraries, path);
    }
    close_pieces(&maps);
    return is_found;
}

static void find_tunables(struct platform *platform, pid_t pid)
{
    struct pieces variables = open_pieces(pid, "environ");
    struct names parts = {0};
    while (next_piece(&variables, '\0')) {
        const char *value = text_after(variables.text, FORMAT_TUNABLES "=");
        /* Before 2.39, glibc writes zeros over the colons. */
        if (parts.count > 0 && text_after(variables.text, "glibc.") == NULL)
            break;
        if (value != NULL || parts.count > 0)
            names_add(&parts, value != NULL ? value : variables.text);
    }
    char *tunables = names_join(&parts, ":");
    if (variables.text != NULL)
        names_add(&platform->tunables, tunables);
    free(tunables);
    names_release(&parts);
    close_pieces(&variables);
}

bool platform_look_at(struct platform *platform, pid_t pid)
{
    find_tunables(platform, pid);
    return find_library(platform, pid);
}

static void put_setup(FILE *journal, const char *key, const char *value)
{
    fprintf(journal, "setup\t%s", key);
    dump_put_field(journal, value != NULL && value[0] != '\0' ? value : FORMAT_UNSET);
    fputc('\n', journal);
}

static void put_features(FILE *journal)
{
    struct pieces lines = {.file = fopen("/proc/cpuinfo", "re")};
    char *colon = NULL;
    while (colon == NULL && next_piece(&lines, '\n'))
        colon = text_after(lines.text, "flags") != NULL ? strchr(lines.text, ':') : NULL;
    if (colon != NULL)
        put_setup(journal, FORMAT_CPU_FEATURES, text_trim(colon + 1));
    close_pieces(&lines);
}

static void put_library(FILE *journal, const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return;
    char *bytes = memory_zeroed(ALGPROF_LIBC_SEARCHED + 1, 1);
    char buffer[ALGPROF_LIBC_VERSION_SIZE];
    struct algprof_text version = algprof_text_start(buffer, sizeof buffer);
    algprof_libc_version(&version, path_base(path), bytes,
                         fread(bytes, 1, ALGPROF_LIBC_SEARCHED, file));
    put_setup(journal, FORMAT_LIBC, buffer);
    free(bytes);
    fclose(file);
}

void platform_write(const struct platform *platform, FILE *journal)
{
    struct platform own = {0};
    find_library(&own, getpid());
    const struct names *libraries =
        platform->libraries.count > 0 ? &platform->libraries : &own.libraries;
    put_features(journal);
    for (size_t i = 0; i < libraries->count; i++)
        put_library(journal, libraries->texts[i]);
    for (size_t i = 0; i < platform->tunables.count; i++)
        put_setup(journal, FORMAT_TUNABLES, platform->tunables.texts[i]);
    if (platform->tunables.count == 0)
        put_setup(journal, FORMAT_TUNABLES, getenv(FORMAT_TUNABLES));
    platform_release(&own);
}

void platform_release(struct platform *platform)
{
    names_release(&platform->libraries);
    names_release(&platform->tunables);
}
