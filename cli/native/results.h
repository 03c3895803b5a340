/* SPDX-License-Identifier: MIT */
/* Writes the journals, dumps and timelines of a job that has ended. */
#ifndef ALGPROF_CLI_NATIVE_RESULTS_H
#define ALGPROF_CLI_NATIVE_RESULTS_H

#include "cli/claim.h"
#include "cli/native/family.h"

bool results_write(const struct family *family, const struct claim *claim);

#endif
