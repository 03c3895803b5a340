/* SPDX-License-Identifier: MIT */
#include "intervals/points.h"

#include "intervals/rules.h"
#include "nolibc/text.h"

enum {
    FIRST_CAPACITY = 64
};

struct algprof_component_matches {
    struct algprof_link link;
    struct algprof_component_matches *next;
    uint8_t *bits; /* after the name */
    char name[];
};

/* FNV-1a, which ignores the case of the hook. */
static uint64_t hash_names(const char *component, const char *hook)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (; *component; component++)
        hash = (hash ^ (uint8_t)*component) * prime;
    for (; *hook; hook++)
        hash = (hash ^ (uint8_t)algprof_lower(*hook)) * prime;
    return hash;
}

static struct algprof_component_matches *find_matches(const struct algprof_points *points,
                                                      const char *component)
{
    uint64_t hash = hash_names(component, "");
    struct algprof_link *link = NULL;

    while ((link = algprof_table_find(&points->matches_by_name, hash, link))) {
        struct algprof_component_matches *matches =
            ALGPROF_CONTAINER(link, struct algprof_component_matches, link);
        if (algprof_text_equal(matches->name, component))
            return matches;
    }
    return NULL;
}

bool algprof_points_set_matches(struct algprof_points *points, const char *component,
                                const uint8_t *bits, size_t size)
{
    struct algprof_component_matches *matches = find_matches(points, component);

    if (!matches) {
        size_t name_size = algprof_text_length(component) + 1;
        if (!algprof_table_reserve(&points->matches_by_name, points->allocator))
            return false;
        matches = points->allocator->allocate(sizeof *matches + name_size + size);
        if (!matches)
            return false;
        algprof_copy(matches->name, component, name_size);
        matches->bits = (uint8_t *)matches->name + name_size;
        matches->next = points->matches;
        points->matches = matches;
        algprof_table_add(&points->matches_by_name, &matches->link, hash_names(component, ""));
    }
    algprof_copy(matches->bits, bits, size);
    return true;
}

void algprof_points_forget_matches(struct algprof_points *points)
{
    while (points->matches) {
        struct algprof_component_matches *matches = points->matches;
        points->matches = matches->next;
        points->allocator->release(matches);
    }
    algprof_table_release(&points->matches_by_name, points->allocator);
    for (size_t i = 0; i < points->by_name.count; i++) {
        algprof_release(points->allocator, points->records[i]->selectors);
        points->records[i]->selectors = NULL;
        points->records[i]->selector_count = 0;
    }
}

void algprof_points_release(struct algprof_points *points)
{
    algprof_points_forget_matches(points);
    for (size_t i = 0; i < points->by_name.count; i++)
        points->allocator->release(points->records[i]);
    algprof_release(points->allocator, points->records);
    algprof_table_release(&points->by_name, points->allocator);
}

static bool is_named(const struct algprof_point_record *record, const char *component,
                     const char *hook)
{
    return algprof_text_equal(record->point.component, component) &&
           algprof_text_equal_any_case(record->point.hook, hook);
}

static struct algprof_point_record *find_point(const struct algprof_points *points,
                                               const char *component, const char *hook)
{
    uint64_t hash = hash_names(component, hook);
    struct algprof_link *link = NULL;

    while ((link = algprof_table_find(&points->by_name, hash, link))) {
        struct algprof_point_record *record =
            ALGPROF_CONTAINER(link, struct algprof_point_record, link);
        if (is_named(record, component, hook))
            return record;
    }
    return NULL;
}

static bool reserve_point(struct algprof_points *points)
{
    if (points->by_name.count == points->capacity) {
        size_t capacity = points->capacity ? 2 * points->capacity : FIRST_CAPACITY;
        struct algprof_point_record **records =
            algprof_grow_array(points->allocator, points->records, points->capacity, capacity,
                               sizeof(struct algprof_point_record *));
        if (!records)
            return false;
        points->records = records;
        points->capacity = capacity;
    }
    return algprof_table_reserve(&points->by_name, points->allocator);
}

