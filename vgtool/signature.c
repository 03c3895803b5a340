/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/signature.h"

#include "pub_tool_libcbase.h"

static Bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

static void cut_out(Text *name, SizeT first, SizeT end)
{
    VG_(memmove)(name->bytes + first, name->bytes + end, name->size - end);
    name->size -= end - first;
}

/* The offset of `wanted`, or else the name's size. */
static SizeT find(Text *name, const HChar *wanted)
{
    const HChar *found = VG_(strstr)(text_string(name), wanted);

    return found ? (SizeT)(found - name->bytes) : name->size;
}

Bool signature_remove(Text *name, const HChar *unwanted)
{
    SizeT size = name->size;

    for (SizeT at; (at = find(name, unwanted)) < name->size;)
        cut_out(name, at, at + VG_(strlen)(unwanted));
    return name->size != size;
}

/* `suffixes` is ".isra.0.cold", or the same as " [clone .isra.0] [clone .cold]". */
static SymbolKind kind_of_suffixes(const HChar *suffixes)
{
    static const HChar *const clones[] = {".constprop",   ".isra",   ".part",
                                          ".lto_priv",    ".llvm",   ".localalias",
                                          ".specialized", ".__uniq", ".argprom"};
    SymbolKind kind = SYMBOL_ORIGINAL;

    for (const HChar *dot = suffixes; (dot = VG_(strchr)(dot, '.')); dot++) {
        Bool is_clone = VG_(isdigit)(dot[1]);
        for (UInt i = 0; i < sizeof clones / sizeof clones[0]; i++)
            is_clone |= starts_with(dot, clones[i]);
        if (!is_clone)
            return SYMBOL_PIECE;
        kind = SYMBOL_CLONE;
    }
    return kind;
}

/* The parameters are the last pair of parentheses, since only qualifiers can follow them. */
static void remove_parameters(Text *name)
{
    const HChar *last = VG_(strrchr)(text_string(name), ')');
    UInt depth = 0;

    for (SizeT at = last ? last - name->bytes : 0; at > 0; at--) {
        depth += (name->bytes[at] == ')') - (name->bytes[at] == '(');
        if (depth == 0) {
            name->size = at;
            return;
        }
    }
}

static Bool is_in_identifier(HChar c)
{
    return c == '_' || VG_(isdigit)(c) || (VG_(tolower)(c) >= 'a' && VG_(tolower)(c) <= 'z');
}

static Bool is_word_at(const HChar *text, SizeT at, const HChar *word)
{
    return starts_with(text + at, word) && (at == 0 || !is_in_identifier(text[at - 1])) &&
           !is_in_identifier(text[at + VG_(strlen)(word)]);
}

/* These < and > do not pair up. The demangler puts the operands in parentheses: (N)<=(4). */
static Bool is_in_comparison(const HChar *text, SizeT at)
{
    SizeT first = at;

    while (first > 0 && VG_(strchr)("<>=", text[first - 1]))
        first--;
    return first > 0 && text[first - 1] == ')' && VG_(strchr)("<>", text[at]) &&
           (text[first] == '<' || text[at + VG_(strspn)(text + at, "<>=")] == '(');
}

/* Only a function template's name has one. */
static void remove_return_type(Text *name)
{
    const HChar *text = text_string(name);
    SizeT start = 0;
    Int parentheses = 0;
    Int angles = 0;

    if (name->size == 0 || text[name->size - 1] != '>')
        return;
    for (SizeT at = 0; at < name->size; at++) {
        parentheses += (text[at] == '(' || text[at] == '{') - (text[at] == ')' || text[at] == '}');
        if (parentheses != 0 || is_in_comparison(text, at))
            continue;
        angles += (text[at] == '<') - (text[at] == '>');
        if (angles == 0 && is_word_at(text, at, "operator"))
            break;
        if (angles == 0 && text[at] == ' ' && !starts_with(text + at, " const::"))
            start = at + 1;
    }
    cut_out(name, 0, start);
}

static Bool remove_thunk_prefix(Text *name)
{
    return signature_remove(name, "non-virtual thunk to ") ||
           signature_remove(name, "virtual thunk to ") ||
           signature_remove(name, "covariant return thunk to ");
}

SymbolKind signature_plain_name(Text *name, const HChar *symbol)
{
    Bool is_cxx = VG_(strchr)(symbol, '(') != NULL;

    name->size = 0;
    text_add(name, symbol);
    name->size = find(name, "@");

    SizeT suffixes = find(name, is_cxx ? " [clone " : ".");
    SymbolKind kind = kind_of_suffixes(text_string(name) + suffixes);
    /* Other languages have dots in their names, as in Go's main.work. */
    if (kind == SYMBOL_PIECE && !is_cxx && find(name, ".cold") == name->size)
        return SYMBOL_ORIGINAL;
    name->size = suffixes;

    if (is_cxx) {
        if (remove_thunk_prefix(name) && kind == SYMBOL_ORIGINAL)
            kind = SYMBOL_THUNK;
        remove_parameters(name);
        for (SizeT tag;
             (tag = find(name, "[abi:")) < name->size && VG_(strchr)(name->bytes + tag, ']');)
            cut_out(name, tag, VG_(strchr)(name->bytes + tag, ']') + 1 - name->bytes);
        remove_return_type(name);
    }
    return kind;
}
