/* SPDX-License-Identifier: MIT */
#include "jobs/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/message.h"
#include "base/status.h"
#include "jobs/processes.h"

#define LOOK_SECONDS 0.1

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
    /* It would push a failing job's last words out of the end of the log. */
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

double launch_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* It stays in our process group, so that a launcher can use the terminal and Ctrl-Z stops both. */
static _Noreturn void become_run(const struct launch *launch, pid_t parent)
{
    /* Should we be killed, it must be able to pass the signal on to its ranks or its job. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(STATUS_NOT_STARTED);
    char *threads = text_format("%" PRIu32, launch->threads);
    if (dup2(launch->log, STDOUT_FILENO) >= 0 && dup2(launch->log, STDERR_FILENO) >= 0 &&
        dup2(launch->input >= 0 ? launch->input : open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
        (launch->threads == 0 || setenv("OMP_NUM_THREADS", threads, 1) == 0))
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

/* 0 if none has come by then; for a time of 0, it waits until one does. */
static int await_signal(const sigset_t *awaited, siginfo_t *info, double until)
{
    if (until == 0)
        return sigwaitinfo(awaited, info);
    double left = fmax(0, until - launch_clock());
    struct timespec timeout = {(time_t)left, (long)(1e9 * (left - floor(left)))};
    int number = sigtimedwait(awaited, info, &timeout);
    return number < 0 && errno == EAGAIN ? 0 : number;
}

/* Processes that were told to stop. A script would leave its children running. */
struct family {
    pid_t *members; /* the first is our child */
    size_t count;
    double until; /* when they are killed */
};

static void stop_descendants(struct family *family, pid_t child)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    family->members = process_with_descendants(child, &family->count);
    family->until = launch_clock() + GRACE_SECONDS;
    for (size_t i = 0; i < family->count; i++)
        kill(family->members[i], SIGTERM);
}

/* Once our child has gone, the rest are ours, or their parents' who are. */
static void await_descendants(struct family *family, const sigset_t *awaited)
{
    for (size_t i = 1; i < family->count; i++) {
        siginfo_t info;
        while (waitpid(family->members[i], NULL, WNOHANG) == 0) {
            if (await_signal(awaited, &info, family->until) == 0) {
                kill(family->members[i], SIGKILL);
                family->until = launch_clock() + LOOK_SECONDS;
            }
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    free(family->members);
}

static double next_look(const struct launch *launch, const struct family *family)
{
    double soon = launch_clock() + LOOK_SECONDS;
    if (family->count > 0)
        return family->until;
    return launch->has_enough != NULL && (launch->deadline == 0 || soon < launch->deadline)
               ? soon
               : launch->deadline;
}

static void look(const struct launch *launch, pid_t child, struct family *family,
                 struct launch_end *end)
{
    if (family->count > 0) {
        kill(child, SIGKILL);
        family->until = launch_clock() + LOOK_SECONDS;
        return;
    }
    end->is_late = launch->deadline > 0 && launch_clock() >= launch->deadline;
    end->had_enough =
        !end->is_late && launch->has_enough != NULL && launch->has_enough(launch->context);
    if (end->is_late || end->had_enough)
        stop_descendants(family, child);
}

static struct launch_end await(const struct launch *launch, pid_t child, const sigset_t *awaited)
{
    struct launch_end end = {0};
    struct family family = {0};
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
        siginfo_t info;
        int number = await_signal(awaited, &info, next_look(launch, &family));
        if (number == 0)
            look(launch, child, &family, &end);
        if (number <= 0 || number == SIGCHLD)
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
    await_descendants(&family, awaited);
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
        become_run(launch, self);
    }
    struct launch_end end = {0};
    if (child < 0)
        end.failure = text_format("could not be started: %s", strerror(errno));
    else
        end = await(launch, child, &awaited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return end;
}
