/* SPDX-License-Identifier: MIT */
#include "client/support/warn.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "nolibc/unicode.h"

/* Signals are blocked here, so a SIGPIPE would wait, and then end the job. */
static void discard_sigpipe(void)
{
    sigset_t only_sigpipe;

    sigemptyset(&only_sigpipe);
    sigaddset(&only_sigpipe, SIGPIPE);
    sigtimedwait(&only_sigpipe, NULL, &(struct timespec){0});
}

void algprof_warn_on_stderr(const char *message)
{
    char line[2048] = "algprof: ";
    size_t length = strlen(line);

    algprof_escape(line + length, sizeof line - length, message);
    length = strlen(line);
    line[length++] = '\n';
    /* Not stdio, whose buffer, lock and orientation are the job's. */
    for (size_t done = 0; done < length;) {
        ssize_t count = write(STDERR_FILENO, line + done, length - done);
        if (count < 0 && errno == EPIPE)
            discard_sigpipe();
        if (count <= 0)
            return;
        done += (size_t)count;
    }
}
