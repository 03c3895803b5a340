/* SPDX-License-Identifier: MIT */
/* The socket over which a job's threads pass their rings, in a directory that is ours alone. */
#ifndef ALGPROF_CLI_NATIVE_LISTENER_H
#define ALGPROF_CLI_NATIVE_LISTENER_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

struct listener {
    char *directory;
    char *path;
    /* For ppoll(): one that is the owner's to set, the socket, and callers who are yet to send. */
    struct pollfd *watched;
    size_t watched_count;
};

/* Says why, if it fails. Close the listener either way. */
bool listener_open(struct listener *listener);
void listener_close(struct listener *listener);

/* Never waits. Returns a descriptor that the caller closes, or -1 if none has come. */
int listener_receive(struct listener *listener, pid_t *sender);

#endif
