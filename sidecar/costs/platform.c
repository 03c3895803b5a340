/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/platform.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/format.h"
#include "jobs/processes.h"
#include "nolibc/libc_version.h"
#include "sidecar/costs/dump.h"

static bool find_library(struct platform *platform, pid_t pid)
{
    struct proc_reader maps = proc_reader_open(pid, "maps");
    bool is_found = false;
    while (!is_found && proc_reader_next(&maps, '\n')) {
        const char *path = strchr(text_trim(maps.text), '/');
        is_found = path != NULL && algprof_is_libc(path_base(path));
        if (is_found)
            names_add(&platform->libraries, path);
    }
    proc_reader_close(&maps);
    return is_found;
}

static void find_tunables(struct platform *platform, pid_t pid)
{
    struct proc_reader variables = proc_reader_open(pid, "environ");
    struct names parts = {0};
    while (proc_reader_next(&variables, '\0')) {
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
    proc_reader_close(&variables);
}

bool platform_add_process(struct platform *platform, pid_t pid)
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
    struct proc_reader lines = {.file = fopen("/proc/cpuinfo", "re")};
    char *flags = proc_reader_find(&lines, "flags\t\t:");
    if (flags != NULL)
        put_setup(journal, FORMAT_CPU_FEATURES, text_trim(strchr(flags, ':') + 1));
    proc_reader_close(&lines);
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
