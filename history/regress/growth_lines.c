/* SPDX-License-Identifier: MIT */
#include "history/regress/growth_lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diff/identity.h"
#include "analysis/names/short_name.h"
#include "base/text.h"

enum {
    SMALLEST_PART = 10, /* of its function's growth, for a callee to be named */
    MOST_PAIRED = 2000, /* lines of each run, since the time grows with their product */
};

void growth_side_init(struct growth_side *side, const struct profile *profile)
{
    *side = (struct growth_side){.profile = profile};
    own_lines_build(&side->lines, profile, NULL);
    const struct table *costs = &side->lines.costs;
    side->earlier = memory_zeroed(costs->count, sizeof *side->earlier);
    for (size_t i = 0; i < costs->count; i++) {
        struct key key = table_at(costs, i)->key;
        uint32_t function = own_line_at(&side->lines, key.subject).function;
        const char *name =
            identity_function_name(&side->functions, profile_function(profile, function).name);
        struct entry *latest = table_entry(
            &side->latest,
            (struct key){names_find(&profile->names, profile->components[key.group].label),
                         names_add(&side->functions, name), 0});
        side->earlier[i] = (uint32_t)latest->count;
        latest->count = i + 1;
    }
}

void growth_side_release(struct growth_side *side)
{
    own_lines_release(&side->lines);
    names_release(&side->functions);
    table_release(&side->latest);
    free(side->earlier);
}

/* What one line of one run spent in one callee, or in its own instructions. */
struct spending {
    const char *callee; /* a bare name, which outlasts a change of template arguments; or "" */
    enum side side;
    const char *object;
    const char *file;
    uint32_t line;
    amount_t cost;
};

struct spendings {
    struct spending *items;
    size_t count;
    struct names callees;
};

static bool is_in_place(struct function function, const char *place)
{
    return place == NULL || text_equal(place, path_base(function.file)) ||
           text_equal(place, path_base(function.object));
}

static struct spending spending_of(struct spendings *all, const struct profile *profile,
                                   struct own_line line)
{
    struct spending spending = {"", .file = profile_name(profile, line.file), .line = line.line};
    if (line.callee != NOT_FOUND) {
        struct function callee = profile_function(profile, line.callee);
        uint32_t name = names_take(&all->callees, spoken_name(callee.name));
        spending.callee = all->callees.texts[name];
        spending.object = callee.object;
    }
    return spending;
}

static void gather(struct spendings *all, const struct growth_side *run, enum side side,
                   const struct growth_cause *cause, const char *component, const char *metric)
{
    const struct profile *profile = run->profile;
    uint32_t column = names_find(&profile->metrics, metric);
    struct key key = {
        names_find(&profile->names, component),
        names_find(&run->functions, identity_function_name(&all->callees, cause->name)), 0};
    size_t first = all->count;
    amount_t sum = 0;
    for (uint64_t i = table_count_of(&run->latest, key); i != 0; i = run->earlier[i - 1]) {
        const struct entry *entry = table_at(&run->lines.costs, i - 1);
        struct own_line line = own_line_at(&run->lines, entry->key.subject);
        if (entry->self[column] <= 0 ||
            !is_in_place(profile_function(profile, line.function), cause->place))
            continue;
        struct spending spending = spending_of(all, profile, line);
        spending.side = side;
        spending.cost = entry->self[column];
        sum += spending.cost;
        APPEND(all->items, all->count, spending);
    }
    /* The cause's amounts may be per event. */
    for (size_t i = first; i < all->count; i++)
        all->items[i].cost =
            all->items[i].cost * (side == OLD ? cause->baseline : cause->value) / sum;
}

static int in_order(const void *left, const void *right)
{
    const struct spending *a = left;
    const struct spending *b = right;
    int order = strcmp(a->callee, b->callee);
    if (order == 0)
        order = COMPARE(a->side, b->side);
    if (order == 0)
        order = strcmp(path_base(a->file), path_base(b->file));
    return order != 0 ? order : COMPARE(a->line, b->line);
}

