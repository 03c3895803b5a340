/* SPDX-License-Identifier: MIT */
#include "dumps/model/study.h"

#include <stdlib.h>

#include "base/text.h"
#include "dumps/model/profile.h"

void study_init(struct study *study)
{
    *study = (struct study){0};
    names_add(&study->regions, "(whole job)");
    names_add(&study->regions, NAME_NONE);
    names_add(&study->regions, "(MPI start and end)");
}

uint32_t study_name_input(struct names *inputs, const char *input)
{
    return names_take(inputs, text_without_secrets(input));
}

void study_drop_last(struct study *study)
{
    struct measurement *run = &study->runs[--study->run_count];
    free(run->timings);
    free(run->self_times);
}

void study_release(struct study *study)
{
    while (study->run_count > 0)
        study_drop_last(study);
    free(study->runs);
    names_release(&study->regions);
    names_release(&study->inputs);
    names_release(&study->texts);
    names_release(&study->warnings);
}

struct measurement *study_add(struct study *study, const char *path, const char *input)
{
    study->runs = memory_extend(study->runs, study->run_count, sizeof *study->runs);
    study->runs[study->run_count] = (struct measurement){
        .input = study_name_input(&study->inputs, input != NULL ? input : STUDY_DEFAULT_INPUT),
        .order = study->run_count,
        .path = names_keep(&study->texts, path)};
    return &study->runs[study->run_count++];
}

void measurement_add_timing(struct measurement *run, uint32_t region, double seconds)
{
    if (!(seconds > 0))
        return;
    if (region == REGION_JOB)
        run->seconds = seconds;
    APPEND(run->timings, run->timing_count, (struct region_time){region, seconds});
}

uint32_t study_region(struct study *study, const char *name)
{
    uint32_t region = names_add(&study->regions, name);
    if (region >= REGION_FIRST_NAMED)
        return region;
    return names_take(&study->regions, text_format("'%s'", name));
}

void study_warn(struct study *study, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    names_add_vformat(&study->warnings, format, arguments);
    va_end(arguments);
}

void measurement_add_self_time(struct measurement *run, struct self_time self_time)
{
    APPEND(run->self_times, run->self_time_count, self_time);
}
