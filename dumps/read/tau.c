/* SPDX-License-Identifier: MIT */
/*
 *     N templated_functions_MULTI_METRIC
 *     # Name Calls Subrs Excl Incl ProfileCalls # <metadata>...</metadata>
 *     "name" calls subrs excl incl 0 GROUP="groups"       N times
 *     0 aggregates
 *     M userevents                                        from here on optional
 *     # eventname numevents max min mean sumsqr
 *     "name" count max min mean sumsqr                    M times
 */
#include "dumps/read/tau.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dumps/parse/xml.h"
#include "dumps/read/timers.h"

#define DIGITS "0123456789"
#define MAGIC "templated_functions"
#define USUAL_STEM "profile"
#define TITLES "# Name Calls Subrs Excl Incl "

enum timer_column {
    CALLS,
    SUBROUTINES,
    EXCLUSIVE,
    INCLUSIVE,
    TIMER_COLUMNS
};

enum event_column {
    COUNT,
    MAX,
    MIN,
    MEAN,
    SUM_OF_SQUARES,
    EVENT_COLUMNS
};

bool tau_recognises(const char *head)
{
    size_t digits = strspn(head, DIGITS);
    return digits > 0 && text_after(head + digits, " " MAGIC) != NULL;
}

/* Cuts "STEM.NODE.CONTEXT.THREAD", gzipped or not, down to its stem. False if it is not so. */
static bool split_name(char *name, const char *numbers[3])
{
    char *dot = strrchr(name, '.');
    if (dot != NULL && text_equal(dot, ".gz"))
        *dot = '\0';
    char *end = name + strlen(name);
    char *dots[3];
    for (size_t i = 3; i-- > 0; end = dots[i]) {
        dots[i] = memrchr(name, '.', (size_t)(end - name));
        if (dots[i] == NULL || dots[i] + 1 == end ||
            dots[i] + 1 + strspn(dots[i] + 1, DIGITS) < end)
            return false;
    }
    for (size_t i = 0; i < 3; i++) {
        *dots[i] = '\0';
        numbers[i] = dots[i] + 1;
    }
    return true;
}

bool tau_is_file_name(const char *name)
{
    const char *numbers[3];
    char *stem = text_copy(name);
    bool is_usual = split_name(stem, numbers) && text_equal(stem, USUAL_STEM);
    free(stem);
    return is_usual;
}

/* What the files of one run have in common, whichever their metric and thread. */
static char *run_of(const char *path, const char *stem)
{
    char *given = path_directory(path);
    char *real = realpath(given, NULL);
    const char *directory = real != NULL ? real : given;
    const char *base = path_base(directory);
    size_t length = text_after(base, TAU_METRIC_DIRECTORY) != NULL && base > directory
                        ? (size_t)(base - directory) - 1
                        : strlen(directory);
    /* TAU_DB_DUMP writes dump.N.C.T, an earlier state of the same thread. */
    char *run = text_format("%.*s/%s", (int)length, directory,
                            text_equal(stem, "dump") ? USUAL_STEM : stem);
    free(real);
    free(given);
    return run;
}

static bool begin_thread(struct timers *timers, struct profile *profile, struct source *source,
                         const char *metric)
{
    const char *numbers[3];
    struct timers_place place = {0};
    char *stem = text_copy(path_base(source->path));
    bool has_place = split_name(stem, numbers);
    if (has_place)
        place = (struct timers_place){timers_parse_id(source, numbers[0]),
                                      timers_parse_id(source, numbers[1]),
                                      timers_parse_id(source, numbers[2])};
    char *run = run_of(source->path, stem);
    bool is_new = timers_begin(timers, profile, source, run, has_place ? &place : NULL, metric);
    if (!is_new)
        profile_warn(profile, "%s repeats the thread and metric of another file, and was left out",
                     source->path);
    free(run);
    free(stem);
    return is_new;
}

struct metadata {
    struct profile *profile;
    struct process *process;
    char key[32];
};

static void take_metadata(void *context, const char *element, char *text)
{
    struct metadata *metadata = context;
    struct profile *profile = metadata->profile;
    uint64_t pid = 0;
    if (text_equal(element, "name"))
        *stpncpy(metadata->key, text, sizeof metadata->key - 1) = '\0';
    if (!text_equal(element, "value"))
        return;
    if (text_equal(metadata->key, "Hostname")) {
        metadata->process->host = names_keep(&profile->names, text);
    } else if (text_equal(metadata->key, "pid") && text_to_number(text, &pid)) {
        metadata->process->pid = pid;
    } else if (text_equal(metadata->key, "Command Line")) {
        metadata->process->command = names_keep(&profile->names, text);
        profile_note_setup(profile, SETUP_COMMAND, text);
    } else if (text_equal(metadata->key, "TAU Version")) {
        profile_note_setup(profile, "tau", text);
    }
}

/* NULL at the end. A last line without its newline will do only where it holds no cost. */
static char *next_line(struct source *source, bool holds_cost)
{
    char *line = source_line(source);
    if (line != NULL || source->failed || source->fragment == NULL)
        return line;
    source->line_number++;
    if (holds_cost) {
        source_fail(source, "the file is truncated: its last line has no end");
        return NULL;
    }
    return source_take_fragment(source);
}

