/* SPDX-License-Identifier: MIT */
/* Makes any bytes safe for where they are going. The caller frees each result. */
#ifndef ALGPROF_BASE_ESCAPE_H
#define ALGPROF_BASE_ESCAPE_H

#include "nolibc/unicode.h"

/* With \xNN for each byte that `escaping` chooses. */
char *escape_by(struct algprof_escaping escaping, const char *text);
/* Valid UTF-8, with \xNN for each byte that is not part of it. */
char *escape_utf8(const char *text);
/* The same, and \xNN for control characters too. */
char *escape_terminal(const char *text);
/* Whether a spreadsheet needs a ' before this field, to take it for text. */
bool escape_is_formula(const char *field);
/* One field, which a spreadsheet will not take for a formula. */
char *escape_csv(const char *text);
/* One field of algprof's own records; see docs/formats.md. */
char *escape_record_field(const char *text);
/* Text that shows as itself in a paragraph or a table's cell. */
char *escape_markdown(const char *text);
/* One word for a POSIX shell, quoted only if need be. */
char *escape_shell(const char *text);
/* The same after a command's name, where "=" assigns nothing. */
char *escape_shell_argument(const char *text);

#endif
