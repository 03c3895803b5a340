/* SPDX-License-Identifier: MIT */
/* Writes the journals, dumps and timelines of a job that has ended. */
#ifndef ALGPROF_SIDECAR_RESULTS_H
#define ALGPROF_SIDECAR_RESULTS_H

#include "jobs/claim.h"
#include "sidecar/process_tree.h"

bool results_write(const struct process_tree *tree, const struct claim *claim);

#endif
