/* SPDX-License-Identifier: MIT */
#include "client/native/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 16 /* at AT_RANDOM */
};

/* NULL if there is none. The sidecar may have gone, and its PID be another's. */
static struct wire_discovery *map_discovery(void)
{
    struct rlimit limit;
    struct stat status;
    char path[sizeof "/proc/4294967295/fd/65535"];

    if (getrlimit(RLIMIT_LOCKS, &limit) != 0 ||
        (limit.rlim_cur & WIRE_LIMIT_TAG_MASK) != WIRE_LIMIT_TAG || getauxval(AT_SECURE))
        return NULL;
    snprintf(path, sizeof path, "/proc/%u/fd/%u", (uint32_t)limit.rlim_cur,
             (uint16_t)(limit.rlim_cur >> 32));
    if (stat(path, &status) != 0 || status.st_size != sizeof(struct wire_discovery))
        return NULL;

    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct wire_discovery *discovery =
        mmap(NULL, sizeof *discovery, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return discovery != MAP_FAILED && discovery->magic == WIRE_MAGIC ? discovery : NULL;
}

bool algprof_sidecar_find(struct algprof_sidecar *sidecar)
{
    char *text = secure_getenv(WIRE_VARIABLE);
    const char *loss_file = secure_getenv(WIRE_LOSS_VARIABLE);

    sidecar->discovery = map_discovery();
    if (!text && sidecar->discovery)
        text = sidecar->discovery->sidecar;
    if (!text)
        return false;
    snprintf(sidecar->loss_file, sizeof sidecar->loss_file, "%s", loss_file ? loss_file : "");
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

void algprof_sidecar_report_loss(const struct algprof_sidecar *sidecar)
{
    int error_number = errno;

    if (sidecar->discovery)
        sidecar->discovery->has_losses = true;
    mknod(sidecar->loss_file, S_IFREG | DEFFILEMODE, 0);
    errno = error_number;
}

/* The kernel's random bytes are new at each exec. They guard the stack, so send only a hash. */
static uint64_t image_id(void)
{
    const unsigned char *bytes = (const unsigned char *)getauxval(AT_RANDOM);
    uint32_t id = 0;

    for (size_t i = 0; bytes && i < RANDOM_BYTES; i++)
        id = id * 131 + bytes[i];
    return id;
}

/* The memory of a ring, as one of these. The other is -1. */
struct ring_memory {
    int file;
    int segment;
};

/* NULL with errno set. */
static struct wire_ring *map_ring(struct ring_memory *memory)
{
    const size_t size = sizeof(struct wire_ring);
    struct rlimit file_size;
    void *ring = MAP_FAILED;

    /* Growing a file beyond the limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < size) {
        memory->segment = shmget(IPC_PRIVATE, size, S_IRUSR | S_IWUSR);
        if (memory->segment >= 0)
            ring = shmat(memory->segment, NULL, 0);
    } else {
        memory->file = memfd_create("algprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        if (memory->file >= 0 && ftruncate(memory->file, (off_t)size) == 0 &&
            fcntl(memory->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
            ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->file, 0);
    }
    return ring == MAP_FAILED ? NULL : ring;
}

/* The message waits in the socket's backlog, so the sidecar need not be listening just now. */
static int send_ring(struct ring_memory memory, const struct sockaddr_un *address)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory.file)] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){.iov_base = &memory.segment, .iov_len = sizeof memory.segment},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = memory.file >= 0 ? sizeof control : 0,
    };
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

    if (rights) {
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof memory.file);
        memcpy(CMSG_DATA(rights), &memory.file, sizeof memory.file);
    }

    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return errno;
    bool sent = connect(connection, (const struct sockaddr *)address, sizeof *address) == 0 &&
                sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
    int failure = sent ? 0 : errno;
    close(connection);
    return failure;
}

int algprof_channel_open(struct algprof_channel *channel, const struct algprof_sidecar *sidecar,
                         pid_t parent, uint64_t forked_at)
{
    struct ring_memory memory = {-1, -1};

    *channel = (struct algprof_channel){.ring = map_ring(&memory)};

    int failure = errno;
    if (channel->ring) {
        channel->ring->magic = WIRE_MAGIC;
        channel->ring->parent = (uint32_t)parent;
        channel->ring->thread = (uint32_t)syscall(SYS_gettid);
        channel->ring->image = image_id();
        channel->ring->forked_at = forked_at;
        failure = send_ring(memory, &sidecar->address);
    }
    if (memory.file >= 0)
        close(memory.file);
    if (failure && memory.segment >= 0)
        shmctl(memory.segment, IPC_RMID, NULL);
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
