/* SPDX-License-Identifier: MIT */
#include "sidecar/input/discovery.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static rlim_t limit_for(const struct board *board)
{
    return WIRE_LIMIT_TAG | (uint64_t)board->descriptor << 32 | (uint64_t)getpid();
}

/* Sealed, since memory that can shrink would let one process end the others with SIGBUS. */
static struct wire_board *map(int descriptor)
{
    const size_t size = sizeof(struct wire_board);
    if (descriptor < 0 || descriptor > UINT16_MAX || ftruncate(descriptor, (off_t)size) != 0 ||
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)
        return NULL;
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return shared != MAP_FAILED ? shared : NULL;
}

void board_open(struct board *board, const char *address)
{
    board->descriptor = memfd_create("algprof-board", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    board->shared = map(board->descriptor);
    if (board->shared == NULL)
        return;
    board->shared->magic = WIRE_MAGIC;
    snprintf(board->shared->sidecar, sizeof board->shared->sidecar, "%s", address);
    getrlimit(RLIMIT_LOCKS, &board->limit);
    setrlimit(RLIMIT_LOCKS, &(struct rlimit){limit_for(board), board->limit.rlim_max});
}

void board_close(struct board *board)
{
    if (board->shared != NULL) {
        setrlimit(RLIMIT_LOCKS, &board->limit);
        munmap(board->shared, sizeof *board->shared);
    }
    if (board->descriptor >= 0)
        close(board->descriptor);
}

bool board_has_losses(const struct board *board)
{
    return board->shared != NULL && board->shared->has_losses;
}

void board_list_processes(const struct board *board, struct pid_list *processes)
{
    pid_t self = getpid();
    rlim_t ours = limit_for(board);
    size_t kept = processes->count;
    proc_list_processes(processes);
    for (size_t i = kept; i < processes->count; i++) {
        pid_t pid = processes->items[i];
        struct rlimit limit;
        if (pid != self && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_cur == ours)
            processes->items[kept++] = pid;
    }
    processes->count = kept;
}
