/* SPDX-License-Identifier: MIT */
/* A shared library. Builds with another NAME and COST have the same layout. */
#include "../work.h"

#ifndef NAME
#define NAME first_work
#define COST 100000
#endif

LEAF(NAME, COST)

void plugin_run(void);

void plugin_run(void)
{
    NAME();
    NO_TAIL_CALL;
}
