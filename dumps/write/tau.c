/* SPDX-License-Identifier: MIT */
/* A file for each thread, in a directory for each metric if there are several. The format is
 * described in dumps/read/tau.c. */
#include <errno.h>
#include <inttypes.h>
#include <libxml/entities.h>
#include <stdlib.h>

#include "base/text.h"
#include "dumps/read/tau.h"
#include "dumps/run/directory.h"
#include "dumps/write/export.h"
#include "dumps/write/timer_table.h"

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    if (value[0] == '\0')
        return;
    char *escaped = export_escape(value, NULL);
    xmlChar *encoded = xmlEncodeSpecialChars(NULL, (const xmlChar *)escaped);
    if (encoded == NULL)
        memory_exhausted();
    fprintf(stream, "<attribute><name>%s</name><value>%s</value></attribute>", name, encoded);
    xmlFree(encoded);
    free(escaped);
}

static void write_metadata(FILE *stream, const struct profile *profile, uint32_t id,
                           const char *metric)
{
    fputs("<metadata>", stream);
    write_attribute(stream, "Metric Name", metric);
    write_attribute(stream, "Creator", "algprof-" PACKAGE_VERSION);
    if (id != NOT_FOUND) {
        const struct process *process = &profile->processes[id];
        char *pid = text_format("%" PRIu64, process->pid);
        char *rank = text_format("%" PRIu32, process->mpi_rank);
        write_attribute(stream, "Hostname", process->host);
        write_attribute(stream, "pid", process->pid != 0 ? pid : "");
        write_attribute(stream, "MPI Rank", process->has_mpi_rank ? rank : "");
        write_attribute(stream, "Command Line", process->command);
        free(rank);
        free(pid);
    }
    fputs("</metadata>\n", stream);
}

static void write_timers(FILE *stream, const struct timer_table *timers, const struct table *rows,
                         uint32_t metric)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct timer_row row = timer_table_row(timers, rows, i, metric);
        fprintf(stream, "\"%s\" %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64 " 0 %s\n", row.name,
                row.calls > 0 ? row.calls : 1, row.calls_made, row.exclusive, row.inclusive,
                row.calls > 0 ? "GROUP=\"TAU_DEFAULT\"" : TAU_UNCALLED);
    }
    fputs("0 aggregates\n", stream);
}

static bool splits_word_or_path(const struct algprof_character *character)
{
    return character->code == ' ' || character->code == '/';
}

static void write_metric(const struct export_job *job, struct output *output,
                         const struct timer_table *timers, uint32_t metric)
{
    char *name = export_escape(job->profile->metrics.texts[metric], splits_word_or_path);
    char *directory =
        job->metric_count > 1 ? text_format(TAU_METRIC_DIRECTORY "%s/", name) : text_copy("");
    for (size_t i = 0; i < timers->thread_count; i++) {
        const struct timer_table_thread *thread = &timers->threads[i];
        char *file = text_format("%sprofile.%" PRIu32 ".0.%" PRIu32, directory, thread->place.node,
                                 thread->place.thread);
        if (output_next_file(output, file)) {
            fprintf(output->stream,
                    "%zu templated_functions_MULTI_%s\n"
                    "# Name Calls Subrs Excl Incl ProfileCalls # ",
                    thread->rows.count, name);
            write_metadata(output->stream, job->profile, thread->process, name);
            write_timers(output->stream, timers, &thread->rows, metric);
        }
        free(file);
    }
    free(directory);
    free(name);
}

void tau_write(const struct export_job *job, struct output *output)
{
    struct timer_table timers;
    timer_table_build(&timers, job->profile);
    for (size_t i = 0; i < job->metric_count; i++)
        write_metric(job, output, &timers, job->metrics[i]);
    timer_table_release(&timers);
}

/* `metric` is a metric's subdirectory, or NULL. */
static bool list_profiles(const char *top, const char *metric, struct names *files)
{
    struct names names = {0};
    char *directory = metric != NULL ? path_join(top, metric) : text_copy(top);
    bool ok = directory_list(directory, "", &names) || errno == ENOTDIR;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.texts[i];
        if (tau_is_file_name(name))
            names_take(files, metric != NULL ? path_join(metric, name) : text_copy(name));
    }
    free(directory);
    names_release(&names);
    return ok;
}

bool tau_list_files(const char *directory, struct names *files)
{
    struct names metrics = {0};
    bool ok = directory_list(directory, TAU_METRIC_DIRECTORY, &metrics) &&
              list_profiles(directory, NULL, files);
    for (size_t i = 0; ok && i < metrics.count; i++)
        ok = list_profiles(directory, metrics.texts[i], files);
    names_release(&metrics);
    return ok;
}
