/* SPDX-License-Identifier: MIT */
#include "jobs/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/status.h"

enum {
    TAIL_BYTES = 1024,
    GRACE_SECONDS = 3, /* for a job that was told to stop to write what it has */
};

void launch_add_run(struct words *words)
{
    char *self = realpath("/proc/self/exe", NULL);
    words_add(words, self != NULL ? self : "algprof");
    free(self);
    words_add(words, "run");
    /* It would push a failing job's last messages out of the log's end. */
    words_add(words, "--no-summary");
}

void launch_add_path(struct words *words, const char *option, const char *path)
{
    char *here = path[0] != '/' ? getcwd(NULL, 0) : NULL;
    words_add(words, option);
    words_add_format(words, "%s%s%s", here != NULL ? here : "", here != NULL ? "/" : "", path);
    free(here);
}

int launch_open_log(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
}

void launch_show_log(int log, const char *path)
{
    char tail[TAIL_BYTES + 1];
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t length = pread(log, tail, TAIL_BYTES, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
    if (length <= 0)
        return;
    tail[length] = '\0';
    say("%s ends with:", path);
    char *rest = tail;
    if (size > TAIL_BYTES && strchr(rest, '\n') != NULL && strchr(rest, '\n')[1] != '\0')
        strsep(&rest, "\n");
    while (rest != NULL && *rest != '\0')
        print_line(stderr, "    %s", strsep(&rest, "\n"));
}

static bool set_input(int input)
{
    return input >= 0 ? dup2(input, STDIN_FILENO) >= 0 : freopen("/dev/null", "r", stdin) != NULL;
}

static _Noreturn void exec_run(const struct launch *launch)
{
    char *threads = text_format("%" PRIu32, launch->threads);
    if (dup2(launch->log, STDOUT_FILENO) >= 0 && dup2(launch->log, STDERR_FILENO) >= 0 &&
        set_input(launch->input) &&
        (launch->threads == 0 || setenv("OMP_NUM_THREADS", threads, 1) == 0))
        execvp(launch->command.items[0], launch->command.items);
    int error = errno;
    say("cannot start %s: %s", launch->command.items[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

struct child_outcome launch_and_wait(const struct launch *launch)
{
    /* It stays in our process group, so that a launcher can use the terminal and Ctrl-Z stops both.
     * Should we be killed, it must be able to pass the signal on to its ranks or its job. */
    struct child run = {CHILD_TREE, .death_signal = SIGTERM, .deadline = launch->deadline,
                        .grace_seconds = GRACE_SECONDS};
    if (supervise_fork(&run) == 0)
        exec_run(launch);
    return supervise_outcome(&run);
}
