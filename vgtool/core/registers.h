/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moves a thread's registers between Valgrind's guest state and the kernel's signal context. */
#ifndef ALGPROF_VGTOOL_CORE_REGISTERS_H
#define ALGPROF_VGTOOL_CORE_REGISTERS_H

#include "vgtool/base/metrics.h"
#include "vgtool/core/core.h"

#define DEFAULT_MXCSR 0x1f80
#define MXCSR_FLAGS 0x3f
#define DEFAULT_X87_CONTROL 0x37f

/*
 * What the guest state has no room for. It lies in that state's shadow, so the core copies it to
 * a new thread and saves it around a signal handler. All zero is the processor's initial state.
 */
typedef struct {
    /* The bits that differ from the default. Their rounding modes are the guest state's. */
    ULong mxcsr, x87_control;
    ULong x87_flags;
    long double x87[8];      /* by register, not by place in the stack */
    ULong avx512_components; /* the ones that `avx512` holds */
    UChar avx512[1600];
} ExtraRegisters;

#define EXTRA_REGISTERS_OFFSET (CORE_POSITION_OFFSET + 2 * sizeof(UWord))

void registers_init(void);

/* `context->fpstate` is an area of the xsave instruction. */
void registers_to_guest(Guest *guest, const struct vki_sigcontext *context);
void registers_from_guest(struct vki_sigcontext *context, const Guest *guest);

/* After a change to the x87 part of such an area. */
void registers_mark_x87(struct vki_sigcontext *context);

/* Adds the exception flags that translated code has just left in the processor. */
void registers_keep_flags(Guest *guest);

/* False while it cannot be told whether the guest state holds x87 numbers or MMX bits. */
Bool registers_can_leave(const Guest *guest);
/* Whether the processor would compute as Valgrind does, which ignores most floating-point modes. */
Bool registers_are_ordinary(const Guest *guest);

#endif
