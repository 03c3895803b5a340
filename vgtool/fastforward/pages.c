/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/pages.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/decode.h"
#include "vgtool/base/memory.h"
#include "vgtool/fastforward/breakpoints.h"
#include "vgtool/fastforward/native.h"

#include "pub_tool_oset.h"
#include "pub_tool_rangemap.h"
#include "pub_tool_vkiscnums.h"

#define BREAKPOINT 0xcc
#define JUMP_SIZE 5
#define PKEY_DISABLE_ACCESS 1

#define READ_AND_RUN (VKI_PROT_READ | VKI_PROT_EXEC)
#define READ_AND_WRITE (VKI_PROT_READ | VKI_PROT_WRITE)

typedef enum {
    PAGE_UNSCANNED,
    PAGE_CLEAN,
    PAGE_PATCHED,
    PAGE_BREAKPOINTS, /* its sites have the processor's own */
    PAGE_UNPATCHED,   /* translated, but only because of its sites */
    PAGE_TRANSLATED,
    PAGE_SHARED, /* translated whatever its protection, since another mapping may change it */
} PageState;

typedef struct {
    Addr address;
    UChar kinds;
    UChar patch_size; /* 0 while the job's own bytes are there */
    UChar original[JUMP_SIZE];
} Site;

typedef struct {
    Addr address; /* or 0 */
    UChar state, kinds;
} CacheEntry;

static RangeMap *states;
static OSet *sites;
static Word key = -1;
static Bool has_stopped_patching;

/* A thread stops at the same few addresses over and over. Any change empties this. */
static CacheEntry recent[64];

void pages_init(Bool may_patch)
{
    states = VG_(newRangeMap)(VG_(malloc), "algprof.pages", VG_(free), PAGE_UNSCANNED);
    sites =
        VG_(OSetGen_Create)(offsetof(Site, address), NULL, VG_(malloc), "algprof.sites", VG_(free));
    if (may_patch)
        key = ARCH_SYSCALL(__NR_pkey_alloc, 0, PKEY_DISABLE_ACCESS);
}

/* `end` is lowered to where the state changes. */
static PageState state_from(Addr address, Addr *end)
{
    UWord first;
    UWord last;
    UWord state;

    VG_(lookupRangeMap)(&first, &last, &state, states, address);
    if (last < *end)
        *end = last + 1;
    return state;
}

static PageState state_at(Addr address)
{
    return state_from(address, &(Addr){0});
}

static const CacheEntry *look_up(Addr address)
{
    CacheEntry *entry = &recent[address % (sizeof recent / sizeof recent[0])];

    if (entry->address != address || address == 0) {
        const Site *site = VG_(OSetGen_Lookup)(sites, &address);
        *entry = (CacheEntry){address, state_at(address), site ? site->kinds : 0};
    }
    return entry;
}

static void forget_recent(void)
{
    VG_(memset)(recent, 0, sizeof recent);
}

static void set_state(Addr start, Addr end, PageState state)
{
    forget_recent();
    breakpoints_remove(start, end);
    VG_(bindRangeMap)(states, start, end - 1, state);
}

static Site *first_site(Addr start, Addr end)
{
    VG_(OSetGen_ResetIterAt)(sites, &start);
    Site *site = VG_(OSetGen_Next)(sites);
    return site && site->address < end ? site : NULL;
}

#define FOR_EACH_SITE(start, end) \
    for (Site *site = first_site(start, end); site; site = first_site(site->address + 1, end))

static Bool protect(Addr start, Addr end, UInt protection)
{
    return ARCH_SYSCALL(__NR_mprotect, start, end - start, protection) == 0;
}

static Bool protect_page(Addr page, UInt protection, Word page_key)
{
    return ARCH_SYSCALL(__NR_pkey_mprotect, page, VKI_PAGE_SIZE, protection, page_key) == 0;
}

