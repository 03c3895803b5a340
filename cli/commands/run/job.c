/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/job.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"
#include "base/status.h"

static pid_t fork_job(struct child *job, struct progress *progress)
{
    job->kind = CHILD_JOB;
    job->line = progress != NULL ? &progress->line : NULL;
    if (supervise_fork(job) < 0)
        say("cannot start the job: %s", strerror(job->error));
    return job->pid;
}

static void follow_journals(void *progress, int descriptor)
{
    progress_update(progress);
    ppoll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1,
          &(struct timespec){.tv_nsec = PROGRESS_NANOSECONDS}, NULL);
}

struct child_end job_run(const struct words *command, struct progress *progress)
{
    /* SIGKILL cannot be passed on, and Valgrind does not stop for SIGTSTP by itself. */
    struct child job = {.death_signal = SIGKILL,
                        .ignores_sigtstp = true,
                        .work = progress != NULL ? follow_journals : NULL,
                        .context = progress};
    if (fork_job(&job, progress) != 0)
        return supervise_reap(&job);
    execv(command->items[0], command->items);
    say("cannot start %s: %s", command->items[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

/* First waits until the sidecar watches. Unlike read(), recv() adds nothing to the job's I/O. */
static _Noreturn void exec_native_job(char *const *command, int channel)
{
    int error = 0;
    recv(channel, &error, sizeof error, 0);
    execvp(command[0], command);
    error = errno;
    send(channel, &error, sizeof error, MSG_NOSIGNAL);
    _exit(STATUS_NOT_EXECUTABLE);
}

/* Ends that wait. Returns 0 once the job runs its program, or else the errno of its exec. */
static int start_job(int channel)
{
    int error = 0;
    shutdown(channel, SHUT_WR);
    recv(channel, &error, sizeof error, 0);
    close(channel);
    return error;
}

struct native_work {
    struct sidecar *sidecar;
    struct progress *progress;
};

static void let_sidecar_work(void *context, int descriptor)
{
    const struct native_work *work = context;
    sidecar_work(work->sidecar, descriptor);
    if (work->progress != NULL)
        progress_show(work->progress, sidecar_progress(work->sidecar));
}

struct child_end job_run_native(char *const *command, struct sidecar *sidecar,
                                struct progress *progress)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
        say("cannot start the job: %s", strerror(errno));
        return (struct child_end){-1, 0, STATUS_NOT_STARTED};
    }
    struct native_work work = {sidecar, progress};
    struct child job = {.work = let_sidecar_work, .context = &work};
    if (fork_job(&job, progress) < 0)
        return supervise_reap(&job);
    close(sockets[job.pid == 0 ? 0 : 1]);
    if (job.pid == 0)
        exec_native_job(command, sockets[1]);

    sidecar_watch(sidecar, job.pid, command);
    int error = start_job(sockets[0]);
    if (error != 0) {
        say("cannot run %s: %s", command[0], strerror(error));
        job.work = NULL;
        supervise_reap(&job);
        return (struct child_end){-1, 0,
                                  error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE};
    }
    supervise_wait(&job);
    sidecar_finish(sidecar, job.was_killed, &job.usage);
    return supervise_reap(&job);
}
