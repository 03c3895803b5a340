/* SPDX-License-Identifier: MIT */
/*
 * The Viewer's file is an array of {region, filename, executions}, with one list for each
 * repetition of {argument, runs: [{threads, time}]}. The region "0, 0" is the whole program.
 *
 * The Analyzer's is {config, data}. config.data_descriptor.keys names the parts of each key of
 * data, such as "16;0;2", and the input is an index into config.arguments. A run has start_time,
 * stop_time and perhaps regions: for each name, rows whose columns the descriptor names too.
 */
#include "dumps/read/pascal.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/inputs.h"
#include "base/table.h"
#include "base/text.h"

#define BLANKS " \t\r\n"
#define LEAST_SECONDS 1e-12
#define MOST_SECONDS 1e12

struct reader {
    struct study *study;
    const char *path;
    struct read_error *error;
    size_t first_run;
    struct table runs;  /* group: cores; subject: input; detail: repetition. In the study's order */
    struct table timed; /* group: run; subject: region */
};

struct place {
    uint64_t cores;
    const char *input;
    uint64_t repetition;
};

static bool refuse(struct reader *reader, const char *where, const char *fault)
{
    return read_error_set(reader->error, "%s: %.200s %s", reader->path, where, fault);
}

static bool add_time(struct reader *reader, struct place place, uint32_t region, double seconds,
                     const char *where)
{
    struct study *study = reader->study;
    if (place.cores == 0 || place.cores > STUDY_MAX_CORES || place.repetition > UINT32_MAX)
        return refuse(reader, where, "has a number of cores or a repetition that is out of range");
    if (!(seconds >= 0 && seconds <= MOST_SECONDS))
        return refuse(reader, where, "has a time that is missing, negative or out of range");

    struct key key = {(uint32_t)place.cores, study_name_input(&study->inputs, place.input),
                      place.repetition};
    uint32_t index = table_intern(&reader->runs, key);
    if (reader->first_run + index == study->run_count) {
        struct measurement *run = study_add(study, reader->path, place.input);
        run->cores = key.group;
        run->order = (uint64_t)reader->first_run << 32 | place.repetition;
    }
    if (table_entry(&reader->timed, (struct key){index, region, 0})->count++ > 0)
        return refuse(reader, where, "has two times for the same cores, input and repetition");
    if (seconds >= LEAST_SECONDS)
        measurement_add_timing(&study->runs[reader->first_run + index], region, seconds);
    return true;
}

/* Scripts that write these files often leave a number in quotes. */
static double number_or_nan(const json_t *value)
{
    const char *text = json_string_value(value);
    json_t *unquoted = text != NULL ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    const json_t *number = text != NULL ? unquoted : value;
    double result = json_is_number(number) ? json_number_value(number) : NAN;
    json_decref(unquoted);
    return result;
}

/* 0 unless it is a whole number that fits 32 bits. */
static uint32_t count_or_zero(const json_t *value)
{
    double number = number_or_nan(value);
    return number >= 0 && number <= UINT32_MAX && number == floor(number) ? (uint32_t)number : 0;
}

static bool read_execution(struct reader *reader, const json_t *execution, uint64_t repetition,
                           uint32_t region)
{
    const char *where = reader->study->regions.texts[region];
    const json_t *runs = json_object_get(execution, "runs");
    struct place place = {0, json_string_value(json_object_get(execution, "argument")), repetition};
    if (place.input == NULL || !json_is_array(runs))
        return refuse(reader, where, "has an execution without its argument or its runs");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        char *which = text_format("run %zu of '%.80s' in repetition %" PRIu64 " of %s", i + 1,
                                  place.input, repetition + 1, where);
        place.cores = count_or_zero(json_object_get(run, "threads"));
        ok = add_time(reader, place, region, number_or_nan(json_object_get(run, "time")), which);
        free(which);
    }
    return ok;
}

