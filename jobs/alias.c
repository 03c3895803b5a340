/* SPDX-License-Identifier: MIT */
#include "jobs/alias.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/slots.h"
#include "base/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-@"

/* The length of the path up to the end of its last name that needs quoting, or 0. */
static size_t length_to_replace(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && strchr(PLAIN_CHARACTERS, path[length - 1]) != NULL)
        length--;
    return length > 0 ? length + strcspn(path + length, "/") : 0;
}

static bool is_own_plain_directory(const char *path)
{
    struct stat status;
    return path != NULL && path[0] == '/' && length_to_replace(path) == 0 &&
           stat(path, &status) == 0 && status.st_uid == geteuid();
}

static char *cache_directory(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (is_own_plain_directory(chosen))
        return text_copy(chosen);
    if (!is_own_plain_directory(home))
        return NULL;
    char *cache = path_join(home, ".cache");
    if (mkdir(cache, S_IRWXU) == 0 || is_own_plain_directory(cache))
        return cache;
    free(cache);
    return NULL;
}

/* Programs are loaded through the link, so one that another user made is not used. */
static char *make_link(const char *directory, const char *target)
{
    char *link = text_format("%s/algprof-%016" PRIx64, directory,
                             hash_bytes(geteuid(), target, strlen(target)));
    struct stat status;
    if ((symlink(target, link) == 0 || errno == EEXIST) && lstat(link, &status) == 0 &&
        status.st_uid == geteuid() && paths_are_one_file(link, target))
        return link;
    free(link);
    return NULL;
}

char *alias_if_needed(char *path, enum alias_use use)
{
    size_t length = length_to_replace(path);
    if (length == 0 || path[0] != '/')
        return path;
    char *target = text_format("%.*s", (int)length, path);
    char *cache = cache_directory();
    char *link = cache != NULL ? make_link(cache, target) : NULL;
    if (link == NULL && use == ALIAS_FOR_ONE_JOB)
        link = make_link("/tmp", target);
    char *alias = text_format("%s%s", link != NULL ? link : target, path + length);
    free(link);
    free(cache);
    free(target);
    free(path);
    return alias;
}
