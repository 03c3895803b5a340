/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file given with --config. The tool only holds it for the library, which parses it. */
#ifndef ALGPROF_VGTOOL_SETTINGS_FILE_H
#define ALGPROF_VGTOOL_SETTINGS_FILE_H

#include "vgtool/text.h"

#include "pub_tool_basics.h"

/* Both are NULL without the option. */
extern const Text *settings_file_path, *settings_file_bytes;

/* In the run's first process, a file that is missing or wrong stops the job from starting. */
void settings_file_load(void);

#endif
