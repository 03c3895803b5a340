/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/recorder.h"

#include "vgtool/control/controller_actions.h"
#include "vgtool/control/windows.h"
#include "vgtool/io/trace.h"

static enum algprof_io_scope scope;
static Bool has_certain_costs; /* that do not depend on whether hooks are reported */

void recorder_configure(enum algprof_io_scope chosen)
{
    scope = chosen;
}

void recorder_update_scope(void)
{
    if (scope != ALGPROF_IO_AUTO || algprof_controller_point_count(controller) == 0)
        return;
    scope = ALGPROF_IO_WINDOWS;
    /* What start-up touched will not be shown, so it must not use up the limits. */
    if (!has_certain_costs)
        files_forget();
}

Bool recorder_is_unsure(void)
{
    return scope == ALGPROF_IO_AUTO && !has_certain_costs;
}

Bool recorder_find_owner(IoOwner *owner)
{
    CostOwner current = windows_cost_owner();

    recorder_update_scope();
    *owner = (IoOwner){thread_running, current.component, current.event};
    if (!current.is_counting && scope == ALGPROF_IO_AUTO)
        owner->component = NULL;
    /* While it is paused, the thread is doing libalgprof's work. */
    return thread_running->pauses == 0 && (current.is_counting || scope != ALGPROF_IO_WINDOWS);
}

static void charge(const Call *call, FileName name, const Operation *operation)
{
    File *file;

    if (name.file->kind == FILE_OF_TOOL)
        return;
    has_certain_costs |= call->owner.component != NULL;
    record_add(files_record(name, call->owner.component, &file), operation);
    shares_add(&call->owner, operation);
    if (UNLIKELY(trace_is_enabled) && operation->moves_data)
        trace_add(file, &call->owner, operation, call->began);
}

static void compare_with_last(Operation *operation, const Sequence *sequence, ULong block_size)
{
    Direction direction = operation->direction;
    ULong last_end = sequence->ends[direction];

    if (sequence->has_accessed[sequence->last] && sequence->last != direction)
        operation_charge(operation, IO_SWITCHES, 1);
    if (operation->offset % block_size != 0)
        operation_charge(operation, IO_UNALIGNED, 1);
    if (!sequence->has_accessed[direction] || operation->offset < last_end)
        return;
    operation_charge(operation, IO_SEQUENTIAL + direction, 1);
    operation->stride = operation->offset - last_end;
    if (operation->stride == 0)
        operation_charge(operation, IO_CONSECUTIVE + direction, 1);
}

static void extend(Sequence *sequence, Direction direction, ULong end)
{
    sequence->ends[direction] = end;
    sequence->has_accessed[direction] = True;
    sequence->last = direction;
}

/* A file's own, unless it stands for many or has not been looked up. */
static Sequence *sequence_of(Description *description)
{
    Bool is_named =
        description->named_at == files_generation && description->name.file->kind == FILE_NAMED;

    return is_named ? &description->name.file->sequence : &description->sequence;
}

void recorder_access(const Call *call, Description *description, Int fd, Direction direction,
                     ULong offset, ULong size)
{
    if (!description)
        return;
    if (offset == AT_OWN_OFFSET)
        offset = descriptor_advance(description, fd, direction, size);

    if (call->is_in_scope) {
        FileName name = descriptor_name(description, fd);
        Operation operation;
        operation.count = 0;
        operation.moves_data = True;
        operation.direction = direction;
        operation.offset = offset;
        operation.size = size;
        operation.stride = 0;
        operation.duration = call->duration;
        operation_charge(&operation, IO_ACCESSES + direction, 1);
        operation_charge(&operation, IO_BYTES + direction, size);
        operation_charge(&operation, IO_TIME + direction, call->duration);
        if (description->block_size != 0)
            compare_with_last(&operation, sequence_of(description), description->block_size);
        charge(call, name, &operation);
    }
    extend(sequence_of(description), direction, offset + size);
    extend(&description->sequence, direction, offset + size);
}

void recorder_count(const Call *call, FileName name, IoMetric metric, ULong bytes_mapped)
{
    Operation operation = {0};

    operation_charge(&operation, metric, 1);
    operation_charge(&operation, IO_BYTES_MAPPED, bytes_mapped);
    /* A sync is the writing that was put off. */
    operation_charge(&operation, metric == IO_SYNCS ? IO_TIME + IO_WRITE : IO_META_TIME,
                     call->duration);
    charge(call, name, &operation);
}