/* One way to pair the first old lines with the first new ones. */
struct pairing {
    amount_t difference; /* the sum over the pairs, and over the lines that have no partner */
    amount_t growth;     /* of the new line that grew most */
    const struct spending *line;
};

static struct pairing extend(struct pairing pairing, amount_t old, const struct spending *new)
{
    amount_t growth = (new != NULL ? new->cost : 0) - old;
    pairing.difference += fabsl(growth);
    if (growth > pairing.growth) {
        pairing.growth = growth;
        pairing.line = new;
    }
    return pairing;
}

static struct pairing closer(struct pairing a, struct pairing b)
{
    return b.difference < a.difference ? b : a;
}

/* An edit moves lines, but keeps their order. So they are paired in order, as a diff of two texts
 * does it, in the way that leaves the least difference between their costs. */
static struct pairing pair_lines(const struct spending *old, const struct spending *new,
                                 const struct spending *end)
{
    size_t count = (size_t)(end - new);
    struct pairing best = {0};
    if (count > MOST_PAIRED && new - old > MOST_PAIRED) {
        for (size_t i = 0; i < count; i++)
            best = extend(best, old + i < new ? old[i].cost : 0, &new[i]);
        return best;
    }
    struct pairing *row = memory_zeroed(count + 1, sizeof *row);
    for (size_t i = 0; i < count; i++)
        row[i + 1] = extend(row[i], 0, &new[i]);
    for (; old < new; old++) {
        struct pairing diagonal = row[0];
        row[0] = extend(row[0], old->cost, NULL);
        for (size_t i = 0; i < count; i++) {
            struct pairing paired = extend(diagonal, old->cost, &new[i]);
            diagonal = row[i + 1];
            row[i + 1] = closer(closer(paired, extend(diagonal, old->cost, NULL)),
                                extend(row[i], 0, &new[i]));
        }
    }
    best = row[count];
    free(row);
    return best;
}

/* Of the spendings from `first` to `end`, which have one callee. */
static struct growth_cause sum_up(struct verdict *verdict, const struct spending *first,
                                  const struct spending *end, amount_t *growth_of_line)
{
    struct growth_cause part = {0};
    const struct spending *new = first;
    for (const struct spending *next = first; next < end; next++) {
        *(next->side == OLD ? &part.baseline : &part.value) += next->cost;
        new += next->side == OLD;
    }
    struct pairing pairing = pair_lines(first, new, end);
    *growth_of_line = pairing.growth;
    if (pairing.line == NULL)
        return part;
    part.name = names_keep(&verdict->texts, first->callee);
    part.object = pairing.line->object ? names_keep(&verdict->texts, pairing.line->object) : NULL;
    part.line = pairing.line->line;
    part.file = part.line != 0 ? names_keep(&verdict->texts, pairing.line->file) : NULL;
    return part;
}

void growth_lines_find(struct verdict *verdict, struct growth_cause *cause,
                       const struct growth_side sides[SIDE_COUNT], const char *component,
                       const char *metric)
{
    struct spendings all = {0};
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        gather(&all, &sides[side], side, cause, component, metric);
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, in_order);

    amount_t most = 0;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && text_equal(all.items[end].callee, all.items[first].callee))
            end++;
        amount_t growth_of_line = 0;
        struct growth_cause part =
            sum_up(verdict, all.items + first, all.items + end, &growth_of_line);
        if (growth_of_line > most) {
            most = growth_of_line;
            cause->file = part.file;
            cause->line = part.line;
        }
        if (part.object != NULL &&
            (part.value - part.baseline) * SMALLEST_PART >= cause->value - cause->baseline)
            APPEND(cause->callees, cause->callee_count, part);
    }
    growth_causes_sort(cause->callees, cause->callee_count);
    free(all.items);
    names_release(&all.callees);
}
