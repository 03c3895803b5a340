/* SPDX-License-Identifier: MIT */
#include "cli/destination.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "dumps/format.h"
#include "dumps/load.h"
#include "dumps/text.h"

static bool is_input(const struct profile *profile, const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type &&
           profile_was_read_from(profile, &status);
}

static bool is_run(const char *directory)
{
    char *path = path_join(directory, FORMAT_RUN_FILE);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* io.HOST.PID.IMAGE, but not io.dxt; and the same for timelines. */
static bool is_trace_name(const char *name)
{
    return fnmatch(FORMAT_TRACE_PREFIX "*.[0-9]*.[0-9]*", name, 0) == 0 ||
           fnmatch(FORMAT_TIMELINE_PATTERN, name, 0) == 0;
}

/* Whether a run directory gives this name a meaning. */
static bool is_run_file_name(const char *name)
{
    return text_equal(name, FORMAT_RUN_FILE) || text_equal(name, FORMAT_SETTINGS_FILE) ||
           is_trace_name(name) || text_after(name, FORMAT_JOURNAL_PREFIX) != NULL ||
           text_after(name, ANY_DUMP_PREFIX);
}

static bool refuse(const char *path, const char *reason)
{
    say("will not write %s: %s", path, reason);
    return false;
}

/* Of the file that `out` stands for, since it may be a link. The caller frees it. */
static char *real_path(const char *out)
{
    char *real = realpath(out, NULL);
    return real != NULL ? real : text_copy(out);
}

bool destination_spares_runs(const char *out)
{
    char *path = real_path(out);
    char *directory = path_directory(path);
    bool is_reserved = is_run(directory) && is_run_file_name(path_base(path));
    free(directory);
    free(path);
    return !is_reserved || refuse(out, "in a run directory, that name is for the run's own files");
}

static bool file_is_safe(const char *out, const struct export_format *format,
                         const struct profile *profile)
{
    if (is_input(profile, out, S_IFREG))
        return refuse(out, "it is an input");
    char *path = real_path(out);
    char *directory = path_directory(path);
    bool ok = true;
    /* A run directory is read by names, and any other by content. */
    if (is_run(directory))
        ok = destination_spares_runs(out);
    else if (format->is_readable && is_input(profile, directory, S_IFDIR))
        ok = refuse(out, "its directory is an input, whose costs would then count twice");
    free(directory);
    free(path);
    return ok;
}

static bool directory_is_safe(const char *out, const struct export_format *format,
                              const struct profile *profile)
{
    if (is_input(profile, out, S_IFDIR) || is_input(profile, out, S_IFREG))
        return refuse(out, "it is an input");
    if (is_run(out))
        return refuse(out, "it is a run directory");
    struct names stale = {0};
    bool ok = true;
    /* If it cannot be listed, it is new, or writing to it will say what is wrong. */
    format->list_stale(out, &stale);
    for (size_t i = 0; ok && i < stale.count; i++) {
        char *path = path_join(out, stale.texts[i]);
        ok = !is_input(profile, path, S_IFREG) || refuse(out, "it holds an input");
        free(path);
    }
    names_release(&stale);
    return ok;
}

bool destination_is_safe(const char *out, const struct export_format *format,
                         const struct profile *profile)
{
    if (text_equal(out, OUTPUT_STANDARD))
        return true;
    return format->list_stale != NULL ? directory_is_safe(out, format, profile)
                                      : file_is_safe(out, format, profile);
}
