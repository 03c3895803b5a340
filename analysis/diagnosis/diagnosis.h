/* SPDX-License-Identifier: MIT */
/*
 * A search for bottlenecks, after Paradyn's Performance Consultant. survey.h tests the whole job
 * and names suspects, and refine.h turns each suspect into findings. A diagnosis borrows its
 * breakdown and directives, and owns all else. Every share is of the breakdown's time.
 */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_DIAGNOSIS_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_DIAGNOSIS_H

#include "analysis/diagnosis/directives.h"
#include "analysis/diagnosis/times/event_trend.h"
#include "base/words.h"

enum node_state {
    NODE_UNTESTED,
    NODE_TRUE,
    NODE_FALSE,
    NODE_PRUNED, /* by the history */
};

/* One hypothesis about one focus. A parent comes before its children. */
struct search_node {
    uint32_t parent; /* or NOT_FOUND */
    enum hypothesis hypothesis;
    const char *focus;
    enum node_state state;
    double share; /* NAN if it was not measured */
    const char *note;
};

/* What a rerun is to look into. */
struct suspect {
    enum hypothesis why; /* one of the first WHY_COUNT, or SMALL_IO */
    uint32_t component;  /* or FOCUS_ALL */
    enum when when;
    double share;
    double saving;
    struct event_trend trend;
    struct key_events events;              /* none stands for all that it does */
    bool is_speculative;                   /* the survey found nothing: only a refinement can */
    const struct earlier_suspect *earlier; /* as which the history knows it, or NULL */
    uint32_t node;
    const char *evidence_path; /* of the profile that refined it, or NULL */
    double evidence_made;
};

struct finding {
    const struct suspect *suspect;
    enum hypothesis hypothesis;
    double share;
    double saving;
    /* Each of these may be NULL. */
    const char *function;
    const char *object;
    const char *source;
    uint32_t line;
    const char *callee; /* the library function that has much of the line's cost */
    const char *file;   /* of its I/O */
    struct words path;  /* of calls, down to the function */
    struct names evidence;
};

struct diagnosis {
    const struct time_breakdown *breakdown;
    const struct directives *directives;
    struct thresholds thresholds;
    struct search_node *nodes;
    size_t node_count;
    struct suspect *suspects; /* in the order in which to refine them */
    size_t suspect_count;
    struct finding *findings;
    size_t finding_count;
    struct names untested;
    struct names warnings;
    struct names texts;
};

void diagnosis_release(struct diagnosis *diagnosis);

/* A text that lasts as long as the diagnosis. */
const char *diagnosis_text(struct diagnosis *diagnosis, const char *format, ...) PRINTF_LIKE(2, 3);
void diagnosis_warn(struct diagnosis *diagnosis, const char *format, ...) PRINTF_LIKE(2, 3);
uint32_t diagnosis_add_node(struct diagnosis *diagnosis, struct search_node node);

static inline enum node_state node_state_of(bool holds)
{
    return holds ? NODE_TRUE : NODE_FALSE;
}

/* Name.hook, or words for the whole job. */
const char *diagnosis_focus_name(const struct diagnosis *diagnosis, uint32_t component);
/* The thresholds for this focus, which are lower if it was an earlier bottleneck. */
struct thresholds diagnosis_thresholds_for(const struct diagnosis *diagnosis, uint32_t component);

/* Adds the names of the focuses that have a significant share. */
void diagnosis_list_significant(const struct diagnosis *diagnosis, struct names *names);

void finding_note(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the greatest share first. */
void diagnosis_rank(struct diagnosis *diagnosis);

#endif
