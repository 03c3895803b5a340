/* SPDX-License-Identifier: MIT */
#include "sidecar/input/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"

enum {
    SOCKET_SLOT = 1,
    FIRST_CONNECTION_SLOT,
};

static void watch(struct listener *listener, int descriptor)
{
    APPEND(listener->watched, listener->watched_count, (struct pollfd){descriptor, POLLIN, 0});
}

static void remove_directory(struct listener *listener)
{
    if (listener->path != NULL) {
        unlink(listener->path);
        rmdir(listener->directory);
    }
    free(listener->path);
    free(listener->directory);
    listener->path = NULL;
    listener->directory = NULL;
}

/* Returns 0 or an errno. */
static int bind_under(struct listener *listener, int descriptor, const char *parent)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    remove_directory(listener);
    listener->directory = path_join(parent, "algprof-XXXXXX");
    if (mkdtemp(listener->directory) == NULL)
        return errno;
    listener->path = path_join(listener->directory, "socket");
    if (strlen(listener->path) >= sizeof address.sun_path)
        return ENAMETOOLONG;
    memcpy(address.sun_path, listener->path, strlen(listener->path));
    return bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
}

bool listener_open(struct listener *listener)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", getenv("XDG_RUNTIME_DIR"), "/dev/shm"};
    *listener = (struct listener){0};
    int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int error = descriptor < 0 ? errno : ENOENT;
    watch(listener, -1);
    watch(listener, descriptor);
    /* A relative path would be lost on a job that changes its directory. */
    for (size_t i = 0; i < COUNT_OF(parents) && descriptor >= 0 && error != 0; i++) {
        if (parents[i] != NULL && parents[i][0] == '/')
            error = bind_under(listener, descriptor, parents[i]);
    }
    if (error == 0 && listen(descriptor, SOMAXCONN) != 0)
        error = errno;
    if (error != 0)
        say("cannot make a socket for the job to report to: %s; set TMPDIR to a writable "
            "directory with a short path",
            strerror(error));
    return error == 0;
}

void listener_close(struct listener *listener)
{
    for (size_t i = SOCKET_SLOT; i < listener->watched_count; i++) {
        if (listener->watched[i].fd >= 0)
            close(listener->watched[i].fd);
    }
    free(listener->watched);
    remove_directory(listener);
}

void listener_refuse(const struct listener *listener)
{
    unlink(listener->path);
}

/* As recvmsg(). */
static ssize_t receive_offer(int connection, struct offer *offer)
{
    union {
        struct cmsghdr header;
        char space[CMSG_LEN(sizeof(int))]; /* the kernel closes those that do not fit */
    } control;
    struct msghdr message = {.msg_iov = &(struct iovec){&offer->segment, sizeof offer->segment},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control.space};
    struct ucred peer = {0};
    *offer = (struct offer){.descriptor = -1, .segment = -1};
    ssize_t size = recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size;

    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header != NULL && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&offer->descriptor, CMSG_DATA(header), sizeof(int));
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    offer->sender = peer.pid;
    return size;
}

static bool accept_connection(struct listener *listener)
{
    /* With no connection waiting, accept() still makes a socket, which costs more than poll(). */
    if (poll(&listener->watched[SOCKET_SLOT], 1, 0) == 0)
        return false;
    int connection = accept4(listener->watched[SOCKET_SLOT].fd, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0)
        watch(listener, connection);
    return connection >= 0;
}

bool listener_receive(struct listener *listener, struct offer *offer)
{
    ssize_t size = 0;
    size_t slot = FIRST_CONNECTION_SLOT;
    while (size <= 0 && (slot < listener->watched_count || accept_connection(listener))) {
        struct pollfd *connection = &listener->watched[slot];
        size = receive_offer(connection->fd, offer);
        if (size < 0 && errno == EAGAIN) {
            slot++;
            continue;
        }
        close(connection->fd);
        memmove(connection, connection + 1,
                (--listener->watched_count - slot) * sizeof *connection);
    }
    return size > 0;
}
