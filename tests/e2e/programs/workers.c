/* SPDX-License-Identifier: MIT */
/* Starts a worker, and ends it in the way that the argument names. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static pid_t worker;

FUNCTION void task(void)
{
    BURN(100);
}

static void pass_on(int number)
{
    kill(worker, number);
}

static void work(const char *how, int ready)
{
    setpgid(0, 0);
    if (strcmp(how, "kill_idle") != 0)
        task();
    if (strcmp(how, "crash") == 0)
        raise(SIGABRT);
    close(ready);
    alarm(100);
    pause();
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    int ready[2];
    char nothing = 0;
    task();
    if (pipe(ready) != 0 || (worker = fork()) < 0)
        return 1;
    if (worker == 0)
        work(how, ready[1]);
    close(ready[1]);
    if (read(ready[0], &nothing, 1) != 0)
        return 1;

    if (strcmp(how, "wait") == 0) {
        signal(SIGTERM, pass_on);
        printf("%d %d\n", getpid(), worker);
        fflush(stdout);
    } else if (strcmp(how, "user") == 0) {
        kill(worker, SIGUSR1);
    } else {
        kill(strcmp(how, "group") == 0 ? -worker : worker, how[0] == 'k' ? SIGKILL : SIGTERM);
    }
    return wait(NULL) != worker;
}
