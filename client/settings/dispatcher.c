/* SPDX-License-Identifier: MIT */
#include "client/settings/dispatcher.h"

#include <string.h>

#include "client/settings/lines.h"
#include "intervals/rules.h"

#define EXPECTED "expected a function and its arguments, such as run_hook(_, component, hook)"

static struct algprof_slice without_blanks(const char *start, const char *end)
{
    start += strspn(start, " \t");
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return (struct algprof_slice){start, end};
}

const char *algprof_dispatcher_parse(struct algprof_dispatcher *dispatcher, const char *text)
{
    const char *next = strrchr(text, '(');

    if (!next || next == text)
        return EXPECTED;
    *dispatcher =
        (struct algprof_dispatcher){(size_t)(without_blanks(text, next).end - text), 0, 0};

    for (unsigned number = 1; *next != ')'; number++) {
        const char *start = next + 1;
        next = strpbrk(start, ",)");
        if (!next)
            return EXPECTED;

        struct algprof_slice word = without_blanks(start, next);
        if (algprof_slice_is(word, "component") && dispatcher->component_argument == 0)
            dispatcher->component_argument = number;
        else if (algprof_slice_is(word, "hook") && dispatcher->hook_argument == 0)
            dispatcher->hook_argument = number;
        else if (!algprof_slice_is(word, "_") && !algprof_slice_is(word, "this"))
            return "an argument is 'component' or 'hook', once each, or else '_' or 'this'";
    }
    if (next[1] != '\0' || dispatcher->component_argument == 0)
        return EXPECTED;
    if (dispatcher->component_argument > ALGPROF_MOST_ARGUMENTS ||
        dispatcher->hook_argument > ALGPROF_MOST_ARGUMENTS)
        return "the names must be among the first six integer and pointer arguments";
    return NULL;
}
