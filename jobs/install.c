/* SPDX-License-Identifier: MIT */
#include "jobs/install.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "jobs/alias.h"
#include "jobs/capture.h"
#include "jobs/program.h"

#define VALGRIND_ADVICE                                                                  \
    "install Valgrind " VALGRIND_SDK_VERSION " (the package valgrind), or put the path " \
    "of its valgrind program in ALGPROF_VALGRIND"

static const struct place {
    const char *configured;
    const char *in_build_tree; /* from the executable's directory */
    const char *expected_file; /* a file that shows the directory to be the right one */
} places[] = {
    [INSTALL_PROGRAMS] = {ALGPROF_BINDIR, ".", "algprof"},
    [INSTALL_TOOL] = {ALGPROF_TOOLDIR, "../vgtool/lib", TOOL_FILE},
    [INSTALL_OWN_VALGRIND] = {ALGPROF_TOOLDIR "/bin", NULL, "valgrind"},
    [INSTALL_LIBRARIES] = {ALGPROF_LIBDIR, "../client/.libs", "libalgprof.so"},
    [INSTALL_PKG_CONFIG] = {ALGPROF_LIBDIR "/pkgconfig", NULL, "algprof.pc"},
    [INSTALL_CMAKE_PACKAGE] = {ALGPROF_LIBDIR "/cmake/algprof", NULL, "algprofConfig.cmake"},
    [INSTALL_MANUALS] = {ALGPROF_MANDIR, NULL, "man1/algprof.1"},
    [INSTALL_GSTREAMER_PLUGIN] = {ALGPROF_LIBDIR "/gstreamer-1.0", "../client/gstreamer/.libs",
                                  "libgstalgprof.so"},
    [INSTALL_MPI_LIBRARY] = {ALGPROF_LIBDIR, "../client/.libs", MPI_LIBRARY_FILE},
};

/* The relative path from ALGPROF_BINDIR to another directory, which also holds in a moved tree. */
static char *path_from_programs(const char *target)
{
    const char *from = ALGPROF_BINDIR;
    char *path = text_copy("");
    bool diverged = false;
    while (*(from += strspn(from, "/")) != '\0') {
        size_t length = strcspn(from, "/");
        target += strspn(target, "/");
        diverged |= length != strcspn(target, "/") || strncmp(from, target, length) != 0;
        from += length;
        if (diverged) {
            char *longer = text_format("%s../", path);
            free(path);
            path = longer;
        } else {
            target += length;
        }
    }
    char *whole = text_format("%s./%s", path, target);
    free(path);
    return whole;
}

static char *try_directory(const char *base, const char *relative, const char *expected_file)
{
    if (base == NULL || relative == NULL)
        return NULL;
    char *directory = path_join(base, relative);
    char *file = path_join(directory, expected_file);
    char *found = access(file, F_OK) == 0 ? realpath(directory, NULL) : NULL;
    free(file);
    free(directory);
    return found;
}

char *install_find(enum install_part part)
{
    const struct place *place = &places[part];
    char *executable = realpath("/proc/self/exe", NULL);
    char *here = executable != NULL ? path_directory(executable) : NULL;
    char *path = path_from_programs(place->configured);
    char *found = try_directory(here, path, place->expected_file);
    if (found == NULL)
        found = try_directory(here, place->in_build_tree, place->expected_file);
    if (found == NULL)
        found = try_directory(place->configured, ".", place->expected_file);
    if (found == NULL && part == INSTALL_TOOL)
        say("the Valgrind tool " TOOL_FILE " is missing from %s; run 'make install' again, and "
            "keep bin/ and libexec/ together if you move them",
            place->configured);
    free(path);
    free(here);
    free(executable);
    return found;
}

char *install_tool_for_job(void)
{
    char *directory = install_find(INSTALL_TOOL);
    return directory != NULL ? alias_if_needed(directory, ALIAS_FOR_ONE_JOB) : NULL;
}

static char *find_launcher(bool *is_own)
{
    const char *chosen = getenv("ALGPROF_VALGRIND");
    bool is_chosen = chosen != NULL && chosen[0] != '\0';
    char *own = is_chosen ? NULL : install_find(INSTALL_OWN_VALGRIND);
    *is_own = own != NULL;
    if (*is_own) {
        char *launcher = path_join(own, "valgrind");
        free(own);
        return launcher;
    }
    char *path = program_find(is_chosen ? chosen : VALGRIND_LAUNCHER);
    /* It may have moved with its environment; the version check guards against another. */
    if (path == NULL && !is_chosen)
        path = program_find("valgrind");
    if (path == NULL)
        say("Valgrind is missing: there is no %s; " VALGRIND_ADVICE,
            is_chosen ? chosen : VALGRIND_LAUNCHER);
    return path;
}

/* The core is linked into the tool, and nothing else would notice a launcher of another version. */
static bool has_our_version(const char *launcher)
{
    struct words command = {0};
    words_add(&command, launcher);
    words_add(&command, "--command-line-only=yes");
    words_add(&command, "--tool=none");
    words_add(&command, "--version");
    struct capture answer = capture_run(&command);
    words_release(&command);

    /* The dynamic linker may have complained first. */
    char *version = answer.succeeded ? strstr(answer.output, "valgrind-") : NULL;
    char *line = version != NULL ? version + strlen("valgrind-") : answer.output;
    line[strcspn(line, "\n")] = '\0';
    bool matches = version != NULL && text_equal(line, VALGRIND_SDK_VERSION);
    if (version == NULL)
        say("%s does not work as Valgrind (%s); " VALGRIND_ADVICE, launcher,
            line[0] != '\0' ? line : "it gives no version");
    else if (!matches)
        say("%s is Valgrind %s, but algprof was built for " VALGRIND_SDK_VERSION
            "; build algprof again, or " VALGRIND_ADVICE,
            launcher, line);
    free(answer.output);
    return matches;
}

char *install_launcher(void)
{
    bool is_own = false;
    char *launcher = find_launcher(&is_own);
    if (launcher == NULL || is_own || has_our_version(launcher))
        return launcher;
    free(launcher);
    return NULL;
}

char *install_vgdb(void)
{
    bool is_own = false;
    char *launcher = find_launcher(&is_own);
    if (launcher == NULL)
        return NULL;
    char *directory = path_directory(launcher);
    char *vgdb = path_join(directory, "vgdb");
    if (access(vgdb, X_OK) != 0) {
        say("%s is missing; it comes with Valgrind (AlmaLinux: the package valgrind-gdb)", vgdb);
        free(vgdb);
        vgdb = NULL;
    }
    free(directory);
    free(launcher);
    return vgdb;
}
