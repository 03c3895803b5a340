/* SPDX-License-Identifier: MIT */
#include "dumps/write/export.h"

#include "base/escape.h"

const struct export_format export_formats[] = {
    {.name = "callgrind",
     .help = "for KCachegrind and callgrind_annotate, with calls and lines",
     .dimensions = DIMENSION_BIT(BY_CALL_SITE) | DIMENSION_BIT(BY_PATH) | DIMENSION_BIT(BY_THREAD) |
                   DIMENSION_BIT(BY_INTERVAL),
     .is_readable = true,
     .write = callgrind_write},
    {.name = "tau",
     .help = "a directory of TAU profiles, for ParaProf and TAU's pprof",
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
     .dimensions = DIMENSION_BIT(BY_PATH),
     .has_paths = true,
     .has_names_only = true,
     .write = folded_write},
    {.name = "speedscope",
     .help = "speedscope's JSON",
     .dimensions = DIMENSION_BIT(BY_PATH),
     .has_paths = true,
     .write = speedscope_write},
    {.name = "pprof",
     .help = "a gzipped profile.proto, for 'go tool pprof', with call paths and lines",
     .dimensions = DIMENSION_BIT(BY_PATH) | DIMENSION_BIT(BY_CALL_SITE),
     .has_path_lines = true,
     .write = pprof_write},
    {.name = "dxt",
     .help = "every read and write, as Darshan's DXT text; needs Trace = true in [io]",
     .dimensions = DIMENSION_BIT(BY_FILE),
     .is_trace = true,
     .write = dxt_write},
};

const size_t export_format_count = COUNT_OF(export_formats);

static bool is_unsafe(const struct algprof_character *character)
{
    uint32_t code = character->code;
    bool is_at_edge = character->at == character->text || character->at[1] == '\0';
    bool is_barred_from_xml = code == 0xfffe || code == 0xffff;
    return algprof_is_control(code) || is_barred_from_xml || (code == ' ' && is_at_edge);
}

char *export_escape(const char *text, algprof_escape_test *is_reserved)
{
    return escape_by((struct algprof_escaping){is_unsafe, .is_reserved = is_reserved}, text);
}

const char *export_command(const struct profile *profile)
{
    const char *command = profile_setup(profile, SETUP_COMMAND);
    return command != NULL ? command : "";
}
