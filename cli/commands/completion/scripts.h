/* SPDX-License-Identifier: MIT */
/* The shells' scripts in this directory, made into text by build.am. */
#ifndef ALGPROF_CLI_COMMANDS_COMPLETION_SCRIPTS_H
#define ALGPROF_CLI_COMMANDS_COMPLETION_SCRIPTS_H

extern const unsigned char completion_for_bash[];
extern const unsigned char completion_for_zsh[];

#endif
