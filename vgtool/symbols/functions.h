/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which function an address belongs to. Each instruction has one, whoever reaches it and how. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_FUNCTIONS_H
#define ALGPROF_VGTOOL_SYMBOLS_FUNCTIONS_H

#include "vgtool/base/memory.h"
#include "vgtool/base/names.h"
#include "vgtool/symbols/objects.h"

#include "pub_tool_basics.h"

/* One for each (object, file, name), even if its library is loaded again. Lives for ever. */
typedef struct Function {
    UWord active;     /* how many frames of the running stack it has */
    UInt id;          /* from 1 */
    UChar watches;    /* a set of WatchAction */
    UChar roles;      /* a set of RuntimeRole */
    Bool is_resolver; /* binds a PLT entry, then jumps to the function that was meant */
    Bool is_node;     /* it is not code */
    Name name, object;
    Position position;
    Addr offset;                     /* where it begins, in its file's addresses */
    const struct FunctionHook *hook; /* with WATCH_HOOK */
    struct Function *next_with_name;

    /* For contexts.c. */
    struct Context *contexts;
    ARRAY_OF(struct Block *) blocks; /* by slot - 1; NULL for the slot of an arc */
    UInt counters_size;
} Function;

/* An address, seen as part of a function. */
typedef struct {
    Function *function; /* NULL in a PLT stub, which belongs to whoever calls it */
    Bool is_entry;
    Addr start, end; /* a range around the address that is all this function's; may be empty */
    Addr address;
    Bool is_certain; /* whoever asks for this address, and whenever, gets this function */
} Place;

typedef enum {
    REACHED_BY_CALL,
    REACHED_BY_JUMP,
} Reached;

/*
 * Code that has no symbol is assigned by how it is first reached: a call starts a function, and a
 * jump may continue the function `from`, which may be NULL.
 */
Place place_at(Addr address, Reached reached, Function *from);

/* False if the address is known to be in the function, or if its Place will not be certain. */
Bool place_may_be_outside(Addr address, const Function *function);

/* If it is set, this is called before an object's symbols are first used. */
extern void (*functions_read_symbols)(Addr address);

/* Where the symbol that covers an address begins, or 0. */
Addr function_start(Addr address);
/* The name of a function that has no symbol; valid until the next call. */
const HChar *function_address_name(const Object *object, Addr start);

/* The function that is named by this address. */
Function *function_unnamed(Addr start);
/* Gives the name that the job now has for `address` to the function, if it is named by that. */
void function_name_late(Function *function, Addr address);
/* A node of the call graph that is not code. */
Function *function_node(Name name);

#endif
