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

/* Forgets what has not been written. What has been counts only if its batch is committed. */
void shares_start_batch(ULong batch);
/* Returns whether the batch has any. */
Bool shares_write(void);
void shares_forked(void);

/* Begins one of the journal's records with its batch and component, which it first defines. */
Text *shares_begin_record(const HChar *kind, ULong batch, Component *component);

#endif
