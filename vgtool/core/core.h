/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the tool uses of Valgrind beyond its SDK. The linker's --wrap sends some of the core's
 * own calls here, so Valgrind itself is unchanged. Without core_hooks, most go straight on.
 */
#ifndef ALGPROF_VGTOOL_CORE_CORE_H
#define ALGPROF_VGTOOL_CORE_CORE_H

#include "vgtool/base/names.h"

#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_vki.h"

#include "libvex.h"
#include "libvex_guest_amd64.h"

typedef VexGuestAMD64State Guest;

/* In the first shadow of the guest state: a word that says where generated code is, for faults. */
#define CORE_POSITION_OFFSET sizeof(Guest)

/* What the scheduler is to do next: one of these, or a VEX_TRC_JMP value. */
typedef struct {
    HWord action;
    HWord place_to_chain;
} Outcome;

enum {
    CORE_CONTINUE = 29,
    CORE_TRANSLATE = 37,
    CORE_END_TIMESLICE = 41,
};

/* Stands for the translation of an address that has none. */
#define CORE_NO_TRANSLATION 1

/* In bytes. VEX takes at most 100 instructions, and a client request is the longest. */
#define CORE_LONGEST_BLOCK 2048

typedef struct {
    /* Takes the place of the dispatcher. `translation` is that of the thread's next instruction. */
    Outcome (*dispatch)(Guest *guest, Addr translation);
    /* Takes every signal that the core has a handler for. */
    void (*signal)(Int number, vki_siginfo_t *info, struct vki_ucontext *context);
    /* Gives the running thread a signal of this set, if `signal` has kept one back. */
    Bool (*take_signal)(const vki_sigset_t *set, vki_siginfo_t *info);
    /* Whether a thread that is about to wait for the lock is outside all windows. */
    Bool (*is_outside)(ThreadId tid);
    /* vgdb has stopped all threads. True if one of them will soon be back to read its command. */
    Bool (*interrupt)(void);
    /* The calling thread's id, or 0. A system call for it would double the cost of the lock. */
    Int (*kernel_tid)(void);
    /* The job's code as the translator is to see it. */
    const UChar *(*code)(Addr address);
    /* These two put off the reading of symbols. The first is called when a file is mapped, and the
     * second before the core unwinds from an address. */
    void (*mapped)(const NSegment *mapping, Int fd);
    void (*unwinding)(Addr address);
} CoreHooks;

extern const CoreHooks *core_hooks; /* NULL without fast-forward */

/* Before the options are read. */
void core_set_defaults(void);
/* Whether the options say that gdb will set breakpoints, which only translations can hold. */
Bool core_expects_debugger(void);
/* A thread's registers. Their first shadow follows them. */
Guest *core_guest(ThreadId tid);
Bool core_is_tool_code(Addr address);
void core_tool_code(Addr *start, SizeT *size);

/* Limits. */

typedef enum {
    CORE_THREADS,
    CORE_MAPPINGS,
    CORE_MEMORY,
} CoreResource;

typedef struct {
    /* Takes the place of the core's own fatal message, and does not return. */
    void (*exhausted)(CoreResource resource);
    /* Whether the main thread's stack may grow down to here. */
    Bool (*lets_stack_reach)(Addr address);
} CoreLimits;

/* After the options are read. From then on VG_N_THREADS grows, up to core_most_threads. */
void core_watch_limits(const CoreLimits *limits);
extern UInt core_most_threads;

/* Gives the job the soft limit on descriptors that it started with. */
void core_restore_descriptor_limit(void);
/* The core refuses any change to the hard limit. This lowers it beforehand. */
void core_lower_descriptor_limit(UWord hard);

/* If a program starts with no standard error, the core keeps that descriptor for its log. It would
 * then fail every call that is given that number, such as the dynamic linker's first open(). */
void core_release_closed_stderr(void);

/* Asked about each program that the core is going to trace. If it says no, the program runs as it
 * would without Valgrind. */
extern Bool (*core_can_trace)(const HChar *path);
Bool core_is_privileged(const HChar *path);

/* Unless it is 0, an exec fails with this error. */
extern Int core_exec_error;

/* What an exec adds to the environment of a program that is not traced: names and values in turn,
 * and then NULL. */
extern const HChar *const *core_untraced_variables;

/* Running. These are for the `dispatch` hook. */

Outcome core_run_translations(Guest *guest, Addr translation);
void core_discard_translations(void);
void core_discard_range(Addr start, Addr end);
/* From now on a fault shows at least this much of the registers. Not for the `dispatch` hook. */
void core_raise_precision(VexRegisterUpdates precision);
/* While instrumenting: asks to start again with fewer instructions. False if there is only one. */
Bool core_shorten_translation(void);
/* Runs one instruction or one block, from a translation of its own that is not instrumented. */
Outcome core_step(ThreadId tid, Guest *guest, Bool one_instruction);
extern Bool core_is_translating_step;

