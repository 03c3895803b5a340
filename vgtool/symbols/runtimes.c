/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/runtimes.h"

#include "vgtool/core/core.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/watches.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_seqmatch.h"

Bool runtimes_have_greenlets;

static UInt roles_found;

UInt runtime_roles(const HChar *function)
{
    static const struct {
        const HChar *pattern;
        UInt roles;
    } known[] = {
        {"runtime.mcall", GO_STOPS | GO_SUSPENDS},
        {"runtime.morestack*", GO_STOPS},
        {"runtime.goschedImpl", GO_SUSPENDS},
        {"runtime.preemptPark", GO_SUSPENDS},
        {"runtime.systemstack*", GO_MOVES},
        {"gogo", GO_RESUMES},
        {"greenlet::UserGreenlet::g_initialstub(void*)", GREENLET_STARTS},
        {"greenlet::Greenlet::g_switchstack()", GREENLET_SWITCHES},
    };

    for (UInt i = 0; i < sizeof known / sizeof known[0]; i++)
        if (VG_(string_match)(known[i].pattern, function))
            return known[i].roles;
    return 0;
}

Bool runtime_is_greenlet(const Object *object)
{
    return VG_(strstr)(name_text(object->path), "/_greenlet.") != NULL;
}

static void find_roles(Addr entry)
{
    const HChar *name;

    if (VG_(get_fnname)(VG_(current_DiEpoch)(), entry, &name))
        roles_found |= runtime_roles(name);
}

static void warn_unsupported(const HChar *runtime)
{
    journal_warn("the coroutines of %s cannot be followed, so a function or hook that yields has "
                 "the wrong cost: select only code that does not yield",
                 runtime);
    if (!watches_exist())
        return;
    text_add_field(journal_begin("incomplete"), "the named functions could not be followed");
    journal_end();
}

void runtimes_check_function(const HChar *function, UInt roles, const Object *object, Addr address)
{
    static Bool has_checked_greenlet;

    runtimes_have_greenlets |= (roles & GREENLET_STARTS) != 0;
    /* It copies a stack back only after it has switched to it. */
    if (VG_(strcmp)(function, "save_stack_buffer(stCoRoutine_t*)") == 0)
        warn_unsupported("libco's shared stacks");
    /* Later versions add ".abi0" to this name, and keep the running goroutine in a register. */
    if (VG_(strcmp)(function, "runtime.gogo") == 0 && watches_exist())
        warn_unsupported("Go before 1.17");
    if (has_checked_greenlet || !runtime_is_greenlet(object))
        return;

    const DebugInfo *symbols = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
    if (!symbols) /* it is outside .text */
        return;
    has_checked_greenlet = True;
    core_each_function(symbols, find_roles);
    if (roles_found != (GREENLET_STARTS | GREENLET_SWITCHES))
        warn_unsupported("this version of greenlet");
}