/* For this thread alone. */
static void allow_access(Bool is_allowed)
{
    UInt rights;

    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    rights = (rights & ~(3U << 2 * key)) | (UInt)!is_allowed << 2 * key;
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

static Bool has_state(Addr start, SizeT size, PageState state)
{
    for (Addr end; size != 0; size -= end - start, start = end) {
        end = start + size;
        if (state_from(start, &end) == state)
            return True;
    }
    return False;
}

void pages_copy(void *to, Addr from, SizeT size)
{
    if (!has_state(from, size, PAGE_PATCHED)) {
        VG_(memcpy)(to, (const void *)from, size);
        return;
    }
    allow_access(True);
    VG_(memcpy)(to, (const void *)from, size);
    allow_access(False);
    FOR_EACH_SITE (from - JUMP_SIZE, from + size)
        for (UInt i = 0; i < site->patch_size; i++)
            if (site->address + i - from < size)
                ((UChar *)to)[site->address + i - from] = site->original[i];
}

/* A jump saves a signal, but must take the place of a single instruction. */
static void write_patch(Site *site)
{
    UChar *code = (UChar *)site->address;
    Bool has_room = VG_PGROUNDDN(site->address) == VG_PGROUNDDN(site->address + DECODE_LOOKAHEAD) &&
                    ((site->kinds & SITE_REQUEST) || decode(code).size >= JUMP_SIZE);
    Addr stub = has_room ? native_stub_for(site->address) : 0;
    Word distance = (Word)(stub - (site->address + JUMP_SIZE));

    site->patch_size = stub != 0 && distance == (Int)distance ? JUMP_SIZE : 1;
    VG_(memcpy)(site->original, code, site->patch_size);
    code[0] = site->patch_size == 1 ? BREAKPOINT : OPCODE_JUMP;
    VG_(memcpy)(code + 1, &distance, site->patch_size - 1);
}

/* Leaves the page unscanned. */
static void unpatch(Addr page)
{
    if (protect_page(page, READ_AND_WRITE, key)) {
        allow_access(True);
        FOR_EACH_SITE (page, page + VKI_PAGE_SIZE) {
            VG_(memcpy)((void *)site->address, site->original, site->patch_size);
            site->patch_size = 0;
        }
        allow_access(False);
    }
    protect_page(page, VKI_PROT_READ, 0);
    set_state(page, page + VKI_PAGE_SIZE, PAGE_UNSCANNED);
}

static void translate(Addr address, PageState state)
{
    Addr page = VG_PGROUNDDN(address);

    if (state_at(page) == PAGE_PATCHED)
        unpatch(page);
    else if (pages_can_run(page))
        protect(page, page + VKI_PAGE_SIZE, VKI_PROT_READ);
    if (state_at(page) != PAGE_SHARED)
        set_state(page, page + VKI_PAGE_SIZE, state);
}

void pages_keep_translated(Addr address)
{
    translate(address, PAGE_TRANSLATED);
}

/* No thread can run the page while it is writable. */
static void patch(Addr page)
{
    if (key < 0 || has_stopped_patching || pages_site_in(page, VKI_PAGE_SIZE, SITE_GENERATED) ||
        !protect_page(page, READ_AND_WRITE, key)) {
        translate(page, PAGE_UNPATCHED);
        return;
    }
    set_state(page, page + VKI_PAGE_SIZE, PAGE_PATCHED);
    allow_access(True);
    FOR_EACH_SITE (page, page + VKI_PAGE_SIZE)
        if (site->patch_size == 0)
            write_patch(site);
    allow_access(False);
    if (!protect_page(page, READ_AND_RUN, key))
        pages_keep_translated(page);
}

Bool pages_unpatch(Addr start, SizeT size)
{
    Bool any = False;

    if (start + size < start || !has_state(start, size, PAGE_PATCHED))
        return False;
    FOR_EACH_SITE (VG_PGROUNDDN(start), VG_PGROUNDUP(start + size)) {
        any |= site->patch_size != 0;
        if (site->patch_size != 0)
            translate(site->address, PAGE_UNPATCHED);
    }
    return any;
}

Bool pages_fit_breakpoints(Addr address)
{
    Addr page = VG_PGROUNDDN(address);
    UInt count = 0;

    if (state_at(page) != PAGE_UNPATCHED)
        return False;
    FOR_EACH_SITE (page, page + VKI_PAGE_SIZE)
        count++;
    return count <= breakpoints_free();
}

void pages_use_breakpoints(Addr address)
{
    Addr page = VG_PGROUNDDN(address);

    set_state(page, page + VKI_PAGE_SIZE, PAGE_BREAKPOINTS);
    FOR_EACH_SITE (page, page + VKI_PAGE_SIZE)
        breakpoints_add(site->address);
    if (!protect(page, page + VKI_PAGE_SIZE, READ_AND_RUN))
        pages_keep_translated(page);
}

void pages_stop_patching(void)
{
    has_stopped_patching = True;
    pages_unpatch(0, ~0UL / 2);
}

void pages_add_site(Addr address, SiteKind kind)
{
    Site *site = VG_(OSetGen_Lookup)(sites, &address);

    if (!site) {
        site = VG_(OSetGen_AllocNode)(sites, sizeof *site);
        *site = (Site){.address = address};
        VG_(OSetGen_Insert)(sites, site);
    }
    site->kinds |= kind;
    forget_recent();
    if (site->patch_size == 0 && pages_can_run(address))
        patch(VG_PGROUNDDN(address));
}

void pages_remove_generated_sites(Addr start, Addr end)
{
    for (Addr at; (at = pages_site_in(start, end - start, SITE_GENERATED)) != 0;) {
        Site *site = VG_(OSetGen_Lookup)(sites, &at);
        site->kinds &= ~(SITE_ENTRY | SITE_GENERATED);
        if (site->kinds == 0)
            VG_(OSetGen_FreeNode)(sites, VG_(OSetGen_Remove)(sites, &at));
        forget_recent();
    }
}

UInt pages_site_at(Addr address)
{
    return look_up(address)->kinds;
}

Addr pages_site_in(Addr start, SizeT size, UInt kinds)
{
    FOR_EACH_SITE (start, start + size)
        if (site->kinds & kinds)
            return site->address;
    return 0;
}

Bool pages_can_run(Addr address)
{
    PageState state = look_up(address)->state;

    return state == PAGE_CLEAN || state == PAGE_PATCHED || state == PAGE_BREAKPOINTS;
}

Bool pages_are_patched(Addr address)
{
    return state_at(address) == PAGE_PATCHED;
}

Bool pages_are_shared(Addr address)
{
    return state_at(address) == PAGE_SHARED;
}

static Bool is_code_of_job(const NSegment *segment)
{
    return segment && (segment->kind & (SkAnonC | SkFileC | SkShmC)) && segment->hasX &&
           !core_is_tool_code(segment->start);
}

Bool pages_unscanned(Addr address, SizeT most, Addr *start, Addr *end)
{
    UWord state;

    VG_(lookupRangeMap)(start, end, &state, states, address);
    if (state != PAGE_UNSCANNED)
        return False;

    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!is_code_of_job(segment) || segment->hasW || !segment->hasR || segment->kind == SkShmC)
        return False;
    *start = VG_MAX(VG_MAX(*start, segment->start), VG_ROUNDDN(address, most));
    *end = VG_MIN(VG_MIN(*end, segment->end) + 1, VG_ROUNDDN(address, most) + most);
    return True;
}

