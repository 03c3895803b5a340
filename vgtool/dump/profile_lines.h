/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The lines of a callgrind-format body. A LineWriter remembers what a reader will: the current
 * object, file, function and position, and which names have been given numbers.
 */
#ifndef ALGPROF_VGTOOL_DUMP_PROFILE_LINES_H
#define ALGPROF_VGTOOL_DUMP_PROFILE_LINES_H

#include "vgtool/base/map.h"
#include "vgtool/base/text.h"
#include "vgtool/dump/location.h"

#include "pub_tool_basics.h"

/* Starts zeroed. */
typedef struct {
    Text text;
    Map object_numbers, file_numbers, function_numbers, inlining_numbers;
    const Function *function;
    Name file;
    UInt inlining;
    Location last;
    Bool has_last;
} LineWriter;

void lines_start_function(LineWriter *writer, const Function *function);
void lines_add_cost(LineWriter *writer, Location where, const ULong *cost);
void lines_add_call(LineWriter *writer, Location where, const Function *callee, ULong calls,
                    const ULong *inclusive);
/* `executed` is 0 for a jump that has no condition. */
void lines_add_jump(LineWriter *writer, Location where, Location target, ULong followed,
                    ULong executed);
void lines_free(LineWriter *writer);

#endif
