/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interval controller, as it runs inside the tool, and what its actions do here. */
#ifndef ALGPROF_VGTOOL_CONTROL_CONTROLLER_ACTIONS_H
#define ALGPROF_VGTOOL_CONTROL_CONTROLLER_ACTIONS_H

#include "intervals/controller.h"
#include "vgtool/base/memory.h"
#include "vgtool/stacks/thread.h"

#include "pub_tool_basics.h"

extern struct algprof_controller *controller;

/* The text of each entry of ProfiledIntervals. */
typedef ARRAY_OF(Name) IntervalNames;
extern IntervalNames controller_intervals;

void controller_init(void);

typedef enum {
    RULES_SET,
    RULES_MALFORMED,
    RULES_BUSY,
} RulesResult;

RulesResult controller_set_rules(const void *packed, SizeT size);

/* Whether the tool matches components itself. */
extern Bool controller_has_patterns;

/* False if the library must first say which patterns match the component. */
Bool controller_call(const OpenHooks *hooks, const struct algprof_call *call);

/* A forked child has a journal of its own, which knows no component yet. */
void controller_forked(void);

/* Writes the names that the job has reported, and which patterns have matched, to the journal. */
void controller_record_names(void);
/* Tells the user of each pattern that has never matched. */
void controller_warn_unmatched(void);

#endif
