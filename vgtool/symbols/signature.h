/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that a user may give a function: its programmer's, and those that reports print. */
#ifndef ALGPROF_VGTOOL_SYMBOLS_SIGNATURE_H
#define ALGPROF_VGTOOL_SYMBOLS_SIGNATURE_H

#include "vgtool/base/text.h"

#include "pub_tool_basics.h"

typedef enum {
    SYMBOL_ORIGINAL,
    SYMBOL_CLONE, /* a specialised copy, or a part that is called: .constprop, .isra, .part */
    SYMBOL_THUNK, /* adjusts `this`, and then goes on to the function or has a copy of it */
    SYMBOL_PIECE, /* never stands for a call of the function: .cold, GCC's OpenMP region */
} SymbolKind;

/* Starts as all zero, and may be used again. */
typedef struct {
    const HChar *symbol; /* the caller's */
    SymbolKind kind;
    Bool is_region;       /* of clang's OpenMP */
    Bool is_in_anonymous; /* namespace */
    UInt language_size;   /* of the py:: or JS: with which `plain` begins, in generated code */
    Text printed;         /* as in a report's JSON */
    Text plain;   /* without return type, parameters, qualifiers, tags, version or "thunk to" */
    Text encoded; /* a Fortran procedure's symbol without its suffixes; otherwise empty */
    Text abbreviated, bare; /* empty until they are asked for */
} Signature;

/* `symbol` is demangled, and `file` is that of its first line. */
void signature_read(Signature *signature, const HChar *symbol, const HChar *file);

/* `printed` as signature_abbreviate() makes it, and `plain` without the arguments of templates. */
const HChar *signature_abbreviated(Signature *signature);
const HChar *signature_bare(Signature *signature);

/* Sets `to` to the name without its anonymous namespaces. */
void signature_without_anonymous(Text *to, const HChar *name);
/* Sets `to` as spelling_abbreviate() would. */
void signature_abbreviate(Text *to, const HChar *name);

#endif
