/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/locate.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/diagnosis/phrase.h"
#include "analysis/names/short_name.h"
#include "analysis/own/own_lines.h"
#include "analysis/own/own_ranking.h"
#include "base/text.h"

enum {
    LONGEST_PATH = 32,
    LEAST_LINE_PART = 10, /* a line is named if it has one in so many of the cost on no line */
};

struct locator {
    struct selection selection;
    struct located_cost cost;
    uint32_t function;
};

static const char *keep_if_known(struct diagnosis *diagnosis, const char *text)
{
    return text != NULL && text[0] != '\0' && !text_equal(text, NAME_UNKNOWN)
               ? diagnosis_text(diagnosis, "%s", text)
               : NULL;
}

/* The part of an entry of BY_PATH that the finding is about: all or nothing. */
static cost_t cost_of_path(const struct locator *locator, const struct entry *entry)
{
    const struct owners *owners = locator->selection.owners;
    enum service service = locator->cost.service;
    uint32_t path = entry->key.subject;
    if (owners->of_path[path].line.function != locator->function ||
        (service != SERVICE_NONE && owners_service(owners, path) != service))
        return 0;
    return selection_cost(locator->selection, entry, locator->cost.weights);
}

/* With paths, the calls are taken from those, which know the services. */
static struct own_lines gather_lines(const struct locator *locator)
{
    const struct owners *owners = locator->selection.owners;
    const struct table *paths = &locator->selection.profile->costs[BY_PATH];
    struct own_lines lines = {.costs.width = 1};
    for (size_t i = 0; i < owners->lines.costs.count; i++) {
        const struct entry *entry = table_at(&owners->lines.costs, i);
        struct own_line line = own_line_at(&owners->lines, entry->key.subject);
        bool is_wanted = line.callee == NOT_FOUND ? locator->cost.service == SERVICE_NONE
                                                  : owners->of_path == NULL;
        if (line.function == locator->function && is_wanted)
            own_lines_add(
                &lines, 0, line,
                &(cost_t){selection_cost(locator->selection, entry, locator->cost.weights)});
    }
    for (size_t i = 0; owners->of_path != NULL && i < paths->count; i++) {
        struct own_line line = owners->of_path[table_at(paths, i)->key.subject].line;
        if (line.file != NOT_FOUND)
            own_lines_add(&lines, 0, line, &(cost_t){cost_of_path(locator, table_at(paths, i))});
    }
    return lines;
}

/* Its line is 0 if there is none to name. `share` is of the function's cost. */
static struct own_line costliest_own_line(const struct locator *locator, double *share)
{
    struct own_lines lines = gather_lines(locator);
    size_t count = 0;
    struct ranked_line *ranked = own_lines_rank(&lines, 0, &count);
    struct ranked_line best = {.line = {locator->function, NOT_FOUND, 0, NOT_FOUND}};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += (double)ranked[i].cost;
        if (best.line.line == 0 && ranked[i].line.line > 0 &&
            ranked[i].cost >= ranked[0].cost / LEAST_LINE_PART)
            best = ranked[i];
    }
    *share = total > 0 ? (double)best.cost / total : 0;
    free(ranked);
    own_lines_release(&lines);
    return best.line;
}

/* The subject of the entry that has the greatest cost, or NOT_FOUND. Releases the table. */
static uint32_t take_costliest(struct table *costs, cost_t least)
{
    uint32_t costliest = NOT_FOUND;
    for (size_t i = 0; i < costs->count; i++) {
        if (table_at(costs, i)->self[0] > least) {
            least = table_at(costs, i)->self[0];
            costliest = table_at(costs, i)->key.subject;
        }
    }
    table_release(costs);
    return costliest;
}

struct hot_spot {
    uint32_t path;     /* of the owner; NOT_FOUND if it owns nothing */
    uint32_t function; /* whose self cost is most of the line's, or NOT_FOUND */
};

static struct hot_spot find_hot_spot(const struct locator *locator, struct own_line line)
{
    const struct owners *owners = locator->selection.owners;
    const struct table *costs = &locator->selection.profile->costs[BY_PATH];
    struct table paths = {.width = 1};
    struct table functions = {.width = 1};
    cost_t total = 0;
    for (size_t i = 0; i < costs->count; i++) {
        uint32_t path = table_at(costs, i)->key.subject;
        struct path_owner owner = owners->of_path[path];
        cost_t cost = cost_of_path(locator, table_at(costs, i));
        if (cost == 0 || (line.callee != NOT_FOUND &&
                          (owner.line.file != line.file || owner.line.line != line.line)))
            continue;
        table_add(&paths, (struct key){.subject = owner.path}, 0, &cost, NULL);
        table_add(&functions, (struct key){.subject = owners->frames.items[path].function}, 0,
                  &cost, NULL);
        costs_add(&total, &cost, 1);
    }
    return (struct hot_spot){take_costliest(&paths, 0), take_costliest(&functions, total / 2)};
}

/* The names on a path, from the function outwards. */
struct callers {
    const char *names[LONGEST_PATH];
    size_t count;
};

/* False once the path has reached a component's node, a root or main(). */
static bool add_caller(struct callers *callers, struct function function)
{
    if (!function_is_code(function))
        return false;
    callers->names[callers->count++] = function.name;
    return callers->count < LONGEST_PATH &&
           !text_matches_any(function.name, PATTERNS("main", "*::main"));
}

