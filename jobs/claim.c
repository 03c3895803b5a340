/* SPDX-License-Identifier: MIT */
#include "jobs/claim.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "dumps/format.h"
#include "dumps/run/directory.h"

#define RANK_PREFIX "rank."

enum {
    MOST_DEFAULT_NAMES = 1000,
    /* Another rank may have created a file, and not yet written it. */
    JOIN_ATTEMPTS = 100,
    JOIN_PAUSE_MICROSECONDS = 50000,
};

/* These functions return 0 or an errno. EEXIST means that the directory is another run's. */

static int write_new_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wxe");
    if (file == NULL)
        return errno;
    int error = fputs(text, file) < 0 ? errno : 0;
    if (fclose(file) != 0 && error == 0)
        error = errno;
    if (error != 0)
        unlink(path);
    return error;
}

static int create_file(struct claim *claim, const char *name, const char *text)
{
    char *path = path_join(claim->directory, name);
    int error = write_new_file(path, text);
    if (error == 0)
        words_add(&claim->made, path);
    free(path);
    return error;
}

static int make_directory(struct claim *claim, const char *path)
{
    if (access(path, F_OK) == 0)
        return 0;
    char *parent = path_directory(path);
    int error = errno == ENOENT && !text_equal(parent, path) ? make_directory(claim, parent) : 0;
    free(parent);
    if (error != 0)
        return error;
    if (mkdir(path, 0777) != 0)
        return errno == EEXIST ? 0 : errno;
    words_add(&claim->made, path);
    return 0;
}

static int check_unused(const char *directory)
{
    static const char *const prefixes[] = {FORMAT_RUN_FILE, FORMAT_SETTINGS_FILE,
                                           FORMAT_JOURNAL_PREFIX, "callgrind.out"};
    struct names found = {0};
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(prefixes) && error == 0; i++) {
        if (!directory_list(directory, prefixes[i], &found))
            error = errno;
        else if (found.count > 0)
            error = EEXIST;
    }
    names_release(&found);
    return error;
}

