/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/trace.h"

#include "dumps/format.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/rundir.h"

#include "pub_tool_libcfile.h"

#define BUFFER_SIZE (64 * 1024UL)
/* While it cannot be written. After this the trace ends, so what there is of it has no gap. */
#define MOST_WAITING (16UL * 1024 * 1024)

Bool trace_is_enabled;

static Text waiting;
static SizeT flush_at = BUFFER_SIZE;
static Map defined_components;
static Bool has_begun, has_ended;
static Int last_error;

static Int write_waiting(void)
{
    Int error = rundir_claim_name();
    Text path = {0};

    if (error != 0)
        return error;
    text_printf(&path, "%s/" FORMAT_TRACE_PREFIX "%s", run.directory, run.stem);
    SysRes opened = VG_(open)(text_string(&path), VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0666);
    text_free(&path);
    if (sr_isError(opened))
        return (Int)sr_Err(opened);
    error = text_write(&waiting, (Int)sr_Res(opened));
    VG_(close)((Int)sr_Res(opened));
    return error;
}

void trace_flush(void)
{
    if (waiting.size == 0 || !run.directory)
        return;

    Int error = write_waiting();
    if (error != 0 && last_error == 0)
        journal_warn("cannot write the I/O trace: %s; it may end early, but the counts stay exact",
                     text_of_errno(error));
    last_error = error;
    has_ended |= waiting.size > MOST_WAITING;
    flush_at = waiting.size + BUFFER_SIZE;
}

static void define(File *file, const Component *component)
{
    if (!has_begun)
        text_printf(&waiting, FORMAT_TRACE_MAGIC "\t%d\n", FORMAT_TRACE_VERSION);
    has_begun = True;
    if (!file->is_in_trace) {
        text_printf(&waiting, "file\t%u", file->id);
        text_add_field(&waiting, file->kind == FILE_NAMED ? file->path : FORMAT_OTHER_FILES);
        text_add_char(&waiting, '\n');
        file->is_in_trace = True;
    }
    if (component && component->id != 0 && (*map_at(&defined_components, component->id))++ == 0) {
        text_printf(&waiting, "component\t%u", component->id);
        text_add_field(&waiting, component->name);
        text_add_field(&waiting, component->hook);
        text_add_char(&waiting, '\n');
    }
}

void trace_add(File *file, const IoOwner *owner, const Operation *operation, ULong began)
{
    const Component *component = owner->component;

    if (has_ended || !run.directory || (file->kind != FILE_NAMED && file->kind != FILE_OTHER))
        return;
    define(file, component);

    const ULong fields[] = {file->id,
                            operation->offset,
                            operation->size,
                            began,
                            operation->duration,
                            owner->thread->number,
                            component == NULL,
                            component ? component->id : 0,
                            owner->event};
    text_add(&waiting, operation->direction == IO_READ ? "read" : "write");
    for (UInt i = 0; i < sizeof fields / sizeof fields[0]; i++)
        text_add_number_field(&waiting, fields[i]);
    text_add_char(&waiting, '\n');
    if (waiting.size >= flush_at)
        trace_flush();
}

void trace_forked(void)
{
    waiting.size = 0;
    flush_at = BUFFER_SIZE;
    map_clear(&defined_components);
    has_begun = has_ended = False;
    last_error = 0;
}
