/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dump/dump.h"

#include "dumps/format.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/command.h"
#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"
#include "vgtool/dump/profile.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/rundir.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_options.h"
#include "pub_tool_vkiscnums.h"

DumpTotals dump_totals;
void (*dump_on_written)(UInt part);
void (*dump_on_zero)(void);

static DumpCosts outgoing;
static const HChar *out_file; /* --callgrind-out-file, for this process */
static Int last_error;

/* The tool cannot call cli/common/destination.c, and this is its only file that the user names. */
static void refuse_harmful_out_file(void)
{
    struct vg_stat status;
    Text head = {0};

    if (sr_isError(VG_(stat)(out_file, &status)) || !VKI_S_ISREG(status.mode))
        return;
    text_read_file(&head, out_file, sizeof FORMAT_SQLITE_MAGIC);
    Bool is_database = VG_STREQ(text_string(&head), FORMAT_SQLITE_MAGIC);
    text_free(&head);
    if (!is_database && !command_names(&status))
        return;
    (void)VG_(fmsg)("algprof: will not write %s: it is %s\n", out_file,
                    is_database ? "a database" : "an input");
    VG_(exit)(1);
}

void dump_start(void)
{
    Bool was_forked = VG_STREQ(run.origin, "fork");

    dump_totals = (DumpTotals){0};
    last_error = 0;
    if (!options.out_file)
        return;

    if (!was_forked)
        dump_totals.parts = options.dumps_before_exec;
    /* A child must not overwrite its parent's files. */
    Bool needs_pid = run.parent_pid != 0 && !VG_(strstr)(options.out_file, "%p");
    out_file = VG_(expand_file_name)(
        "--callgrind-out-file",
        needs_pid ? name_text(name_joined(options.out_file, '.', "pid%p")) : options.out_file);
    if (VG_STREQ(run.origin, "start"))
        refuse_harmful_out_file();
}

/* Callgrind gives its last dump the bare name. */
static Int make_path(Text *path, const ProfileHeader *header, Bool is_last)
{
    if (out_file) {
        text_add(path, out_file);
        if (!is_last)
            text_printf(path, ".%u", header->part);
    } else {
        Int error = rundir_claim_name();
        if (error != 0)
            return error;
        text_printf(path, "%s/" FORMAT_DUMP_PREFIX "%s.%08u", run.directory, run.stem,
                    header->part);
    }
    if (header->thread != 0)
        text_printf(path, out_file ? "-%02u" : "-%06u", header->thread);
    return 0;
}

static Bool is_special_file(const HChar *path)
{
    struct vg_stat status;

    return out_file && !sr_isError(VG_(stat)(path, &status)) && !VKI_S_ISREG(status.mode);
}

static Int write_directly(const HChar *path, const ProfileHeader *header,
                          ComponentCosts **components, UWord count)
{
    SysRes opened = VG_(open)(path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_TRUNC, 0666);

    if (sr_isError(opened))
        return (Int)sr_Err(opened);

    Int error = profile_write((Int)sr_Res(opened), header, components, count);
    /* A network file system may say only now that it is full. */
    Int close_error = (Int)-ARCH_SYSCALL(__NR_close, sr_Res(opened), 0);
    return error != 0 ? error : close_error;
}

/* Readers take a truncated profile without complaint, so none may ever have the real name. */
static Int write_whole(const HChar *path, const ProfileHeader *header, ComponentCosts **components,
                       UWord count)
{
    if (is_special_file(path)) /* such as /dev/null, which must not be replaced */
        return write_directly(path, header, components, count);

    Text partial = {0};
    text_printf(&partial, "%s/" FORMAT_PARTIAL_PREFIX "%s.%d", VG_(dirname)(path), run.host,
                run.pid);
    Int error = write_directly(text_string(&partial), header, components, count);
    if (error == 0)
        error = (Int)-ARCH_SYSCALL(__NR_rename, (UWord)text_string(&partial), (UWord)path);
    if (error != 0)
        VG_(unlink)(text_string(&partial));
    text_free(&partial);
    return error;
}

static void record_written(const ProfileHeader *header, const HChar *path)
{
    Text *record = journal_begin("dump");

    text_add_number_field(record, header->part);
    text_add_field(record, out_file ? path : VG_(basename)(path));
    text_add_field(record, header->causes);
    journal_end();
}

