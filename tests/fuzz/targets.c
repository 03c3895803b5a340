/* SPDX-License-Identifier: MIT */
#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/names/short_name.h"
#include "analysis/names/source_name.h"
#include "analysis/names/source_terms.h"
#include "analysis/own/own_rewrite.h"
#include "analysis/replay/savings.h"
#include "analysis/scaling/measure.h"
#include "analysis/scaling/scaling.h"
#include "analysis/views/balance.h"
#include "analysis/views/path_estimates.h"
#include "analysis/views/path_lines.h"
#include "base/escape.h"
#include "base/quoting.h"
#include "base/text.h"
#include "cli/commands/experiment/plan.h"
#include "client/settings/selection.h"
#include "dumps/format.h"
#include "dumps/read/load.h"
#include "dumps/read/pascal.h"
#include "dumps/run/io_trace.h"
#include "dumps/run/study_record.h"
#include "history/exclude/excluded_costs.h"
#include "history/regress/rules.h"
#include "history/store/snapshot.h"
#include "sidecar/input/ring.h"

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(#condition))

static _Noreturn void break_promise(const char *condition)
{
    (void)fprintf(stderr, "this does not hold: %s\n", condition);
    abort();
}

static char *scratch;

static void remove_scratch(void)
{
    rmdir(scratch);
    free(scratch);
}

/* The caller removes the file, and frees its path. */
static char *write_file(const char *name, const char *bytes, size_t size)
{
    if (scratch == NULL) {
        const char *parent = getenv("TMPDIR");
        scratch = path_join(parent != NULL ? parent : "/tmp", "algprof-fuzz-XXXXXX");
        PROMISE(mkdtemp(scratch) != NULL && atexit(remove_scratch) == 0);
    }
    char *path = path_join(scratch, name);
    FILE *file = fopen(path, "w");
    PROMISE(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static void remove_file(char *path)
{
    unlink(path);
    free(path);
}

static void check_operation(const struct io_operation *operation, void *context)
{
    const struct profile *profile = context;
    PROMISE(operation->file < profile->names.count &&
            operation->component < profile->component_ids.count);
}

static bool read_traces(struct profile *profile, struct read_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < profile->io.trace_count; i++)
        ok = io_trace_read(profile, &profile->io.traces[i], check_operation, profile, error);
    return ok;
}

static void analyse_study(struct study *study)
{
    struct scaling scaling;
    scaling_build(&scaling, study);
    scaling_release(&scaling);
}

/* As if the same had been measured on one core, and on as many as it seems to have. */
static void analyse_scaling(const struct profile *profile)
{
    struct study study;
    study_init(&study);
    for (uint32_t cores = 0; cores <= 1 && profile->metrics.count > 0; cores++)
        measure_profile(&study, profile, (struct measure_request){"run", NULL, cores, 0});
    analyse_study(&study);
    study_release(&study);
}

static void exclude_some(const struct profile *profile)
{
    struct excluded_costs excluded;
    bool *is_selected = memory_zeroed(profile->function_ids.count, sizeof *is_selected);
    for (size_t i = 2; i < profile->function_ids.count; i += 2)
        is_selected[i] = true;
    excluded_costs_find(&excluded, profile, is_selected,
                        excluded_costs_can_use_paths(profile) ? EXCLUDE_BY_PATHS
                                                              : EXCLUDE_BY_CALLS);
    excluded_costs_release(&excluded);
    free(is_selected);
}

/* Whatever a reader accepts, the analysis must be able to take. */
static void analyse(struct profile *profile)
{
    analyse_scaling(profile);
    source_terms_apply(profile);
    exclude_some(profile);
    if (!profile_is_native(profile))
        own_rewrite(profile, NULL);
    paths_estimate_if_missing(profile, CALL_PATHS_USUAL_LIMIT);
    struct table lines = path_lines(profile);
    table_release(&lines);
    for (size_t i = 0; i < view_kind_count; i++) {
        struct view view;
        struct balance balance;
        view_build(&view, profile, &view_kinds[i], 0);
        view_sort_by_traffic(&view);
        for (size_t row = 0; row < view.count; row++)
            PROMISE(view_row(&view, row).name != NULL);
        balance_build(&balance, &view, WORKER_THREAD);
        balance_release(&balance);
        view_release(&view);
    }
}

static void init_whole(struct profile *profile)
{
    profile_init(profile, (struct profile_scope){.dimensions = DIMENSION_BIT(DIMENSION_COUNT) - 1,
                                                 .pools_none = true});
}

static bool load(const char *path)
{
    struct profile profile;
    struct read_error error = {""};
    init_whole(&profile);
    bool is_read = profile_load(&profile, &path, 1, &error) && read_traces(&profile, &error);
    if (is_read)
        analyse(&profile);
    else
        PROMISE(text_after(error.message, scratch) != NULL);
    profile_release(&profile);
    return is_read;
}

/* The seeds decide which format this explores. */
static bool fuzz_profile(const char *bytes, size_t size)
{
    char *path = write_file("profile.1.0.2", bytes, size);
    bool is_read = load(path);
    remove_file(path);
    return is_read;
}

/* Form feeds divide the input among the files. Returns how many were written. */
static size_t write_files(const char *const *names, size_t most, char **paths, const char *bytes,
                          size_t size)
{
    size_t count = 0;
    for (size_t at = 0; count < most && at <= size; count++) {
        const char *end = memchr(bytes + at, '\f', size - at);
        size_t length = end != NULL ? (size_t)(end - bytes) - at : size - at;
        paths[count] = write_file(names[count], bytes + at, length);
        at += length + 1;
    }
    return count;
}

static bool fuzz_run(const char *bytes, size_t size)
{
    static const char *const names[] = {FORMAT_RUN_FILE, FORMAT_JOURNAL_PREFIX "h.7.1",
                                        FORMAT_DUMP_PREFIX "h.7.1.1", FORMAT_DUMP_PREFIX "h.7.1.2",
                                        FORMAT_TRACE_PREFIX "h.7.1"};
    /* A journal could name a file outside the run. */
    if ((memchr(bytes, '/', size) != NULL || memmem(bytes, size, "\\x2", 3) != NULL) &&
        memmem(bytes, size, "dump\t", strlen("dump\t")) != NULL)
        return false;
    char *paths[COUNT_OF(names)];
    size_t count = write_files(names, COUNT_OF(names), paths, bytes, size);
    bool is_read = load(scratch);
    while (count > 0)
        remove_file(paths[--count]);
    return is_read;
}

static void pack_part(struct snapshot_part *part, const unsigned char *bytes, size_t size)
{
    uLongf packed = compressBound(size);
    part->data = memory_resize(part->data, packed, 1);
    PROMISE(compress2(part->data, &packed, bytes, size, Z_NO_COMPRESSION) == Z_OK);
    part->size = packed;
    part->plain_size = size;
}

/* Each part of the input is its name, a zero, two bytes of its size, and its uncompressed data. */
static void pack_parts(struct snapshot *snapshot, const unsigned char *bytes, size_t size)
{
    for (size_t at = 0, length = 0; at < size; at += length) {
        const char *name = (const char *)bytes + at;
        at += strnlen(name, size - at) + 3;
        if (at > size)
            return;
        length = (size_t)bytes[at - 2] << 8 | bytes[at - 1];
        length = length < size - at ? length : size - at;
        for (size_t i = 0; i < snapshot->count; i++) {
            if (text_equal(snapshot->parts[i].name, name))
                pack_part(&snapshot->parts[i], bytes + at, length);
        }
    }
}

static bool fuzz_snapshot(const char *bytes, size_t size)
{
    struct profile profile;
    init_whole(&profile);
    struct snapshot snapshot = snapshot_wanted(&profile);
    pack_parts(&snapshot, (const unsigned char *)bytes, size);
    bool is_read = snapshot_read(&snapshot, &profile) == NULL;
    if (is_read)
        analyse(&profile);
    snapshot_release(&snapshot);
    profile_release(&profile);
    return is_read;
}

static bool fuzz_experiment(const char *bytes, size_t size)
{
    /* A path or a shell's pattern could reach any file. */
    if (memchr(bytes, '/', size) != NULL || memchr(bytes, '~', size) != NULL)
        return false;
    struct plan plan;
    struct algprof_settings_error error = {""};
    char *path = write_file("nightly.ini", bytes, size);
    bool is_read = plan_read(&plan, path, &error);
    PROMISE(is_read ? plan.count > 0 : error.message[0] != '\0');
    for (const struct plan_job *job = plan.jobs; is_read && job < plan.jobs + plan.count; job++)
        PROMISE(plan_find(&plan, job->name) == job && job->values[PLAN_COMMAND] != NULL &&
                job->values[PLAN_PROJECT] != NULL && plan_repetitions(job) > 0);
    plan_release(&plan);
    remove_file(path);
    return is_read;
}

static void predict(const struct replay_processes *processes, size_t component_count)
{
    struct schedule schedule;
    struct savings savings;
    bool *waits = memory_zeroed(component_count, sizeof *waits);
    uint32_t *processors = memory_zeroed(processes->count, sizeof *processors);
    schedule_build(&schedule, processes, waits, component_count);
    /* No call is shorter than it was, so a replay that ends early got stuck. */
    PROMISE(replay(&schedule, &(struct what_if){0}) >= schedule.measured * 0.999 - 1);
    struct what_if crowded = {.processors = processors, .has_network = true, .network = {1, 1}};
    savings_rank(&savings, &schedule, &crowded, true);
    for (size_t i = 0; i < savings.count; i++)
        PROMISE(isfinite(savings.rows[i].moved) && isfinite(savings.rows[i].spread));
    free(savings.rows);
    schedule_release(&schedule);
    free(processors);
    free(waits);
}

static bool fuzz_timeline(const char *bytes, size_t size)
{
    static const char *const names[] = {FORMAT_TIMELINE_PREFIX "h.7.1",
                                        FORMAT_TIMELINE_PREFIX "h.8.1",
                                        FORMAT_TIMELINE_PREFIX "h.9.1"};
    char *paths[COUNT_OF(names)];
    size_t count = write_files(names, COUNT_OF(names), paths, bytes, size);
    struct profile profile;
    struct recording recording = {0};
    struct read_error error = {""};
    profile_init(&profile, (struct profile_scope){0});
    bool is_read = recording_load(&recording, &profile, scratch, &error);
    if (is_read) {
        struct replay_processes processes;
        replay_processes_choose(&processes, &recording, 0);
        predict(&processes, profile.component_ids.count);
        replay_processes_release(&processes);
    }
    PROMISE(is_read || text_after(error.message, scratch) != NULL);
    recording_release(&recording);
    profile_release(&profile);
    while (count > 0)
        remove_file(paths[--count]);
    return is_read;
}

/* NULL if they are refused. */
static char *canonical_settings(const char *bytes, size_t size)
{
    struct algprof_settings settings;
    struct algprof_settings_error error;
    char *text = NULL;
    algprof_settings_init(&settings);
    if (algprof_settings_read(&settings, "input", bytes, size, &error) == 0) {
        struct algprof_selection *selection = algprof_selection_new(&settings);
        PROMISE(selection != NULL);
        text = text_copy(selection->text);
        algprof_selection_free(selection);
    }
    algprof_settings_release(&settings);
    return text;
}

static bool reads_back(char *(*canonical)(const char *, size_t), const char *bytes, size_t size)
{
    char *text = canonical(bytes, size);
    if (text == NULL)
        return false;
    char *again = canonical(text, strlen(text));
    PROMISE(again != NULL && text_equal(again, text));
    free(again);
    free(text);
    return true;
}

static bool fuzz_settings(const char *bytes, size_t size)
{
    return reads_back(canonical_settings, bytes, size);
}

static bool fuzz_rules(const char *bytes, size_t size)
{
    struct algprof_rules *rules = algprof_rules_unpack(&algprof_heap, bytes, size);
    if (rules == NULL)
        return false;
    size_t packed_size = algprof_rules_pack(rules, NULL);
    char *packed = memory_zeroed(packed_size, 1);
    algprof_rules_pack(rules, packed);
    struct algprof_rules *again = algprof_rules_unpack(&algprof_heap, packed, packed_size);
    PROMISE(again != NULL && again->selector_count == rules->selector_count);
    algprof_rules_free(&algprof_heap, again);
    algprof_rules_free(&algprof_heap, rules);
    free(packed);
    return true;
}

/* NULL if they are refused. */
static char *canonical_regress_rules(const char *bytes, size_t size)
{
    struct rules rules;
    struct algprof_settings_error error = {""};
    char *text = NULL;
    rules_init(&rules);
    if (rules_read(&rules, "fuzz.ini", bytes, size, &error)) {
        rules_limits(&rules, "Alg1.execute", "Ir");
        text = rules_format(&rules);
    }
    PROMISE(text != NULL || text_after(error.message, "fuzz.ini:") != NULL);
    rules_release(&rules);
    return text;
}

static bool fuzz_regress(const char *bytes, size_t size)
{
    return reads_back(canonical_regress_rules, bytes, size);
}

static bool fuzz_names(const char *bytes, size_t size)
{
    static const char *const files[] = {"a.cpp", "a.f90", NAME_UNKNOWN};
    static const size_t widths[] = {20, SHORT_NAME_WIDTH};
    char *symbol = text_format("%.*s", (int)size, bytes);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        enum origin origin = ORIGIN_WHOLE;
        free(source_name_of(symbol, files[i], &origin));
    }
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        char *name = short_name(symbol, widths[i]);
        PROMISE(strlen(name) <= widths[i]);
        free(name);
    }
    free(symbol);
    return true;
}

