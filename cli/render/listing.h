/* SPDX-License-Identifier: MIT */
/* Source files with their costs, as text. A write that fails shows in ferror(stream). */
#ifndef ALGPROF_CLI_RENDER_LISTING_H
#define ALGPROF_CLI_RENDER_LISTING_H

#include <stdio.h>

#include "analysis/views/listing.h"
#include "cli/common/query.h"
#include "cli/common/source_files.h"
#include "dumps/parse/record.h"

struct listing_style {
    const struct query *query;
    const struct source_files *sources;
    const struct names *metrics;
    struct columns columns;  /* the metrics to show; at least one */
    uint32_t context;        /* how many lines to show on each side of one with a cost */
    bool lists_without_text; /* the lines of a file that cannot be read */
};

/* Shows the query's number of files. */
void render_listing(const struct listing *listing, const struct listing_style *style, FILE *stream);

#endif
