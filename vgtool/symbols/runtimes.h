/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runtimes whose changes of stack the stack pointer does not show. They are known by name. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_RUNTIMES_H
#define ALGPROF_VGTOOL_SYMBOLS_RUNTIMES_H

#include "vgtool/symbols/objects.h"

#include "pub_tool_basics.h"

/* What a function does with a goroutine, or with one of Python's greenlets. */
typedef enum {
    GO_STOPS = 1,    /* it is called by one, and goes on to run on the thread's stack */
    GO_SUSPENDS = 2, /* any thread may resume it from then on */
    GO_RESUMES = 4,
    GO_MOVES = 8,           /* the stack may have moved by the time that it returns */
    GREENLET_STARTS = 16,   /* the greenlet that it switches to is new */
    GREENLET_SWITCHES = 32, /* it returns in the greenlet that it is a method of */
} RuntimeRole;

/* Only its switches tell one greenlet from another, so none may be missed from then on. */
extern Bool runtimes_have_greenlets;

/* A set of RuntimeRole. */
UInt runtime_roles(const HChar *function);
Bool runtime_is_greenlet(const Object *object);

/* For a function that is seen for the first time. If its runtime cannot be followed, this warns,
 * and makes a run that watches functions incomplete. */
void runtimes_check_function(const HChar *function, UInt roles, const Object *object, Addr address);

#endif
