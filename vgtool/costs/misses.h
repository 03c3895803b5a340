/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts the simulators' misses on their way to an owner. A few thousand places have nearly all of
 * them, and a small table of those stays in the processor's cache, which the owner's does not.
 */
#ifndef ALGPROF_VGTOOL_COSTS_MISSES_H
#define ALGPROF_VGTOOL_COSTS_MISSES_H

#include "vgtool/costs/collected.h"

#include "pub_tool_basics.h"

void misses_add(ComponentCosts *owner, Charge charge);
/* Gives the owner the rest. It must come before the owner is read, or another takes its place. */
void misses_drain(ComponentCosts *owner);

#endif