void pages_release(Addr start, Addr end)
{
    FOR_EACH_SITE (start, end)
        if (state_at(site->address) == PAGE_UNSCANNED &&
            site->kinds != (SITE_REQUEST | SITE_SHORTCUT))
            patch(VG_PGROUNDDN(site->address));
    for (Addr next; start < end; start = next) {
        next = end;
        if (state_from(start, &next) == PAGE_UNSCANNED)
            set_state(start, next,
                      protect(start, next, READ_AND_RUN) ? PAGE_CLEAN : PAGE_TRANSLATED);
    }
}

void pages_forget(Addr start, SizeT size, Bool is_unmapped)
{
    Addr end = VG_PGROUNDUP(start + size);

    if (!VG_IS_PAGE_ALIGNED(start) || end <= start)
        return;
    for (Addr at = start, next; at < end; at = next) {
        next = end;
        PageState state = state_from(at, &next);
        for (Addr page = at; state == PAGE_PATCHED && page < next; page += VKI_PAGE_SIZE)
            unpatch(page);
        if (state == PAGE_CLEAN || state == PAGE_BREAKPOINTS)
            protect(at, next, VKI_PROT_READ);
        if (state != PAGE_UNSCANNED && (state != PAGE_SHARED || is_unmapped))
            set_state(at, next, PAGE_UNSCANNED);
    }

    /* Only the entries would not be found again. */
    for (Site *site; (site = first_site(start, end));) {
        start = site->address + 1;
        forget_recent();
        site->kinds &= is_unmapped ? 0 : SITE_ENTRY | SITE_ESCAPE | SITE_GENERATED;
        if (site->kinds == 0)
            VG_(OSetGen_FreeNode)(sites, VG_(OSetGen_Remove)(sites, &site->address));
    }
}

void pages_protected(Addr start, SizeT size)
{
    Addr end = VG_PGROUNDUP(start + size);
    const NSegment *segment;

    for (; start < end && (segment = VG_(am_find_nsegment)(start)); start = segment->end + 1)
        if (is_code_of_job(segment))
            protect(start, VG_MIN(end, segment->end + 1),
                    segment->hasW ? READ_AND_WRITE : VKI_PROT_READ);
}

void pages_mapped(Addr start, SizeT size, Bool is_shared)
{
    if (is_shared || has_state(start, size, PAGE_SHARED))
        set_state(start, VG_PGROUNDUP(start + size), is_shared ? PAGE_SHARED : PAGE_UNSCANNED);
    pages_protected(start, size);
}
