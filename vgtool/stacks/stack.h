/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shadow call stacks: one for each thread and each coroutine. They follow the job whether or not
 * anything is being collected, so a window that opens anywhere has its true callers.
 *
 * One stack at a time is running. Its frames are counted in Function.active, and their arcs are
 * touched. A frame's cost goes to its arc only if it is the outermost of its function, so the arcs
 * into a function add up to its inclusive cost, even under recursion.
 *
 * Outside windows, frames get unknown contexts. They are worked out when a window needs them.
 *
 * An open hook is a node: a frame above the function that called `before`. When that function
 * returns, the node moves below it, and so ends up on the innermost frame that outlasts the hook.
 */
#ifndef ALGPROF_VGTOOL_STACKS_STACK_H
#define ALGPROF_VGTOOL_STACKS_STACK_H

#include "vgtool/costs/contexts.h"

#include "pub_tool_basics.h"

/* Start-up code pops a few words that it never pushed. */
#define STACK_START_UP_SLACK 64

/* A stack pointer that was loaded from somewhere, and is further than this below the innermost
 * frame, is on another stack. */
#define STACK_LARGEST_FRAME 2048

typedef enum {
    FRAME_NODE = 1,
    FRAME_UNCOUNTED = 2, /* a node whose call is counted once its caller is known */
    FRAME_LAST = 4,      /* there is no room for another */
} FrameFlags;

typedef struct {
    Addr sp; /* where its return address is; a tail call shares its caller's */
    Arc *arc;
    Context *outer; /* what runs again when it is popped; unknown for a node */
    /* The inline clocks when it was pushed or last settled, if it is the outermost. */
    ULong entered[METRICS_MOST_INLINE];
    UInt flags;        /* any flag sends a call from this frame the slow way; 0 above the top */
    Bool has_readings; /* if not, the other clocks have not moved since it was pushed */
} Frame;

/* What the entry of a function with WATCH_HOOK began, for its exit to end. Any field may be 0. */
typedef struct {
    ULong event_id;
    Name incident;
    Name component, hook;
    Bool is_repeat; /* of the hook around it, and so not told to the controller */
} Activation;

/* Hashes of a real stack: from `start` to `end`, and of the registers that may lie below. */
typedef struct {
    Addr start, end;
    UWord above, below;
} StackHashes;

typedef struct Stack {
    Frame *frames;    /* the first stands for the root, and is never popped */
    Frame *top;       /* see stack_top for the running stack */
    Context *context; /* likewise, context_running */
    UWord capacity;
    ULong *readings; /* `entered` for the other metrics, frame by frame */
    UInt nodes;
    UInt toggles; /* frames of functions that --toggle-collect names */
    UInt watched; /* frames of functions that are watched in any way */
    ARRAY_OF(Activation) activations;
    ARRAY_OF(struct AllocatorCall) allocator_calls; /* for heap.c */
    Addr allocator_sp;                              /* of the innermost of those, or 0 */
    struct OpenHooks *hooks;                        /* a coroutine's own, or NULL */
    Addr goroutine;                                 /* what Go or greenlet knows it by, or 0 */
    StackHashes hashes;                             /* from when it was suspended */
    struct Stack *next_displaced;
    Bool was_copied;
    Bool is_coroutine;
    Bool is_in_event; /* it has a frame of an Event function */
    Bool is_released;
} Stack;

extern Stack *stack_running;
extern Frame *stack_top;

/* Whether the costs now accruing will be kept. It only saves work. */
extern Bool stack_costs_matter;

Stack *stack_new(Function *root);
/* Frees a stack that is not running, once its nodes have left. */
void stack_release(Stack *stack);

/* Charges the running stack's frames up to now; then none is running. */
void stack_suspend(void);
/* Makes a stack the running one. Its frames cost from now on. */
void stack_resume(Stack *stack);

/* The innermost frame that is not a node. */
Frame *stack_code_top(const Stack *stack);

/* False if its return address is no longer on the real stack. */
Bool stack_frame_seems_alive(const Frame *frame);

/* The rest is for the running stack. */

/* Charges the frames up to now. stack_restart() must follow. */
void stack_charge(void);
/* Makes the frames cost from now on, and touches their arcs again. */
void stack_restart(void);
/* Counts the call of the innermost node, if that has not been done. */
void stack_count_node(void);
/* The running context, which is worked out if it is unknown. */
Context *stack_context(void);
/* Makes ready for generated code to run in `function`. */
void stack_run_in(Function *function);
/* Counts a call of the running context. */
void stack_count_call(void);
/* Follows a tail call that gets no frame. */
void stack_jump(const Arc *arc);
/* Who is making calls: the innermost node, if it is on top, or else the function of `site`. */
Function *stack_caller(const Block *site);
/* Does not count a call. */
void stack_push(Arc *arc, Addr sp);
/* Pops the innermost frame that is not a node, and returns its function. */
Function *stack_pop(void);
void stack_enter_node(Function *node);

/* Removes the innermost frame of `node` from any stack. Its cost must have been settled. */
void stack_leave_node(Stack *stack, const Function *node);

/* For the clocks that are not inline. */
void stack_read_other_clocks(Frame *frame);
void stack_charge_other_clocks(const Frame *frame);

static inline void stack_charge_frame(const Frame *frame)
{
    for (UInt i = 0; i < metrics.inline_count; i++)
        frame->arc->inclusive[i] += metrics.now[i] - frame->entered[i];
    if (UNLIKELY(frame->has_readings))
        stack_charge_other_clocks(frame);
}

/* Must come before a helper advances any of those clocks. Most frames end before one does. */
static inline void stack_take_readings(void)
{
    for (Frame *frame = stack_top; !frame->has_readings && frame > stack_running->frames; frame--)
        stack_read_other_clocks(frame);
}

#endif
