/* SPDX-License-Identifier: MIT */
/* What the readers refuse, all far above real files. docs/importing.md states them. */
#ifndef ALGPROF_DUMPS_MODEL_LIMITS_H
#define ALGPROF_DUMPS_MODEL_LIMITS_H

#include <stdint.h>

enum {
    LIMIT_LINE_MIB = 16,         /* also the text of an XML element */
    LIMIT_WORKER_ID = INT32_MAX, /* the number of a node, a context or a thread */
    LIMIT_XML_DEPTH = 64,
    LIMIT_XML_MARKUP_KIB = 256, /* a tag, a comment or a DOCTYPE */

    LIMIT_UNPACKED_GIB = 64,
    /* A decompression bomb shows in its ratio long before it reaches that size. */
    LIMIT_RATIO = 200,
    LIMIT_ANY_RATIO_MIB = 128,
};

#endif
