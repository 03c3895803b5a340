/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/cell.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/text.h"
#include "dumps/read/load.h"
#include "nolibc/secrets.h"

#define LOG_SUFFIX ".log"

char *cell_describe(const struct study_record *record, const struct attempt *attempt)
{
    const char *input = record->inputs.texts[attempt->input];
    bool is_named = !text_equal(input, STUDY_DEFAULT_INPUT);
    return text_format("%" PRIu32 " core%s%s%s, repetition %" PRIu32, attempt->cores,
                       text_plural(attempt->cores), is_named ? ", input " : "",
                       is_named ? input : "", attempt->repetition);
}

static bool is_taken(const char *directory, const char *name, const char *suffix)
{
    char *path = text_format("%s/%s%s", directory, name, suffix);
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    free(path);
    return exists;
}

/* A half-written run is left where it is: ranks that outlived us may still be writing there. */
char *cell_free_name(const char *directory, const struct attempt *attempt)
{
    char *stem = text_format("input%" PRIu32 "-cores%" PRIu32 "-run%" PRIu32, attempt->input + 1,
                             attempt->cores, attempt->repetition);
    char *name = text_copy(stem);
    for (unsigned tries = 2; is_taken(directory, name, "") || is_taken(directory, name, LOG_SUFFIX);
         tries++) {
        free(name);
        name = text_format("%s-try%u", stem, tries);
    }
    free(stem);
    return name;
}

static bool gives_ranks(const struct words *words)
{
    static const char *const options[] = {"-n", "-np", "--n", "--np", "--ntasks", "-N", "--nodes"};
    for (size_t i = 0; i < words->count; i++) {
        for (size_t j = 0; j < COUNT_OF(options); j++) {
            const char *value = text_after(words->items[i], options[j]);
            if (value != NULL)
                value = *value == '\0' ? words->items[i + 1] : value + (*value == '=');
            if (value != NULL && text_equal(value, SWEEP_CORES))
                return true;
        }
    }
    return false;
}

/* If the cores go to ranks, each gets one thread, or else N cores would run N * N threads. */
static uint32_t threads_for(const struct sweep *sweep, uint32_t cores)
{
    const char *program = path_base(sweep->command.items[0]);
    bool is_launcher = text_after(program, "mpirun") != NULL ||
                       text_after(program, "mpiexec") != NULL || text_equal(program, "srun");
    return gives_ranks(&sweep->launcher) || (is_launcher && gives_ranks(&sweep->command)) ? 1
                                                                                          : cores;
}

/* The input goes in last, so that nothing in it is replaced. */
static void add_filled_in(struct words *words, const struct words *patterns, uint32_t cores,
                          const char *input)
{
    char *number = text_format("%" PRIu32, cores);
    for (size_t i = 0; i < patterns->count; i++) {
        char *word = text_replace(text_copy(patterns->items[i]), SWEEP_CORES, number);
        word = text_replace(word, SWEEP_INPUT, input);
        words_add(words, word);
        free(word);
    }
    free(number);
}

static struct words command_of(const struct sweep *sweep, uint32_t cores, const char *input,
                               const char *run)
{
    struct words words = {0};
    add_filled_in(&words, &sweep->launcher, cores, input);
    launch_add_run(&words);
    words_add(&words, "--native");
    if (sweep->settings.file != NULL)
        launch_add_path(&words, "-c", sweep->settings.file);
    for (size_t i = 0; i < sweep->settings.overrides.count; i++) {
        words_add(&words, "-s");
        words_add(&words, sweep->settings.overrides.items[i]);
    }
    launch_add_path(&words, "-o", run);
    words_add(&words, "--");
    add_filled_in(&words, &sweep->command, cores, input);
    return words;
}

char *cell_name_input(const struct sweep *sweep, size_t index)
{
    if (sweep->inputs.count == 0)
        return text_copy(STUDY_DEFAULT_INPUT);
    const char *input = sweep->inputs.items[index];
    struct words patterns = command_of(sweep, 1, SWEEP_INPUT, ".");
    struct words command = command_of(sweep, 1, input, ".");
    struct words shown = words_without_secrets(command.items);
    char *name = text_without_secrets(input);
    bool is_secret = false;
    for (size_t i = 0; i < shown.count; i++)
        is_secret |=
            strstr(patterns.items[i], SWEEP_INPUT) != NULL && strstr(shown.items[i], name) == NULL;
    if (is_secret) {
        free(name);
        name = text_format(ALGPROF_SECRET_MASK "%zu", index + 1);
    }
    words_release(&shown);
    words_release(&command);
    words_release(&patterns);
    return name;
}

char *cell_fault(const char *directory, const struct attempt *attempt)
{
    char *run = path_join(directory, attempt->name);
    struct read_error error;
    struct profile profile;
    profile_init(&profile, (struct profile_scope){0});
    char *fault = NULL;
    if (!profile_load(&profile, &(const char *){run}, 1, &error))
        fault = text_format("left no run that can be read: %s", error.message);
    else if (profile.process_ids.count == 0)
        fault = text_copy("left a run with no process in it");
    profile_release(&profile);
    free(run);
    return fault;
}

struct child_outcome cell_run(const struct sweep *sweep, const struct attempt *attempt,
                              const char *input)
{
    char *run = path_join(sweep->directory, attempt->name);
    char *log = text_format("%s" LOG_SUFFIX, run);
    struct launch launch = {command_of(sweep, attempt->cores, input, run),
                            .threads = threads_for(sweep, attempt->cores),
                            .log = launch_open_log(log), .input = -1};
    struct child_outcome end = {0};
    inputs_add_command(launch.command.items);
    if (launch.log < 0) {
        end.failure = text_format("could not write %s: %s", log, strerror(errno));
    } else {
        end = launch_and_wait(&launch);
        if (end.failure == NULL)
            end.failure = cell_fault(sweep->directory, attempt);
        if (end.failure != NULL && end.interruption == 0)
            launch_show_log(launch.log, log);
        close(launch.log);
    }
    words_release(&launch.command);
    free(log);
    free(run);
    return end;
}
