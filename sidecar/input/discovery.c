/* SPDX-License-Identifier: MIT */
#include "sidecar/input/discovery.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static rlim_t limit_for(const struct discovery *discovery)
{
    return WIRE_LIMIT_TAG | (uint64_t)discovery->descriptor << 32 | (uint64_t)getpid();
}

/* Sealed, since memory that can shrink would let one process end the others with SIGBUS. */
static struct wire_discovery *map(int descriptor)
{
    const size_t size = sizeof(struct wire_discovery);
    if (descriptor < 0 || descriptor > UINT16_MAX || ftruncate(descriptor, (off_t)size) != 0 ||
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)
        return NULL;
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return shared != MAP_FAILED ? shared : NULL;
}

void discovery_open(struct discovery *discovery, const char *address)
{
    discovery->descriptor = memfd_create("algprof-discovery", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    discovery->shared = map(discovery->descriptor);
    if (discovery->shared == NULL)
        return;
    discovery->shared->magic = WIRE_MAGIC;
    snprintf(discovery->shared->sidecar, sizeof discovery->shared->sidecar, "%s", address);
    getrlimit(RLIMIT_LOCKS, &discovery->limit);
    setrlimit(RLIMIT_LOCKS, &(struct rlimit){limit_for(discovery), discovery->limit.rlim_max});
}

void discovery_close(struct discovery *discovery)
{
    if (discovery->shared != NULL) {
        setrlimit(RLIMIT_LOCKS, &discovery->limit);
        munmap(discovery->shared, sizeof *discovery->shared);
    }
    if (discovery->descriptor >= 0)
        close(discovery->descriptor);
}

bool discovery_has_losses(const struct discovery *discovery)
{
    return discovery->shared != NULL && discovery->shared->has_losses;
}

struct pid_list discovery_list_processes(const struct discovery *discovery)
{
    pid_t self = getpid();
    rlim_t ours = limit_for(discovery);
    struct pid_list processes = pid_list_read("/proc");
    size_t kept = 0;
    for (size_t i = 0; i < processes.count; i++) {
        pid_t pid = processes.items[i];
        struct rlimit limit;
        if (pid != self && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_cur == ours)
            processes.items[kept++] = pid;
    }
    processes.count = kept;
    return processes;
}
