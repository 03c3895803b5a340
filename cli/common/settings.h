/* SPDX-License-Identifier: MIT */
/* Settings as the command line gives them: a file, and -s options over it. */
#ifndef ALGPROF_CLI_COMMON_SETTINGS_H
#define ALGPROF_CLI_COMMON_SETTINGS_H

#include "base/words.h"
#include "cli/options/parse.h"
#include "client/settings/setting_names.h"
#include "client/settings/settings.h"

struct settings_source {
    const char *file; /* or NULL */
    struct words overrides;
    struct words functions; /* the patterns of --function */
};

/* For the file and the overrides. */
extern const struct command_option option_config;
extern const struct command_option option_set;

/* Says what is wrong, if anything. Release the settings either way. */
bool settings_load(struct algprof_settings *settings, const struct settings_source *source);

/* Says the warnings of a file or an override that was read, each once. */
void settings_warn(const char *message);

/* As -s takes it: "Threads", or "io.Enable". The caller frees it. */
char *settings_key(const struct algprof_setting *setting);

/* The part of the help that lists the keys. */
void settings_print_keys(FILE *stream);

#endif
