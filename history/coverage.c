/* SPDX-License-Identifier: MIT */
#include "history/coverage.h"

#include <stdlib.h>

#include "dumps/text.h"
#include "history/metric_kinds.h"
#include "history/noise.h"

static void describe_metrics(struct verdict *verdict)
{
    bool has[KIND_FOREIGN + 1] = {false};
    for (size_t i = 0; i < verdict->metrics.count; i++) {
        const char *metric = verdict->metrics.texts[i];
        enum metric_kind kind = metric_kind_of(metric);
        has[kind] = true;
        names_add(&verdict->judged, text_equal(metric, "Ir") ? "instructions (Ir)"
                                    : kind == KIND_FOREIGN   ? metric
                                                             : metric_kind_name(kind));
    }
    /* Time takes in whatever the processor does, and another tool's metric may be of any kind. */
    for (enum metric_kind kind = has[KIND_TIME] ? KIND_IO : 0; kind <= KIND_TIME; kind++) {
        if (!has[kind] && !has[KIND_FOREIGN])
            names_add(&verdict->unjudged, metric_kind_name(kind));
    }
}

void coverage_describe(struct verdict *verdict, const struct sample *run, bool rules_ignore_some)
{
    describe_metrics(verdict);
    if (noise_knows_wait_for_core(run))
        names_add(&verdict->unjudged, "waiting for a core");
    if (verdict->events_differ) {
        names_add(&verdict->unjudged, "other events");
        names_add(&verdict->unjudged, "costs outside events except initialize");
    }
    size_t appeared = 0;
    for (size_t i = 0; i < verdict->finding_count; i++)
        appeared += verdict->findings[i].kind == FINDING_APPEARED;
    char *text = text_format("%zu new component%s", appeared, text_plural(appeared));
    if (appeared > 0)
        names_add(&verdict->unjudged, text);
    free(text);
    if (rules_ignore_some)
        names_add(&verdict->unjudged, "what the rules ignore");
}
