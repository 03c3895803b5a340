/* SPDX-License-Identifier: MIT */
#include "jobs/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/status.h"

static _Noreturn void become(const struct words *command, int output)
{
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    unsetenv("VALGRIND_LIB");
    unsetenv("VALGRIND_OPTS");
    execv(command->items[0], command->items);
    fputs(strerror(errno), stderr);
    _exit(STATUS_NOT_FOUND);
}

static char *read_all(int descriptor)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = fdopen(descriptor, "r");
    if (stream == NULL)
        memory_exhausted();
    if (getdelim(&text, &size, '\0', stream) < 0) {
        free(text);
        text = text_copy("");
    }
    fclose(stream);
    return text;
}

static struct capture run_and_wait(const struct words *command)
{
    int ends[2];
    if (pipe(ends) != 0)
        return (struct capture){false, text_copy(strerror(errno))};
    pid_t child = fork();
    if (child == 0)
        become(command, ends[1]);
    if (child < 0)
        dprintf(ends[1], "%s", strerror(errno));
    close(ends[1]);

    struct capture capture = {.output = read_all(ends[0])};
    int status = 0;
    capture.succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    return capture;
}

struct capture capture_run(const struct words *command)
{
    /* If our parent left SIGCHLD ignored, there would be no status to wait for. */
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    struct capture capture = run_and_wait(command);
    signal(SIGCHLD, inherited);
    return capture;
}
