/* SPDX-License-Identifier: MIT */
#include "cli/scale/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"

/* It stays in our process group, so that a launcher can use the terminal and Ctrl-Z stops both. */
static _Noreturn void become_cell(const struct launch *launch, pid_t parent)
{
    /* Should we be killed, it must be able to pass the signal on to its ranks or its job. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(STATUS_NOT_STARTED);
    char *threads = text_format("%" PRIu32, launch->threads);
    if (dup2(launch->log, STDOUT_FILENO) >= 0 && dup2(launch->log, STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
        setenv("OMP_NUM_THREADS", threads, 1) == 0)
        execvp(launch->command.items[0], launch->command.items);
    int error = errno;
    say("cannot start %s: %s", launch->command.items[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

/* One that is ignored, as under nohup, would arrive all the same once it was blocked. */
static sigset_t awaited_signals(void)
{
    static const int stopping[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(stopping); i++) {
        struct sigaction action;
        if (sigaction(stopping[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, stopping[i]);
    }
    return set;
}

static struct launch_end await(pid_t child, const sigset_t *awaited)
{
    struct launch_end end = {0};
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(awaited, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        /* What comes from the keyboard has reached the child as well. */
        if (end.interruption != 0)
            kill(child, SIGKILL);
        else if (info.si_code <= 0 || number == SIGHUP)
            kill(child, number);
        end.interruption = number;
    }
    if (ended < 0)
        end.failure = text_format("was lost: %s", strerror(errno));
    else if (WIFSIGNALED(status))
        end.failure = text_format("died of a signal: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        end.failure = text_format("exited with status %d", WEXITSTATUS(status));
    return end;
}

struct launch_end launch_and_wait(const struct launch *launch)
{
    sigset_t awaited = awaited_signals();
    sigset_t before;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);

    pid_t self = getpid();
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become_cell(launch, self);
    }
    struct launch_end end = {0};
    if (child < 0)
        end.failure = text_format("could not be started: %s", strerror(errno));
    else
        end = await(child, &awaited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return end;
}