static struct algprof_point_record *add_point(struct algprof_points *points, const char *component,
                                              const char *hook)
{
    size_t component_size = algprof_text_length(component) + 1;
    size_t hook_size = algprof_text_length(hook) + 1;

    if (!reserve_point(points))
        return NULL;
    struct algprof_point_record *record =
        points->allocator->allocate(sizeof *record + component_size + hook_size);
    if (!record)
        return NULL;

    algprof_copy(record->names, component, component_size);
    for (size_t i = 0; i < hook_size; i++)
        record->names[component_size + i] = algprof_lower(hook[i]);
    record->point.component = record->names;
    record->point.hook = record->names + component_size;
    record->point.is_incident = algprof_text_equal(record->point.hook, ALGPROF_INCIDENT_HOOK);
    record->is_execute = algprof_text_equal(record->point.hook, ALGPROF_EXECUTE_HOOK);
    record->is_begin_event =
        record->point.is_incident && algprof_text_equal(component, "BeginEvent");
    record->is_end_event = record->point.is_incident && algprof_text_equal(component, "EndEvent");
    record->is_first_id =
        record->point.is_incident && algprof_text_equal(component, ALGPROF_FIRST_ID_INCIDENT);

    points->records[points->by_name.count] = record;
    algprof_table_add(&points->by_name, &record->link, hash_names(component, hook));
    return record;
}

/*
 * Counts the selectors that match, and stores their indices unless `found` is NULL. False if that
 * depends on matches which are not known.
 */
static bool list_selectors(const struct algprof_points *points, const struct algprof_rules *rules,
                           struct algprof_point point, size_t *found, size_t *count)
{
    const struct algprof_component_matches *matches = find_matches(points, point.component);

    *count = 0;
    for (size_t i = 0; i < rules->selector_count; i++) {
        const struct algprof_rule *rule = &rules->selectors[i];
        if (!algprof_text_equal_any_case(rule->hook, point.hook))
            continue;
        if (rule->is_pattern && !matches)
            return false;
        if (rule->is_pattern ? !(matches->bits[i / 8] & (1U << (i % 8)))
                             : !algprof_text_equal(rule->component, point.component))
            continue;
        if (found)
            found[*count] = i;
        ++*count;
    }
    return true;
}

enum algprof_outcome algprof_points_get(struct algprof_points *points,
                                        const struct algprof_rules *rules,
                                        const struct algprof_call *call,
                                        struct algprof_point_record **record)
{
    const struct algprof_point point = {
        .component = call->component,
        .hook = call->kind == ALGPROF_CALL_INCIDENT ? ALGPROF_INCIDENT_HOOK : call->hook,
    };
    size_t count = 0;

    if (!*record || !is_named(*record, point.component, point.hook))
        *record = find_point(points, point.component, point.hook);
    if (*record && (*record)->selectors)
        return ALGPROF_DONE;

    if (!list_selectors(points, rules, point, NULL, &count))
        return ALGPROF_NEEDS_MATCHES;
    size_t *selectors = algprof_allocate_array(points->allocator, count, sizeof *selectors);
    if (selectors && !*record)
        *record = add_point(points, point.component, point.hook);
    if (!selectors || !*record) {
        algprof_release(points->allocator, selectors);
        return ALGPROF_NO_MEMORY;
    }
    list_selectors(points, rules, point, selectors, &(*record)->selector_count);
    (*record)->selectors = selectors;
    return ALGPROF_DONE;
}

struct algprof_point_record *algprof_points_copy(struct algprof_points *points,
                                                 const struct algprof_point_record *original)
{
    const struct algprof_point *name = &original->point;
    struct algprof_point_record *record = find_point(points, name->component, name->hook);

    if (!record)
        record = add_point(points, name->component, name->hook);
    if (!record || record->selectors || !original->selectors)
        return record;
    record->selector_count = original->selector_count;
    record->selectors =
        algprof_allocate_array(points->allocator, record->selector_count, sizeof(size_t));
    if (!record->selectors)
        return NULL;
    algprof_copy(record->selectors, original->selectors, record->selector_count * sizeof(size_t));
    return record;
}
