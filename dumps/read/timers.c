/* SPDX-License-Identifier: MIT */
#include "dumps/read/timers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/model/inlining.h"
#include "dumps/model/limits.h"
#include "dumps/run/dump_filter.h"

#define PATH_ARROW " => "
#define THROTTLED " [THROTTLED]"

long double timers_parse_value(struct source *source, const char *text)
{
    char *end = NULL;
    long double value = strtold(text, &end);
    if (end != text && *end == '\0')
        return value;
    source_fail(source, "'%.40s' is not a number", text);
    return 0;
}

uint32_t timers_parse_id(struct source *source, const char *text)
{
    uint64_t id = 0;
    if (text_to_number(text, &id) && id <= LIMIT_WORKER_ID)
        return (uint32_t)id;
    source_fail(source, "'%.40s' is not a node, context or thread from 0 to %d", text,
                LIMIT_WORKER_ID);
    return 0;
}

static struct entry_owner find_owner(struct profile *profile, const char *run,
                                     const struct timers_place *place)
{
    if (place == NULL)
        return (struct entry_owner){.process = profile_add_process(profile, run, "", 0, 1)};
    char *rank = place->context == 0
                     ? text_format("%" PRIu32, place->node)
                     : text_format("%" PRIu32 ".%" PRIu32, place->node, place->context);
    char *identity = text_format("%s\n%s", run, rank);
    uint32_t process = profile_add_process(profile, identity, "", 0, 1);
    profile->processes[process].rank = names_keep(&profile->names, rank);
    free(identity);
    free(rank);
    return (struct entry_owner){.process = process, .thread = place->thread + 1};
}

static struct dump dump_of(const struct timers *timers)
{
    return (struct dump){timers->source->path, "", timers->owner.process, 1, THREAD_UNKNOWN};
}

bool timers_begin(struct timers *timers, struct profile *profile, struct source *source,
                  const char *run, const struct timers_place *place, const char *metric)
{
    *timers = (struct timers){.profile = profile,
                              .source = source,
                              .metric = profile_add_metric(profile, metric),
                              .owner = find_owner(profile, run, place)};
    if (timers->metric == NOT_FOUND)
        return source_fail(source, "more than %d metrics", PROFILE_MAX_METRICS);
    struct key thread = {.subject = timers->owner.process, .detail = timers->owner.thread};
    uint64_t *metrics = &table_entry(&profile->timed_threads, thread)->count;
    uint64_t earlier = *metrics;
    *metrics |= UINT64_C(1) << timers->metric;
    timers->is_first_metric = earlier == 0;
    timers->is_admitted = dump_filter_admits(profile, dump_of(timers), NULL);
    return *metrics != earlier && !source->failed;
}

bool timers_repeat_another(const char *name)
{
    static const char *const prefixes[] = {"[SAMPLE]", "[CONTEXT]", "[UNWIND]", "[SUMMARY]",
                                           "[CALLSITE]"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_after(name, prefixes[i]) != NULL)
            return true;
    }
    return strstr(name, "[ <") != NULL && strstr(name, "> = <") != NULL;
}

