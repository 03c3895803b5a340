/* SPDX-License-Identifier: MIT */
/* The little that the settings need to know of Unicode. Nothing depends on the job's locale. */
#ifndef ALGPROF_NOLIBC_UNICODE_H
#define ALGPROF_NOLIBC_UNICODE_H

#include <stddef.h>
#include <stdint.h>

/* The length of the character at `text`, or 0 if that is not UTF-8. */
size_t algprof_utf8_decode(const char *text, uint32_t *code);

/* The same as decoding, but 0 also for a control character other than a tab. */
size_t algprof_printable_length(const char *text);

/* Skips blanks, with the no-break and invisible ones that come with text from web pages. */
const char *algprof_skip_blanks(const char *text);
/* Where the text from `start` to `end` stops without its trailing blanks. */
const char *algprof_trim_blanks(const char *start, const char *end);

/* Copies a message, with \xNN for each byte that is not printable. Cuts it to fit. */
void algprof_escape(char *escaped, size_t size, const char *text);

#endif
