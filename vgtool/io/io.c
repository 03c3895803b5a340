/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/io.h"

#include "vgtool/base/options.h"
#include "vgtool/io/clock.h"
#include "vgtool/io/recorder.h"
#include "vgtool/io/shares.h"
#include "vgtool/io/trace.h"
#include "vgtool/journal/journal.h"

Bool io_is_enabled;

static Bool has_committed;

void io_configure(const struct algprof_rules *all)
{
    static const struct algprof_io_rules defaults = ALGPROF_IO_DEFAULTS;
    static Bool has_settings;
    const struct algprof_io_rules *rules = all->has_io ? &all->io : &defaults;

    if (has_settings || (io_is_enabled && !all->has_io) ||
        !(options.io || rules->enable || rules->trace))
        return;
    /* The job brings its own settings, and what --io has recorded so far did not follow them. */
    io_zero();
    files_forget();
    has_settings = all->has_io;
    io_is_enabled = True;
    io_clock_init(rules->trace);
    files_configure(rules);
    recorder_configure(rules->scope);
    trace_is_enabled = rules->trace;
}

void io_commit(UInt part)
{
    if (!io_is_enabled)
        return;
    recorder_update_scope();
    trace_flush();

    Bool any = shares_write();
    files_write(recorder_is_unsure());
    /* Even with nothing in it, since it shows that I/O was recorded. */
    if (any || !has_committed || part == 0) {
        Text *record = journal_begin("io-batch");
        text_add_number_field(record, shares_batch);
        text_add_number_field(record, part);
        journal_end();
    }
    has_committed |= any;
    shares_next_batch();
}

void io_zero(void)
{
    if (!io_is_enabled)
        return;
    files_zero();
    shares_next_batch();
}

void io_forked(void)
{
    if (!io_is_enabled)
        return;
    has_committed = False;
    files_forget();
    shares_forked();
    trace_forked();
}

Bool io_has_records(void)
{
    return has_committed;
}
