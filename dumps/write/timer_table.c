/* SPDX-License-Identifier: MIT */
#include "dumps/write/timer_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dumps/write/export.h"

enum {
    LONGEST_NAME = 60000 /* pprof reads lines of 64 KiB */
};

struct builder {
    struct timer_table *timers;
    const struct profile *profile;
    struct table functions; /* over all components; in the order of the timers */
    struct table namesakes; /* subject: name; count: the functions that have it */
};

/* TAU joins the timers of a call path with " => ". */
static bool is_arrow(const struct algprof_character *character)
{
    const char *at = character->at;
    return *at == '>' && at - character->text >= 2 && at[-1] == '=' && at[-2] == ' ';
}

static bool is_arrow_or_tag(const struct algprof_character *character)
{
    return character->code == '[' || is_arrow(character);
}

/* Namesakes get their place, or else a number. pprof would drop a place in TAU's own [{}]. */
static void name_timer(struct builder *builder, const struct entry *entry)
{
    const struct profile *profile = builder->profile;
    struct function function = profile_function(profile, entry->key.subject);
    struct key namesakes = {.subject = names_find(&profile->names, function.name)};
    const char *place = text_equal(function.file, NAME_UNKNOWN) ? function.object : function.file;
    char *plain = table_entry(&builder->namesakes, namesakes)->count > 1
                      ? text_format("%s [%s]", function.name, place)
                      : text_copy(function.name);
    /* Readers leave out the exclusive cost of what looks like a sample. */
    bool is_mistakable =
        timers_repeat_another(plain) && !costs_are_zero(entry->self, builder->functions.width);
    char *name = export_escape(plain, is_mistakable ? is_arrow_or_tag : is_arrow);
    size_t length = algprof_utf8_cut(name, LONGEST_NAME);

    struct names *timers = &builder->timers->timers;
    size_t count = timers->count;
    if (name[length] == '\0')
        names_add(timers, name);
    for (size_t number = count; timers->count == count; number++)
        names_add_format(timers, "%.*s #%zu", (int)length, name, number);
    free(name);
    free(plain);
}

static void add_timers(struct builder *builder)
{
    const struct profile *profile = builder->profile;
    const struct table *functions = &profile->costs[BY_FUNCTION];
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *entry = table_at(functions, i);
        struct function function = profile_function(profile, entry->key.subject);
        if (!function_is_code(function))
            continue;
        struct key key = {.subject = entry->key.subject};
        if (table_find(&builder->functions, key) == NOT_FOUND)
            table_add(&builder->namesakes,
                      (struct key){.subject = names_find(&profile->names, function.name)}, 1, NULL,
                      NULL);
        table_add(&builder->functions, key, entry->count, entry->self,
                  table_inclusive(functions, entry));
    }
    for (uint32_t timer = 0; timer < builder->functions.count; timer++) {
        struct entry *entry = table_at(&builder->functions, timer);
        name_timer(builder, entry);
        table_add(&builder->timers->totals, (struct key){entry->key.subject, timer, 0},
                  entry->count, entry->self, table_inclusive(&builder->functions, entry));
    }
    const struct table *calls = &profile->costs[BY_CALL];
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        table_add(&builder->timers->made, (struct key){.subject = call->key.subject}, call->count,
                  NULL, NULL);
    }
}

/* Ranks go by number, and other processes in the order in which they were read. */
static int by_worker(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct timer_table_thread *a = left;
    const struct timer_table_thread *b = right;
    const char *first = profile->processes[a->process].rank;
    const char *second = profile->processes[b->process].rank;
    int order = strverscmp(first != NULL ? first : "", second != NULL ? second : "");
    if (order != 0)
        return order;
    if (a->process != b->process)
        return profile_compare_processes(profile, a->process, b->process);
    return COMPARE(a->place.thread, b->place.thread);
}

static void add_thread(struct timer_table *timers, uint32_t process, uint32_t thread)
{
    APPEND(timers->threads, timers->thread_count,
           (struct timer_table_thread){
               .place.thread = thread, .process = process, .rows.width = timers->totals.width});
}

