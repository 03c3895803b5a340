/* SPDX-License-Identifier: MIT */
#include "jobs/processes.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/run/directory.h"

bool process_runs(pid_t pid, const char *file_name)
{
    char link[64];
    char target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (readlink(link, target, sizeof target - 1) < 0)
        return false;
    errno = 0;
    /* A job may outlive the installation that started it. */
    const char *rest = text_after(path_base(target), file_name);
    return rest != NULL && (rest[0] == '\0' || text_equal(rest, " (deleted)"));
}

/* The first line of one of its files in /proc that holds `text`; the caller frees it. */
static char *find_line(pid_t pid, const char *name, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    struct read_error ignored;
    struct source source;
    source_open(&source, path, 0, &ignored);
    char *line = NULL;
    do
        line = source_line(&source);
    while (line != NULL && strstr(line, text) == NULL);
    line = line != NULL ? text_copy(line) : NULL;
    source_close(&source);
    return line;
}

static pid_t parent_of(pid_t pid)
{
    char *line = find_line(pid, "status", "PPid:\t");
    pid_t parent = line != NULL ? (pid_t)strtol(line + strlen("PPid:"), NULL, 10) : 0;
    free(line);
    return parent;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    do
        pid = parent_of(pid);
    while (pid > 0 && pid != ancestor);
    return pid == ancestor;
}

pid_t *process_with_descendants(pid_t pid, size_t *count)
{
    struct names entries = {0};
    directory_list("/proc", "", &entries);
    pid_t *tree = memory_zeroed(entries.count + 1, sizeof *tree);
    tree[0] = pid;
    *count = 1;
    for (size_t i = 0; i < entries.count; i++) {
        uint64_t other = 0;
        if (text_to_number(entries.texts[i], &other) && descends_from((pid_t)other, pid))
            tree[(*count)++] = (pid_t)other;
    }
    names_release(&entries);
    return tree;
}

/* The job's TMPDIR or --vgdb-prefix may differ from ours, but it has one of the files mapped. */
char *process_vgdb_prefix(pid_t pid)
{
    char marker[64];
    snprintf(marker, sizeof marker, "-shared-mem-vgdb-%d-", pid);
    char *line = find_line(pid, "maps", marker);
    const char *start = line != NULL ? strchr(line, '/') : NULL;
    const char *end = start != NULL ? strstr(start, marker) : NULL;
    char *prefix = end != NULL ? text_format("%.*s", (int)(end - start), start) : NULL;
    free(line);
    return prefix;
}
