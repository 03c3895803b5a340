/* SPDX-License-Identifier: MIT */
/* A verdict for people and for programs. A write that fails shows in ferror(stream). */
#ifndef ALGPROF_CLI_RENDER_VERDICT_H
#define ALGPROF_CLI_RENDER_VERDICT_H

#include <stdio.h>

#include "history/regress/verdict.h"

typedef void verdict_renderer(const struct verdict *verdict, FILE *stream);

verdict_renderer render_verdict_text;
verdict_renderer render_verdict_markdown;
verdict_renderer render_verdict_json;
verdict_renderer render_verdict_junit;

/* One line each, which may hold any bytes. The caller frees them. */
char *verdict_headline(const struct verdict *verdict);
char *finding_sentence(const struct finding *finding);
char *growth_cause_phrase(const struct finding *finding, const struct growth_cause *cause);

/* Adds the cause and what it called, indented to go below its finding. */
void growth_cause_list_lines(const struct finding *finding, const struct growth_cause *cause,
                             struct names *lines);
/* Adds the lines that follow the findings: what was excluded, and the notes. */
void verdict_list_remarks(const struct verdict *verdict, struct names *lines);

#endif