static void add_threads(struct builder *builder)
{
    struct timer_table *timers = builder->timers;
    const struct table *costs = &builder->profile->costs[BY_WORKER];
    struct table workers = {0};
    for (size_t i = 0; i < costs->count; i++) {
        struct entry *entry = table_at(costs, i);
        uint64_t worker = entry->key.detail;
        uint32_t timer = table_find(&builder->functions, (struct key){0, entry->key.subject, 0});
        if (timer == NOT_FOUND)
            continue;
        uint32_t id = table_intern(&workers, (struct key){.detail = worker});
        if (id == timers->thread_count)
            add_thread(timers, pair_first(worker), pair_second(worker));
        table_add(&timers->threads[id].rows, (struct key){.subject = timer}, entry->count,
                  entry->self, table_inclusive(costs, entry));
    }
    table_release(&workers);
    if (timers->thread_count == 0)
        add_thread(timers, NOT_FOUND, 0);
}

/* A row's part of what the rows from it on should add up to, in proportion to what they do. */
static cost_t rescale(cost_t value, cost_t *sum, cost_t *wanted)
{
    cost_t share = value;
    if (*sum == value)
        share = *wanted;
    else if (*sum != *wanted && value >= 0 && *sum > value && *wanted >= 0)
        share = (cost_t)((long double)*wanted * value / *sum);
    /* Wraps where a hostile profile's sums do not fit. */
    __builtin_sub_overflow(*sum, value, sum);
    __builtin_sub_overflow(*wanted, share, wanted);
    return share;
}

/* Source terms give exact calls and inclusive costs by function, but not by worker. */
static void match_totals(struct timer_table *timers)
{
    size_t width = timers->totals.width;
    /* By timer, the calls and then the inclusive costs: as the rows have them, and as wanted. */
    struct table sums = {.width = width + 1};
    for (size_t pass = 0; pass < 2 * timers->thread_count; pass++) {
        const struct table *rows = &timers->threads[pass % timers->thread_count].rows;
        for (size_t i = 0; i < rows->count; i++) {
            struct entry *row = table_at(rows, i);
            struct entry *total = table_at(&timers->totals, row->key.subject);
            cost_t *sum = table_entry(&sums, row->key)->self;
            cost_t *wanted = sum + sums.width;
            cost_t *inclusive = table_inclusive(rows, row);
            cost_t calls = (cost_t)row->count;
            if (pass < timers->thread_count) {
                costs_add(sum, &calls, 1);
                costs_add(sum + 1, inclusive, width);
                wanted[0] = (cost_t)total->count;
                memcpy(wanted + 1, table_inclusive(&timers->totals, total), width * sizeof *wanted);
                continue;
            }
            row->count = (uint64_t)rescale(calls, sum, wanted);
            for (size_t metric = 0; metric < width; metric++)
                inclusive[metric] =
                    rescale(inclusive[metric], sum + 1 + metric, wanted + 1 + metric);
        }
    }
    table_release(&sums);
}

static void number_threads(struct timer_table *timers, const struct profile *profile)
{
    struct timer_table_thread *threads = timers->threads;
    qsort_r(threads, timers->thread_count, sizeof *threads, by_worker, (void *)profile);
    struct timers_place place = {0};
    for (size_t i = 0; i < timers->thread_count; i++) {
        if (i > 0 && threads[i].process != threads[i - 1].process)
            place = (struct timers_place){.node = place.node + 1};
        threads[i].place = place;
        place.thread++;
    }
}

void timer_table_build(struct timer_table *timers, const struct profile *profile)
{
    *timers = (struct timer_table){.totals.width = profile->metrics.count};
    struct builder builder = {timers, profile, {.width = profile->metrics.count}, {0}};
    add_timers(&builder);
    add_threads(&builder);
    match_totals(timers);
    number_threads(timers, profile);
    table_release(&builder.functions);
    table_release(&builder.namesakes);
}

struct timer_row timer_table_row(const struct timer_table *timers, const struct table *rows,
                                 size_t index, uint32_t metric)
{
    struct entry *entry = table_at(rows, index);
    uint32_t timer = entry->key.subject;
    const struct entry *total = table_at(&timers->totals, timer);
    uint64_t calls_made = table_count_of(&timers->made, (struct key){.subject = total->key.group});
    if (entry->count < total->count)
        calls_made = (uint64_t)((long double)calls_made * entry->count / total->count);
    return (struct timer_row){.timer = timer,
                              .name = timers->timers.texts[timer],
                              .calls = entry->count,
                              .calls_made = calls_made,
                              .exclusive = entry->self[metric],
                              .inclusive = table_inclusive(rows, entry)[metric]};
}

void timer_table_release(struct timer_table *timers)
{
    for (size_t i = 0; i < timers->thread_count; i++)
        table_release(&timers->threads[i].rows);
    free(timers->threads);
    names_release(&timers->timers);
    table_release(&timers->totals);
    table_release(&timers->made);
}
