/* SPDX-License-Identifier: MIT */
/* What the job's recorder is to use: what the settings ask for, as far as the kernel offers it. */
#ifndef ALGPROF_SIDECAR_INPUT_PROBE_H
#define ALGPROF_SIDECAR_INPUT_PROBE_H

#include "client/settings/settings.h"

struct features {
    unsigned bits;       /* of enum wire_feature */
    int events[2];       /* that stay open while the job runs, or -1 */
    int no_instructions; /* the errno, if they were wanted */
};

void features_probe(struct features *features, const struct algprof_settings *settings);
void features_release(struct features *features);
/* Says why there are no instruction counts, if they were wanted. */
void features_explain(const struct features *features, bool some_were_missed);

#endif
