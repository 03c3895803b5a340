/* SPDX-License-Identifier: MIT */
#include "cli/diagnose/render.h"

#include <stdlib.h>

#include "analysis/diagnosis/phrase.h"
#include "cli/message.h"
#include "dumps/text.h"

#define ITEM "   %-10s"

enum {
    CALLERS_SHOWN = 4
};

static const char *text_at(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static void print_place(const struct session *session, const struct finding *finding, FILE *stream)
{
    const struct query *query = &session->request->query;
    if (finding->file != NULL)
        print_line(stream, ITEM "%s", "File", finding->file);
    if (finding->function == NULL)
        return;
    char *name = query_shorten(query, finding->function);
    if (finding->line > 0)
        print_line(stream, ITEM "%s, at %s:%u", "Function", name, finding->source, finding->line);
    else if (finding->object != NULL)
        print_line(stream, ITEM "%s, in %s", "Function", name, path_base(finding->object));
    else
        print_line(stream, ITEM "%s", "Function", name);
    free(name);
    for (size_t up = 1; up < finding->path.count && up <= CALLERS_SHOWN; up++) {
        name = query_shorten(query, finding->path.texts[finding->path.count - 1 - up]);
        print_line(stream, ITEM "called by %s", "", name);
        free(name);
    }
}

static void print_finding(const struct session *session, size_t index, const json_t *row,
                          FILE *stream)
{
    const struct census *census = &session->census;
    const struct finding *finding = &session->diagnosis.findings[index];
    const char *focus = diagnosis_focus_name(&session->diagnosis, finding->suspect->component);
    const char *worker = text_at(row, "worker");
    print_line(stream, "%zu. %s: %s of the job's %s", index + 1, text_at(row, "title"),
               phrase_share(finding->share).text, census->is_timed ? "time" : "cost");
    print_line(stream, ITEM "%s%s%s", "Where",
               text_equal(focus, NAME_NONE) ? "outside any component" : focus,
               worker != NULL ? ", most of all in " : "", worker != NULL ? worker : "");
    print_place(session, finding, stream);
    print_line(stream, ITEM "%s", "When", text_at(row, "when_in_words"));
    for (size_t i = 0; i < finding->evidence.count; i++)
        print_line(stream, ITEM "%s", i == 0 ? "Evidence" : "", finding->evidence.texts[i]);
    if (census->is_timed)
        print_line(stream, ITEM "at most %s, or %s of %s", "Saving",
                   phrase_share(finding->saving).text,
                   phrase_seconds(finding->saving * census->seconds).text,
                   phrase_seconds(census->seconds).text);
    else
        print_line(stream, ITEM "at most %s", "Saving", phrase_share(finding->saving).text);
    print_line(stream, ITEM "%s", "To see it", text_at(row, "command"));
}

/* Of a program without hooks, whose nodes below the whole job's are its functions. NULL if none. */
static const struct search_node *dearest_function(const struct diagnosis *diagnosis)
{
    const struct search_node *dearest = NULL;
    for (size_t i = 0; i < diagnosis->node_count; i++) {
        const struct search_node *node = &diagnosis->nodes[i];
        if (node->hypothesis == CPU_BOUND && node->state == NODE_FALSE &&
            node->parent != NOT_FOUND && diagnosis->nodes[node->parent].parent != NOT_FOUND &&
            (dearest == NULL || node->share > dearest->share))
            dearest = node;
    }
    return dearest;
}

static void print_nothing(const struct session *session, FILE *stream)
{
    const struct census *census = &session->census;
    const struct search_node *function = dearest_function(&session->diagnosis);
    const struct focus *dearest = NULL;
    for (size_t i = 0; census->has_hooks && i < census->count; i++) {
        if (dearest == NULL || focus_time(&census->foci[i]) > focus_time(dearest))
            dearest = &census->foci[i];
    }
    if (dearest != NULL)
        print_line(stream, "Nothing stands out. The dearest component, %s, has %s.",
                   diagnosis_focus_name(&session->diagnosis, dearest->component),
                   phrase_share(census_share(census, focus_time(dearest))).text);
    else if (function != NULL)
        print_line(stream, "Nothing stands out. The dearest function, %s, has %s.", function->focus,
                   phrase_share(function->share).text);
    else
        print_line(stream, "Nothing stands out.");
}

void render_diagnosis(const struct session *session, const json_t *record, FILE *stream)
{
    const struct diagnosis *diagnosis = &session->diagnosis;
    uint64_t top = session->request->query.top;
    size_t shown = top > 0 && top < diagnosis->finding_count ? top : diagnosis->finding_count;
    if (shown == 0)
        print_nothing(session, stream);
    for (size_t i = 0; i < shown; i++) {
        fputs(i > 0 ? "\n" : "", stream);
        print_finding(session, i, json_array_get(json_object_get(record, "findings"), i), stream);
    }
    if (shown < diagnosis->finding_count)
        fprintf(stream, "\n%zu more; --top 0 shows all\n", diagnosis->finding_count - shown);
    if (diagnosis->untested.count > 0)
        fputs("\nLeft untested:\n", stream);
    for (size_t i = 0; i < diagnosis->untested.count; i++)
        print_line(stream, "   %s", diagnosis->untested.texts[i]);
}
