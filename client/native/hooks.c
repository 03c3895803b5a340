/* SPDX-License-Identifier: MIT */
#include "client/native/hooks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "client/native/wire.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    MOST_NAMES_SIZE = (WIRE_MAX_RECORD_WORDS - 1) * sizeof(uint64_t),
};

struct algprof_chunk {
    struct algprof_chunk *next;
    size_t size;
    size_t used;
};

/* Zeroed, or NULL. */
static void *allocate(struct algprof_hooks *hooks, size_t size)
{
    struct algprof_chunk *chunk = hooks->chunks;

    size += -size % _Alignof(struct algprof_hook);
    if (!chunk || chunk->size - chunk->used < size) {
        int error_number = errno;
        size_t chunk_size = size < CHUNK_SIZE / 2 ? CHUNK_SIZE : sizeof *chunk + size;
        chunk = mmap(NULL, chunk_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        errno = error_number;
        if (chunk == MAP_FAILED)
            return NULL;
        *chunk = (struct algprof_chunk){hooks->chunks, chunk_size, sizeof *chunk};
        hooks->chunks = chunk;
    }
    chunk->used += size;
    return (char *)chunk + chunk->used - size;
}

static struct algprof_hook *add(struct algprof_hooks *hooks, const char *component,
                                const char *hook)
{
    size_t component_size = strlen(component) + 1;
    size_t names_size = component_size + strlen(hook) + 1;

    if (hooks->count == WIRE_MAX_POINTS || names_size > MOST_NAMES_SIZE)
        return NULL;
    struct algprof_hook *added = allocate(hooks, sizeof *added + names_size);
    if (!added)
        return NULL;
    memcpy(added->component, component, component_size);
    added->hook = memcpy(added->component + component_size, hook, names_size - component_size);
    added->names_size = names_size;
    added->number = hooks->count++;
    added->next = hooks->first;
    hooks->first = added;
    return added;
}

static bool is_called(const struct algprof_hook *known, const char *component, const char *hook)
{
    return !strcmp(known->component, component) && !strcmp(known->hook, hook);
}

static uint32_t hash_text(uint32_t hash, const char *text)
{
    while (*text)
        hash = hash * 33 + (unsigned char)*text++;
    return hash;
}

static struct algprof_hook *find_by_name(struct algprof_hooks *hooks, const char *component,
                                         const char *hook)
{
    struct algprof_hook **place =
        &hooks->buckets[hash_text(hash_text(0, component), hook) % ALGPROF_HOOK_BUCKETS];

    while (*place && !is_called(*place, component, hook))
        place = &(*place)->next_in_bucket;
    if (!*place)
        *place = add(hooks, component, hook);
    return *place;
}

struct algprof_hook *algprof_hooks_find(struct algprof_hooks *hooks, const char *component,
                                        const char *hook)
{
    uint64_t mixed = ((uintptr_t)component + 31 * (uintptr_t)hook) * UINT64_C(0x9e3779b97f4a7c15);
    struct algprof_hook **recent = &hooks->recent[mixed >> (64 - ALGPROF_RECENT_HOOK_BITS)];

    /* The pointers are only a hint, since callers may reuse their buffers. */
    if (!*recent || !is_called(*recent, component, hook))
        *recent = find_by_name(hooks, component, hook);
    return *recent;
}

void algprof_hooks_release(struct algprof_hooks *hooks)
{
    while (hooks->chunks) {
        struct algprof_chunk *chunk = hooks->chunks;
        hooks->chunks = chunk->next;
        munmap(chunk, chunk->size);
    }
}
