/* SPDX-License-Identifier: MIT */
#include "cli/native/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/install.h"
#include "cli/message.h"
#include "cli/mpi.h"
#include "dumps/text.h"

/* The dynamic linker splits LD_PRELOAD at spaces and colons, expands $NAMES, and has no escape.
 * Such a directory is named by a descriptor that stays open for as long as we run. */
static char *path_for_preloading(const char *directory)
{
    if (strpbrk(directory, " :$") == NULL)
        return path_join(directory, MPI_LIBRARY_FILE);
    int descriptor = open(directory, O_PATH | O_CLOEXEC);
    if (descriptor < 0) {
        say("warning: calls to MPI are not timed: %s: %s", directory, strerror(errno));
        return NULL;
    }
    return text_format("/proc/%d/fd/%d/" MPI_LIBRARY_FILE, getpid(), descriptor);
}

static void set_list(const char *variable, const char *first, const char *second)
{
    bool has_both = first != NULL && first[0] != '\0' && second != NULL && second[0] != '\0';
    char *value = text_format("%s%s%s", first != NULL ? first : "", has_both ? ":" : "",
                              second != NULL ? second : "");
    if (setenv(variable, value, 1) != 0)
        memory_exhausted();
    free(value);
}

static void explain_absence(void)
{
    struct mpi_rank rank = mpi_rank_find();
    if (rank.has_number && rank.number == 0)
        say("warning: calls to MPI are not timed, since " MPI_LIBRARY_FILE " is missing; build "
            "algprof with Open MPI's development files (Debian: libopenmpi-dev)");
}

void preload_mpi_library(void)
{
    const char *choice = getenv("ALGPROF_MPI");
    if (choice != NULL && text_equal(choice, "no"))
        return;
    char *directory = install_find(INSTALL_MPI_LIBRARY);
    if (directory == NULL) {
        explain_absence();
        return;
    }
    char *path = path_for_preloading(directory);
    if (path != NULL) {
        /* The user's come first, since one may need to. */
        set_list("LD_PRELOAD", getenv("LD_PRELOAD"), path);
        /* ASan aborts if any library comes before it, lest that has a malloc. Ours has none. */
        set_list("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
    }
    free(path);
    free(directory);
}
