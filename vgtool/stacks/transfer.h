/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a transfer of control between functions does to the shadow stacks, in full generality: tail
 * calls, exceptions, longjmp, coroutines and signals. flow.h does the common cases faster.
 *
 * `site` is the block that was left, and `sp` the stack pointer on arrival.
 */
#ifndef ALGPROF_VGTOOL_STACKS_TRANSFER_H
#define ALGPROF_VGTOOL_STACKS_TRANSFER_H

#include "vgtool/stacks/stack.h"

#include "pub_tool_basics.h"

/* The transfers that may change what is counted. All must be set before the job starts. */
typedef struct {
    /* For a function that [hooks] names: before its frame is pushed, and after it is popped. */
    void (*hook_entered)(const Function *function, const Function *caller);
    void (*hook_left)(void);
    /* For one that an option names: after its frame is pushed or popped. */
    void (*function_entered)(const Function *function);
    void (*function_left)(const Function *function);
    /* Around a change of stack, if either is inside such a function or a hook. */
    void (*before_switch)(void);
    void (*after_switch)(void);
} TransferCallbacks;

extern TransferCallbacks transfer_callbacks;

/* The block that last led into the PLT. The stub is charged to it, and calls on its behalf. */
extern Block *transfer_stub_caller;

/* A call or a jump, as the site says. */
void transfer_to(Block *site, Place target, Addr sp);
/* `arc` is from the function of its site, even if a node is making the calls. */
void transfer_call(Arc *arc, Addr sp);
void transfer_return(Block *site, Addr target, Addr sp);

/* After any of the others, this makes ready for generated code to go on at `ip`. */
void transfer_arrive(Addr ip);
void transfer_forget_addresses(void);

/* The core moves a thread about between blocks, and these follow it. */
void transfer_start_thread(Addr ip, Addr sp, Bool counts_as_call);
void transfer_interrupt(Addr ip, Addr sp);
void transfer_start_handler(Addr ip, Addr sp);
void transfer_end_handler(Addr ip, Addr sp);

/* The parts of all that, for catching up with a thread that has run untranslated. */
void transfer_enter(Arc *arc, Addr sp, Bool counts_as_call);
void transfer_leave(void);
void transfer_leave_frames_above(const Frame *frame);
/* A jump that leaves the stack pointer within the innermost frame. */
void transfer_jump(Block *site, Place target);
void transfer_resume_stack(Stack *stack);
void transfer_start_coroutine(Addr sp);
Function *transfer_signal_node(void);

/* If it is set, this is asked about a jump into the middle of a function on an unknown stack.
 * It returns True if it has made the shadow stack match. */
extern Bool (*transfer_find_stack)(Addr ip, Addr sp, Bool only_coroutine);

#endif
