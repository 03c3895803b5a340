/* SPDX-License-Identifier: MIT */
#include "client/mpi/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Asks for a loaded object: that with an address in it, or else the next after `skip` others. */
struct object {
    uintptr_t address;
    size_t skip;
    uintptr_t start; /* of the segment with the address */
    uintptr_t end;
    char path[PATH_MAX];
};

static int match_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct object *object = data;
    bool matches = object->address == 0 && object->skip-- == 0;
    for (size_t i = 0; i < info->dlpi_phnum && !matches; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        matches = segment->p_type == PT_LOAD && object->address - start < segment->p_memsz;
        if (matches) {
            object->start = start;
            object->end = start + segment->p_memsz;
        }
    }
    if (matches)
        snprintf(object->path, sizeof object->path, "%s", info->dlpi_name);
    return matches;
}

static bool are_in_one_object(const void *a, const void *b)
{
    Dl_info first;
    Dl_info second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/* Looks in the object and in the libraries that it needs. */
static void *find_from(const struct object *object, const char *name)
{
    static const char in_this_library = 1;
    void *handle = object->path[0] != '\0' ? dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle == NULL)
        return NULL;
    void *function = dlsym(handle, name);
    dlclose(handle);
    return are_in_one_object(function, &in_this_library) ? NULL : function;
}

/* A plug-in that was loaded with RTLD_LOCAL has an MPI that others do not see. Another plug-in
 * may have another, such as a solver's serial stand-in. */
static void *find_local(struct binding *binding, const char *name, const void *caller)
{
    struct object object = {.address = (uintptr_t)caller};
    void *function = NULL;
    if (dl_iterate_phdr(match_object, &object)) {
        binding->start = object.start;
        binding->end = object.end;
        function = find_from(&object, name);
    }
    /* After a tail call, the address is that of the caller's caller. */
    for (size_t i = 0; function == NULL; i++) {
        object = (struct object){.skip = i};
        if (!dl_iterate_phdr(match_object, &object))
            break;
        function = find_from(&object, name);
    }
    return function;
}

/* Also keeps the function's library loaded, since the binding outlives any plug-in. */
static void *open_mpi_of(const void *function)
{
    Dl_info info;
    void *handle = dladdr(function, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_open_mpi =
        handle != NULL && are_in_one_object(function, dlsym(handle, "ompi_mpi_comm_world"));
    return is_open_mpi ? handle : NULL;
}

static int fail(void)
{
    return MPI_ERR_OTHER;
}

__attribute__((noinline)) static const struct binding *bind(binding_list *list, const char *name,
                                                            const void *caller)
{
    static const struct binding absent = {.function = (any_function *)fail};
    static _Thread_local struct binding without_memory;
    struct binding found = {.end = UINTPTR_MAX};
    void *function = dlsym(RTLD_NEXT, name);
    if (function == NULL)
        function = find_local(&found, name, caller);
    if (function != NULL)
        found.open_mpi = open_mpi_of(function);
    /* Clears our errors, so that the job's own dlerror() does not see them. */
    dlerror();
    if (function == NULL)
        return &absent;

    found.function = (any_function *)function;
    struct binding *kept = malloc(sizeof *kept);
    if (kept == NULL) {
        without_memory = found;
        return &without_memory;
    }
    *kept = found;
    while (!atomic_compare_exchange_weak(list, &kept->next, kept))
        continue;
    return kept;
}

const struct binding *binding_find(binding_list *list, const char *name, const void *caller)
{
    const struct binding *binding = NULL;
    /* The oldest binding wins, as in the dynamic linker: MPI_Init makes Open MPI visible to all. */
    for (const struct binding *each = atomic_load(list); each != NULL; each = each->next) {
        if (each->start <= (uintptr_t)caller && (uintptr_t)caller < each->end)
            binding = each;
    }
    if (binding == NULL) {
        int saved = errno;
        binding = bind(list, name, caller);
        errno = saved;
    }
    return binding;
}
