/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The same costs by event, thread and component, whatever the file. They stream to the journal. */
#ifndef ALGPROF_VGTOOL_IO_SHARES_H
#define ALGPROF_VGTOOL_IO_SHARES_H

#include "vgtool/io/operation.h"
#include "vgtool/stacks/thread.h"

#include "pub_tool_basics.h"

typedef struct {
    const Thread *thread;
    /* NULL outside windows, in a job that has reported no hook so far. Readers drop such costs if
     * any process of the run reports one. */
    Component *component;
    ULong event; /* its number, or 0 */
} IoOwner;

void shares_add(const IoOwner *owner, const Operation *operation);

/* The number that records are written under. Readers count them only if it is then committed. */
extern ULong shares_batch;

/* Also forgets what has not been written. */
void shares_next_batch(void);
/* Returns whether the batch has any. */
Bool shares_write(void);
void shares_forked(void);

/* Begins one of the journal's records with its batch and component, which it first defines. */
Text *shares_begin_record(const HChar *kind, Component *component);

#endif
