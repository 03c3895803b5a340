/* SPDX-License-Identifier: MIT */
#include "dumps/write/export.h"

#include <libxml/chvalid.h>
#include <libxml/parserInternals.h>
#include <string.h>

const struct export_format export_formats[] = {
    {.name = "callgrind",
     .help = "for KCachegrind and callgrind_annotate, with calls and lines",
     .dimensions = DIMENSION_BIT(BY_SOURCE) | DIMENSION_BIT(BY_THREAD) | DIMENSION_BIT(BY_INTERVAL),
     .is_readable = true,
     .write = callgrind_write},
    {.name = "tau",
     .help = "a directory of TAU profiles, for pprof and ParaProf",
     .dimensions = DIMENSION_BIT(BY_WORKER),
     .is_readable = true,
     .list_stale = tau_list_files,
     .write = tau_write},
    {.name = "xml",
     .help = "PerfDBF XML",
     .dimensions = DIMENSION_BIT(BY_WORKER),
     .is_readable = true,
     .write = perfdbf_write},
    {.name = "folded",
     .help = "folded stacks, for flamegraph.pl and inferno",
     .dimensions = DIMENSION_BIT(BY_CALL),
     .has_paths = true,
     .write = folded_write},
    {.name = "speedscope",
     .help = "speedscope's JSON",
     .dimensions = DIMENSION_BIT(BY_CALL),
     .has_paths = true,
     .write = speedscope_write},
    {.name = "dxt",
     .help = "every read and write, as Darshan's DXT text; needs Trace = true in [io]",
     .dimensions = DIMENSION_BIT(BY_FILE),
     .is_trace = true,
     .write = dxt_write},
};

const size_t export_format_count = COUNT_OF(export_formats);

/* The length of the character at `text`, or 0 if it must be escaped. */
static size_t plain_length(const char *text)
{
    xmlChar shortest[4];
    int length = (int)strnlen(text, sizeof shortest);
    int code = xmlGetUTF8Char((const xmlChar *)text, &length);
    if (code < ' ' || (code >= 0x7f && code < 0xa0) || !xmlIsCharQ(code))
        return 0;
    /* The decoder lets overlong forms and stray continuation bytes through. */
    bool is_valid = code < 0x80 ? length == 1
                                : xmlCopyCharMultiByte(shortest, code) == length &&
                                      memcmp(shortest, text, (size_t)length) == 0;
    return is_valid ? (size_t)length : 0;
}

char *export_escape(const char *text, reserved_test *is_reserved)
{
    char *escaped = memory_zeroed(strlen(text) + 1, strlen("\\xNN"));
    char *out = escaped;
    for (const char *at = text; *at != '\0';) {
        size_t length = plain_length(at);
        bool is_edge_space = *at == ' ' && (at == text || at[1] == '\0');
        if (length == 0 || is_edge_space || (is_reserved != NULL && is_reserved(text, at))) {
            out += sprintf(out, "\\x%02x", (unsigned char)*at++);
        } else {
            out = mempcpy(out, at, length);
            at += length;
        }
    }
    return escaped;
}

const char *export_command(const struct profile *profile)
{
    const char *command = profile_setup(profile, SETUP_COMMAND);
    return command != NULL ? command : "";
}
