/* SPDX-License-Identifier: MIT */
#include "dumps/read/callgrind_end.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define TRUNCATED "the file is truncated: "

PRINTF_LIKE(2, 3)
static void warn_of_truncation(const struct part *part, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sign = text_vformat(format, arguments);
    va_end(arguments);
    profile_warn(part->profile, "%s:%" PRIu64 ": the file may be truncated: %s", part->source->path,
                 part->source->line_number, sign);
    free(sign);
}

bool end_may_be_cachegrinds(const struct signs *signs, const struct body *body)
{
    const struct part *part = body->part;
    return !signs->is_beyond_cachegrind && body->compressed.count == 0 &&
           part->command[0] != '\0' && part->columns.count > 0 &&
           part->columns.metrics[0] == names_find(&part->profile->metrics, "Ir");
}

static void report_missing_summary(const struct signs *signs, const struct part *part)
{
    if (signs->describes_caches)
        source_fail(part->source, TRUNCATED "it has no summary: line");
    else if (!signs->starts_with_bare_file)
        source_fail(part->source, TRUNCATED "it has no summary: line. If it is whole, and not "
                                            "cachegrind's, start it with '# callgrind format'");
    else
        warn_of_truncation(
            part, "there is no summary: line, as there would be if cachegrind wrote this file");
}

/* Writers that measure time round each line's cost down. */
static bool is_beyond_rounding(cost_t loss, const struct tally *tally)
{
    return loss > 0 && (uint64_t)loss > tally->lines;
}

static cost_t loss_of(const struct signs *signs, cost_t sum)
{
    return sum >= 0 && sum < signs->summary ? signs->summary - sum : 0;
}

/* Xdebug ends each function with a blank line, and writes summary: once the script has ended. */
static void check_xdebug(const struct signs *signs, const struct body *body, bool ends_file)
{
    const struct part *part = body->part;
    const struct tally *last = &body->of_function;
    if (!signs->has_summary && ends_file)
        source_fail(part->source, TRUNCATED "it has no summary: line");
    else if (!signs->has_summary)
        warn_of_truncation(part, "the profile before this line has no summary:");
    else if (signs->has_summary_in_function && !signs->ends_with_blank_line &&
             is_beyond_rounding(loss_of(signs, (cost_t)last->cost), last))
        source_fail(part->source, TRUNCATED "it ends within a function");
}

/* The format lets summary: be above the sum, so only a large difference is proof. */
static void compare_with_summary(const struct signs *signs, const struct body *body)
{
    const struct part *part = body->part;
    cost_t sum = part->sum[part->columns.metrics[0]];
    cost_t loss = loss_of(signs, sum);
    cost_t slack = signs->summary / 100;
    if (is_beyond_rounding(loss - slack, &body->of_part))
        source_fail(part->source,
                    TRUNCATED "the costs add up to %" PRId64 ", but summary: says %" PRId64
                              ". If it is whole, end it with a totals: line",
                    sum, signs->summary);
    else if (loss > slack || is_beyond_rounding(loss, &body->of_part))
        warn_of_truncation(part, "the costs add up to %" PRId64 ", but summary: says %" PRId64, sum,
                           signs->summary);
}

/* NULL if each function that was named has a cost line. */
static const char *function_without_costs(const struct body *body)
{
    for (size_t i = 0; i < body->named.count; i++) {
        const struct entry *entry = table_at(&body->named, i);
        const char *name = profile_name(body->part->profile, entry->key.subject);
        /* pprof numbers the callees of a call tree, as in "f [1/2]", but not their costs. */
        if (entry->count == 0 && strstr(name, " [") == NULL)
            return name;
    }
    return NULL;
}

static void check_without_summary(const struct signs *signs, const struct body *body)
{
    const struct part *part = body->part;
    /* pprofile keeps the calls into the files that it was told to leave out. */
    const char *function = signs->writer != WRITER_PPROFILE ? function_without_costs(body) : NULL;
    if (signs->writer == WRITER_PPROF && signs->ends_with_blank_line)
        source_fail(part->source, TRUNCATED "pprof writes a blank line only before a function");
    else if (function != NULL)
        warn_of_truncation(part, "it names the function '%.100s', but has no costs for it",
                           function);
    else if (body->of_part.lines == 0)
        warn_of_truncation(part, "it has no costs");
}

/* With --combine-dumps=yes, callgrind's last part is the one that it writes as the program ends. */
static void check_last_trigger(const struct part *part)
{
    if (!part->is_own && part->causes[0] != '\0' &&
        !text_equal(part->causes, "Program termination"))
        warn_of_truncation(part, "its last part is not that of the program's end");
}

void end_check_part(const struct signs *signs, const struct body *body, bool ends_file)
{
    const struct part *part = body->part;
    if (body->call_is_pending)
        source_fail(part->source, TRUNCATED "calls= has no cost line");
    else if (signs->has_totals && signs->writer == WRITER_CALLGRIND && signs->has_earlier_part &&
             ends_file)
        check_last_trigger(part);
    else if (signs->has_totals)
        return;
    else if (signs->awaits_cost && ends_file)
        source_fail(part->source, TRUNCATED "its last function has no cost line");
    else if (signs->writer == WRITER_CALLGRIND)
        source_fail(part->source, TRUNCATED "it has no totals: line");
    else if (signs->writer == WRITER_XDEBUG)
        check_xdebug(signs, body, ends_file);
    else if (end_may_be_cachegrinds(signs, body))
        report_missing_summary(signs, part);
    else if (signs->has_summary)
        compare_with_summary(signs, body);
    else if (ends_file)
        check_without_summary(signs, body);
}
