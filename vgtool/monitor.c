/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/monitor.h"

#include "vgtool/base/options.h"
#include "vgtool/control/windows.h"
#include "vgtool/dump/dump.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/rundir.h"

#include "pub_tool_gdbserver.h"

static void print_help(const HChar *rest)
{
    (void)VG_(gdb_printf)(
        "algprof monitor commands:\n"
        "  status                   : what is being collected, and what has been\n"
        "  on                       : collect on every thread\n"
        "  off                      : close that window; the job's own stay open\n"
        "  zero                     : forget the costs since the last dump\n"
        "  dump [<label>]           : write them\n"
        "  instrumentation [on|off] : show or set callgrind's switch\n");
}

static void print_status(const HChar *rest)
{
    ULong waiting[METRIC_LIMIT] = {0};
    Bool collecting = False;
    UInt threads = 0;

    collected_add_up(&collected_general, waiting);
    for (const Event *event = events_open; event; event = event->next)
        collected_add_up(&event->own, waiting);
    for (const Thread *thread = threads_all; thread; thread = thread->next, threads++)
        collecting |= windows_count(thread);

    VG_(gdb_printf)("algprof " PACKAGE_VERSION ", process %d\n", run.pid);
    VG_(gdb_printf)("collecting: %s\n", collecting ? "on" : "off");
    VG_(gdb_printf)("threads: %u\nevents ended: %llu\n", threads, journal_events_ended());
    (void)VG_(gdb_printf)("dumps: %u\ninstructions dumped: %llu\n", dump_totals.parts,
                          dump_totals.instructions);
    VG_(gdb_printf)("instructions not yet dumped: %llu\n", waiting[0]);
    if (run.directory)
        VG_(gdb_printf)("directory: %s\n", run.directory);
}

static void switch_on(const HChar *rest)
{
    windows_instrumentation = True;
    for (Thread *thread = threads_all; thread; thread = thread->next)
        thread->collect_switch = True;
    options.collect_atstart = True;
    VG_(gdb_printf)("collection is on\n");
}

static void switch_off(const HChar *rest)
{
    windows_instrumentation = False;
    VG_(gdb_printf)("collection is off, but for the job's own windows\n");
}

static void zero(const HChar *rest)
{
    dump_zero();
    VG_(gdb_printf)("the costs since the last dump are forgotten\n");
}

static void dump(const HChar *label)
{
    Text causes = {0};

    text_printf(&causes, "dump command%s%s", label[0] ? ": " : "", label);
    if (dump_now(text_string(&causes), NULL))
        VG_(gdb_printf)("dump %u is written\n", dump_totals.parts);
    else
        VG_(gdb_printf)("error: the dump could not be written\n");
    text_free(&causes);
}

static void set_instrumentation(const HChar *state)
{
    if (VG_(strcmp)(state, "on") == 0 || VG_(strcmp)(state, "off") == 0)
        windows_instrumentation = VG_(strcmp)(state, "on") == 0;
    else if (state[0] != '\0')
        VG_(gdb_printf)("error: expected on or off\n");
    VG_(gdb_printf)("instrumentation: %s\n", windows_instrumentation ? "on" : "off");
}

Bool monitor_command(const HChar *line)
{
    static const struct {
        const HChar *name;
        void (*run)(const HChar *rest);
    } commands[] = {
        {"help", print_help},
        {"status", print_status},
        {"on", switch_on},
        {"off", switch_off},
        {"zero", zero},
        {"dump", dump},
        {"instrumentation", set_instrumentation},
    };

    line += VG_(strspn)(line, " ");
    SizeT length = VG_(strcspn)(line, " ");
    for (UInt i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        if (VG_(strlen)(commands[i].name) == length &&
            VG_(strncmp)(line, commands[i].name, length) == 0) {
            commands[i].run(line + length + VG_(strspn)(line + length, " "));
            return True;
        }
    }
    return False;
}