/* As FILE:FIRST-LAST. */
static uint32_t viewer_region(struct study *study, const char *file, const char *lines)
{
    char *range = text_replace(text_replace(text_copy(lines), " ", ""), ",", "-");
    char *name = text_format("%s:%s", file != NULL ? file : "lines", range);
    uint32_t region = text_equal(range, "0-0") ? REGION_JOB : study_region(study, name);
    free(name);
    free(range);
    return region;
}

static bool read_viewer_region(struct reader *reader, const json_t *item)
{
    const char *lines = json_string_value(json_object_get(item, "region"));
    const json_t *repetitions = json_object_get(item, "executions");
    if (lines == NULL || !json_is_array(repetitions))
        return refuse(reader, "this is not PaScal's JSON:", "an item lacks region or executions");
    uint32_t region =
        viewer_region(reader->study, json_string_value(json_object_get(item, "filename")), lines);
    for (size_t i = 0; i < json_array_size(repetitions); i++) {
        const json_t *executions = json_array_get(repetitions, i);
        if (!json_is_array(executions))
            return refuse(reader, lines, "has a repetition that is not a list");
        for (size_t j = 0; j < json_array_size(executions); j++) {
            if (!read_execution(reader, json_array_get(executions, j), i, region))
                return false;
        }
    }
    return true;
}

static bool read_viewer(struct reader *reader, const json_t *root)
{
    for (size_t i = 0; i < json_array_size(root); i++) {
        if (!read_viewer_region(reader, json_array_get(root, i)))
            return false;
    }
    return true;
}

/* What the Analyzer's config says about its data. */
struct descriptor {
    const json_t *keys;
    const json_t *arguments;
    size_t start, stop, thread; /* columns of a region's rows */
};

static size_t index_of(const json_t *names, const char *wanted, size_t otherwise)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name != NULL && text_equal(name, wanted))
            return i;
    }
    return otherwise;
}

/* Any part that is neither cores nor repetition, such as a frequency, sets the input apart. */
static void extend_input(char **input, const struct descriptor *descriptor, const char *name,
                         const char *value)
{
    uint64_t index = 0;
    bool is_input = text_after(name, "input") != NULL;
    const char *argument = is_input && text_to_number(value, &index)
                               ? json_string_value(json_array_get(descriptor->arguments, index))
                               : NULL;
    char *longer =
        text_format("%s%s%s%s%s", *input, **input != '\0' ? ", " : "", is_input ? "" : name,
                    is_input ? "" : " ", argument != NULL && *argument != '\0' ? argument : value);
    free(*input);
    *input = longer;
}

static bool parse_key(struct reader *reader, const struct descriptor *descriptor, const char *key,
                      struct place *place)
{
    char *copy = text_copy(key);
    char *rest = copy;
    char *input = text_copy("");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(descriptor->keys); i++) {
        const char *name = json_string_value(json_array_get(descriptor->keys, i));
        const char *value = strsep(&rest, ";");
        if (name == NULL || value == NULL)
            ok = false;
        else if (text_equal(name, "cores"))
            ok = text_to_number(value, &place->cores);
        else if (text_after(name, "repetition") != NULL)
            ok = text_to_number(value, &place->repetition);
        else
            extend_input(&input, descriptor, name, value);
    }
    ok = ok && rest == NULL;
    place->input = names_keep(&reader->study->texts, *input != '\0' ? input : STUDY_DEFAULT_INPUT);
    free(input);
    free(copy);
    return ok || refuse(reader, key, "does not fit config.data_descriptor.keys");
}

/* The time of the thread that spent longest there, or NaN. */
static double region_seconds(const struct descriptor *descriptor, const json_t *rows)
{
    struct table threads = {0};
    double *sums = memory_zeroed(json_array_size(rows), sizeof *sums);
    double longest = json_is_array(rows) ? 0 : NAN;
    for (size_t i = 0; i < json_array_size(rows) && !isnan(longest); i++) {
        const json_t *row = json_array_get(rows, i);
        double seconds = number_or_nan(json_array_get(row, descriptor->stop)) -
                         number_or_nan(json_array_get(row, descriptor->start));
        double thread = number_or_nan(json_array_get(row, descriptor->thread));
        struct key key = {0};
        memcpy(&key.detail, &thread, sizeof thread);
        double *sum = &sums[table_intern(&threads, key)];
        *sum += seconds;
        longest = seconds >= 0 ? fmax(longest, *sum) : NAN;
    }
    free(sums);
    table_release(&threads);
    return longest;
}