static bool fuzz_pascal(const char *bytes, size_t size)
{
    char *path = write_file("pascal.json", bytes, size);
    struct study study;
    struct read_error error = {""};
    study_init(&study);
    bool is_read = pascal_read(&study, path, &error);
    if (is_read)
        analyse_study(&study);
    else
        PROMISE(text_after(error.message, scratch) != NULL);
    study_release(&study);
    remove_file(path);
    return is_read;
}

static bool fuzz_study(const char *bytes, size_t size)
{
    char *path = write_file(STUDY_RECORD_FILE, bytes, size);
    struct study_record record;
    struct study_record again;
    struct read_error error = {""};
    study_record_init(&record);
    study_record_init(&again);
    bool is_read = study_record_read(&record, scratch, &error);
    if (is_read)
        PROMISE(study_record_write(&record, scratch) == 0 &&
                study_record_read(&again, scratch, &error) && again.ids.count == record.ids.count &&
                text_equal(again.job[JOB_COMMAND], record.job[JOB_COMMAND]));
    study_record_release(&again);
    study_record_release(&record);
    remove_file(path);
    return is_read;
}

static bool fuzz_launcher(const char *bytes, size_t size)
{
    char *text = text_format("%.*s", (int)size, bytes);
    char *quoted = escape_shell(text);
    struct words words = {0};
    PROMISE(words_add_quoted(&words, quoted) && words.count == 1 &&
            text_equal(words.items[0], text));
    bool is_read = words_add_quoted(&words, text);
    words_release(&words);
    free(quoted);
    free(text);
    return is_read;
}

