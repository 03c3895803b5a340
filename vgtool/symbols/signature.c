/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/signature.h"

#include "nolibc/generated_name.h"
#include "nolibc/plain_name.h"
#include "nolibc/spelling.h"

#include "pub_tool_libcbase.h"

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
    if (plain_name_make(begin_edit(plain)) && signature->kind == SYMBOL_ORIGINAL)
        signature->kind = SYMBOL_THUNK;
    end_edit(plain);
    signature->is_region = VG_(strstr)(plain->bytes, SPELLING_REGION) != NULL;
    signature->is_in_anonymous = VG_(strstr)(plain->bytes, PLAIN_NAME_ANONYMOUS) != NULL;
    signature->language_size = generated_name_split(printed->bytes).language_length;
}

static void set_edited(Text *to, const HChar *name, void (*edit)(HChar *))
{
    set(to, name);
    edit(begin_edit(to));
    end_edit(to);
}

void signature_without_anonymous(Text *to, const HChar *name)
{
    set_edited(to, name, plain_name_cut_anonymous);
}

void signature_abbreviate(Text *to, const HChar *name)
{
    set_edited(to, name, spelling_abbreviate);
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
        set_edited(&signature->bare, text_string(&signature->plain), plain_name_cut_arguments);
    return text_string(&signature->bare);
}
