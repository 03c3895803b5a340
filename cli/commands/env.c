/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"
#include "jobs/alias.h"
#include "jobs/install.h"

/* Putting one of these first would change what every other program finds. */
static bool is_system_directory(const char *directory)
{
    static const char *const directories[] = {"/usr/bin", "/usr/lib", "/usr/lib64",
                                              "/usr/lib/x86_64-linux-gnu", "/usr/share/man"};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        if (text_equal(directory, directories[i]))
            return true;
    }
    return false;
}

static void print_export(const char *variable, const char *directory)
{
    char *quoted = escape_shell(directory);
    /* The shell supplies the old value, so the lines can be saved in a start-up file. For man an
     * empty entry means the default places; for the others, the current directory. */
    if (text_equal(variable, "MANPATH"))
        printf("export %s=%s:\"${%s-}\"\n", variable, quoted, variable);
    else if (text_ends_with(variable, "PATH"))
        printf("export %s=%s\"${%s:+:$%s}\"\n", variable, quoted, variable, variable);
    else
        printf("export %s=%s\n", variable, quoted);
    free(quoted);
}

/* Prints all the lines or none. */
static bool print_lines(const char *tool, const char *launcher)
{
    struct {
        const char *variable;
        char *directory;
    } lines[] = {
        {"VALGRIND_LIB", text_copy(tool)},
        {"PATH", path_directory(launcher)},
        {"PATH", install_find(INSTALL_PROGRAMS)},
        {"PKG_CONFIG_PATH", install_find(INSTALL_PKG_CONFIG)},
        {"algprof_DIR", install_find(INSTALL_CMAKE_PACKAGE)},
        {"LD_LIBRARY_PATH", install_find(INSTALL_LIBRARIES)},
        {"GST_PLUGIN_PATH", install_find(INSTALL_GSTREAMER_PLUGIN)},
        {"MANPATH", install_find(INSTALL_MANUALS)},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(lines); i++) {
        if (lines[i].directory == NULL)
            continue;
        lines[i].directory = alias_if_needed(lines[i].directory, ALIAS_TO_KEEP);
        ok = strchr(lines[i].directory, ':') == NULL;
        if (!ok)
            say("a search path cannot hold the colon in %s; move algprof, or set XDG_CACHE_HOME to "
                "a directory of yours with a plain name, where it can make a link",
                lines[i].directory);
    }
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (ok && lines[i].directory != NULL && !is_system_directory(lines[i].directory))
            print_export(lines[i].variable, lines[i].directory);
        free(lines[i].directory);
    }
    return ok;
}

static int env_main(int argc, char **argv)
{
    if (argc > 1 && !is_help_option(argv[1]))
        return usage_error("env", "env takes no arguments");
    if (argc > 1) {
        help_print(&command_env, stdout);
        return STATUS_OK;
    }
    char *tool = install_find(INSTALL_TOOL);
    char *launcher = tool != NULL ? install_launcher() : NULL;
    bool ok = launcher != NULL && print_lines(tool, launcher);
    free(launcher);
    free(tool);
    return ok ? STATUS_OK : STATUS_FAILED;
}

const struct command command_env = {
    .name = "env",
    .run = env_main,
    .summary = "print the shell lines that set up a private installation",
    .usage = {"eval \"$(algprof env)\""},
    .description =
        "Prints lines that set up sh, bash or zsh for this installation, wherever it is. After "
        "them, 'valgrind --tool=algprof', 'algprof', 'pkg-config algprof', CMake's "
        "'find_package(algprof)', 'man algprof' and programs that are linked with libalgprof all "
        "work. 'algprof run' does not need them.",
};
