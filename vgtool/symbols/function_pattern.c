/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/function_pattern.h"

#include "nolibc/plain_name.h"
#include "vgtool/base/memory.h"
#include "vgtool/symbols/regex.h"

#include "pub_tool_libcbase.h"

struct FunctionPattern {
    const HChar *text;
    const HChar *name;  /* as a report would print it, in case it is a symbol; not abbreviated */
    const HChar *shown; /* abbreviated, if it may have parameters or be shortened; otherwise NULL */
    const HChar *plain; /* abbreviated, and without the parameters */
    Regex *regex;       /* NULL if it cannot be meant as one */
    Bool has_groups;    /* the last match was the regular expression's */
    Addr address;
};

static Addr address_in(const HChar *text)
{
    HChar *end;
    Addr address = VG_(strncmp)(text, "0x", 2) == 0 ? VG_(strtoull16)(text, &end) : 0;

    return address != 0 && *end == '\0' ? address : 0;
}

static const HChar *interned(Text *text)
{
    return name_text(name_of(text_string(text)));
}

FunctionPattern *function_pattern_of_name(const HChar *text)
{
    static Signature signature;
    static Text shown;
    FunctionPattern *pattern = memory_permanent(sizeof *pattern);

    signature_read(&signature, text, "");
    *pattern = (FunctionPattern){
        .text = text,
        .name = interned(signature.encoded.size != 0 ? &signature.encoded : &signature.printed),
        .address = address_in(text)};
    signature_abbreviate(&shown, text_string(&signature.plain));
    pattern->plain = interned(&shown);
    if (plain_name_may_be_shown(text)) {
        signature_abbreviate(&shown, pattern->name);
        pattern->shown = interned(&shown);
    }
    return pattern;
}

FunctionPattern *function_pattern_new(const HChar *text)
{
    FunctionPattern *pattern = function_pattern_of_name(text);

    if (plain_name_may_be_regex(text))
        pattern->regex = regex_new(text);
    return pattern;
}

static Bool matches(FunctionPattern *pattern, const HChar *name)
{
    pattern->has_groups = pattern->regex && regex_matches(pattern->regex, name);
    return pattern->has_groups || VG_(strcmp)(pattern->text, name) == 0 ||
           VG_(strcmp)(pattern->name, name) == 0;
}

Bool function_pattern_is_printed(const FunctionPattern *pattern, Signature *signature)
{
    const HChar *printed = text_string(&signature->printed);

    if (signature->kind == SYMBOL_PIECE)
        return False;
    if (pattern->address != 0)
        return address_in(printed) == pattern->address;
    return VG_(strcmp)(pattern->name, printed) == 0 ||
           VG_(strcmp)(pattern->text, signature->symbol) == 0 ||
           (pattern->shown && plain_name_fits(pattern->shown, signature_abbreviated(signature)));
}

const HChar *function_pattern_match(FunctionPattern *pattern, Signature *signature)
{
    static Text other;
    static Text other_bare;
    const HChar *plain = text_string(&signature->plain);

    pattern->has_groups = False;
    if (function_pattern_is_printed(pattern, signature))
        return plain;
    /* A region is a part of its function, so a pattern for all functions leaves it there. */
    if (signature->kind == SYMBOL_PIECE || pattern->address != 0 || signature->is_region)
        return NULL;

    if (matches(pattern, plain) || matches(pattern, signature_bare(signature)))
        return plain;
    if (signature->language_size != 0 &&
        (matches(pattern, plain + signature->language_size) || matches(pattern, signature->symbol)))
        return plain;
    if (signature->is_in_anonymous) {
        signature_without_anonymous(&other, plain);
        signature_without_anonymous(&other_bare, signature_bare(signature));
        if (matches(pattern, text_string(&other)) || matches(pattern, text_string(&other_bare)))
            return text_string(&other);
    }
    if (signature->encoded.size != 0 && matches(pattern, text_string(&signature->encoded)))
        return text_string(&signature->encoded);
    return NULL;
}

Bool function_pattern_names_component(const FunctionPattern *pattern, const HChar *component)
{
    static Text abbreviated;

    signature_abbreviate(&abbreviated, component);
    return pattern->shown ? plain_name_fits(pattern->plain, text_string(&abbreviated))
                          : VG_(strcmp)(pattern->plain, text_string(&abbreviated)) == 0;
}

Name function_pattern_group(const FunctionPattern *pattern, const HChar *group)
{
    return pattern->has_groups ? regex_group(pattern->regex, group) : 0;
}

Bool function_pattern_matches_end(FunctionPattern *pattern, Signature *signature)
{
    const HChar *scope = VG_(strrchr)(text_string(&signature->plain), ':');
    Bool has_colons = scope && signature->language_size == 0;
    const HChar *bare_scope = VG_(strrchr)(signature_bare(signature), has_colons ? ':' : '.');

    return (scope && matches(pattern, scope + 1)) ||
           (bare_scope && matches(pattern, bare_scope + 1));
}

Addr function_pattern_address(const FunctionPattern *pattern)
{
    return pattern->address;
}
