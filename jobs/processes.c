/* SPDX-License-Identifier: MIT */
#include "jobs/processes.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

struct proc_reader proc_reader_open(pid_t pid, const char *name)
{
    char *path = text_format("/proc/%d/%s", pid, name);
    struct proc_reader reader = {.file = fopen(path, "re")};
    free(path);
    return reader;
}

bool proc_reader_next(struct proc_reader *reader, char end)
{
    return reader->file != NULL &&
           getdelim(&reader->text, &reader->capacity, end, reader->file) > 0;
}

char *proc_reader_find(struct proc_reader *reader, const char *text)
{
    char *found = NULL;
    while (found == NULL && proc_reader_next(reader, '\n'))
        found = strstr(reader->text, text);
    return found;
}

void proc_reader_close(struct proc_reader *reader)
{
    if (reader->file != NULL)
        fclose(reader->file);
    free(reader->text);
}

struct pid_list pid_list_read(const char *path)
{
    struct pid_list list = {0};
    DIR *directory = opendir(path);
    if (directory == NULL)
        return list;
    for (const struct dirent *entry = NULL; (entry = readdir(directory)) != NULL;) {
        uint64_t id = 0;
        if (text_to_number(entry->d_name, &id))
            APPEND(list.items, list.count, (pid_t)id);
    }
    closedir(directory);
    return list;
}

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

pid_t process_parent(pid_t pid)
{
    struct proc_reader status = proc_reader_open(pid, "status");
    const char *line = proc_reader_find(&status, "PPid:\t");
    pid_t parent = line != NULL ? (pid_t)strtol(line + strlen("PPid:"), NULL, 10) : 0;
    proc_reader_close(&status);
    return parent;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    do
        pid = process_parent(pid);
    while (pid > 0 && pid != ancestor);
    return pid == ancestor;
}

struct pid_list process_with_descendants(pid_t pid)
{
    struct pid_list all = pid_list_read("/proc");
    struct pid_list tree = {0};
    APPEND(tree.items, tree.count, pid);
    for (size_t i = 0; i < all.count; i++) {
        if (descends_from(all.items[i], pid))
            APPEND(tree.items, tree.count, all.items[i]);
    }
    free(all.items);
    return tree;
}

/* The job's TMPDIR or --vgdb-prefix may differ from ours, but it has one of the files mapped. */
char *process_vgdb_prefix(pid_t pid)
{
    char marker[64];
    snprintf(marker, sizeof marker, "-shared-mem-vgdb-%d-", pid);
    struct proc_reader maps = proc_reader_open(pid, "maps");
    const char *end = proc_reader_find(&maps, marker);
    const char *start = end != NULL ? strchr(maps.text, '/') : NULL;
    char *prefix = start != NULL ? text_format("%.*s", (int)(end - start), start) : NULL;
    proc_reader_close(&maps);
    return prefix;
}
