/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/generated_code.h"

#include "vgtool/base/memory.h"
#include "vgtool/core/core.h"
#include "vgtool/fastforward/calls.h"
#include "vgtool/fastforward/fastforward.h"
#include "vgtool/stacks/flow.h"
#include "vgtool/symbols/functions.h"
#include "vgtool/symbols/generated.h"
#include "vgtool/symbols/perf_map.h"
#include "vgtool/symbols/watches.h"

#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

typedef struct {
    Function *function;
    Addr address;
} Unnamed;

/* Of the changes that are being made. */
static ARRAY_OF(Unnamed) unnamed; /* the code that had run without a name */
static Bool changes_code_that_ran;

static Bool has_unnamed_code;

static void replaced(const GeneratedRange *range)
{
    fastforward_unwatch_generated(range->start, range->end);
    if (!range->function)
        return;
    core_discard_range(range->start, range->end);
    changes_code_that_ran = True;
    if (range->name[0] == '\0')
        ARRAY_PUSH(unnamed) = (Unnamed){range->function, range->start};
}

static void add(Addr start, Addr end, const HChar *name)
{
    if (generated_add(start, end, name, replaced) && watches_would_match_generated(name) &&
        !object_at(start)->is_elf)
        fastforward_watch_generated(start);
}

static void finish_changes(void)
{
    if (!changes_code_that_ran)
        return;
    for (UWord i = 0; i < unnamed.count; i++)
        function_name_late(unnamed.items[i].function, unnamed.items[i].address);
    unnamed.count = 0;
    flow_forget_targets();
    calls_forget();
    changes_code_that_ran = False;
}

static void update(void)
{
    perf_map_read(add, False);
    finish_changes();
}

void generated_code_finish(void)
{
    perf_map_read(add, True);
    finish_changes();
    if (has_unnamed_code)
        perf_map_warn_if_refused();
}

/* No system call shows a line that another process has written, or that was written to memory. */
void generated_code_before_translating(Addr address)
{
    if (object_at(address)->is_elf)
        return;

    const GeneratedRange *range = generated_at(address);
    if (range && range->name[0] != '\0')
        return;
    has_unnamed_code = True;
    update();
}

void generated_code_after_syscall(UInt number, const UWord *arguments)
{
    if (perf_map_may_change(number, arguments)) {
        update();
    } else if (number == __NR_munmap) {
        generated_remove_names(arguments[0], VG_PGROUNDUP(arguments[0] + arguments[1]), replaced);
        finish_changes();
    }
}
