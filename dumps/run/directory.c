/* SPDX-License-Identifier: MIT */
#include "dumps/run/directory.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/parse/record.h"

/* Callgrind's own numbers have no fixed width, so digits are compared as numbers. */
static int compare_names(const void *a, const void *b)
{
    return versionsort((const struct dirent **)a, (const struct dirent **)b);
}

/* Only the matches are sorted, since a few journals may lie among a great many dumps. */
bool directory_list(const char *directory, const char *prefix, struct names *names)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, NULL);
    size_t matches = 0;
    for (int i = 0; i < count; i++) {
        if (text_after(entries[i]->d_name, prefix) != NULL)
            entries[matches++] = entries[i];
        else
            free(entries[i]);
    }
    if (matches > 0)
        qsort(entries, matches, sizeof(struct dirent *), compare_names);
    for (size_t i = 0; i < matches; i++) {
        names_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

bool directory_holds(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

bool directory_remove(const char *directory)
{
    const int most_open = 8;
    return nftw(directory, remove_entry, most_open, FTW_DEPTH | FTW_PHYS) == 0;
}

bool directory_is_run_file(const char *name)
{
    /* io.HOST.PID.IMAGE, but not io.dxt. */
    static const char *const patterns[] = {FORMAT_RUN_FILE,
                                           FORMAT_SETTINGS_FILE,
                                           FORMAT_REMOVED_FILE,
                                           FORMAT_LOST_CALLS_FILE,
                                           (FORMAT_TIMELINE_PATTERN),
                                           (FORMAT_TRACE_PREFIX "*.[0-9]*.[0-9]*"),
                                           (FORMAT_UNFINISHED_PREFIX "*.[0-9]*"),
                                           (FORMAT_JOURNAL_PREFIX "*"),
                                           (FORMAT_ANY_DUMP_PREFIX "*")};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

static char *read_run_id(struct source *source)
{
    for (char *line = NULL; (line = source_line(source)) != NULL;) {
        struct record record = record_start(source, line);
        if (text_equal(record.kind, "id"))
            return text_copy(record_text(&record));
    }
    source_fail(source, "the file is truncated: it has no id");
    return NULL;
}

char *directory_run_id(const char *directory, struct read_error *error)
{
    static const struct record_format format = {FORMAT_RUN_MAGIC, FORMAT_RUN_VERSION, "run",
                                                "algprof's record of a run"};
    char *path = path_join(directory, FORMAT_RUN_FILE);
    struct source source;
    records_open(&source, path, format, error);
    char *id = read_run_id(&source);
    if (!source_close(&source)) {
        free(id);
        id = NULL;
    }
    free(path);
    return id;
}

char *directory_journal_of(const char *dump_path)
{
    const char *base = path_base(dump_path);
    const char *process = text_after(base, FORMAT_DUMP_PREFIX);
    const char *part = process != NULL ? strrchr(process, '.') : NULL;
    if (part != NULL && text_equal(part, ".gz"))
        part = memrchr(process, '.', (size_t)(part - process));
    if (part == NULL)
        return NULL;
    return text_format("%.*s" FORMAT_JOURNAL_PREFIX "%.*s", (int)(base - dump_path), dump_path,
                       (int)(part - process), process);
}

char *directory_trace_of(const char *journal_path)
{
    const char *name = path_base(journal_path);
    const char *stem = text_after(name, FORMAT_JOURNAL_PREFIX);
    if (stem == NULL)
        return NULL;
    size_t length = strlen(stem);
    if (length > strlen(".gz") && text_equal(stem + length - strlen(".gz"), ".gz"))
        length -= strlen(".gz");
    return path_or_gzipped(text_format("%.*s" FORMAT_TRACE_PREFIX "%.*s",
                                       (int)(name - journal_path), journal_path, (int)length,
                                       stem));
}

char *directory_host(void)
{
    struct utsname system;
    char *host = text_copy(uname(&system) == 0 && system.nodename[0] ? system.nodename : "host");
    for (char *c = host; *c != '\0'; c++) {
        if (!isascii(*c) || (!isalnum((unsigned char)*c) && *c != '-'))
            *c = '_';
    }
    return host;
}

void directory_find_journals(const char *directory, uint64_t pid, struct names *names)
{
    char *host = directory_host();
    bool exists = true;
    for (unsigned image = 1; exists; image++) {
        char *path = text_format("%s/" FORMAT_JOURNAL_PREFIX "%s.%07" PRIu64 ".%03u", directory,
                                 host, pid, image);
        exists = access(path, F_OK) == 0;
        if (exists)
            names_add(names, path_base(path));
        free(path);
    }
    free(host);
}

bool directory_make(const char *directory)
{
    if (mkdir(directory, 0777) == 0 || errno == EEXIST)
        return true;
    char *parent = path_directory(directory);
    bool is_made = errno == ENOENT && strlen(parent) < strlen(directory) &&
                   directory_make(parent) && (mkdir(directory, 0777) == 0 || errno == EEXIST);
    free(parent);
    return is_made;
}