static void read_titles(struct timers *timers)
{
    const char *line = next_line(timers->source, true);
    if (line == NULL) {
        source_fail(timers->source, "the file is truncated: it has only its first line");
        return;
    }
    if (text_after(line, TITLES) == NULL)
        source_fail(timers->source, "the columns are not those that this algprof reads: " TITLES);
    /* No cost depends on the metadata, so a fault in it is no error. */
    const char *xml = strstr(line, "<metadata>");
    struct metadata metadata = {.profile = timers->profile,
                                .process = &timers->profile->processes[timers->owner.process]};
    if (xml != NULL)
        xml_read_text(xml, (struct xml_handler){.close = take_metadata, .context = &metadata});
}

/* Returns the name, or NULL on failure. Quotes in it are not escaped, so it ends at the last. */
static char *split_row(struct source *source, char *line, long double *values, size_t count)
{
    char *quote = strrchr(line, '"');
    if (line[0] != '"' || quote == line) {
        source_fail(source, "the file is corrupt: '%.40s' is not a name in quotes", line);
        return NULL;
    }
    *quote = '\0';
    char *rest = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = strtok_r(i == 0 ? quote + 1 : NULL, " \t", &rest);
        if (word == NULL) {
            source_fail(source, "the row has %zu numbers, and needs %zu", i, count);
            return NULL;
        }
        values[i] = timers_parse_value(source, word);
    }
    return source->failed ? NULL : line + 1;
}

static char *without_groups(char *row)
{
    static const char key[] = " GROUP=\"";
    size_t length = strlen(row);
    if (length == 0 || row[length - 1] != '"')
        return row;
    char *last = NULL;
    for (char *at = row; (at = strstr(at, key)) != NULL; at++)
        last = at;
    if (last != NULL)
        *last = '\0';
    return row;
}

static void read_timer(struct timers *timers, char *line)
{
    long double values[TIMER_COLUMNS];
    const char *mark = strstr(line, TAU_UNCALLED);
    bool is_uncalled = mark != NULL && text_equal(mark, TAU_UNCALLED);
    char *name = split_row(timers->source, without_groups(text_trim(line)), values, TIMER_COLUMNS);
    if (name != NULL)
        timers_add(timers, (struct timer){name, is_uncalled ? 0 : values[CALLS], values[EXCLUSIVE],
                                          values[INCLUSIVE]});
}

static void read_user_event(struct timers *timers, char *line)
{
    long double values[EVENT_COLUMNS];
    char *name = split_row(timers->source, line, values, EVENT_COLUMNS);
    if (name != NULL)
        timers_add_user_event(timers, name,
                              (struct user_event){.count = (double)values[COUNT],
                                                  .mean = (double)values[MEAN],
                                                  .min = (double)values[MIN],
                                                  .max = (double)values[MAX]});
}

static void read_rows(struct timers *timers, uint64_t count,
                      void (*read)(struct timers *timers, char *line))
{
    for (uint64_t i = 0; i < count && !timers->source->failed; i++) {
        char *line = next_line(timers->source, read == read_timer);
        if (line != NULL)
            read(timers, line);
        else
            source_fail(timers->source,
                        "the file is truncated: it has %" PRIu64 " of %" PRIu64 " rows", i, count);
    }
}

/* Reads "COUNT WORD", and returns the word. */
static const char *split_count(struct source *source, char *line, uint64_t *count)
{
    const char *number = strsep(&line, " ");
    if (line != NULL && text_to_number(number, count))
        return text_trim(line);
    source_fail(source, "the file is corrupt: '%.40s' stands where a count of rows belongs",
                number);
    return "";
}

static void read_trailer(struct timers *timers)
{
    struct source *source = timers->source;
    bool has_aggregates = false;
    for (char *line = NULL; (line = next_line(source, false)) != NULL;) {
        uint64_t count = 0;
        if (*text_trim(line) == '\0')
            continue;
        const char *section = split_count(source, line, &count);
        if (text_equal(section, "aggregates") && count == 0) {
            has_aggregates = true;
        } else if (text_equal(section, "userevents")) {
            next_line(source, false); /* the titles */
            read_rows(timers, count, read_user_event);
        } else {
            source_fail(source, "cannot read '%" PRIu64 " %.40s'", count, section);
        }
    }
    if (!has_aggregates)
        source_fail(source, "the file is truncated: it has no line '0 aggregates'");
}

/* NULL if the word is of a kind that is not known. */
static const char *metric_of(const char *word)
{
    const char *metric = text_after(word, MAGIC "_MULTI_");
    if (metric != NULL && *metric != '\0')
        return metric;
    if (text_equal(word, MAGIC "_hw_counters"))
        return "hw_counters";
    return text_equal(word, MAGIC) ? "TIME" : NULL;
}

void tau_read(struct profile *profile, struct source *source)
{
    char *line = next_line(source, true);
    if (line == NULL)
        return;
    uint64_t count = 0;
    const char *word = split_count(source, line, &count);
    const char *metric = metric_of(word);
    if (metric == NULL) {
        source_fail(source, "'%.60s' is a kind of TAU profile that this algprof does not read",
                    word);
        return;
    }
    struct timers timers;
    if (!begin_thread(&timers, profile, source, metric))
        return;
    read_titles(&timers);
    read_rows(&timers, count, read_timer);
    read_trailer(&timers);
    timers_end(&timers);
}
