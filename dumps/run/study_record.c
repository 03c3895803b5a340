/* SPDX-License-Identifier: MIT */
/* docs/formats.md describes the file. */
#include "dumps/run/study_record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/inputs.h"
#include "base/text.h"
#include "dumps/model/study.h"
#include "dumps/parse/output.h"
#include "dumps/parse/record.h"
#include "dumps/run/directory.h"

#define MAGIC "algprof-scale"
#define RECORD_VERSION 1

const char *const job_part_names[JOB_PART_COUNT] = {"command", "launcher", "settings"};
static const char *const state_names[ATTEMPT_STATE_COUNT] = {"planned", "done", "failed"};

void study_record_init(struct study_record *record)
{
    *record = (struct study_record){.job = {"", "", ""}};
}

void study_record_release(struct study_record *record)
{
    names_release(&record->inputs);
    names_release(&record->warnings);
    names_release(&record->texts);
    table_release(&record->ids);
    free(record->attempts);
}

uint32_t study_record_plan(struct study_record *record, uint32_t cores, const char *input,
                           uint32_t repetition)
{
    size_t count = record->ids.count;
    struct key key = {cores, study_name_input(&record->inputs, input), repetition};
    uint32_t index = table_intern(&record->ids, key);
    if (index == count)
        APPEND(record->attempts, count,
               (struct attempt){cores, key.subject, repetition, ATTEMPT_PLANNED, "", ""});
    return index;
}

bool study_record_exists(const char *directory)
{
    return directory_holds(directory, STUDY_RECORD_FILE);
}

static void read_attempt(struct study_record *record, struct record *line)
{
    uint64_t cores = record_number(line);
    const char *input = record_text(line);
    uint64_t repetition = record_number(line);
    const char *state_name = record_text(line);
    const char *name = record_text(line);
    enum attempt_state state = 0;
    while (state < ATTEMPT_STATE_COUNT && !text_equal(state_name, state_names[state]))
        state++;
    if (cores == 0 || cores > STUDY_MAX_CORES || repetition > UINT32_MAX) {
        source_fail(line->source, "the cores or the repetition are out of range");
    } else if (state == ATTEMPT_STATE_COUNT) {
        source_fail(line->source, "'%.40s' is not the state of a run", state_name);
    } else if (state == ATTEMPT_DONE && (name[0] == '\0' || name[0] == '.' || strchr(name, '/'))) {
        source_fail(line->source, "'%.40s' is not the name of a run in this directory", name);
    } else {
        uint32_t index = study_record_plan(record, (uint32_t)cores, input, (uint32_t)repetition);
        struct attempt *attempt = &record->attempts[index];
        attempt->state = state;
        attempt->name = names_keep(&record->texts, name);
        attempt->failure = names_keep(&record->texts, record_text(line));
    }
}

static void read_line(struct study_record *record, struct record *line)
{
    for (size_t i = 0; i < JOB_PART_COUNT; i++) {
        if (text_equal(line->kind, job_part_names[i]))
            record->job[i] = names_keep(&record->texts, record_text(line));
    }
    if (text_equal(line->kind, "input"))
        study_name_input(&record->inputs, record_text(line));
    else if (text_equal(line->kind, "warning"))
        names_add(&record->warnings, record_text(line));
    else if (text_equal(line->kind, "run"))
        read_attempt(record, line);
}

bool study_record_read(struct study_record *record, const char *directory, struct read_error *error)
{
    static const struct record_format format = {MAGIC, RECORD_VERSION, "study",
                                                "algprof's record of a scaling study"};
    char *path = path_join(directory, STUDY_RECORD_FILE);
    struct source source;
    bool has_end = false;
    inputs_add(path);
    records_open(&source, path, format, error);
    for (char *text = NULL; (text = source_line(&source)) != NULL;) {
        struct record line = record_start(&source, text);
        has_end = text_equal(line.kind, "end");
        read_line(record, &line);
    }
    if (!has_end)
        source_fail(&source, "the file is truncated: it has no end record");
    bool ok = source_close(&source);
    free(path);
    return ok;
}

static bool is_below_space(const struct algprof_character *character)
{
    return character->code < ' ';
}

static void put_field(FILE *stream, const char *text)
{
    char *field =
        escape_by((struct algprof_escaping){is_below_space, .is_record_field = true}, text);
    fprintf(stream, "\t%s", field);
    free(field);
}

static void put_line(FILE *stream, const char *kind, const char *text)
{
    fputs(kind, stream);
    put_field(stream, text);
    fputc('\n', stream);
}

static void put_record(const struct study_record *record, FILE *stream)
{
    fprintf(stream, MAGIC "\t%d\n", RECORD_VERSION);
    for (size_t i = 0; i < JOB_PART_COUNT; i++)
        put_line(stream, job_part_names[i], record->job[i]);
    for (size_t i = 0; i < record->inputs.count; i++)
        put_line(stream, "input", record->inputs.texts[i]);
    for (size_t i = 0; i < record->warnings.count; i++)
        put_line(stream, "warning", record->warnings.texts[i]);
    for (size_t i = 0; i < record->ids.count; i++) {
        const struct attempt *attempt = &record->attempts[i];
        fprintf(stream, "run\t%" PRIu32, attempt->cores);
        put_field(stream, record->inputs.texts[attempt->input]);
        fprintf(stream, "\t%" PRIu32 "\t%s", attempt->repetition, state_names[attempt->state]);
        put_field(stream, attempt->name);
        put_line(stream, "", attempt->failure);
    }
    fputs("end\n", stream);
}

int study_record_write(const struct study_record *record, const char *directory)
{
    char *path = path_join(directory, STUDY_RECORD_FILE);
    struct output output;
    if (output_open_file(&output, path))
        put_record(record, output.stream);
    free(path);
    return output_finish(&output);
}
