/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/render.h"

#include <stdlib.h>

#include "analysis/diagnosis/dominant.h"
#include "analysis/diagnosis/phrase.h"
#include "analysis/names/short_name.h"
#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"

#define ITEM "   %-10s"

enum {
    CALLERS_SHOWN = 4,
    PLACES_SHOWN = 3,
};

static const char *text_at(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static void print_place(const struct diagnose_state *state, const struct finding *finding,
                        FILE *stream)
{
    const struct query *query = &state->request->query;
    if (finding->file != NULL)
        print_line(stream, ITEM "%s", "File", finding->file);
    if (finding->function == NULL)
        return;
    char *name = query_shorten(query, finding->function);
    char *callee = finding->callee != NULL ? spoken_name(finding->callee) : NULL;
    if (finding->line > 0)
        print_line(stream, ITEM "%s:%u in %s%s%s", "Line", finding->source, finding->line, name,
                   callee != NULL ? ", in " : "", callee != NULL ? callee : "");
    else if (finding->source != NULL)
        print_line(stream, ITEM "%s, in %s", "Function", name, finding->source);
    else if (finding->object != NULL)
        print_line(stream, ITEM "%s, in %s", "Function", name, path_base(finding->object));
    else
        print_line(stream, ITEM "%s", "Function", name);
    free(callee);
    free(name);
    for (size_t up = 1; up < finding->path.count && up <= CALLERS_SHOWN; up++) {
        name = query_shorten(query, finding->path.items[finding->path.count - 1 - up]);
        print_line(stream, ITEM "called by %s", "", name);
        free(name);
    }
}

static void print_finding(const struct diagnose_state *state, size_t index, const json_t *row,
                          FILE *stream)
{
    const struct time_breakdown *breakdown = &state->breakdown;
    const struct finding *finding = &state->diagnosis.findings[index];
    const char *focus = diagnosis_focus_name(&state->diagnosis, finding->suspect->component);
    const char *worker = text_at(row, "worker");
    print_line(stream, "%zu. %s: %s of the job's %s", index + 1, text_at(row, "title"),
               phrase_share(finding->share).text, breakdown->is_timed ? "time" : "cost");
    print_line(stream, ITEM "%s%s%s", "Where",
               text_equal(focus, NAME_NONE) ? "outside any component" : focus,
               worker != NULL ? ", most of all in " : "", worker != NULL ? worker : "");
    print_place(state, finding, stream);
    print_line(stream, ITEM "%s", "When", text_at(row, "when_in_words"));
    for (size_t i = 0; i < finding->evidence.count; i++)
        print_line(stream, ITEM "%s", i == 0 ? "Evidence" : "", finding->evidence.texts[i]);
    double saved = json_number_value(json_object_get(row, "saving_seconds"));
    if (breakdown->is_timed)
        print_line(stream, ITEM "at most %s%s, or %s of %s%s", "Saving",
                   phrase_share(finding->saving).text,
                   breakdown->has_busy_threads ? " of all threads' time" : "",
                   phrase_seconds(saved).text, breakdown->has_busy_threads ? "the job's " : "",
                   phrase_seconds(breakdown->seconds).text);
    else
        print_line(stream, ITEM "at most %s", "Saving", phrase_share(finding->saving).text);
    print_line(stream, ITEM "%s", "To see it", text_at(row, "command"));
}

/* The components, or without hooks the functions that were tested. The caller frees them. */
static struct ranked *rank_places(const struct diagnosis *diagnosis, size_t *count)
{
    const struct time_breakdown *breakdown = diagnosis->breakdown;
    struct ranked *ranked = memory_zeroed(breakdown->count + diagnosis->node_count, sizeof *ranked);
    for (uint32_t i = 0; breakdown->has_hooks && i < breakdown->count; i++)
        ranked[(*count)++] =
            (struct ranked){i, breakdown_share(breakdown, focus_time(&breakdown->focuses[i]))};
    for (uint32_t i = 0; !breakdown->has_hooks && i < diagnosis->node_count; i++) {
        const struct search_node *node = &diagnosis->nodes[i];
        if (node->hypothesis == CPU_BOUND && node->state == NODE_FALSE &&
            node->parent != NOT_FOUND && diagnosis->nodes[node->parent].parent != NOT_FOUND)
            ranked[(*count)++] = (struct ranked){i, node->share};
    }
    ranked_sort(ranked, *count);
    return ranked;
}

/* A few similar ones may still make up all of the cost, so the costliest are listed. */
static void print_nothing(const struct diagnosis *diagnosis, FILE *stream)
{
    bool has_hooks = diagnosis->breakdown->has_hooks;
    size_t count = 0;
    struct ranked *ranked = rank_places(diagnosis, &count);
    fputs("Nothing stands out.", stream);
    if (count > 0)
        fprintf(stream, " The costliest %s are:", has_hooks ? "components" : "functions");
    fputc('\n', stream);
    for (size_t i = 0; i < count && i < PLACES_SHOWN; i++)
        print_line(stream, "%6s  %s", phrase_share(ranked[i].cost).text,
                   has_hooks ? diagnosis_focus_name(diagnosis, ranked[i].id)
                             : diagnosis->nodes[ranked[i].id].focus);
    free(ranked);
}

void render_diagnosis(const struct diagnose_state *state, const json_t *record, FILE *stream)
{
    const struct diagnosis *diagnosis = &state->diagnosis;
    size_t shown = rows_shown(diagnosis->finding_count, state->request->query.top);
    if (shown == 0)
        print_nothing(diagnosis, stream);
    for (size_t i = 0; i < shown; i++) {
        fputs(i > 0 ? "\n" : "", stream);
        print_finding(state, i, json_array_get(json_object_get(record, "findings"), i), stream);
    }
    if (shown < diagnosis->finding_count)
        fprintf(stream, "\n%zu more; --top 0 shows all\n", diagnosis->finding_count - shown);
    if (diagnosis->untested.count > 0)
        fputs("\nLeft untested:\n", stream);
    for (size_t i = 0; i < diagnosis->untested.count; i++)
        print_line(stream, "   %s", diagnosis->untested.texts[i]);
}
