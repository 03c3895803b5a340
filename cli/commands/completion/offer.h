/* SPDX-License-Identifier: MIT */
/* What may stand at the cursor. The shells' scripts ask for it, and know no more themselves. */
#ifndef ALGPROF_CLI_COMMANDS_COMPLETION_OFFER_H
#define ALGPROF_CLI_COMMANDS_COMPLETION_OFFER_H

#include <stddef.h>

/* The words are those after "algprof", unquoted. There is at least one, and the last ends at the
 * cursor. Prints one of these, in which LENGTH is how much of the last word comes before the part
 * to complete, as "--by=" does:
 *
 *     words LENGTH          and then a line for each choice: the word, a tab and its meaning
 *     files LENGTH
 *     directories LENGTH
 *     command INDEX         the job's command starts at this word, counting "algprof" as 0
 */
void offer_print(char *const *words, size_t count);

#endif
