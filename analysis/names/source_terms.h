/* SPDX-License-Identifier: MIT */
/* Merges the functions that a compiler made into those that the programmer wrote. */
#ifndef ALGPROF_ANALYSIS_NAMES_SOURCE_TERMS_H
#define ALGPROF_ANALYSIS_NAMES_SOURCE_TERMS_H

#include "dumps/model/profile.h"

/*
 * Gives the costs of each clone, fragment and region to its function, in every table. What went
 * from one piece of a function to another is no longer a call, and is inclusive cost only once.
 */
void source_terms_apply(struct profile *profile);

#endif
