/* SPDX-License-Identifier: MIT */
#include "client/native/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 16 /* at AT_RANDOM */
};

bool algprof_sidecar_find(struct algprof_sidecar *sidecar)
{
    char *text = secure_getenv(WIRE_VARIABLE);

    if (!text)
        return false;
    sidecar->features = (unsigned)strtoul(text, &text, 10);
    if (*text != ':')
        return false;
    sidecar->most_overhead = strtoull(text + 1, &text, 10);
    if (*text != ':' || strlen(++text) >= sizeof sidecar->address.sun_path)
        return false;
    sidecar->address.sun_family = AF_UNIX;
    memcpy(sidecar->address.sun_path, text, strlen(text) + 1);
    return true;
}

/* The kernel's random bytes are new at each exec. They also guard the stack, so tell only a sum. */
static uint64_t image_mark(void)
{
    const unsigned char *bytes = (const unsigned char *)getauxval(AT_RANDOM);
    uint32_t mark = 0;

    for (size_t i = 0; bytes && i < RANDOM_BYTES; i++)
        mark = mark * 131 + bytes[i];
    return mark;
}

/* NULL with errno set. */
static struct wire_ring *map_ring(int memory)
{
    struct rlimit file_size;

    /* Growing a file beyond the limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof(struct wire_ring)) {
        errno = EFBIG;
        return NULL;
    }
    if (ftruncate(memory, sizeof(struct wire_ring)) != 0 ||
        fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return NULL;

    void *ring =
        mmap(NULL, sizeof(struct wire_ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

/* The message waits in the socket's backlog, so the sidecar need not be listening just now. */
static int hand_over(int memory, const struct sockaddr_un *address)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){.iov_base = &(char){0}, .iov_len = 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof memory);
    memcpy(CMSG_DATA(rights), &memory, sizeof memory);

    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return errno;
    bool sent = connect(connection, (const struct sockaddr *)address, sizeof *address) == 0 &&
                sendmsg(connection, &message, MSG_NOSIGNAL) == 1;
    int failure = sent ? 0 : errno;
    close(connection);
    return failure;
}

int algprof_channel_open(struct algprof_channel *channel, const struct algprof_sidecar *sidecar,
                         pid_t parent)
{
    int memory = memfd_create("algprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (memory < 0)
        return errno;
    *channel = (struct algprof_channel){.ring = map_ring(memory)};

    int failure = errno;
    if (channel->ring) {
        channel->ring->magic = WIRE_MAGIC;
        channel->ring->parent = (uint32_t)parent;
        channel->ring->thread = (uint32_t)syscall(SYS_gettid);
        channel->ring->image = image_mark();
        failure = hand_over(memory, &sidecar->address);
    }
    close(memory);
    if (failure)
        algprof_channel_close(channel);
    return failure;
}

void algprof_channel_close(struct algprof_channel *channel)
{
    if (channel->ring)
        munmap(channel->ring, sizeof *channel->ring);
    *channel = (struct algprof_channel){0};
}

bool algprof_channel_make_room(struct algprof_channel *channel, size_t words, size_t spare)
{
    uint64_t free_until =
        atomic_load_explicit(&channel->ring->taken, memory_order_acquire) + WIRE_RING_WORDS;
    size_t left_in_lap = WIRE_RING_WORDS - channel->written % WIRE_RING_WORDS;
    size_t padding = left_in_lap < words ? left_in_lap : 0;

    if (channel->written + padding + words + spare > free_until)
        return false;
    if (padding) {
        algprof_channel_append(channel, (struct wire_heading){WIRE_PADDING, .words = padding});
        left_in_lap = WIRE_RING_WORDS;
    }
    channel->limit = channel->written + left_in_lap;
    if (channel->limit > free_until - spare)
        channel->limit = free_until - spare;
    return true;
}
