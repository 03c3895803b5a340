/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the name of a symbol to the name that its programmer would give the function. */
#ifndef ALGPROF_VGTOOL_SIGNATURE_H
#define ALGPROF_VGTOOL_SIGNATURE_H

#include "vgtool/text.h"

#include "pub_tool_basics.h"

typedef enum {
    SYMBOL_ORIGINAL,
    SYMBOL_CLONE, /* a specialised copy, or a part that is called: .constprop, .isra, .part */
    SYMBOL_THUNK, /* adjusts `this`, and then goes on to the function or has a copy of it */
    SYMBOL_PIECE, /* never stands for a call of the function: .cold, an OpenMP region */
} SymbolKind;

/* Sets `name` to a demangled symbol without its return type, parameters, qualifiers, ABI tags,
 * version, clone suffixes and the words for a thunk. */
SymbolKind signature_plain_name(Text *name, const HChar *symbol);

/* Removes each occurrence of `unwanted`, and says whether there was any. */
Bool signature_remove(Text *name, const HChar *unwanted);

#endif
