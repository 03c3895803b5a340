/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text that is being put together for a file. A zeroed Text is empty. */
#ifndef ALGPROF_VGTOOL_BASE_TEXT_H
#define ALGPROF_VGTOOL_BASE_TEXT_H

#include "pub_tool_basics.h"

typedef struct {
    HChar *bytes;
    SizeT size, capacity;
} Text;

void text_grow(Text *text);

static inline void text_add_char(Text *text, Int c)
{
    if (UNLIKELY(text->size == text->capacity))
        text_grow(text);
    text->bytes[text->size++] = (HChar)c;
}

void text_add(Text *text, const HChar *string);
void text_add_number(Text *text, ULong number);
void text_printf(Text *text, const HChar *format, ...) PRINTF_CHECK(2, 3);
void text_vprintf(Text *text, const HChar *format, va_list arguments) PRINTF_CHECK(2, 0);

/* Adds text from outside, made safe to end a line: no control character, no final space. */
void text_add_printable(Text *text, const HChar *string);

/* A tab and a field of one of algprof's records. */
void text_add_field(Text *text, const HChar *string);
void text_add_number_field(Text *text, ULong number);

/* Terminated, and valid until the text next changes. */
const HChar *text_string(Text *text);

/* Writes and removes as much as it can. Returns 0, or an errno. */
Int text_write(Text *text, Int fd);
/* Adds the file's contents, but no more than `limit` bytes. Returns 0, or an errno. */
Int text_read(Text *text, Int fd, SizeT limit);
Int text_read_file(Text *text, const HChar *path, SizeT limit);
void text_free(Text *text);

/* As strerror(), for what happens to files. */
const HChar *text_of_errno(Int error);

#endif
