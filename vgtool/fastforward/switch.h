/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The few instructions between Valgrind's code and the job's. A stub may touch neither the job's
 * stack nor its registers, so it finds its thread's Switch through the GS base.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_SWITCH_H
#define ALGPROF_VGTOOL_FASTFORWARD_SWITCH_H

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

#define SWITCH_STUB_COUNT 1024

typedef struct {
    struct vki_ucontext context; /* the job's; a stub saves all of its registers but rip */
    ULong components;            /* of the xsave area that the context points to */
    volatile Bool has_job_mask;  /* the thread's signal mask is still that of the context */
    UShort stub;                 /* which one the job has jumped to */
    Addr tool_sp;
} Switch;

#define SWITCH_NO_STUB 0xffff

typedef enum {
    SWITCH_PROBE,     /* raises SIGILL, and runs nothing of the job's */
    SWITCH_SIGRETURN, /* sets the registers and the signal mask in one step */
    SWITCH_JUMP,      /* sets only the registers; returns at once unless it `has_job_mask` */
} SwitchWay;

/* Returns when the job has jumped to a stub, or when a signal handler calls switch_back(). */
void switch_out(Switch *self, SwitchWay way);
__attribute__((noreturn)) void switch_back(const Switch *self);

/* Whether a thread here is on its way out, which it is safe to abandon. */
Bool switch_is_leaving(Addr address);

Addr switch_stub(UInt index);

static inline Switch *switch_of_this_thread(void)
{
    Switch *self;

    __asm__ volatile("rdgsbase %0" : "=r"(self));
    return self;
}

static inline void switch_set_for_this_thread(Switch *self)
{
    __asm__ volatile("wrgsbase %0" : : "r"(self) : "memory");
}

/* Sets the thread pointer, and returns the one before. */
static inline UWord switch_swap_fs(UWord next)
{
    UWord previous;

    __asm__ volatile("rdfsbase %0; wrfsbase %1" : "=&r"(previous) : "r"(next) : "memory");
    return previous;
}

/* Several times as fast as the core's memcpy. */
static inline void switch_copy(void *to, const void *from, SizeT size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

#endif
