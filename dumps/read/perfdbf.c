/* SPDX-License-Identifier: MIT */
/*
 * Trials/Onetrial[@Metric]/Pprof holds runs of nodeID, contextID and threadID, each followed by
 * that thread's instrumentedobj and userevent elements. The summaries after it repeat those.
 */
#include "dumps/read/perfdbf.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/parse/xml.h"
#include "dumps/read/timers.h"

enum field {
    CALLS,
    EXCLUSIVE,
    INCLUSIVE,
    SAMPLES,
    MEAN,
    MIN,
    MAX,
    FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = {
    "call", "exclutime", "inclutime", "numofsamples", "meanvalue", "minvalue", "maxvalue"};

struct reader {
    struct profile *profile;
    struct source *source;
    struct table trials; /* subject: the name of a metric; count: the trials that had it */

    /* Of the current trial. */
    const char *metric; /* NULL outside one */
    char *run;
    bool has_threads;
    struct timers_place place;
    bool place_is_new; /* ids have been read that no thread has begun with */
    bool is_in_thread;
    struct timers timers;

    /* Of the current row. */
    bool is_in_row;
    char *name;
    long double values[FIELD_COUNT];
    bool has[FIELD_COUNT];
};

bool perfdbf_is_xml(const char *head)
{
    return head[strspn(head, " \t\r\n")] == '<';
}

bool perfdbf_recognises(const char *head)
{
    return perfdbf_is_xml(head) && strstr(head, "<Trials") != NULL;
}

static void begin_thread(struct reader *reader)
{
    struct timers_place place = reader->place;
    reader->is_in_thread = timers_begin(&reader->timers, reader->profile, reader->source,
                                        reader->run, &place, reader->metric);
    if (!reader->is_in_thread)
        source_fail(reader->source, "node %u, context %u, thread %u comes twice in one trial",
                    place.node, place.context, place.thread);
    reader->place_is_new = false;
    reader->has_threads = true;
}

static void end_thread(struct reader *reader)
{
    if (reader->is_in_thread)
        timers_end(&reader->timers);
    reader->is_in_thread = false;
}

/* Trials in different metrics are of one run, and a metric that comes again starts another. */
static void begin_trial(struct reader *reader, const struct xml_tag *tag)
{
    struct profile *profile = reader->profile;
    if (reader->metric != NULL)
        source_fail(reader->source, "one <Onetrial> is inside another");
    char *metric = xml_attribute(tag, "Metric");
    uint32_t name = names_add(&profile->names, metric != NULL && *metric ? metric : "time");
    free(metric);
    reader->metric = profile_name(profile, name);
    if (profile_add_metric(profile, reader->metric) == NOT_FOUND)
        source_fail(reader->source, "more than %d metrics", PROFILE_MAX_METRICS);
    size_t earlier = table_entry(&reader->trials, (struct key){.subject = name})->count++;
    free(reader->run);
    reader->run = text_format("%s\n%zu", reader->source->path, earlier);
    reader->place = (struct timers_place){0};
    reader->has_threads = false;
}

static void end_trial(struct reader *reader)
{
    if (reader->is_in_row)
        source_fail(reader->source, "a trial ends inside a row");
    /* A thread with no row still counts in a mean. */
    if (reader->place_is_new)
        begin_thread(reader);
    end_thread(reader);
    reader->metric = NULL;
}

static bool is_row(const char *element)
{
    return text_equal(element, "instrumentedobj") || text_equal(element, "userevent");
}

static void begin_row(struct reader *reader, const char *element)
{
    if (reader->metric == NULL || reader->is_in_row) {
        source_fail(reader->source, "<%s> is out of place", element);
        return;
    }
    if (!reader->is_in_thread)
        begin_thread(reader);
    reader->is_in_row = true;
    free(reader->name);
    reader->name = NULL;
    memset(reader->values, 0, sizeof reader->values);
    memset(reader->has, 0, sizeof reader->has);
}

static void end_row(struct reader *reader, const char *element)
{
    const long double *values = reader->values;
    reader->is_in_row = false;
    if (reader->name == NULL)
        source_fail(reader->source, "<%s> has no name", element);
    else if (text_equal(element, "userevent"))
        timers_add_user_event(&reader->timers, reader->name,
                              (struct user_event){.count = (double)values[SAMPLES],
                                                  .mean = (double)values[MEAN],
                                                  .min = (double)values[MIN],
                                                  .max = (double)values[MAX]});
    else if (!reader->has[EXCLUSIVE] || !reader->has[INCLUSIVE])
        source_fail(reader->source, "<%s> has no <%s>", element,
                    field_names[reader->has[EXCLUSIVE] ? INCLUSIVE : EXCLUSIVE]);
    else
        timers_add(&reader->timers, (struct timer){reader->name, values[CALLS], values[EXCLUSIVE],
                                                   values[INCLUSIVE]});
}

static void read_field(struct reader *reader, const char *element, char *text)
{
    /* The format's authors spell the first both ways. */
    if (text_equal(element, "funname") || text_equal(element, "funcname") ||
        text_equal(element, "uename")) {
        free(reader->name);
        reader->name = text_copy(text);
    }
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (text_equal(element, field_names[i])) {
            reader->values[i] = timers_parse_value(reader->source, text_trim(text));
            reader->has[i] = true;
        }
    }
}

static void read_id(struct reader *reader, const char *element, char *text)
{
    struct timers_place *place = &reader->place;
    uint32_t *id = text_equal(element, "nodeID")      ? &place->node
                   : text_equal(element, "contextID") ? &place->context
                   : text_equal(element, "threadID")  ? &place->thread
                                                      : NULL;
    if (id == NULL)
        return;
    if (id == &place->node && reader->place_is_new)
        begin_thread(reader);
    end_thread(reader);
    *id = timers_parse_id(reader->source, text_trim(text));
    reader->place_is_new = true;
}

static void on_open(void *context, const struct xml_tag *tag)
{
    struct reader *reader = context;
    if (tag->depth == 0 && !text_equal(tag->name, "Trials"))
        source_fail(reader->source, "this XML is not PerfDBF: its root is <%.40s>, not <Trials>",
                    tag->name);
    else if (text_equal(tag->name, "Onetrial"))
        begin_trial(reader, tag);
    else if (is_row(tag->name))
        begin_row(reader, tag->name);
    else if (text_equal(tag->name, "totalfunction") && !reader->has_threads)
        source_fail(reader->source, "the trial has a summary, but no thread before it");
}

static void on_close(void *context, const char *element, char *text)
{
    struct reader *reader = context;
    if (is_row(element))
        end_row(reader, element);
    else if (text_equal(element, "Onetrial"))
        end_trial(reader);
    else if (reader->is_in_row)
        read_field(reader, element, text);
    else if (reader->metric != NULL)
        read_id(reader, element, text);
}

void perfdbf_read(struct profile *profile, struct source *source)
{
    struct reader reader = {.profile = profile, .source = source};
    xml_read(source, (struct xml_handler){on_open, on_close, &reader});
    end_thread(&reader); /* which a failure may have left open */
    if (reader.trials.count == 0)
        source_fail(source, "the file has no <Onetrial>");
    table_release(&reader.trials);
    free(reader.run);
    free(reader.name);
}
