/* SPDX-License-Identifier: MIT */
#include "jobs/supervise.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/status.h"

#define SECONDS_BETWEEN_KILLS 0.1

static const struct timespec at_once = {0};

double supervise_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static sigset_t awaited_signals(enum child_kind kind)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    if (kind == CHILD_JOB) {
        /* These two stop us only for our own use of the terminal. */
        sigfillset(&set);
        sigdelset(&set, SIGTTIN);
        sigdelset(&set, SIGTTOU);
    } else if (kind != CHILD_PLAIN) {
        sigaddset(&set, SIGCHLD);
        /* One that is ignored, as under nohup, would arrive all the same once it was blocked. */
        for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
            struct sigaction action;
            if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
                sigaddset(&set, interruptions[i]);
        }
    }
    if (kind == CHILD_GROUP)
        sigaddset(&set, SIGALRM);
    return set;
}

pid_t supervise_fork(struct child *child)
{
    /* If our parent left SIGCHLD ignored, there would be no status to wait for. */
    child->inherited_on_child = signal(SIGCHLD, SIG_DFL);
    child->awaited = awaited_signals(child->kind);
    sigprocmask(SIG_BLOCK, &child->awaited, &child->inherited_mask);

    pid_t parent = getpid();
    child->pid = fork();
    if (child->pid < 0)
        child->error = errno;
    /* Both sides do it, since either may run first. */
    if (child->pid >= 0 && child->kind == CHILD_GROUP)
        setpgid(child->pid, child->pid);
    if (child->pid != 0)
        return child->pid;

    prctl(PR_SET_PDEATHSIG, child->death_signal);
    if (child->death_signal != 0 && getppid() != parent)
        _exit(STATUS_NOT_STARTED);
    if (child->kind == CHILD_JOB)
        signal(SIGCHLD, child->inherited_on_child);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
    return 0;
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

static void pass_on(const struct child *job, const siginfo_t *info)
{
    if (!job_has_it_already(info, job->pid))
        kill(job->pid, info->si_signo);
    if (info->si_signo != SIGTSTP)
        return;
    if (job->ignores_sigtstp)
        kill(job->pid, SIGSTOP);
    if (job->line != NULL)
        status_line_hide(job->line);
    take_default_action(SIGTSTP);
    kill(job->pid, SIGCONT);
}

static void send_signal(const struct child *child, int number)
{
    kill(child->kind == CHILD_GROUP ? -child->pid : child->pid, number);
}

static void begin_grace(struct child *child)
{
    child->is_stopping = true;
    child->deadline = supervise_clock() + child->grace_seconds;
}

static void interrupt(struct child *child, const siginfo_t *info)
{
    bool is_group = child->kind == CHILD_GROUP;
    /* What comes from the keyboard has reached the rest of our own group as well. */
    bool has_it_already = !is_group && info->si_code > 0 && info->si_signo != SIGHUP;
    if (is_group ? child->is_stopping : child->interruption != 0)
        send_signal(child, SIGKILL);
    else if (!has_it_already)
        send_signal(child, info->si_signo);
    child->interruption = info->si_signo;
    if (is_group)
        begin_grace(child);
}

static void pass_deadline(struct child *child)
{
    if (child->is_stopping) {
        send_signal(child, SIGKILL);
        child->deadline = supervise_clock() + SECONDS_BETWEEN_KILLS;
        return;
    }
    if (child->kind == CHILD_GROUP) {
        send_signal(child, SIGTERM);
    } else {
        /* A script would leave its children running. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        child->tree = process_with_descendants(child->pid);
        for (size_t i = 0; i < child->tree.count; i++)
            kill(child->tree.items[i], SIGTERM);
    }
    child->is_late = true;
    begin_grace(child);
}

/* 0 at the deadline, and negative if there is nothing to do. */
static int await_signal(const struct child *child, siginfo_t *info)
{
    if (child->deadline == 0)
        return sigtimedwait(&child->awaited, info, child->work != NULL ? &at_once : NULL);
    double left = fmax(0, child->deadline - supervise_clock());
    struct timespec timeout = {(time_t)left, (long)(1e9 * (left - floor(left)))};
    int number = sigtimedwait(&child->awaited, info, &timeout);
    return number < 0 && errno == EAGAIN ? 0 : number;
}

/* glibc's waitid() has no argument for the usage. */
static bool has_ended(struct child *child)
{
    siginfo_t info = {0};
    int options = WEXITED | WNOWAIT | (child->kind != CHILD_PLAIN ? WNOHANG : 0);
    long result = syscall(SYS_waitid, P_PID, child->pid, &info, options, &child->usage);
    child->was_killed = info.si_code != CLD_EXITED;
    return result != 0 || info.si_pid != 0;
}

void supervise_wait(struct child *child)
{
    /* Only to wake the work, which wakes by itself too. */
    int pending = child->work != NULL ? signalfd(-1, &child->awaited, SFD_CLOEXEC) : -1;
    while (child->pid > 0 && !has_ended(child)) {
        if (child->work != NULL)
            child->work(child->context, pending);
        siginfo_t info;
        int number = await_signal(child, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (child->kind == CHILD_JOB)
            pass_on(child, &info);
        else if (number == 0 || number == SIGALRM)
            pass_deadline(child);
        else
            interrupt(child, &info);
    }
    if (pending >= 0)
        close(pending);
}

/* As a subreaper, we become the parent of each descendant whose own parent has gone. */
static void await_descendants(struct child *child)
{
    for (size_t i = 1; i < child->tree.count; i++) {
        siginfo_t info;
        while (waitpid(child->tree.items[i], NULL, WNOHANG) == 0) {
            if (await_signal(child, &info) == 0) {
                kill(child->tree.items[i], SIGKILL);
                child->deadline = supervise_clock() + SECONDS_BETWEEN_KILLS;
            }
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    free(child->tree.items);
}

static void stop_passing_signals(const struct child *job)
{
    if (job->line != NULL)
        status_line_hide(job->line);
    /* One that was meant for the job must not end us before the summary. */
    while (sigtimedwait(&job->awaited, NULL, &at_once) > 0)
        continue;
    /* Nobody may be left to read our summary, and the job's status must not suffer for it. */
    signal(SIGPIPE, SIG_IGN);
}

struct child_end supervise_reap(struct child *child)
{
    supervise_wait(child);
    /* While it is a zombie, its id is still that of its group and of no other. */
    if (child->kind == CHILD_GROUP && child->is_stopping)
        send_signal(child, SIGKILL);
    int status = W_EXITCODE(STATUS_NOT_STARTED, 0);
    if (child->pid > 0 && waitpid(child->pid, &status, 0) < 0)
        child->error = errno;
    if (child->kind == CHILD_TREE)
        await_descendants(child);
    if (child->kind == CHILD_JOB)
        stop_passing_signals(child);
    signal(SIGCHLD, child->inherited_on_child);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);

    if (WIFSIGNALED(status))
        return (struct child_end){child->pid, WTERMSIG(status), 128 + WTERMSIG(status)};
    return (struct child_end){child->pid, 0, WEXITSTATUS(status)};
}

struct child_outcome supervise_outcome(struct child *child)
{
    struct child_end end = supervise_reap(child);
    char *failure = NULL;
    if (end.pid < 0)
        failure = text_format("could not be started: %s", strerror(child->error));
    else if (child->error != 0)
        failure = text_format("was lost: %s", strerror(child->error));
    else if (end.signal != 0)
        failure = text_format("died of a signal: %s", strsignal(end.signal));
    else if (end.status != 0)
        failure = text_format("exited with status %d", end.status);
    return (struct child_outcome){failure, child->interruption, child->is_late};
}

void job_repeat_signal(int number)
{
    /* A core of ours would only hide the job's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    take_default_action(number);
}
