/* SPDX-License-Identifier: MIT */
/* What /proc says about other processes. It says nothing of one that has gone or is hidden. */
#ifndef ALGPROF_JOBS_PROCESSES_H
#define ALGPROF_JOBS_PROCESSES_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Reads one of a process's files in pieces. */
struct proc_reader {
    FILE *file;
    char *text; /* the latest piece */
    size_t capacity;
};

struct proc_reader proc_reader_open(pid_t pid, const char *name);
bool proc_reader_next(struct proc_reader *reader, char end);
/* Reads on to a line that holds `text`, and returns where it does, or NULL. */
char *proc_reader_find(struct proc_reader *reader, const char *text);
void proc_reader_close(struct proc_reader *reader);

/* All zero is empty. The owner frees the items. */
struct pid_list {
    pid_t *items;
    size_t count;
};

/* The processes or threads that a directory of /proc holds. */
struct pid_list pid_list_read(const char *path);

/* Whether its executable has this file name. If not, errno is 0 or says why that is unknown. */
bool process_runs(pid_t pid, const char *file_name);
/* 0 if that is not known. */
pid_t process_parent(pid_t pid);
/* The process itself comes first. */
struct pid_list process_with_descendants(pid_t pid);

/* How the names of its gdbserver's files start, which the caller frees; NULL if it has none. */
char *process_vgdb_prefix(pid_t pid);

#endif
