/* SPDX-License-Identifier: MIT */
#include "jobs/progress.h"

#include <stdlib.h>

#include "base/grid.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"
#include "jobs/supervise.h"

void progress_start(struct progress *progress, const char *directory)
{
    *progress = (struct progress){.directory = directory, .start = supervise_clock()};
}

static struct progress_counts follow_journals(struct progress *progress)
{
    struct progress_counts sum = {0};
    size_t known = progress->journals.count;
    directory_list(progress->directory, FORMAT_JOURNAL_PREFIX, &progress->journals);
    for (size_t i = 0; i < progress->journals.count; i++) {
        if (i == known)
            APPEND(progress->tails, known, (struct journal_tail){0});
        struct journal_tail *tail = &progress->tails[i];
        if (!tail->exited) {
            char *path = path_join(progress->directory, progress->journals.texts[i]);
            journal_follow(tail, path);
            free(path);
        }
        sum.events += tail->events;
        sum.dumps += tail->dumps;
    }
    return sum;
}

/* Over the last few changes of the count. */
static double recent_rate(struct progress *progress, struct progress_sample now)
{
    size_t count = progress->sample_count;
    struct progress_sample oldest =
        progress->samples[count < PROGRESS_SAMPLES ? 0 : count % PROGRESS_SAMPLES];
    struct progress_sample latest =
        progress->samples[(count > 0 ? count - 1 : 0) % PROGRESS_SAMPLES];
    /* Only changes are kept, so start-up and slow events do not make the rate jump about. */
    if (now.events != latest.events)
        progress->samples[progress->sample_count++ % PROGRESS_SAMPLES] = now;
    if (count == 0 || now.seconds <= oldest.seconds)
        return 0;
    return (double)(now.events - oldest.events) / (now.seconds - oldest.seconds);
}

static void show(struct progress *progress, struct progress_counts done)
{
    double elapsed = supervise_clock() - progress->start;
    double rate = recent_rate(progress, (struct progress_sample){elapsed, done.events});
    int decimals = (rate < 100) + (rate < 1);
    long seconds = (long)elapsed;
    char *text =
        text_format(" algprof  %ld:%02ld:%02ld  %s event%s  %.*f events/s  %s dump%s ",
                    seconds / 3600, seconds / 60 % 60, seconds % 60,
                    group_digits((int64_t)done.events).text, text_plural(done.events), decimals,
                    rate, group_digits((int64_t)done.dumps).text, text_plural(done.dumps));
    status_line_show(&progress->line, text);
    free(text);
}

void progress_update(struct progress *progress)
{
    show(progress, follow_journals(progress));
}

void progress_show(struct progress *progress, struct progress_counts done)
{
    double now = supervise_clock();
    if (now < progress->next_showing)
        return;
    progress->next_showing = now + PROGRESS_NANOSECONDS / 1e9;
    show(progress, done);
}

void progress_stop(struct progress *progress)
{
    status_line_hide(&progress->line);
    names_release(&progress->journals);
    free(progress->tails);
}
