/* SPDX-License-Identifier: GPL-2.0-or-later */
/* algprof, a Valgrind tool that profiles only the parts of a job that its user names.
 * docs/internals.md is the map of these folders. */
#include "vgtool/base/options.h"
#include "vgtool/compat/limits.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/control/hooked.h"
#include "vgtool/control/settings_file.h"
#include "vgtool/control/threads.h"
#include "vgtool/control/windows.h"
#include "vgtool/core/core.h"
#include "vgtool/costs/cache.h"
#include "vgtool/costs/contexts.h"
#include "vgtool/dump/dump.h"
#include "vgtool/fastforward/fastforward.h"
#include "vgtool/generated_code.h"
#include "vgtool/io/io.h"
#include "vgtool/process.h"
#include "vgtool/requests.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/symbols/dwarf.h"
#include "vgtool/translate/instrument.h"
#include "vgtool/translate/trace.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

#define AVERAGE_TRANSLATION_SIZE 220

/* VEX aborts when its fixed buffers are full. A gather alone is some hundred statements. */
#define MOST_STATEMENTS 1200

static void post_clo_init(void)
{
    core_release_closed_stderr();
    options_finish();
    limits_init();
    dwarf_init();
    metrics_init();
    contexts_init();
    instrument_init();
    if (options.cache_sim)
        cache_init();
    windows_instrumentation = options.instr_atstart;
    controller_init();
    settings_file_load();
    fastforward_init();
    process_start();
}

static IRSB *empty_superblock(const IRSB *like)
{
    IRSB *empty = deepCopyIRSBExceptStmts(like);

    empty->next = mkIRExpr_HWord(0);
    return empty;
}

static IRSB *instrument_all(VgCallbackClosure *closure, IRSB *superblock,
                            const VexGuestLayout *layout, const VexGuestExtents *extents,
                            const VexArchInfo *host, IRType guest_word, IRType host_word)
{
    if (superblock->stmts_used > MOST_STATEMENTS && core_shorten_translation())
        return empty_superblock(superblock);
    generated_code_before_translating(closure->readdr);
    return fastforward_instrument(&superblock, closure->nraddr)
               ? trace_instrument(closure, superblock, fastforward_prepare)
               : superblock;
}

/* How the lower folders reach those that they may not include. */
static void set_callbacks(void)
{
    transfer_callbacks = (TransferCallbacks){
        .hook_entered = hooked_enter,
        .hook_left = hooked_leave,
        .function_entered = windows_function_entered,
        .function_left = windows_function_left,
        .before_switch = windows_settle,
        .after_switch = windows_update,
    };
    dump_on_written = io_commit;
    dump_on_zero = io_zero;
}

static void pre_clo_init(void)
{
    VG_(details_name)("algprof");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("a profiler for the named parts of a job");
    VG_(details_copyright_author)("Copyright (C) 2026, and GNU GPL'd, by the algprof authors.");
    VG_(details_bug_reports_to)("algprof's maintainers");
    VG_(details_avg_translation_sizeB)(AVERAGE_TRANSLATION_SIZE);

    VG_(basic_tool_funcs)(post_clo_init, instrument_all, process_finish);
    (void)VG_(needs_command_line_options)(options_process, options_print_usage,
                                          options_print_debug_usage);
    VG_(needs_client_requests)(requests_handle);
    instrument_set_defaults();
    core_set_defaults();
    set_callbacks();
    threads_track();
    process_track();
}

VG_DETERMINE_INTERFACE_VERSION(pre_clo_init)
