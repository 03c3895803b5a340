/* SPDX-License-Identifier: MIT */
/* The socket over which a job's threads pass their rings, in a directory that is ours alone. */
#ifndef ALGPROF_SIDECAR_INPUT_LISTENER_H
#define ALGPROF_SIDECAR_INPUT_LISTENER_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

struct listener {
    char *directory;
    char *path;
    /* For ppoll(): one that is the owner's to set, the socket, and connections yet to send. */
    struct pollfd *watched;
    size_t watched_count;
};

/* Says why, if it fails. Close the listener either way. */
bool listener_open(struct listener *listener);
void listener_close(struct listener *listener);

/* Refuses new connections. Those that were made already are still read. */
void listener_refuse(const struct listener *listener);

/* A ring, as a descriptor that the receiver closes or as a segment. What is absent is -1. */
struct offer {
    pid_t sender;
    int descriptor;
    int segment;
};

/* Never waits. False if none has come. */
bool listener_receive(struct listener *listener, struct offer *offer);

#endif