static void check_point(void *data, struct ring *ring, uint32_t point)
{
    (void)data;
    PROMISE(strlen(ring->points[point].component) + strlen(ring->points[point].hook) <
            WIRE_MAX_RECORD_WORDS * sizeof(uint64_t));
}

static void check_record(const struct ring *ring, const struct ring_record *record)
{
    const char *end = (const char *)ring_next_words(ring);
    const char *rest = record->rest;
    PROMISE(record->kind <= WIRE_MESSAGE && rest <= end && record->counters.cpu >= 0);
    if (record->kind >= WIRE_BEFORE && record->kind <= WIRE_UNTIMED)
        PROMISE(record->subject < ring->point_count && ring->points[record->subject].hook != NULL);
    if (record->kind == WIRE_SETTINGS || record->kind == WIRE_WARNING)
        PROMISE(rest + strlen(rest) < end);
    if (record->kind == WIRE_MESSAGE)
        PROMISE(rest + sizeof(struct wire_message) <= end);
}

/* The bytes are the words that a thread has published. */
static bool fuzz_ring(const char *bytes, size_t size)
{
    uint64_t published = size / sizeof(uint64_t);
    struct ring ring;
    int memory = memfd_create("ring", MFD_ALLOW_SEALING);
    PROMISE(ftruncate(memory, sizeof *ring.shared) == 0 &&
            pwrite(memory, &(uint64_t){WIRE_MAGIC}, sizeof(uint64_t), 0) > 0);
    PROMISE(!ring_open(&ring, memory));
    PROMISE(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0 && ring_open(&ring, memory));
    close(memory);
    if (size > 0)
        memcpy(ring.shared->words, bytes,
               size < sizeof ring.shared->words ? size : sizeof ring.shared->words);
    ring.shared->published = published;

    ring.on_point = check_point;
    ring_close(&ring);
    for (uint64_t time = 0, last = 0; (time = ring_next_time(&ring)) != NEVER;) {
        struct ring_record record;
        ring_take(&ring, &record);
        PROMISE(ring.first <= ring.copy.size && (time == 0 || time >= last));
        check_record(&ring, &record);
        last = time_max(last, time);
    }
    ring_release(&ring);
    return !ring.is_damaged;
}

fuzz_target *fuzz_target_named(const char *name)
{
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {
        {"callgrind", fuzz_profile}, {"tau", fuzz_profile},
        {"xml", fuzz_profile},       {"run", fuzz_run},
        {"settings", fuzz_settings}, {"rules", fuzz_rules},
        {"names", fuzz_names},       {"regress", fuzz_regress},
        {"snapshot", fuzz_snapshot}, {"experiment", fuzz_experiment},
        {"timeline", fuzz_timeline}, {"pascal", fuzz_pascal},
        {"study", fuzz_study},       {"launcher", fuzz_launcher},
        {"ring", fuzz_ring},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (text_equal(name, targets[i].name))
            return targets[i].run;
    }
    return NULL;
}