struct timer_file timers_find_file(const char *name)
{
    static const struct {
        const char *before;
        const char *after;
    } forms[] = {{"[{", "} {"}, {"location: file:", " <"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *start = strstr(name, forms[i].before);
        const char *path = start != NULL ? start + strlen(forms[i].before) : "";
        const char *end = strstr(path, forms[i].after);
        if (end == NULL || end == path)
            continue;
        unsigned long line = strtoul(end + strlen(forms[i].after), NULL, 10);
        return (struct timer_file){path, (size_t)(end - path),
                                   line <= UINT32_MAX ? (uint32_t)line : 0};
    }
    return (struct timer_file){0};
}

static uint32_t find_file(struct profile *profile, const char *name, uint32_t *line)
{
    struct timer_file found = timers_find_file(name);
    *line = found.line;
    if (found.path == NULL)
        return names_add(&profile->names, NAME_UNKNOWN);
    return names_take(&profile->names, text_format("%.*s", (int)found.length, found.path));
}

static uint32_t add_function(struct profile *profile, const char *name, uint32_t *line)
{
    uint32_t object = names_add(&profile->names, NAME_UNKNOWN);
    uint32_t file = find_file(profile, name, line);
    return profile_add_function(profile, object, file,
                                names_add(&profile->names, *name != '\0' ? name : NAME_UNKNOWN));
}

/* Each row hands its error on to the next, so that the rows add up to the rounded sum. */
static cost_t round_in_sum(struct timers *timers, long double value)
{
    long double whole = floorl(value);
    timers->carry += value - whole;
    if (timers->carry < 0.5L)
        return (cost_t)whole;
    timers->carry -= 1;
    return (cost_t)whole + 1;
}

static uint64_t calls_of(const struct timers *timers, const struct timer *timer)
{
    return timers->is_first_metric ? (uint64_t)llroundl(timer->calls) : 0;
}

/* Cuts the first name off a path, which is NULL after the last. */
static char *next_in_path(char **path)
{
    char *name = *path;
    char *arrow = strstr(name, PATH_ARROW);
    *path = arrow != NULL ? arrow + strlen(PATH_ARROW) : NULL;
    if (arrow != NULL)
        *arrow = '\0';
    return text_trim(name);
}

/* TAU marks a timer that it gave up on in its own row, but not in the paths that follow. */
static uint32_t add_path_function(struct timers *timers, const char *name)
{
    uint32_t line = 0;
    char *marked = text_format("%s" THROTTLED, name);
    bool is_throttled = names_find(&timers->throttled, marked) != NOT_FOUND;
    uint32_t function = add_function(timers->profile, is_throttled ? marked : name, &line);
    free(marked);
    return function;
}

/* A call is in exactly one row, however short TAU cuts the paths: the one that it ends. */
static void add_call_path(struct timers *timers, const struct timer *timer)
{
    struct profile *profile = timers->profile;
    struct names callers = {0};
    char *rest = timer->name;
    const char *caller = "";
    const char *callee = next_in_path(&rest);
    while (rest != NULL) {
        caller = callee;
        names_add(&callers, caller);
        callee = next_in_path(&rest);
    }
    /* As in algprof's own dumps, the outer call has the cost of a recursive one. */
    cost_t costs[PROFILE_MAX_METRICS] = {0};
    if (names_find(&callers, callee) == NOT_FOUND)
        costs[timers->metric] = llroundl(timer->inclusive);
    names_release(&callers);

    struct key key = {.group = profile_group(profile, COMPONENT_NONE),
                      .subject = add_path_function(timers, caller)};
    key.detail = add_path_function(timers, callee);
    table_add(&profile->costs[BY_CALL], key, calls_of(timers, timer), costs, NULL);
}

static void add_flat(struct timers *timers, const struct timer *timer)
{
    struct profile *profile = timers->profile;
    const char *name = text_trim(timer->name);
    cost_t self[PROFILE_MAX_METRICS] = {0};
    cost_t inclusive[PROFILE_MAX_METRICS] = {0};
    cost_t own = 0;
    cost_t whole = llroundl(timer->inclusive);
    if (!timers_repeat_another(name)) {
        own = round_in_sum(timers, timer->exclusive);
        if (timer->inclusive == timer->exclusive ||
            (timer->inclusive > timer->exclusive && whole < own))
            whole = own;
    }
    self[timers->metric] = own;
    inclusive[timers->metric] = whole;
    if (!costs_add(&timers->sum, &own, 1) || !costs_add(&profile->totals[timers->metric], &own, 1))
        source_fail(timers->source, "the sum of the costs does not fit in 63 bits");
    if (!profile_keeps(profile, BY_FUNCTION))
        return;

    if (strstr(name, THROTTLED) != NULL)
        names_add(&timers->throttled, name);
    uint32_t line = 0;
    uint32_t function = add_function(profile, name, &line);
    uint32_t file = table_at(&profile->function_ids, function)->key.subject;
    uint32_t group = profile_group(profile, COMPONENT_NONE);
    profile_charge_function(profile, timers->owner, function, calls_of(timers, timer), self,
                            inclusive);
    if (own != 0) {
        profile_charge(profile, BY_INLINE, (struct key){group, function, INLINING_NONE}, 0, self,
                       self);
        profile_charge(profile, BY_SOURCE, (struct key){group, function, pair_of(file, line)}, 0,
                       self, NULL);
    }
}

/* False for a NaN too. */
static bool fits(long double value)
{
    return fabsl(value) <= (long double)INT64_MAX;
}

void timers_add(struct timers *timers, struct timer timer)
{
    if (!timers->is_admitted)
        return;
    if (!fits(timer.exclusive) || !fits(timer.inclusive))
        source_fail(timers->source, "a cost is not a number that fits in 63 bits");
    else if (!fits(timer.calls) || timer.calls < 0)
        source_fail(timers->source, "%Lg is not a number of calls", timer.calls);
    else if (strstr(timer.name, PATH_ARROW) == NULL)
        add_flat(timers, &timer);
    else if (profile_keeps(timers->profile, BY_CALL))
        add_call_path(timers, &timer);
}

void timers_add_user_event(struct timers *timers, char *name, struct user_event event)
{
    if (timers->is_first_metric && timers->is_admitted)
        profile_add_user_event(timers->profile, text_trim(name), event);
}

void timers_end(struct timers *timers)
{
    names_release(&timers->throttled);
    if (!timers->is_admitted)
        return;
    struct profile *profile = timers->profile;
    struct entry_owner owner = timers->owner;
    cost_t sum[PROFILE_MAX_METRICS] = {0};
    sum[timers->metric] = timers->sum;
    uint32_t dump = profile_add_dump(profile, dump_of(timers));
    uint32_t group = profile_group(profile, COMPONENT_NONE);
    profile_charge(profile, BY_DUMP, (struct key){group, dump, 0}, 0, sum, NULL);
    profile_charge(profile, BY_COMPONENT, (struct key){COMPONENT_NONE, 0, 0}, 0, sum, sum);
    profile_charge(profile, BY_PROCESS, (struct key){COMPONENT_NONE, owner.process, 0}, 0, sum,
                   sum);
    profile_charge(profile, BY_THREAD, (struct key){COMPONENT_NONE, owner.process, owner.thread}, 0,
                   sum, sum);
}