static bool read_analyzer_run(struct reader *reader, const struct descriptor *descriptor,
                              const char *key, json_t *run)
{
    struct place place = {0};
    double seconds = number_or_nan(json_object_get(run, "stop_time")) -
                     number_or_nan(json_object_get(run, "start_time"));
    bool ok = parse_key(reader, descriptor, key, &place) &&
              add_time(reader, place, REGION_JOB, seconds, key);
    json_t *regions = json_object_get(run, "regions");
    for (void *at = json_object_iter(regions); ok && at != NULL;
         at = json_object_iter_next(regions, at)) {
        char *name = text_format("region %s", json_object_iter_key(at));
        ok = add_time(reader, place, study_region(reader->study, name),
                      region_seconds(descriptor, json_object_iter_value(at)), key);
        free(name);
    }
    return ok;
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_analyzer(struct reader *reader, const json_t *root)
{
    const json_t *config = json_object_get(root, "config");
    const json_t *described = json_object_get(config, "data_descriptor");
    const json_t *columns =
        json_object_get(json_object_get(json_object_get(described, "extras"), "regions"), "values");
    struct descriptor descriptor = {
        json_object_get(described, "keys"), json_object_get(config, "arguments"),
        index_of(columns, "start_time", 0), index_of(columns, "stop_time", 1),
        index_of(columns, "thread_id", 4)};
    json_t *data = json_object_get(root, "data");
    if (!json_is_object(data) || index_of(descriptor.keys, "cores", SIZE_MAX) == SIZE_MAX)
        return refuse(reader, "this is not PaScal's JSON:",
                      "it lacks data, or cores in config.data_descriptor.keys");

    /* So that the inputs come in order of their indices, whatever that of the file. */
    const char **keys = memory_zeroed(json_object_size(data), sizeof *keys);
    size_t count = 0;
    for (void *at = json_object_iter(data); at != NULL; at = json_object_iter_next(data, at))
        keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, by_version);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_analyzer_run(reader, &descriptor, keys[i], json_object_get(data, keys[i]));
    free(keys);
    return ok;
}

bool pascal_recognises(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct source source;
    source_open(&source, path, 0, NULL);
    const char *head = source_peek(&source);
    char first = head[strspn(head, BLANKS)];
    source_close(&source);
    return first == '[' || first == '{';
}

struct json_input {
    struct source source;
    const char *rest;
};

static size_t read_for_parser(void *buffer, size_t size, void *context)
{
    struct json_input *input = context;
    while (input->rest != NULL && *input->rest == '\0')
        input->rest = source_text(&input->source);
    if (input->rest == NULL)
        return 0;
    size_t length = strnlen(input->rest, size);
    memcpy(buffer, input->rest, length);
    input->rest += length;
    return length;
}

bool pascal_read(struct study *study, const char *path, struct read_error *error)
{
    struct reader reader = {
        .study = study, .path = path, .error = error, .first_run = study->run_count};
    struct json_input input = {.rest = ""};
    json_error_t fault;
    inputs_add(path);
    source_open(&input.source, path, 0, error);
    json_t *root = json_load_callback(read_for_parser, &input, 0, &fault);
    bool ok = source_close(&input.source);
    if (ok && root == NULL)
        ok = read_error_set(error, "%s:%d: %s", path, fault.line, fault.text);
    ok = ok && (json_is_array(root) ? read_viewer(&reader, root) : read_analyzer(&reader, root));
    if (ok && reader.runs.count == 0)
        ok = refuse(&reader, "the file", "has no runs");
    json_decref(root);
    table_release(&reader.runs);
    table_release(&reader.timed);
    return ok;
}
