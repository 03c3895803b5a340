/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/predict/prediction.h"

struct time_text prediction_time(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = round(nanoseconds) + 0.0; /* never -0 */
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && fabs(value) >= 1000; unit++)
        value /= 1000;
    int decimals = unit == 0 ? 0 : 1 + (fabs(value) < 100) + (fabs(value) < 10);
    struct time_text time;
    (void)snprintf(time.text, sizeof time.text, "%.*f %s", decimals, value, units[unit]);
    return time;
}

static double percent(double share)
{
    return round(1000 * share) / 10 + 0.0;
}

static void print_job(const struct prediction *prediction, FILE *stream)
{
    const struct schedule *schedule = &prediction->schedule;
    const struct recorded_process *first = prediction->processes.items[0].process;
    if (first->has_rank)
        fprintf(stream, "%zu rank%s, %s message%s, %s collective%s", schedule->replayed_count,
                text_plural(schedule->replayed_count),
                group_digits((int64_t)schedule->messages).text, text_plural(schedule->messages),
                group_digits((int64_t)schedule->collectives).text,
                text_plural(schedule->collectives));
    else
        fprintf(stream, "Process %" PRIu64, first->pid);
    if (schedule->phases > 0)
        fprintf(stream, ", %" PRIu32 " thread%s side by side, %s phase%s", schedule->workers,
                text_plural(schedule->workers), group_digits((int64_t)schedule->phases).text,
                text_plural(schedule->phases));
    if (schedule->network.latency > 0)
        fprintf(stream, "; latency %s", prediction_time(schedule->network.latency).text);
    if (schedule->network.per_byte > 0)
        fprintf(stream, "; bandwidth %.3g GB/s", 1 / schedule->network.per_byte);
    fputs("\n", stream);
}

static void add_time(struct grid *grid, const char *title, double time, char *remark)
{
    grid_left(grid, "%s", title);
    grid_right(grid, "%s", prediction_time(time).text);
    grid_left(grid, "%s", remark);
    grid_end_row(grid);
    free(remark);
}

static char *describe_change(const struct prediction *prediction)
{
    double saved = round(prediction->baseline - prediction->changed);
    char *changes = names_join(&prediction->request->changes, " ");
    char *text = text_format("%s %s (%.1f%%), with %s", saved < 0 ? "costs" : "saves",
                             prediction_time(fabs(saved)).text,
                             percent(share_of(fabs(saved), prediction->baseline)), changes);
    free(changes);
    return text;
}

static void print_times(const struct prediction *prediction, FILE *stream)
{
    struct grid grid = {0};
    add_time(&grid, "Measured", prediction->schedule.measured, text_copy(""));
    add_time(&grid, "Replayed", prediction->replayed,
             text_format("unchanged, so the model's own error is %+.1f%%",
                         percent(prediction_error(prediction))));
    if (prediction->request->is_cpu_only)
        add_time(&grid, "CPU only", prediction->baseline, text_copy("savings count from this"));
    if (prediction->request->changes.count > 0)
        add_time(&grid, "Predicted", prediction->changed, describe_change(prediction));
    grid_flush(&grid, stream);
}

static void add_saving(struct grid *grid, double baseline, double time)
{
    grid_right(grid, "%s", prediction_time(baseline - time).text);
    grid_right(grid, "%.1f", percent(share_of(baseline - time, baseline)));
}

static void print_savings(const struct prediction *prediction, FILE *stream)
{
    static const char *const titles[] = {"Work", "Moving saves", "%", "Spreading saves", "%"};
    const struct savings *savings = &prediction->savings;
    size_t shown = rows_shown(savings->count, prediction->request->query.top);
    struct grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_right(&grid, "%s", titles[i]);
    grid_left(&grid, "Component");
    grid_end_row(&grid);
    for (size_t i = 0; i < shown; i++) {
        const struct saving *row = &savings->rows[i];
        grid_right(&grid, "%s", prediction_time(row->work).text);
        add_saving(&grid, prediction->baseline, row->moved);
        add_saving(&grid, prediction->baseline, row->spread);
        grid_left(&grid, "%s", prediction->profile.components[row->component].label);
    }
    fputs("\n", stream);
    grid_flush(&grid, stream);
    if (shown < savings->count)
        print_line(stream, "%zu more; --top 0 shows all", savings->count - shown);
}

void prediction_print_text(const struct prediction *prediction, FILE *stream)
{
    print_job(prediction, stream);
    print_times(prediction, stream);
    if (prediction->savings.count > 0)
        print_savings(prediction, stream);
}
