/* SPDX-License-Identifier: MIT */
/* The work of the components in job.c: the sound kind, and one function for each fault. */
#ifndef EXAMPLES_FAULTS_FAULTS_H
#define EXAMPLES_FAULTS_FAULTS_H

/* A step takes a few nanoseconds. Each of these takes roughly as long as `steps` of them. */
void smooth_signal(long steps);
void match_all_pairs(long steps);
void sum_by_column(long steps);
void count_signs(long steps);
void read_header(long steps);
void update_registry(long steps);
void build_candidates(long steps);
void label_hits(long steps);
void load_geometry(long steps);
void resolve_ambiguities(long steps);
void search_earlier_events(long steps);
void poll_conditions(long steps);
void write_summary(long steps);

#endif
