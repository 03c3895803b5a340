/* SPDX-License-Identifier: MIT */
#include "jobs/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/status.h"
#include "jobs/supervise.h"

static _Noreturn void exec_command(const struct words *command, int output)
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

struct capture capture_run(const struct words *command)
{
    int ends[2];
    if (pipe(ends) != 0)
        return (struct capture){false, text_copy(strerror(errno))};
    struct child child = {.kind = CHILD_PLAIN};
    if (supervise_fork(&child) == 0)
        exec_command(command, ends[1]);
    if (child.pid < 0)
        dprintf(ends[1], "%s", strerror(child.error));
    close(ends[1]);

    char *output = read_all(ends[0]);
    return (struct capture){supervise_reap(&child).status == 0, output};
}
