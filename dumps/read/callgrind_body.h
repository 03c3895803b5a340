/* SPDX-License-Identifier: MIT */
/*
 * The body lines of a callgrind file: names, positions, costs and calls. Private to the callgrind
 * reader. Failures go to the part's source.
 */
#ifndef ALGPROF_DUMPS_READ_CALLGRIND_BODY_H
#define ALGPROF_DUMPS_READ_CALLGRIND_BODY_H

#include "dumps/read/callgrind_part.h"

enum {
    BODY_MAX_POSITIONS = 3
};

/* The profile's names of an object, a file and a function. */
struct place {
    uint32_t object;
    uint32_t file;
    uint32_t name;
};

/* Of cost lines, those of calls too. */
struct tally {
    uint64_t lines;
    uint64_t cost; /* in the first column; it may wrap around */
};

struct body {
    struct part *part;
    size_t position_count;
    size_t line_position; /* which of the positions is the line; position_count if none is */
    uint64_t positions[BODY_MAX_POSITIONS];

    struct table compressed; /* group: kind of name; detail: the file's id; count: the name */
    struct place current;
    uint32_t inlined_file;
    uint32_t next_file;  /* of an fi= that no cost line has followed, or NOT_FOUND */
    uint32_t function;   /* NOT_FOUND until `current` has a cost */
    struct place callee; /* NOT_FOUND where the next call does not say */
    bool call_is_pending;
    uint64_t call_count;
    cost_t unflushed[PROFILE_MAX_METRICS];

    /* For telling whether the file is whole. */
    struct tally of_part;
    struct tally of_function; /* since the last fn= */
    bool notes_functions;
    struct table named; /* subject: a function's name; count: whether it has a cost line */
};

void body_init(struct body *body, struct part *part);
/* A line that starts with a position. */
void body_read_costs(struct body *body, const char *line);
/* A line of the form key=value. */
void body_read_assignment(struct body *body, const char *key, const char *value);
/* Hands the current function's self cost to the part and the profile. */
void body_flush(struct body *body);
/* `text` is the costs of an `inclusive` record. */
void body_read_inclusive(struct body *body, const char *text);
void body_release(struct body *body);

/* Reads the costs of a line, in the order of the profile's metrics. Those left out are 0. */
bool body_parse_costs(const struct part *part, const char *text, cost_t *costs);

#endif
