/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/heap/allocators.h"

#include "nolibc/text.h"
#include "vgtool/core/core.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_seqmatch.h"

#define LONGEST_NAME 80

static const Allocator like_malloc = {RETURNS_BLOCK, .size = 1};
static const Allocator like_calloc = {RETURNS_BLOCK, .count = 1, .size = 2};
static const Allocator like_memalign = {RETURNS_BLOCK, .size = 2};
static const Allocator like_posix_memalign = {RETURNS_ERROR, .size = 3};
static const Allocator like_realloc = {RETURNS_BLOCK, .frees = True, .size = 2};
static const Allocator like_reallocarray = {RETURNS_BLOCK, .frees = True, .count = 2, .size = 3};
static const Allocator like_xallocx = {RETURNS_SIZE, .frees = True, .size = 2};
static const Allocator like_free = {RETURNS_NOTHING, .frees = True};
static const Allocator like_get_new_handler = {.result = RETURNS_NEW_HANDLER};
static const Allocator rust_alloc = {RETURNS_BLOCK, .size = 1, .is_of_rust = True};
static const Allocator rust_realloc = {RETURNS_BLOCK, .frees = True, .size = 4, .is_of_rust = True};
static const Allocator rust_dealloc = {RETURNS_NOTHING, .frees = True, .is_of_rust = True};

AllocatorsFound allocators_found;

/* Lists end with NULL. */
#define LIST(...) ((const HChar *const[]){__VA_ARGS__, NULL})

/* A symbol is any of the prefixes, and then any of the patterns. */
typedef struct {
    const HChar *const *prefixes;
    const HChar *const *patterns;
    const Allocator *allocator;
} Family;

static const HChar *const in_c[] = {"", "__libc_", "tc_", "je_", "_rjem_", NULL};
static const HChar *const in_rust[] = {"__rust_", "__rdl_", "__rg_", NULL};

static const Family families[] = {
    {in_c, LIST("malloc", "valloc", "pvalloc", "mallocx", "malloc_skip_new_handler"), &like_malloc},
    {in_c, LIST("calloc"), &like_calloc},
    {in_c, LIST("memalign", "aligned_alloc"), &like_memalign},
    {in_c, LIST("posix_memalign"), &like_posix_memalign},
    {in_c, LIST("realloc", "rallocx"), &like_realloc},
    {in_c, LIST("reallocarray"), &like_reallocarray},
    {in_c, LIST("xallocx"), &like_xallocx},
    {in_c, LIST("free", "cfree", "free_sized", "free_aligned_sized", "dallocx", "sdallocx"),
     &like_free},
    {LIST("tc_new", "tc_newarray"), LIST("", "_nothrow", "_aligned*"), &like_malloc},
    {LIST("tc_delete", "tc_deletearray"), LIST("", "_nothrow", "_aligned*", "_sized*"), &like_free},
    /* The placement forms of the operators are not here, since they need allocate nothing. */
    {LIST("_Znwm", "_Znam"), LIST("", "RKSt9nothrow_t*", "St11align_val_t*", "12__hot_cold_t"),
     &like_malloc},
    {LIST("_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"), LIST("", "RKSt9nothrow_t", "St11align_val_t*"),
     &like_free},
    {LIST("_ZSt15"), LIST("get_new_handlerv", "set_new_handlerPFvvE"), &like_get_new_handler},
    {in_rust, LIST("alloc", "alloc_zeroed"), &rust_alloc},
    {in_rust, LIST("realloc"), &rust_realloc},
    {in_rust, LIST("dealloc"), &rust_dealloc},
};

static Bool matches_any(const HChar *const *patterns, const HChar *text)
{
    while (*patterns && !VG_(string_match)(*patterns, text))
        patterns++;
    return *patterns != NULL;
}

static const Allocator *allocator_named(const HChar *name)
{
    for (UInt i = 0; i < sizeof families / sizeof families[0]; i++) {
        for (const HChar *const *prefix = families[i].prefixes; *prefix; prefix++) {
            const HChar *rest = algprof_text_after(name, *prefix);
            if (rest && matches_any(families[i].patterns, rest))
                return families[i].allocator;
        }
    }
    return NULL;
}

/* Later versions of Rust turn __rust_alloc into _RNvCs..._7___rustc12___rust_alloc. */
static const HChar *without_rust_mangling(const HChar *symbol)
{
    static const HChar crate[] = "7___rustc";
    const HChar *name = algprof_text_after(symbol, "_RNvC") ? VG_(strstr)(symbol, crate) : NULL;

    if (!name)
        return symbol;
    for (name += sizeof crate - 1; VG_(isdigit)(*name);)
        name++;
    return name + (*name == '_');
}

/* A clone may have lost its size argument, and then the allocator that it calls is counted. */
static Bool keeps_arguments(const Allocator *allocator, const HChar *suffix)
{
    if (VG_(strstr)(suffix, ".cold"))
        return False;
    return allocator->result == RETURNS_NOTHING ||
           (!VG_(strstr)(suffix, ".constprop") && !VG_(strstr)(suffix, ".part"));
}

/* There may be a million symbols, and this rules out nearly all. */
static Bool may_be_allocator(const HChar *name)
{
    if (algprof_text_after(name, "_Z"))
        return name[2] == 'n' || name[2] == 'd' || algprof_text_after(name, "_ZSt15");
    return algprof_text_after(name, "tc_") || VG_(strstr)(name, "alloc") ||
           VG_(strstr)(name, "free") || VG_(strstr)(name, "memalign");
}

static void note_symbol(void *found, Addr entry, const HChar *symbol)
{
    const HChar *start = without_rust_mangling(symbol);
    HChar name[LONGEST_NAME + 1];

    if (!may_be_allocator(start))
        return;

    SizeT length = VG_(strcspn)(start, ".@");
    if (length > LONGEST_NAME)
        return;
    VG_(memcpy)(name, start, length);
    name[length] = '\0';

    const Allocator *allocator = allocator_named(name);
    if (!allocator || !keeps_arguments(allocator, start + length))
        return;
    *map_at(found, entry) = (UWord)allocator;
    allocators_found.any = True;
    allocators_found.of_rust |= allocator->is_of_rust;
    allocators_found.rusts_default |= algprof_text_after(name, "__rdl_") != NULL;
}

const Allocator *allocator_at(Addr address)
{
    Object *object = object_at(address);

    if (!object->has_allocators)
        core_each_function_symbol(name_text(object->path), note_symbol, &object->allocators);
    object->has_allocators = True;
    return (const Allocator *)map_get(&object->allocators, address);
}

Bool allocator_is_in_glibc(const Function *function)
{
    return matches_any(LIST("*/libc.so.6", "*/libc-2.*.so"), name_text(function->object));
}
