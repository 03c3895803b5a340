/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes costs as one callgrind-format file. docs/formats.md lists our additions to it. */
#ifndef ALGPROF_VGTOOL_DUMP_PROFILE_H
#define ALGPROF_VGTOOL_DUMP_PROFILE_H

#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

typedef struct {
    const HChar *causes;
    Bool cut_short;
    UInt part;
    UInt thread; /* 0 unless threads are kept apart */
    const DumpCosts *dump_costs;
    ULong total[METRIC_LIMIT];
} ProfileHeader;

/* Returns 0, or an errno. */
Int profile_write(Int fd, const ProfileHeader *header, ComponentCosts *const *components,
                  UWord count);

#endif
