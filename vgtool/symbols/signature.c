/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/signature.h"

#include "nolibc/spelling.h"
#include "nolibc/text.h"

#include "pub_tool_libcbase.h"

#define ANONYMOUS "(anonymous namespace)::"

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

static Bool remove_all(Text *name, const HChar *unwanted)
{
    SizeT size = name->size;

    for (SizeT at; (at = find(name, unwanted)) < name->size;)
        cut_out(name, at, at + VG_(strlen)(unwanted));
    return name->size != size;
}

static void set(Text *text, const HChar *string)
{
    text->size = 0;
    text_add(text, string);
}

/* For a function that changes the text in place. */
static HChar *begin_edit(Text *text)
{
    while (text->capacity <= text->size + sizeof SPELLING_REGION)
        text_grow(text);
    return (HChar *)text_string(text);
}

static void end_edit(Text *text)
{
    text->size = VG_(strlen)(text->bytes);
}

/* Only qualifiers may follow the parameters. Go's main.(*T).Run and Rust's
 * <(A,B) as T>::run have no parameters. */
static Bool remove_parameters(Text *name)
{
    const HChar *last = VG_(strrchr)(text_string(name), ')');
    UInt depth = 0;

    if (!last || VG_(strpbrk)(last, ".:>]}"))
        return False;
    for (SizeT at = last - name->bytes; at > 0; at--) {
        depth += (name->bytes[at] == ')') - (name->bytes[at] == '(');
        if (depth == 0) {
            name->size = at;
            return True;
        }
    }
    return False;
}

static Bool is_in_identifier(HChar c)
{
    return c == '_' || VG_(isdigit)(c) || algprof_is_letter(c);
}

static Bool is_word_at(const HChar *text, SizeT at, const HChar *word)
{
    return algprof_text_after(text + at, word) && (at == 0 || !is_in_identifier(text[at - 1])) &&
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

/* Only a function template's name has a return type. */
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
        if (angles == 0 && text[at] == ' ' && !algprof_text_after(text + at, " const::"))
            start = at + 1;
    }
    cut_out(name, 0, start);
}

static Bool remove_thunk_prefix(Text *name)
{
    return remove_all(name, "non-virtual thunk to ") || remove_all(name, "virtual thunk to ") ||
           remove_all(name, "covariant return thunk to ");
}

static void remove_tags(Text *name)
{
    for (SizeT tag;
         (tag = find(name, "[abi:")) < name->size && VG_(strchr)(name->bytes + tag, ']');)
        cut_out(name, tag, VG_(strchr)(name->bytes + tag, ']') + 1 - name->bytes);
}

void signature_read(Signature *signature, const HChar *symbol, const HChar *file)
{
    Text *printed = &signature->printed;
    Text *plain = &signature->plain;

    signature->abbreviated.size = signature->bare.size = 0;
    signature->symbol = symbol;
    set(printed, symbol);
    struct symbol_role role = spelling_cut_suffixes(begin_edit(printed), file);
    signature->kind = role.is_never_entry           ? SYMBOL_PIECE
                      : role.origin == ORIGIN_WHOLE ? SYMBOL_ORIGINAL
                                                    : SYMBOL_CLONE;
    set(&signature->encoded, printed->bytes);
    spelling_decode_fortran(printed->bytes, file);
    end_edit(printed);
    if (printed->size == signature->encoded.size)
        signature->encoded.size = 0;

    set(plain, printed->bytes);
    plain->size = find(plain, "@");
    signature->is_region = find(plain, SPELLING_REGION) < plain->size;
    signature->is_in_anonymous = find(plain, ANONYMOUS) < plain->size;
    if (signature->is_region || !remove_parameters(plain))
        return;
    if (remove_thunk_prefix(plain) && signature->kind == SYMBOL_ORIGINAL)
        signature->kind = SYMBOL_THUNK;
    remove_tags(plain);
    remove_return_type(plain);
}

void signature_without_anonymous(Text *to, const HChar *name)
{
    set(to, name);
    remove_all(to, ANONYMOUS);
}

/* Where the bracket is closed that was opened just before `text`; or the end of the text. */
static const HChar *closing_bracket(const HChar *text, HChar opening)
{
    HChar closing = VG_(strchr)("<>()[]", opening)[1];

    for (UInt depth = 1; *text; text += VG_MAX(spelling_operator_length(text), 1)) {
        depth += (*text == opening) - (*text == closing);
        if (depth == 0)
            break;
    }
    return text;
}

/* The arguments of a C++ template, and Rust's f::<T> and Go's f[T]. Rust's
 * <T as Trait>::f has none. */
static void remove_arguments(Text *to, const HChar *name)
{
    const HChar *next = name;

    for (to->size = 0; *next;) {
        const HChar *bracket = next;
        if (algprof_text_after(next, "::<") || algprof_text_after(next, " <"))
            bracket = VG_(strchr)(next, '<');
        if (next > name && (*bracket == '<' || (*bracket == '[' && bracket[1] != ']'))) {
            next = closing_bracket(bracket + 1, *bracket);
            next += *next != '\0';
            continue;
        }
        for (SizeT left = VG_MAX(spelling_operator_length(next), 1); left > 0; left--)
            text_add_char(to, *next++);
    }
}

void signature_abbreviate(Text *to, const HChar *name)
{
    set(to, name);
    spelling_abbreviate(begin_edit(to));
    end_edit(to);
}

const HChar *signature_abbreviated(Signature *signature)
{
    if (signature->abbreviated.size == 0)
        signature_abbreviate(&signature->abbreviated, text_string(&signature->printed));
    return text_string(&signature->abbreviated);
}

const HChar *signature_bare(Signature *signature)
{
    if (signature->bare.size == 0)
        remove_arguments(&signature->bare, text_string(&signature->plain));
    return text_string(&signature->bare);
}

static Bool fits_from(const HChar *shown, const HChar *name)
{
    HChar previous = '\0';

    for (; *shown != '.' || !algprof_text_after(shown, SPELLING_ELLIPSIS);
         previous = *shown++, name++)
        if (*shown != *name || !*shown)
            return *shown == *name;

    /* Where the middle was cut out, the cut may have gone through other dots. */
    shown += VG_(strspn)(shown, ".");
    if ((previous == '<' && *shown == '>') || (previous == '(' && *shown == ')'))
        return fits_from(shown, closing_bracket(name, previous));
    while (!fits_from(shown, name))
        if (!*name++)
            return False;
    return True;
}

/* The return type may have been left out. */
Bool signature_fits(const HChar *shown, const HChar *name)
{
    while (!fits_from(shown, name)) {
        name = VG_(strchr)(name, ' ');
        if (!name)
            return False;
        name++;
    }
    return True;
}
