/* SPDX-License-Identifier: MIT */
#include "cli/common/destination.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/read/recognise.h"
#include "dumps/run/directory.h"
#include "dumps/run/study_record.h"

static bool is_run(const char *directory)
{
    return directory_holds(directory, FORMAT_RUN_FILE) ||
           directory_holds(directory, FORMAT_RUN_FILE ".gz");
}

/* Whether the path ends in this suffix, and the test holds for the rest. */
static bool is_beside(const char *path, const char *suffix, bool (*test)(const char *path))
{
    size_t length = strlen(path) - strlen(suffix);
    if (strlen(path) <= strlen(suffix) || !text_equal(path + length, suffix))
        return false;
    char *other = text_format("%.*s", (int)length, path);
    bool holds = test(other);
    free(other);
    return holds;
}

static bool starts_with(const char *path, const char *magic)
{
    char head[sizeof FORMAT_SQLITE_MAGIC] = "";
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return false;
    size_t size = fread(head, 1, sizeof head - 1, file);
    fclose(file);
    return size > 0 && text_after(head, magic) != NULL;
}

static bool is_database(const char *path)
{
    return starts_with(path, FORMAT_SQLITE_MAGIC);
}

/* SQLite would replay or delete a file of such a name, even if there is none now. */
static bool belongs_to_database(const char *path)
{
    return is_beside(path, "-wal", is_database) || is_beside(path, "-shm", is_database) ||
           is_beside(path, "-journal", is_database);
}

/* The record of a study or a diagnosis, or the log of one of its runs. */
static bool belongs_to_record(const char *path, const char *directory, const char *record)
{
    return directory_holds(directory, record) &&
           (text_equal(path_base(path), record) || is_beside(path, ".log", is_run));
}

/* Why the file may not be written, or NULL. `format` is NULL unless it is an export. */
static const char *reason_to_refuse(const char *path, const char *directory,
                                    const struct export_format *format)
{
    if (is_run(directory) && directory_is_run_file(path_base(path)))
        return "in a run directory, that name is for the run's own files";
    if (is_database(path))
        return "it is a database";
    if (path_is_file(path) && inputs_have(path))
        return "it is an input";
    /* No list of inputs could have all that a job runs or loads. */
    if (starts_with(path, ELFMAG) || starts_with(path, "#!"))
        return "it is a program or a library";
    if (belongs_to_database(path))
        return "SQLite keeps that name for the database beside it";
    if (belongs_to_record(path, directory, STUDY_RECORD_FILE) ||
        belongs_to_record(path, directory, FORMAT_DIAGNOSIS_FILE))
        return "it belongs to a study or a diagnosis";
    /* As after `--html callgrind.out.*`. */
    if (format == NULL && file_may_be_profile(path) && access(path, R_OK) == 0)
        return "it is a profile";
    /* A run directory is read by names, and any other by content. */
    if (format != NULL && format->is_readable && inputs_have(directory) && !is_run(directory))
        return "its directory is an input, whose costs would then count twice";
    return NULL;
}

static bool allows(const char *out, const char *reason)
{
    if (reason != NULL)
        say("will not write %s: %s", out, reason);
    return reason == NULL;
}

static bool file_is_safe(const char *out, const struct export_format *format)
{
    if (text_equal(out, OUTPUT_STANDARD))
        return true;
    /* A job that was started from here may have read these. */
    inputs_add("/dev/stdin");
    inputs_add(getenv("ALGPROF_CONFIG"));
    char *real = realpath(out, NULL);
    const char *path = real != NULL ? real : out;
    char *directory = path_directory(path);
    bool is_safe = allows(out, reason_to_refuse(path, directory, format));
    free(directory);
    free(real);
    return is_safe;
}

static bool directory_is_safe(const char *out, const struct export_format *format)
{
    if (inputs_have(out))
        return allows(out, "it is an input");
    if (is_run(out))
        return allows(out, "it is a run directory");
    struct names stale = {0};
    bool is_safe = true;
    /* If it cannot be listed, it is new, or writing to it will say what is wrong. */
    format->list_stale(out, &stale);
    for (size_t i = 0; is_safe && i < stale.count; i++) {
        char *path = path_join(out, stale.texts[i]);
        is_safe = file_is_safe(path, format);
        free(path);
    }
    names_release(&stale);
    return is_safe;
}

bool destination_is_safe(const char *out)
{
    return file_is_safe(out, NULL);
}

bool destination_is_safe_for_dump(const char *out)
{
    return file_is_safe(out, &(struct export_format){0});
}

/* Whether both are one file, or will be. A device can take any number of outputs. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat status;
    if (stat(a, &status) == 0)
        return S_ISREG(status.st_mode) && paths_are_one_file(a, b);
    char *directories[] = {path_directory(a), path_directory(b)};
    bool is_same = text_equal(path_base(a), path_base(b)) &&
                   paths_are_one_file(directories[0], directories[1]);
    free(directories[0]);
    free(directories[1]);
    return is_same;
}

bool destination_is_safe_among(const char *const *outs, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (outs[i] != NULL && is_same_file(outs[i], outs[index]))
            return allows(outs[index], "another output goes there");
    }
    return destination_is_safe(outs[index]);
}

bool destination_is_safe_for_export(const char *out, const struct export_format *format)
{
    return format->list_stale != NULL ? directory_is_safe(out, format) : file_is_safe(out, format);
}
