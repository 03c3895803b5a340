/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/status.h"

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

static struct inherited take_signals(void)
{
    struct inherited inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &inherited.mask);
    return inherited;
}

static void hand_down_signals(const struct inherited *inherited)
{
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
}

static _Noreturn void become_job(const struct words *command, const struct inherited *inherited,
                                 pid_t parent)
{
    /* SIGKILL cannot be passed on, so the kernel is asked to do it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
    hand_down_signals(inherited);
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

static void pass_on(const siginfo_t *info, pid_t job, bool is_native, struct progress *progress)
{
    if (!job_has_it_already(info, job))
        kill(job, info->si_signo);
    if (info->si_signo != SIGTSTP)
        return;
    /* Valgrind does not stop for SIGTSTP by itself. */
    if (!is_native)
        kill(job, SIGSTOP);
    if (progress != NULL)
        status_line_hide(&progress->line);
    take_default_action(SIGTSTP);
    kill(job, SIGCONT);
}

static struct job_end end_of(pid_t job, int status)
{
    if (WIFSIGNALED(status))
        return (struct job_end){job, WTERMSIG(status), 128 + WTERMSIG(status)};
    return (struct job_end){job, 0, WEXITSTATUS(status)};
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
            pass_on(&info, job, false, progress);
    }
    return end_of(job, status);
}

/* One that was meant for the job must not end us before the summary. */
static void discard_pending_signals(void)
{
    const struct timespec at_once = {0};
    sigset_t awaited = awaited_signals();
    while (sigtimedwait(&awaited, NULL, &at_once) > 0)
        continue;
}

static void give_back_signals(const struct inherited *inherited, struct progress *progress)
{
    if (progress != NULL)
        status_line_hide(&progress->line);
    discard_pending_signals();
    /* Nobody may be left to read our summary, and the job's status must not suffer for it. */
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
}

struct job_end job_run(const struct words *command, struct progress *progress)
{
    struct inherited inherited = take_signals();
    pid_t self = getpid();
    struct job_end end = {.pid = fork(), .status = STATUS_NOT_STARTED};
    if (end.pid == 0)
        become_job(command, &inherited, self);
    if (end.pid < 0)
        say("cannot start the job: %s", strerror(errno));
    else
        end = await(end.pid, progress);
    give_back_signals(&inherited, progress);
    return end;
}

/* Waits at the gate until it is being watched. Unlike read(), recv() adds nothing to its I/O. */
static _Noreturn void become_native_job(char *const *command, const struct inherited *inherited,
                                        int gate)
{
    int error = 0;
    recv(gate, &error, sizeof error, 0);
    hand_down_signals(inherited);
    execvp(command[0], command);
    error = errno;
    send(gate, &error, sizeof error, MSG_NOSIGNAL);
    _exit(STATUS_NOT_EXECUTABLE);
}

/* Returns once the job has begun its program, or has failed to. */
static struct job_end start_native_job(char *const *command, const struct inherited *inherited,
                                       struct sidecar *sidecar)
{
    int gate[2] = {-1, -1};
    int error = 0;
    pid_t job = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate) == 0 ? fork() : -1;
    if (job < 0) {
        say("cannot start the job: %s", strerror(errno));
        return (struct job_end){.pid = -1, .status = STATUS_NOT_STARTED};
    }
    close(gate[job == 0 ? 0 : 1]);
    if (job == 0)
        become_native_job(command, inherited, gate[1]);

    sidecar_watch(sidecar, job, command);
    shutdown(gate[0], SHUT_WR);
    recv(gate[0], &error, sizeof error, 0);
    close(gate[0]);
    if (error == 0)
        return (struct job_end){.pid = job};
    say("cannot run %s: %s", command[0], strerror(error));
    waitpid(job, NULL, 0);
    return (struct job_end){-1, 0, error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE};
}

/* Leaves the job unreaped, so that /proc still has its final counts. glibc's waitid() has no
 * argument for the usage. */
static bool has_ended(pid_t job, siginfo_t *end, struct rusage *usage)
{
    end->si_pid = 0;
    return syscall(SYS_waitid, P_PID, job, end, WEXITED | WNOHANG | WNOWAIT, usage) != 0 ||
           end->si_pid != 0;
}

static struct job_end await_native(pid_t job, struct sidecar *sidecar, struct progress *progress)
{
    const struct timespec at_once = {0};
    sigset_t awaited = awaited_signals();
    /* Only to wake the sidecar, which wakes by itself too. */
    int pending = signalfd(-1, &awaited, SFD_CLOEXEC);
    siginfo_t info = {0};
    struct rusage usage = {0};
    while (!has_ended(job, &info, &usage)) {
        sidecar_work(sidecar, pending);
        if (progress != NULL)
            progress_show(progress, sidecar_progress(sidecar));
        int number = sigtimedwait(&awaited, &info, &at_once);
        if (number > 0 && number != SIGCHLD)
            pass_on(&info, job, true, progress);
    }
    if (pending >= 0)
        close(pending);
    sidecar_finish(sidecar, info.si_code != CLD_EXITED, &usage);
    sidecar_write(sidecar);
    int status = 0;
    waitpid(job, &status, 0);
    return end_of(job, status);
}

struct job_end job_run_native(char *const *command, struct sidecar *sidecar,
                              struct progress *progress)
{
    struct inherited inherited = take_signals();
    struct job_end end = start_native_job(command, &inherited, sidecar);
    if (end.pid > 0)
        end = await_native(end.pid, sidecar, progress);
    give_back_signals(&inherited, progress);
    return end;
}

void job_repeat_signal(int number)
{
    /* A core of ours would only hide the job's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    take_default_action(number);
}
