/* SPDX-License-Identifier: MIT */
#include "sidecar/input/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "jobs/install.h"
#include "jobs/mpi.h"

#define LIBRARIES "LD_PRELOAD"
#define SANITIZER_OPTIONS "ASAN_OPTIONS"

/* The dynamic linker splits LD_PRELOAD at spaces and colons, expands $NAMES, and has no escape. */
static char *path_for_preloading(struct preload *preload, const char *directory)
{
    if (strpbrk(directory, " :$") == NULL)
        return path_join(directory, MPI_LIBRARY_FILE);
    preload->directory = open(directory, O_PATH | O_CLOEXEC);
    if (preload->directory < 0) {
        say("warning: calls to MPI are not timed: %s: %s", directory, strerror(errno));
        return NULL;
    }
    return text_format("/proc/%d/fd/%d/" MPI_LIBRARY_FILE, getpid(), preload->directory);
}

static char *copy_of(const char *variable)
{
    const char *value = getenv(variable);
    return value != NULL ? text_copy(value) : NULL;
}

/* Either part may be NULL. */
static void set_list(const char *variable, const char *first, const char *second)
{
    const char *sole = first != NULL ? first : second;
    char *both = first != NULL && second != NULL ? text_format("%s:%s", first, second) : NULL;
    if (sole == NULL)
        unsetenv(variable);
    else if (setenv(variable, both != NULL ? both : sole, 1) != 0)
        memory_exhausted();
    free(both);
}

static char *find_library(struct preload *preload)
{
    char *directory = install_find(INSTALL_MPI_LIBRARY);
    char *path = directory != NULL ? path_for_preloading(preload, directory) : NULL;
    struct mpi_rank rank = mpi_rank_find();
    if (directory == NULL && rank.has_number && rank.number == 0)
        say("warning: calls to MPI are not timed, since " MPI_LIBRARY_FILE " is missing; build "
            "algprof with Open MPI's development files (Debian: libopenmpi-dev)");
    free(directory);
    return path;
}

struct preload preload_begin(void)
{
    struct preload preload = {.directory = -1};
    const char *choice = getenv("ALGPROF_MPI");
    char *path = choice != NULL && text_equal(choice, "no") ? NULL : find_library(&preload);
    if (path == NULL)
        return preload;
    preload.is_on = true;
    preload.libraries = copy_of(LIBRARIES);
    preload.sanitizer_options = copy_of(SANITIZER_OPTIONS);
    /* The user's libraries stay in front, since one of them may have to be first. */
    set_list(LIBRARIES, preload.libraries, path);
    /* ASan aborts if any library comes before it, in case that has a malloc. Ours has none. */
    set_list(SANITIZER_OPTIONS, "verify_asan_link_order=0", preload.sanitizer_options);
    free(path);
    return preload;
}

void preload_end(struct preload *preload)
{
    if (preload->is_on) {
        set_list(LIBRARIES, preload->libraries, NULL);
        set_list(SANITIZER_OPTIONS, preload->sanitizer_options, NULL);
    }
    if (preload->directory >= 0)
        close(preload->directory);
    free(preload->libraries);
    free(preload->sanitizer_options);
}
