/* SPDX-License-Identifier: MIT */
/*
 * The files and directories that this process has read from, so that it never writes over one. They
 * are known by device and inode, and so under any name or link. There is no lock.
 */
#ifndef ALGPROF_BASE_INPUTS_H
#define ALGPROF_BASE_INPUTS_H

#include <sys/stat.h>

#include "base/table.h"

static inline struct key file_key(const struct stat *status)
{
    return (struct key){(uint32_t)(status->st_dev >> 32), (uint32_t)status->st_dev, status->st_ino};
}

/* A path that is NULL, or names nothing, is ignored. */
void inputs_add(const char *path);
/* The same for one of many names, which is looked up only once inputs_have() is called. */
void inputs_mention(const char *path);
/* The files that a job's words name: as FILE, NAME=FILE or -xFILE, or inside a script. `command`
 * ends with NULL, or is NULL. */
void inputs_add_command(char *const *command);
bool inputs_have(const char *path);

#endif
