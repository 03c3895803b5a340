/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When the simulators run outside windows, so that a window finds the caches as the job left them.
 * This depends only on what the job has reported, so fast-forward does not change it. */
#ifndef ALGPROF_VGTOOL_CONTROL_WARMING_H
#define ALGPROF_VGTOOL_CONTROL_WARMING_H

#include "pub_tool_basics.h"

/* The job has libalgprof, and so will report its events or its hooks. */
void warming_expect_reports(void);
/* The job or its user opens windows that the settings do not announce. */
void warming_expect_any_window(void);

/* For all threads alike. */
Bool warming_is_on(void);

#endif