/* Between these two, other threads run Valgrind's code and this one must not. */
void core_release_lock(ThreadId tid);
void core_acquire_lock(ThreadId tid);
/* Whether a thread that is outside all windows waits for the lock. */
Bool core_lock_is_wanted(void);
Bool core_is_exiting(ThreadId tid);
SizeT core_stack_size(void);
void core_forked(void);

/* Signals. */

#define SIGNAL_BIT(number) (1UL << ((number)-1))

/* Called when the process is about to die of a signal, after the tool has finished. */
extern void (*core_on_fatal_signal)(Int signal);
/* The signal that the core keeps for itself, and that the job cannot block. */
Int core_own_signal(void);
/* What a thread blocks while it runs Valgrind's code: all but faults and SIGSYS. */
vki_sigset_t core_mask(void);
vki_sigset_t core_job_mask(ThreadId tid);
/* Calls the handler that the core had asked for. It may not return. */
void core_handle_signal(Int number, vki_siginfo_t *info, struct vki_ucontext *context);
/* Delivers one pending signal to the job, if there is one. */
void core_deliver_signal(ThreadId tid);
/* While this is set, an ignored SIGSYS is ignored by the kernel too, and so survives the exec. */
extern Bool core_is_in_exec;

/* Symbols. */

typedef struct {
    NSegment segment; /* as it was when it was mapped */
    Bool is_by_job;   /* and not by Valgrind's loader */
} Mapping;

typedef struct {
    const HChar *path;
    const UChar *contents; /* NULL if they are still at that path */
    SizeT size;
} ObjectFile;

/* Has the core read an object now. Returns NULL if it makes no sense of it. */
const DebugInfo *core_read_object(ObjectFile file, const Mapping *mappings, UWord count,
                                  Bool symbols_only);
void core_discard_object(const DebugInfo *object);
void core_each_function(const DebugInfo *object, void (*visit)(Addr entry));
/* Each name of each function of the objects with this path, as the linker knows it. */
void core_each_function_symbol(const HChar *path,
                               void (*visit)(void *data, Addr entry, const HChar *symbol),
                               void *data);
/* Among the objects that have been read; 0 if there is none. It looks at every symbol. */
Addr core_find_symbol(const HChar *name);
/* Maps a file for the tool to read, or returns 0. */
Addr core_map_file(Int fd, SizeT size);

typedef struct {
    Addr ip, sp, fp;
} UnwindRegisters;

/* Steps out of one frame by the unwind tables. Reads the stack only from `low` to `high`. */
Bool core_unwind(UnwindRegisters *registers, Addr low, Addr high);

/* Debug information. */

typedef struct DiImage DiImage; /* a file, with its compressed sections expanded */

typedef struct {
    DiImage *image; /* NULL for a section that the file lacks */
    ULong offset, size;
} DiSlice;

typedef struct {
    DiSlice info, types, abbreviations, lines, strings, other_strings, line_strings;
} LineSections;

typedef struct {
    /* May change what the core has just read from a file. */
    void (*amend)(void *bytes, DiImage *image, ULong offset, SizeT size);
    /* Takes the place of the core's reading of an object's lines. */
    void (*add)(const DebugInfo *object, LineSections sections);
    /* The core is about to forget an object. */
    void (*discard)(const DebugInfo *object);
    /* For the core's stack traces. */
    Position (*position_at)(Addr address);
} CoreDwarf;

extern const CoreDwarf *core_dwarf; /* NULL until the options have been read */

/* The value of --read-inline-info. From then on the core itself reads nothing for it. */
Bool core_take_inline_option(void);
/* Valid until a function is next named. */
const HChar *core_demangle(const HChar *symbol);

/* `compression` is an ELFCOMPRESS_ value. */
Bool core_can_expand(UInt compression);
/* False unless the result has exactly `size` bytes. */
Bool core_expand(void *to, SizeT size, const void *from, SizeT stored_size, UInt compression);

/* The path is NULL if the image is of no local file. The contents last as long as the object. */
ObjectFile core_file_of_image(const DiImage *image);
void core_read_image(void *to, DiImage *image, ULong offset, SizeT size);
/* False if `read` gives up, or faults, as it does in a mapped file that has been cut short. */
Bool core_try_reading(void (*read)(void));
/* Makes core_try_reading() return False. */
__attribute__((noreturn)) void core_give_up_reading(void);

#endif