static void record_lost(const HChar *causes, Int error, Bool is_last)
{
    Text *record = journal_begin("lost");

    text_add_field(record, causes);
    text_add_field(record, text_of_errno(error));
    journal_end();
    dump_totals.lost++;
    if (error != last_error || is_last)
        journal_tell("cannot write the dump for \"%s\" to %s: %s; %s", causes,
                     out_file ? out_file : run.directory, text_of_errno(error),
                     is_last ? "its costs are lost" : "its costs will go into the next dump");
}

/* Writes one file, and empties those costs if that succeeds. */
static Int write_file(const ProfileHeader *header, ComponentCosts **components, UWord count,
                      Bool is_last)
{
    Text path = {0};
    Int error = make_path(&path, header, is_last);

    if (error == 0)
        error = write_whole(text_string(&path), header, components, count);
    if (error == 0) {
        record_written(header, text_string(&path));
        dump_totals.instructions += header->total[0];
        for (UWord i = 0; i < count; i++)
            costs_clear(components[i]);
    }
    text_free(&path);
    return error;
}

static Int by_thread_and_component(const void *left_pointer, const void *right_pointer)
{
    const ComponentCosts *left = *(ComponentCosts *const *)left_pointer;
    const ComponentCosts *right = *(ComponentCosts *const *)right_pointer;

    if (left->thread != right->thread)
        return left->thread < right->thread ? -1 : 1;
    return (Int)left->component->id - (Int)right->component->id;
}

static Bool write_outgoing(ProfileHeader header, Bool is_last)
{
    ARRAY_OF(ComponentCosts *) components = {0};
    Bool wrote_some = False;
    Int error = 0;

    for (MapEntry *entry = NULL; (entry = map_next(&outgoing.by_component, entry));)
        if (((ComponentCosts *)entry->value)->sums.count != 0)
            ARRAY_PUSH(components) = (ComponentCosts *)entry->value;
    if (components.count == 0)
        ARRAY_PUSH(components) = collected_component(&outgoing, 1, &collected_no_component);
    VG_(ssort)
    (components.items, components.count, sizeof(ComponentCosts *), by_thread_and_component);

    header.part = dump_totals.parts + 1;
    header.dump_costs = &outgoing;
    for (UWord first = 0, end = 0; first < components.count && error == 0; first = end) {
        header.thread = components.items[first]->thread;
        VG_(memset)(header.total, 0, sizeof header.total);
        for (; end < components.count && components.items[end]->thread == header.thread; end++)
            costs_add_up(components.items[end], header.total);
        error = write_file(&header, &components.items[first], end - first, is_last);
        wrote_some |= error == 0;
    }
    ARRAY_FREE(components);

    dump_totals.parts += wrote_some;
    if (error == 0) {
        collected_clear(&outgoing);
        dump_on_written(header.part);
    } else {
        record_lost(header.causes, error, is_last);
    }
    last_error = error;
    journal_flush();
    return error == 0;
}

/* An event that overlaps others keeps its costs for its own dump, unless there will be none. */
static void gather(Bool everything)
{
    for (Event *event = events_open; event; event = event->next) {
        if (everything || event->dump_costs != &event->own ||
            !event->controller_event->overlapped) {
            event_write_shares(event);
            collected_merge(&outgoing, &event->own);
        }
    }
    collected_merge(&outgoing, &collected_general);
}

Bool dump_now(const HChar *causes, Event *ended)
{
    if (ended && ended->controller_event->overlapped && ended->dump_costs == &ended->own) {
        event_write_shares(ended);
        collected_merge(&outgoing, &ended->own);
    } else {
        gather(False);
    }
    return write_outgoing((ProfileHeader){.causes = causes}, False);
}

void dump_last(LastDump why)
{
    static const HChar *const causes[] = {
        [DUMP_AT_EXIT] = "exit",
        [DUMP_CUT_SHORT] = "exit, cut short by a signal",
        [DUMP_BEFORE_EXEC] = "exec",
    };
    ULong total[METRIC_LIMIT] = {0};

    gather(True);
    collected_add_up(&outgoing, total);
    if (total[0] != 0)
        write_outgoing((ProfileHeader){.causes = causes[why], .cut_short = why == DUMP_CUT_SHORT},
                       why != DUMP_BEFORE_EXEC);
    dump_on_written(0);
}

void dump_zero(void)
{
    events_zero();
    dump_on_zero();
    collected_clear(&collected_general);
    collected_clear(&outgoing);
}
