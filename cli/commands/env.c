/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "base/escape.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"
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

/* The shell supplies the old value, so the lines can be saved in a start-up file. */
static void print_prepend(const char *variable, const char *directory)
{
    if (directory == NULL || is_system_directory(directory))
        return;
    char *quoted = escape_shell(directory);
    /* For man an empty entry means the default places; for the others, the current directory. */
    if (text_equal(variable, "MANPATH"))
        printf("export %s=%s:\"${%s-}\"\n", variable, quoted, variable);
    else
        printf("export %s=%s\"${%s:+:$%s}\"\n", variable, quoted, variable, variable);
    free(quoted);
}

static void print_part(const char *variable, enum install_part part)
{
    char *directory = install_find(part);
    print_prepend(variable, directory);
    free(directory);
}

static void print_lines(const char *tool, const char *launcher)
{
    char *quoted = escape_shell(tool);
    printf("export VALGRIND_LIB=%s\n", quoted);
    free(quoted);

    char *valgrind = path_directory(launcher);
    print_prepend("PATH", valgrind);
    free(valgrind);
    print_part("PATH", INSTALL_PROGRAMS);
    print_part("PKG_CONFIG_PATH", INSTALL_PKG_CONFIG);
    print_part("LD_LIBRARY_PATH", INSTALL_LIBRARIES);
    print_part("GST_PLUGIN_PATH", INSTALL_GSTREAMER_PLUGIN);
    print_part("MANPATH", INSTALL_MANUALS);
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
    int status = launcher != NULL ? STATUS_OK : STATUS_FAILED;
    if (launcher != NULL)
        print_lines(tool, launcher);
    free(launcher);
    free(tool);
    return status;
}

const struct command command_env = {
    .name = "env",
    .run = env_main,
    .summary = "print the shell lines that set up a private installation",
    .usage = {"eval \"$(algprof env)\""},
    .description =
        "Prints lines that set up sh, bash or zsh for this installation, wherever it is. After "
        "them, 'valgrind --tool=algprof', 'algprof', 'pkg-config algprof', 'man algprof' and "
        "programs that are linked with libalgprof all work. 'algprof run' does not need them.",
};
