/* SPDX-License-Identifier: MIT */
/* Each of these adds some tables to a report's page. script/report_data.js describes them. */
#ifndef ALGPROF_CLI_HTML_REPORT_TABLES_H
#define ALGPROF_CLI_HTML_REPORT_TABLES_H

#include "cli/common/source_files.h"
#include "cli/html/html.h"
#include "cli/html/scopes.h"

void add_functions_and_calls(struct scopes *scopes);
/* Also lists the lines that it kept. group: the file's name; detail: the line; count: whether it is
 * own code. */
void add_line_costs(struct scopes *scopes, struct table *lines);
/* Without `files` the page has no source text. */
void add_source_text(struct scopes *scopes, const struct table *lines,
                     const struct source_files *files);
void add_frames(struct scopes *scopes);
void add_events(struct scopes *scopes);
void add_io(struct html_page *page, const struct html_request *request);

#endif