static void follow_path(struct callers *callers, const struct locator *locator, uint32_t path)
{
    const struct profile *profile = locator->selection.profile;
    for (; path != PATH_NONE; path = path_at(profile, path).parent) {
        uint32_t function = frame_at(profile, path_at(profile, path).frame).function;
        if ((callers->count > 0 || function == locator->function) &&
            !add_caller(callers, profile_function(profile, function)))
            break;
    }
}

/* Each of these calls was made, but perhaps not on one path. */
static void follow_costliest_callers(struct callers *callers, const struct locator *locator)
{
    const struct owner *items = locator->cost.ownership->items;
    uint32_t place = locator->cost.place;
    while (place != NOT_FOUND &&
           add_caller(callers, profile_function(locator->selection.profile, items[place].function)))
        place = items[place].caller;
}

/* For a function that owns no cost itself: the costliest path that goes through it. */
static uint32_t path_through(const struct locator *locator)
{
    const struct profile *profile = locator->selection.profile;
    const struct table *costs = &profile->costs[BY_PATH];
    uint32_t *through = memory_zeroed(profile->paths.count + 1, sizeof *through);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        struct path path = path_at(profile, i);
        through[i] =
            frame_at(profile, path.frame).function == locator->function ? i : through[path.parent];
    }
    struct table sums = {.width = 1};
    for (size_t i = 0; i < costs->count; i++) {
        const struct entry *entry = table_at(costs, i);
        if (through[entry->key.subject] != PATH_NONE)
            table_add(&sums, (struct key){.subject = through[entry->key.subject]}, 0,
                      &(cost_t){selection_cost(locator->selection, entry, locator->cost.weights)},
                      NULL);
    }
    free(through);
    uint32_t path = take_costliest(&sums, 0);
    return path != NOT_FOUND ? path : PATH_NONE;
}

/* Returns the library function in which most of the line's cost arises, or NOT_FOUND. */
static uint32_t set_path(struct finding *finding, const struct locator *locator,
                         struct own_line line)
{
    struct callers callers = {0};
    struct hot_spot spot = {.function = NOT_FOUND};
    if (locator->selection.owners->of_path != NULL) {
        spot = find_hot_spot(locator, line);
        follow_path(&callers, locator, spot.path != NOT_FOUND ? spot.path : path_through(locator));
    } else {
        follow_costliest_callers(&callers, locator);
    }
    while (callers.count > 0)
        words_add(&finding->path, callers.names[--callers.count]);
    return line.callee != NOT_FOUND && spot.function != line.callee &&
                   spot.function != line.function
               ? spot.function
               : NOT_FOUND;
}

/* Where no own line is known, as without inlined calls, this may be one of a header. */
static void set_any_line(struct finding *finding, const struct refinement *refinement,
                         const struct locator *locator)
{
    const struct profile *profile = refinement->selection.profile;
    const struct owner *owner = &locator->cost.ownership->items[locator->cost.place];
    struct source_line line =
        selection_costliest_line(refinement->selection, owner->function, locator->cost.weights,
                                 owner->self < owner->own / 2);
    uint32_t home = refinement->selection.owners->frames.homes[owner->function];
    const char *file = home != NOT_FOUND   ? profile_name(profile, home)
                       : line.file != NULL ? line.file
                                           : profile_function(profile, owner->function).file;
    finding->source = keep_if_known(refinement->diagnosis, file);
    if (line.file == file && finding->source != NULL)
        finding->line = line.line;
    else if (line.file != NULL && home != NOT_FOUND)
        finding_note(finding, "its costliest line is %s:%" PRIu32 ", and what led there is unknown",
                     line.file, line.line);
}

static void note_inlined_function(struct finding *finding, const struct profile *profile,
                                  struct own_line line)
{
    const char *inlined = own_line_inlined_name(profile, line);
    if (inlined == NULL)
        return;
    char *name = spoken_name(inlined);
    finding_note(finding, "that line is in %s, which was inlined into the function", name);
    free(name);
}

void finding_locate(struct finding *finding, const struct refinement *refinement,
                    struct located_cost cost)
{
    struct diagnosis *diagnosis = refinement->diagnosis;
    const struct profile *profile = refinement->selection.profile;
    struct locator locator = {refinement->selection, cost,
                              cost.ownership->items[cost.place].function};
    struct function function = profile_function(profile, locator.function);
    double share = 0;
    struct own_line line = costliest_own_line(&locator, &share);
    uint32_t hottest = set_path(finding, &locator, line);
    finding->function = diagnosis_text(diagnosis, "%s", function.name);
    finding->object = keep_if_known(diagnosis, function.object);
    if (line.callee != NOT_FOUND)
        finding->callee =
            diagnosis_text(diagnosis, "%s", profile_function(profile, line.callee).name);
    if (line.line > 0) {
        finding->source = diagnosis_text(diagnosis, "%s", profile_name(profile, line.file));
        finding->line = line.line;
        finding_note(finding, "line %" PRIu32 " causes %s of this cost in the function%s%s",
                     line.line, phrase_share(share).text,
                     hottest != NOT_FOUND ? ", mostly inside " : "",
                     hottest != NOT_FOUND ? refinement_name(refinement, hottest) : "");
        note_inlined_function(finding, profile, line);
    } else {
        set_any_line(finding, refinement, &locator);
    }
    if (refinement->selection.owners->of_path == NULL && finding->path.count > 2)
        finding_note(finding, "the callers are estimated, since this profile has no call paths");
}
