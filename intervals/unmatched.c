/* SPDX-License-Identifier: MIT */
#include "intervals/unmatched.h"

#include "intervals/rules.h"
#include "nolibc/text.h"

enum {
    MAX_SUGGESTIONS = 3,
    MAX_NAME = 256
};

struct suggestion {
    const struct algprof_seen_name *name;
    unsigned distance;
};

/* Nearest first. */
struct suggestions {
    struct suggestion items[MAX_SUGGESTIONS];
    size_t count;
};

static bool can_match(enum algprof_selector_kind kind, const struct algprof_seen_name *name)
{
    if (kind == ALGPROF_SELECTOR_ALGORITHM)
        return algprof_text_equal(name->hook, ALGPROF_EXECUTE_HOOK);
    return kind != ALGPROF_SELECTOR_INCIDENT ||
           algprof_text_equal(name->hook, ALGPROF_INCIDENT_HOOK);
}

/* Adds the name as this kind of selector would spell it. */
static void add_name(struct algprof_text *text, enum algprof_selector_kind kind,
                     const struct algprof_seen_name *name)
{
    if (kind == ALGPROF_SELECTOR_START)
        algprof_text_add_point(text, name->component, name->hook);
    else
        algprof_text_add(text, name->component);
}

static void consider(struct suggestions *suggestions, struct suggestion suggestion)
{
    /* Several processes may have reported one name. */
    for (size_t i = 0; i < suggestions->count; i++)
        if (algprof_text_equal(suggestions->items[i].name->component, suggestion.name->component) &&
            algprof_text_equal(suggestions->items[i].name->hook, suggestion.name->hook))
            return;

    size_t place = suggestions->count;
    for (; place > 0 && suggestion.distance < suggestions->items[place - 1].distance; place--)
        if (place < MAX_SUGGESTIONS)
            suggestions->items[place] = suggestions->items[place - 1];
    if (place < MAX_SUGGESTIONS)
        suggestions->items[place] = suggestion;
    if (suggestions->count < MAX_SUGGESTIONS)
        suggestions->count++;
}

static void add_nearest(struct algprof_text *text, struct algprof_selector selector,
                        const struct algprof_seen_name *seen, size_t seen_count)
{
    struct suggestions suggestions = {0};
    char spelling[MAX_NAME];

    for (size_t i = 0; i < seen_count; i++) {
        if (!can_match(selector.kind, &seen[i]))
            continue;
        struct algprof_text name = algprof_text_start(spelling, sizeof spelling);
        add_name(&name, selector.kind, &seen[i]);
        consider(&suggestions,
                 (struct suggestion){&seen[i], algprof_text_distance(selector.text, spelling)});
    }

    if (suggestions.count > 0)
        algprof_text_add(text, "; the nearest names seen: ");
    else if (seen_count == 0)
        algprof_text_add(text, "; the job reported no hook or incident at all");
    else if (selector.kind == ALGPROF_SELECTOR_ALGORITHM)
        algprof_text_add(text, "; the job reported no execute hook");
    else
        algprof_text_add(text, "; the job reported no incident");
    for (size_t i = 0; i < suggestions.count; i++) {
        algprof_text_add(text, i > 0 ? ", " : "");
        add_name(text, selector.kind, suggestions.items[i].name);
    }
}

/* Tools and services have no execute hook, so ProfiledAlgs cannot select them. */
static void add_other_hook(struct algprof_text *text, const char *component,
                           const struct algprof_seen_name *seen, size_t seen_count)
{
    for (size_t i = 0; i < seen_count; i++) {
        if (algprof_text_equal(seen[i].component, component) &&
            !can_match(ALGPROF_SELECTOR_ALGORITHM, &seen[i])) {
            algprof_text_add(text, "; ProfiledIntervals can select other hooks, such as ");
            algprof_text_add_point(text, component, seen[i].hook);
            return;
        }
    }
}

void algprof_unmatched_message(char *message, size_t size, struct algprof_selector selector,
                               const struct algprof_seen_name *seen, size_t seen_count)
{
    static const struct {
        const char *before;
        const char *after;
    } words[] = {
        [ALGPROF_SELECTOR_ALGORITHM] = {"ProfiledAlgs: '", "' never matched an execute hook"},
        [ALGPROF_SELECTOR_START] = {"ProfiledIntervals: the point '", "' never matched"},
        [ALGPROF_SELECTOR_END] = {"note: the end point '",
                                  "' did not come, so its interval ran to the end of the process"},
        [ALGPROF_SELECTOR_INCIDENT] = {"DumpAfterIncident: '", "' never matched an incident"},
    };
    struct algprof_text text = algprof_text_start(message, size);

    algprof_text_add(&text, words[selector.kind].before);
    algprof_text_add(&text, selector.text);
    algprof_text_add(&text, words[selector.kind].after);
    if (selector.kind != ALGPROF_SELECTOR_END)
        add_nearest(&text, selector, seen, seen_count);
    if (selector.kind == ALGPROF_SELECTOR_ALGORITHM)
        add_other_hook(&text, selector.text, seen, seen_count);
}
