/* SPDX-License-Identifier: MIT */
/* PerfDBF XML, with a trial for each metric. The elements named "utime" hold any metric. */
#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <stdlib.h>

#include "dumps/write/export.h"
#include "dumps/write/timer_table.h"

struct writer {
    xmlTextWriter *xml;
    struct output *output;
    struct timer_table timers;
    uint32_t metric;
};

/* A failure stays in the stream, so libxml2 need not hear of it and print words of its own. */
static int write_bytes(void *stream, const char *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, stream);
    return size;
}

static void check(struct writer *writer, int result)
{
    if (result < 0)
        output_fail(writer->output);
}

static void begin(struct writer *writer, const char *name)
{
    check(writer, xmlTextWriterStartElement(writer->xml, (const xmlChar *)name));
}

static void attribute(struct writer *writer, const char *name, const char *value)
{
    check(writer,
          xmlTextWriterWriteAttribute(writer->xml, (const xmlChar *)name, (const xmlChar *)value));
}

static void end(struct writer *writer)
{
    check(writer, xmlTextWriterFullEndElement(writer->xml));
}

static void end_with_text(struct writer *writer, const char *text)
{
    check(writer, xmlTextWriterWriteString(writer->xml, (const xmlChar *)text));
    end(writer);
}

static void end_with_number(struct writer *writer, long double number, int decimals)
{
    char text[64];
    snprintf(text, sizeof text, "%.*Lf", decimals, number);
    end_with_text(writer, text);
}

/* A long double holds any cost exactly. */
static void number(struct writer *writer, const char *name, long double value, int decimals)
{
    begin(writer, name);
    end_with_number(writer, value, decimals);
}

static long double ratio(long double part, long double whole)
{
    return whole != 0 ? part / whole : 0;
}

static void write_rows(struct writer *writer, const char *element, const struct table *rows,
                       size_t divisor)
{
    int decimals = divisor > 1 ? 6 : 0;
    long double whole = 0;
    for (size_t i = 0; i < rows->count; i++)
        whole += table_at(rows, i)->self[writer->metric];
    for (size_t i = 0; i < rows->count; i++) {
        struct timer_row row = timer_table_row(&writer->timers, rows, i, writer->metric);
        begin(writer, element);
        begin(writer, "funname");
        end_with_text(writer, row.name);
        number(writer, "funID", row.timer, 0);
        number(writer, "inclperc", 100 * ratio(row.inclusive, whole), 2);
        number(writer, "inclutime", ratio(row.inclusive, divisor), decimals);
        number(writer, "exclperc", 100 * ratio(row.exclusive, whole), 2);
        number(writer, "exclutime", ratio(row.exclusive, divisor), decimals);
        number(writer, "call", ratio(row.calls, divisor), decimals);
        number(writer, "subrs", ratio(row.calls_made, divisor), decimals);
        number(writer, "inclutimePcall", ratio(row.inclusive, row.calls), 0);
        end(writer);
    }
}

static void write_level(struct writer *writer, const char *name, const char *level,
                        const char *statistic, uint32_t count)
{
    begin(writer, name);
    attribute(writer, "level", level);
    attribute(writer, "statis_info", statistic);
    end_with_number(writer, count, 0);
}

/* A profile knows nothing of the database's ids, the time or the problem's size. */
static void write_heading(struct writer *writer)
{
    const struct timer_table *timers = &writer->timers;
    uint32_t threads = 1;
    for (size_t i = 0; i < timers->thread_count; i++)
        threads += timers->threads[i].place.thread == threads;
    begin(writer, "ComputationModel");
    write_level(writer, "node", "Top", "sum",
                timers->threads[timers->thread_count - 1].place.node + 1);
    write_level(writer, "context", "Secondary", "contextPnode", 1);
    write_level(writer, "thread", "Lowest", "threadPcontext", threads);
    end(writer);
    begin(writer, "Env");
    number(writer, "AppID", 0, 0);
    number(writer, "ExpID", 0, 0);
    end(writer);
    begin(writer, "Trialtime");
    end_with_text(writer, "");
    number(writer, "FunAmt", timers->timers.count, 0);
    number(writer, "UserEventAmt", 0, 0);
    number(writer, "ProblemSize", 0, 0);
}

static void write_trial(struct writer *writer, const char *metric)
{
    const struct timer_table *timers = &writer->timers;
    char *name = export_escape(metric, NULL);
    begin(writer, "Onetrial");
    attribute(writer, "Metric", name);
    free(name);
    write_heading(writer);
    begin(writer, "Pprof");
    for (size_t i = 0; i < timers->thread_count; i++) {
        const struct timer_table_thread *thread = &timers->threads[i];
        number(writer, "nodeID", thread->place.node, 0);
        number(writer, "contextID", thread->place.context, 0);
        number(writer, "threadID", thread->place.thread, 0);
        write_rows(writer, "instrumentedobj", &thread->rows, 1);
    }
    end(writer);
    begin(writer, "totalfunsummary");
    write_rows(writer, "totalfunction", &timers->totals, 1);
    end(writer);
    begin(writer, "meanfunsummary");
    write_rows(writer, "meanfunction", &timers->totals, timers->thread_count);
    end(writer);
    end(writer);
}

void perfdbf_write(const struct export_job *job, struct output *output)
{
    xmlOutputBuffer *buffer = xmlOutputBufferCreateIO(write_bytes, NULL, output->stream, NULL);
    struct writer writer = {.xml = buffer ? xmlNewTextWriter(buffer) : NULL, .output = output};
    if (writer.xml == NULL)
        memory_exhausted();
    timer_table_build(&writer.timers, job->profile);
    check(&writer, xmlTextWriterSetIndent(writer.xml, 1));
    check(&writer, xmlTextWriterStartDocument(writer.xml, NULL, "UTF-8", NULL));
    begin(&writer, "Trials");
    for (size_t i = 0; i < job->metric_count; i++) {
        writer.metric = job->metrics[i];
        write_trial(&writer, job->profile->metrics.texts[writer.metric]);
    }
    check(&writer, xmlTextWriterEndDocument(writer.xml));
    xmlFreeTextWriter(writer.xml);
    timer_table_release(&writer.timers);
}
