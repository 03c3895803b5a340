/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file given with --config. The tool has no parser, so the algprof command parses it. */
#ifndef ALGPROF_VGTOOL_CONTROL_SETTINGS_FILE_H
#define ALGPROF_VGTOOL_CONTROL_SETTINGS_FILE_H

#include "vgtool/base/text.h"

#include "pub_tool_basics.h"

/* Both are NULL without the option. */
extern Text *settings_file_path, *settings_file_bytes;

/* If not, the library is left to parse it. */
extern Bool settings_file_is_in_force;

/* In the run's first process, a file that is missing or wrong stops the job from starting. */
void settings_file_load(void);

#endif