static bool exists_in(const struct claim *claim, const char *name)
{
    char *path = path_join(claim->directory, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static int join_run(const struct claim *claim)
{
    struct read_error ignored;
    for (int i = 0; i < JOIN_ATTEMPTS && exists_in(claim, FORMAT_RUN_FILE); i++) {
        char *id = directory_run_id(claim->directory, &ignored);
        if (id != NULL) {
            bool is_ours = text_equal(id, claim->run_id);
            free(id);
            return is_ours ? 0 : EEXIST;
        }
        usleep(JOIN_PAUSE_MICROSECONDS);
    }
    return EEXIST;
}

static int start_run(struct claim *claim)
{
    /* Spares all but the first ranks the listing of a directory that the others are filling. */
    if (exists_in(claim, FORMAT_RUN_FILE))
        return EEXIST;
    char *identity =
        text_format(FORMAT_RUN_MAGIC "\t%d\nid\t%s\n", FORMAT_RUN_VERSION, claim->run_id);
    int error = check_unused(claim->directory);
    if (error == 0)
        error = create_file(claim, FORMAT_RUN_FILE, identity);
    free(identity);
    return error;
}

static bool is_one_of_several_ranks(const struct claim *claim)
{
    return claim->is_shared && claim->rank.has_number;
}

/* Launchers reuse job names, or give none, but in one run each rank comes only once. */
static int claim_rank(struct claim *claim)
{
    char *name = text_format(RANK_PREFIX "%" PRIu64, claim->rank.number);
    int error = create_file(claim, name, "");
    free(name);
    return error;
}

static int take_directory(struct claim *claim)
{
    int error = make_directory(claim, claim->name);
    if (error != 0)
        return error;
    free(claim->directory);
    claim->directory = realpath(claim->name, NULL);
    if (claim->directory == NULL)
        return errno;
    error = start_run(claim);
    if (error == EEXIST && claim->is_shared)
        error = join_run(claim);
    return error == 0 && is_one_of_several_ranks(claim) ? claim_rank(claim) : error;
}

static bool file_holds(const char *path, const char *text)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    while (*text != '\0' && getc(file) == (unsigned char)*text)
        text++;
    bool is_same = *text == '\0' && getc(file) == EOF;
    fclose(file);
    return is_same;
}

static int write_settings(struct claim *claim, const char *text)
{
    claim->settings = path_join(claim->directory, FORMAT_SETTINGS_FILE);
    int error = create_file(claim, FORMAT_SETTINGS_FILE, text);
    for (int i = 0; error == EEXIST && i < JOIN_ATTEMPTS; i++) {
        if (file_holds(claim->settings, text))
            return 0;
        usleep(JOIN_PAUSE_MICROSECONDS);
    }
    return error;
}

/* Sets the run's id and the first choice of a name. */
static void choose_run(struct claim *claim, const char *name)
{
    const char *outer_id = getenv(FORMAT_RUN_ID_VARIABLE);
    const char *outer = getenv(FORMAT_RUN_DIRECTORY_VARIABLE);
    if (outer_id != NULL && outer != NULL &&
        paths_are_one_file(name != NULL ? name : outer, outer)) {
        claim->is_shared = true;
        claim->run_id = text_copy(outer_id);
        claim->name = text_copy(outer);
        return;
    }

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    claim->rank = mpi_rank_find();
    claim->is_shared = claim->rank.job[0] != '\0' && (name != NULL || claim->rank.is_named);
    claim->run_id = claim->is_shared ? text_copy(claim->rank.id)
                                     : text_format("%d-%lld.%09ld", getpid(), (long long)now.tv_sec,
                                                   now.tv_nsec);
    if (name != NULL)
        claim->name = text_copy(name);
    else if (claim->is_shared)
        claim->name = text_format("algprof.out.%s", claim->rank.job);
    else
        claim->name = text_format("algprof.out.%d", getpid());
}

bool claim_make(struct claim *claim, const char *name, const char *settings_text)
{
    *claim = (struct claim){0};
    choose_run(claim, name);
    int error = take_directory(claim);
    /* In a container every run may have the same PID, and every job the same name. */
    bool may_rename = name == NULL && (!claim->is_shared || is_one_of_several_ranks(claim));
    char *first_choice = text_copy(claim->name);
    for (int i = 2; error == EEXIST && may_rename && i < MOST_DEFAULT_NAMES; i++) {
        free(claim->name);
        claim->name = text_format("%s.%d", first_choice, i);
        error = take_directory(claim);
    }
    free(first_choice);
    const char *clash = "already holds a run, or files with a run's names; remove it, or give "
                        "another directory with -o";
    if (error == 0 && settings_text != NULL) {
        error = write_settings(claim, settings_text);
        clash = "belongs to a run with other settings; give all its parts the same";
    }
    if (error == EEXIST)
        say("%s %s", claim->name, clash);
    else if (error != 0)
        say("cannot write in %s: %s; give a writable directory with -o", claim->name,
            strerror(error));
    for (size_t i = claim->made.count; error != 0 && i > 0; i--)
        remove(claim->made.items[i - 1]);
    return error == 0;
}

void claim_withdraw(struct claim *claim)
{
    /* The others may be using what we made. */
    if (claim->is_shared)
        return;
    struct names journals = {0};
    directory_list(claim->directory, FORMAT_JOURNAL_PREFIX, &journals);
    for (size_t i = 0; i < journals.count; i++)
        words_add_format(&claim->made, "%s/%s", claim->directory, journals.texts[i]);
    names_release(&journals);
    for (size_t i = claim->made.count; i > 0; i--)
        remove(claim->made.items[i - 1]);
}

bool claim_is_intact(const struct claim *claim)
{
    char *path = text_format("%s/" FORMAT_PARTIAL_PREFIX "probe.%d", claim->directory, getpid());
    bool is_writable = write_new_file(path, "\n") == 0;
    if (is_writable)
        unlink(path);
    free(path);
    return is_writable && exists_in(claim, FORMAT_RUN_FILE);
}

void claim_release(struct claim *claim)
{
    free(claim->name);
    free(claim->directory);
    free(claim->run_id);
    free(claim->settings);
    words_release(&claim->made);
}
