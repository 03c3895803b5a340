/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Inserts are pieces of machine code among a superblock's statements. IR cannot add to memory, or
 * move a rare path out of the way, and VEX gives up its registers for any call that might happen.
 *
 * VEX sees an insert as a write to a place beyond the guest state. When it comes to emit that
 * write, the insert's code is written instead.
 */
#ifndef ALGPROF_VGTOOL_CORE_INSERTS_H
#define ALGPROF_VGTOOL_CORE_INSERTS_H

#include "vgtool/base/assembler.h"

#include "libvex.h"

/*
 * Writes an insert's code. `value` holds the insert's value, and must keep it. The code may change
 * %rax, %rcx, %rdx, %r11 and the flags, and finds the guest state at %rbp.
 */
typedef void InsertWriter(const void *data, Register value);

typedef enum {
    INSERT_PLAIN,
    INSERT_TRANSFER, /* it reads the stack pointer, the frame pointer and the result register */
    INSERT_EXIT,
} InsertKind;

/* `value` is a word, or NULL. `data` must last as long as the IR: see INSERT_DATA. */
void insert_add(IRSB *out, InsertKind kind, InsertWriter *write, const void *data, IRExpr *value);

/* Only for a trace. `test` jumps to rare code, which `leave` ends once the state is up to date. */
void insert_add_exit(IRSB *out, InsertWriter *test, InsertWriter *leave, const void *data,
                     IRExpr *value);

#define INSERT_DATA(Type, ...)                   \
    ({                                           \
        Type *copy = LibVEX_Alloc(sizeof *copy); \
        *copy = (Type){__VA_ARGS__};             \
        copy;                                    \
    })

/* For writers. */

/* The variable that an earlier writer left in %rcx. It becomes NULL if VEX uses that or %rdx. */
extern const void *insert_variable_in_rcx;

/* Calls function(%rax, %r11, %rdx, %rcx), and keeps every other register. */
void insert_call_and_stay(const void *function);

void insert_go_to(Addr target);
/* To the address in the guest's instruction pointer. */
void insert_go_to_unknown(void);
void insert_go_to_scheduler(Addr target, UInt reason);

/* For the rest of this folder. */

void inserts_start(const VexTranslateArgs *arguments);
/* False if the code does not fit. */
Bool inserts_finish(void);
Bool inserts_are_used(void);
/* Once VEX has stopped folding constants. */
void inserts_prepare(IRSB *superblock);
Bool insert_is_at(Int offset);
InsertKind insert_kind_at(Int offset);
/* Adds an exit, VEX's or an insert, that writes these words of the guest state if it is taken. */
void insert_rare_exit(IRSB *out, IRStmt *exit, IRStmt *const *puts, UWord count);

#endif
