/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/operation.h"

void operation_add_names(Text *record)
{
    static const HChar *const names[IO_METRICS] = {
        [IO_OPENS] = "opens",
        [IO_ACCESSES + IO_READ] = "reads",
        [IO_ACCESSES + IO_WRITE] = "writes",
        [IO_BYTES + IO_READ] = "bytes_read",
        [IO_BYTES + IO_WRITE] = "bytes_written",
        [IO_SEQUENTIAL + IO_READ] = "seq_reads",
        [IO_SEQUENTIAL + IO_WRITE] = "seq_writes",
        [IO_CONSECUTIVE + IO_READ] = "consec_reads",
        [IO_CONSECUTIVE + IO_WRITE] = "consec_writes",
        [IO_SWITCHES] = "rw_switches",
        [IO_UNALIGNED] = "unaligned",
        [IO_SEEKS] = "seeks",
        [IO_STATS] = "stats",
        [IO_MMAPS] = "mmaps",
        [IO_BYTES_MAPPED] = "bytes_mapped",
        [IO_SYNCS] = "syncs",
        [IO_RENAMES] = "renames",
        [IO_FAILED_OPENS] = "failed_opens",
        [IO_FAILED_STATS] = "failed_stats",
        [IO_TIME + IO_READ] = "read_ns",
        [IO_TIME + IO_WRITE] = "write_ns",
        [IO_META_TIME] = "meta_ns",
    };

    for (UInt i = 0; i < IO_METRICS; i++)
        text_add_field(record, names[i]);
}

void operation_add_costs(Text *record, const IoCosts *costs)
{
    for (UInt i = 0; i < IO_METRICS; i++)
        text_add_number_field(record, costs->of[i]);
}
