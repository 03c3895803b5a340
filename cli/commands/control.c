/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"
#include "jobs/capture.h"
#include "jobs/install.h"
#include "jobs/processes.h"

enum {
    ANSWER_SECONDS = 30
};

static struct keywords list_actions(void)
{
    struct keywords actions = {.heading = "Actions:"};
    keywords_add(&actions, "status", "say what is being collected, and what has been collected");
    keywords_add(&actions, "on", "start to collect everything, on every thread");
    keywords_add(&actions, "off", "undo 'on'; what the job's settings select is still collected");
    keywords_add(&actions, "zero", "discard the costs that were collected since the last dump");
    keywords_add(&actions, "dump",
                 "write those costs as a dump, with the LABEL as one of its causes");
    return actions;
}

static bool is_action(const char *name)
{
    struct keywords actions = list_actions();
    bool is_known = names_find(&actions.names, name) != NOT_FOUND;
    keywords_release(&actions);
    return is_known;
}

/* Prints the tool's lines, and returns whether it did as it was asked. */
static bool relay_answer(pid_t pid, struct capture answer)
{
    bool ok = answer.succeeded;
    bool answered = false;
    char *rest = answer.output;
    while (rest != NULL) {
        const char *line = strsep(&rest, "\n");
        const char *error = text_after(line, "error: ");
        if (line[0] == '\0' || text_after(line, "sending command ") != NULL)
            continue;
        if (error != NULL || !answer.succeeded)
            say("process %d: %s", pid, error != NULL ? error : line);
        else
            print_line(stdout, "%s", line);
        ok &= error == NULL;
        answered = true;
    }
    if (!answer.succeeded || !answered)
        say("process %d did not answer. It may have ended or been stopped; and while it waits in a "
            "system call, vgdb needs permission to use ptrace (see kernel.yama.ptrace_scope)",
            pid);
    return ok && answered;
}

static bool control_process(const char *vgdb, pid_t pid, const char *request)
{
    char *prefix = process_vgdb_prefix(pid);
    if (prefix == NULL) {
        say("process %d takes no commands: it has only just started, or was given --vgdb=no", pid);
        return false;
    }
    struct words command = {0};
    words_add(&command, vgdb);
    words_add_format(&command, "--pid=%d", pid);
    words_add_format(&command, "--vgdb-prefix=%s", prefix);
    words_add_format(&command, "--cmd-time-out=%d", ANSWER_SECONDS);
    words_add(&command, request);
    struct capture answer = capture_run(&command);
    bool ok = relay_answer(pid, answer);
    free(answer.output);
    words_release(&command);
    free(prefix);
    return ok;
}

static bool control_whole_job(const char *vgdb, pid_t supervisor, const char *request)
{
    size_t controlled = 0;
    bool ok = true;
    struct pid_list tree = process_with_descendants(supervisor);
    for (size_t i = 0; i < tree.count; i++) {
        if (tree.items[i] != getpid() && process_runs(tree.items[i], TOOL_FILE)) {
            ok &= control_process(vgdb, tree.items[i], request);
            controlled++;
        }
    }
    if (controlled == 0)
        say("process %d is algprof, but has no job running", supervisor);
    free(tree.items);
    return ok && controlled > 0;
}

static bool control(const char *vgdb, pid_t pid, const char *request)
{
    if (process_runs(pid, TOOL_FILE))
        return control_process(vgdb, pid, request);
    if (process_runs(pid, "algprof"))
        return control_whole_job(vgdb, pid, request);
    if (errno == EACCES || errno == EPERM)
        say("process %d belongs to another user", pid);
    else if (errno != 0)
        say("there is no process %d", pid);
    else
        say("process %d is not an algprof job; give the PID of 'algprof run', or of a process "
            "under it",
            pid);
    return false;
}

static int control_main(int argc, char **argv)
{
    uint64_t pid = 0;
    if (argc > 1 && is_help_option(argv[1])) {
        help_print(&command_control, stdout);
        return STATUS_OK;
    }
    if (argc < 3)
        return usage_error("control", "give a PID and one of status, on, off, zero and dump");
    if (!text_to_number(argv[1], &pid) || pid == 0 || pid > INT_MAX)
        return usage_error("control", "'%s' is not a PID", argv[1]);
    if (!is_action(argv[2]))
        return usage_error("control", "'%s' is none of status, on, off, zero and dump", argv[2]);
    if (argc > (text_equal(argv[2], "dump") ? 4 : 3))
        return usage_error("control", "too many arguments");

    char *vgdb = install_vgdb();
    char *request = argc > 3 ? text_format("%s %s", argv[2], argv[3]) : text_copy(argv[2]);
    bool ok = vgdb != NULL && control(vgdb, (pid_t)pid, request);
    free(request);
    free(vgdb);
    return ok ? STATUS_OK : STATUS_FAILED;
}

const struct command command_control = {
    .name = "control",
    .run = control_main,
    .summary = "tell a running job to collect, to stop or to dump",
    .usage = {"algprof control PID status|on|off|zero|dump [LABEL]"},
    .description = "Sends a command to a running job. PID is one of the job's processes. To reach "
                   "all of them, give the PID of 'algprof run'.",
    .list_keywords = list_actions,
    .keyword_operand = 1,
};
