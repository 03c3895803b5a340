/* SPDX-License-Identifier: MIT */
/* Writes the records of recorded call paths, section by section. Private to the callgrind writer.
 */
#ifndef ALGPROF_DUMPS_WRITE_CALLGRIND_PATHS_H
#define ALGPROF_DUMPS_WRITE_CALLGRIND_PATHS_H

#include "dumps/write/callgrind_lines.h"

/* The file's numbers for some of the profile's. */
struct file_numbers {
    uint32_t *numbers; /* 0 until it is written */
    uint32_t count;
};

struct path_writer {
    struct callgrind_lines *out;
    uint32_t *order; /* of BY_PATH; NULL if there are no paths to write */
    size_t next;
    struct file_numbers names, frames, paths;
};

void path_writer_init(struct path_writer *writer, struct callgrind_lines *out);
/* The sections must come in order. */
void path_writer_section(struct path_writer *writer, uint32_t group);
void path_writer_release(struct path_writer *writer);

#endif
