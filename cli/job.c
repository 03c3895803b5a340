/* SPDX-License-Identifier: MIT */
#include "cli/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"

enum {
    PROGRESS_NANOSECONDS = 250000000
};

/* What the job is to inherit from our parent. */
struct inherited {
    sigset_t mask;
    sighandler_t on_child;
};

static sigset_t awaited_signals(void)
{
    /* These two stop us only for our own use of the terminal. */
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGTTIN);
    sigdelset(&set, SIGTTOU);
    return set;
}

static _Noreturn void become_job(const struct words *command, const struct inherited *inherited,
                                 pid_t parent)
{
    /* SIGKILL cannot be passed on, so the kernel is asked to do it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execv(command->items[0], command->items);
    say("cannot start %s: %s", command->items[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

static bool job_has_it_already(const siginfo_t *info, pid_t job)
{
    /* From a process. The job may have signalled its whole group, and our own write may fail. */
    if (info->si_code <= 0)
        return info->si_pid == job || info->si_pid == getpid();
    /* A hang-up goes to the session's leader alone; Ctrl-C and the like go to the whole group. */
    if (info->si_signo == SIGHUP && getsid(0) == getpid())
        return false;
    return getpgid(job) == getpgrp() && info->si_signo != SIGALRM;
}

static void take_default_action(int number)
{
    sigset_t only;
    sigset_t before;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, &before);
    raise(number);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void pass_on(const siginfo_t *info, pid_t job, struct progress *progress)
{
    if (!job_has_it_already(info, job))
        kill(job, info->si_signo);
    if (info->si_signo != SIGTSTP)
        return;
    /* Valgrind does not stop for SIGTSTP by itself. */
    kill(job, SIGSTOP);
    if (progress != NULL)
        status_line_hide(&progress->line);
    take_default_action(SIGTSTP);
    kill(job, SIGCONT);
}

static struct job_end await(pid_t job, struct progress *progress)
{
    const struct timespec tick = {.tv_nsec = PROGRESS_NANOSECONDS};
    sigset_t awaited = awaited_signals();
    int status = 0;
    while (waitpid(job, &status, WNOHANG) == 0) {
        if (progress != NULL)
            progress_update(progress);
        siginfo_t info;
        int number = sigtimedwait(&awaited, &info, progress != NULL ? &tick : NULL);
        if (number > 0 && number != SIGCHLD)
            pass_on(&info, job, progress);
    }
    if (WIFSIGNALED(status))
        return (struct job_end){job, WTERMSIG(status), 128 + WTERMSIG(status)};
    return (struct job_end){job, 0, WEXITSTATUS(status)};
}

/* One that was meant for the job must not end us before the summary. */
static void discard_pending_signals(void)
{
    const struct timespec at_once = {0};
    sigset_t awaited = awaited_signals();
    while (sigtimedwait(&awaited, NULL, &at_once) > 0)
        continue;
}

struct job_end job_run(const struct words *command, struct progress *progress)
{
    struct inherited inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &inherited.mask);

    pid_t self = getpid();
    struct job_end end = {.pid = fork(), .status = STATUS_NOT_STARTED};
    if (end.pid == 0)
        become_job(command, &inherited, self);
    if (end.pid < 0)
        say("cannot start the job: %s", strerror(errno));
    else
        end = await(end.pid, progress);

    if (progress != NULL)
        status_line_hide(&progress->line);
    discard_pending_signals();
    /* Nobody may be left to read our summary, and the job's status must not suffer for it. */
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
    return end;
}

void job_repeat_signal(int number)
{
    /* A core of ours would only hide the job's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    take_default_action(number);
}
