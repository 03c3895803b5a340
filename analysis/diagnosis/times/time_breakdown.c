/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/time_breakdown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diagnosis/times/stages.h"
#include "analysis/diagnosis/times/thread_times.h"
#include "base/text.h"
#include "dumps/format.h"

#define USUAL_OPERATION_SECONDS 0.3e-6
#define RECORDING_SECONDS 70e-9 /* what timing a hook adds inside it, and twice that outside */
#define START_UP_SECONDS 0.01   /* to load a program, and for our first readings of its I/O */
#define BYTE_SECONDS 0.15e-9    /* to copy from the page cache */
#define STRAY 0.2 /* of a time, which may come in another stage than the one that is named */

enum {
    READS_IN_A_WRITE = 4,
    /* A real call finds the caches colder than one in a loop that does nothing else. */
    COLD_CALL_FACTOR = 2,
};

struct meters {
    struct weights wall, cpu, sync, io, sleep, messages, setup, reads, writes, bytes;
    double operation_seconds;
};

static struct weights seconds_of(const struct profile *profile, const char *first,
                                 const char *second)
{
    struct weights sum = {0};
    struct weights one = weights_of_metric(profile, first);
    struct weights other = weights_of_metric(profile, second);
    weights_add(&sum, &one, NANOSECOND);
    weights_add(&sum, &other, NANOSECOND);
    return sum;
}

static struct weights estimated_seconds(const struct profile *profile, const char *metric)
{
    struct weights cycles = weights_of_metric(profile, metric != NULL ? metric : "Ir");
    if (metric == NULL) {
        struct weights misses = weights_of_cache_misses(profile);
        struct weights mispredictions = weights_of_mispredictions(profile);
        weights_add(&cycles, &misses, 1);
        weights_add(&cycles, &mispredictions, 1);
    }
    if (cycles.width == 0 && profile_first_io_metric(profile) > 0)
        cycles = (struct weights){.width = 1, .of = {1}};
    struct weights seconds = {0};
    weights_add(&seconds, &cycles, CYCLE_SECONDS);
    return seconds;
}

static struct meters meters_of(struct census *census, const char *metric)
{
    const struct profile *profile = census->profile;
    struct meters meters = {.reads = weights_of_metric(profile, io_metric_names[IO_READS]),
                            .writes = weights_of_metric(profile, io_metric_names[IO_WRITES]),
                            .bytes = weights_of_metric(profile, io_metric_names[IO_BYTES_READ])};
    struct weights written = weights_of_metric(profile, io_metric_names[IO_BYTES_WRITTEN]);
    weights_add(&meters.bytes, &written, 1);
    if (census->is_timed) {
        meters.wall = seconds_of(profile, FORMAT_WALL, "");
        meters.cpu = seconds_of(profile, FORMAT_CPU, "");
        meters.sync = seconds_of(profile, FORMAT_SYNC_WAIT, "");
        meters.io = seconds_of(profile, FORMAT_IO_WAIT, "");
        meters.sleep = seconds_of(profile, FORMAT_SLEEP, "");
        meters.messages = seconds_of(profile, FORMAT_MPI_POINT_TO_POINT, FORMAT_MPI_COLLECTIVE);
        meters.setup = seconds_of(profile, FORMAT_MPI_SETUP, "");
    } else {
        meters.wall = estimated_seconds(profile, metric);
    }
    if (meters.cpu.width == 0)
        meters.cpu = meters.wall;
    census->work = meters.cpu;
    census->elapsed = census->outside_mpi = meters.wall;
    weights_add(&census->outside_mpi, &meters.messages, -1);
    return meters;
}

/* Adds to the focus what a shift does not hold. */
static struct shift shift_of(const struct census *census, const struct meters *meters,
                             const struct entry *entry, struct focus *focus)
{
    const cost_t *costs = entry->self;
    double setup = weigh(&meters->setup, costs);
    double cpu = weigh(&meters->cpu, costs);
    struct shift shift = {entry->key.group, .time[SYNC_WAIT] = weigh(&meters->sync, costs),
                          .time[IO_WAIT] = weigh(&meters->io, costs),
                          .time[SLEEPING] = weigh(&meters->sleep, costs),
                          .time[MESSAGE_WAIT] = weigh(&meters->messages, costs)};
    double rest =
        fmax(0, weigh(&meters->wall, costs) - setup - shift.time[SYNC_WAIT] - shift.time[IO_WAIT] -
                    shift.time[SLEEPING] - shift.time[MESSAGE_WAIT]);
    /* Processes too short to be seen leave their CPU time, and no wall time. */
    double work = entry->key.detail == THREAD_UNKNOWN ? cpu : fmin(cpu, rest);
    shift.stalled = fmax(0, rest - work);
    shift.spun = fmin(cpu - work, shift.time[MESSAGE_WAIT]);

    /* I/O that the page cache serves never blocks, and shows only as time in the kernel. */
    double reads = weigh(&meters->reads, costs);
    double writes = weigh(&meters->writes, costs);
    double bytes = weigh(&meters->bytes, costs);
    double in_kernel =
        COLD_CALL_FACTOR * meters->operation_seconds * (reads + READS_IN_A_WRITE * writes) +
        BYTE_SECONDS * bytes;
    if (census->is_timed)
        in_kernel = fmin(in_kernel, work);
    shift.blocked_in_io = shift.time[IO_WAIT];
    shift.time[IO_WAIT] += in_kernel;
    shift.time[CPU_BOUND] = census->is_timed ? work - in_kernel : work;
    focus->cpu += work;
    focus->operations += reads + writes;
    focus->bytes += bytes;
    return shift;
}

/* A dump need not say which thread had a component's cost. */
static const struct table *finest_table(const struct profile *profile)
{
    const struct table *threads = &profile->costs[BY_THREAD];
    for (size_t i = 0; i < threads->count; i++) {
        if (table_at(threads, i)->key.detail != THREAD_UNKNOWN)
            return threads;
    }
    return &profile->costs[BY_PROCESS];
}

static void read_shifts(struct crew *crew, struct census *census, const struct meters *meters)
{
    const struct table *threads = finest_table(census->profile);
    struct table ids = {0};
    crew->shifts = memory_zeroed(threads->count, sizeof *crew->shifts);
    crew->hands = memory_zeroed(threads->count, sizeof *crew->hands);
    for (size_t i = 0; i < threads->count; i++) {
        const struct entry *entry = table_at(threads, i);
        struct shift shift = shift_of(census, meters, entry, &census->foci[entry->key.group]);
        census->mpi_setup += weigh(&meters->setup, entry->self);
        shift.hand = table_intern(&ids, (struct key){0, entry->key.subject, entry->key.detail});
        crew->shifts[crew->shift_count++] = shift;
        crew->hands[shift.hand].process = entry->key.subject;
        crew->hands[shift.hand].thread = entry->key.detail;
        crew->hands[shift.hand].ran_hook |= shift.component != COMPONENT_NONE;
        census->has_hooks |= shift.component != COMPONENT_NONE;
    }
    crew->hand_count = ids.count;
    table_release(&ids);
}

static void add_up_hands(struct crew *crew)
{
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        struct hand *hand = &crew->hands[shift->hand];
        for (size_t why = 0; why < WHY_COUNT; why++) {
            hand->time[why] += shift->time[why];
            hand->life += shift->time[why];
        }
        hand->stalled += shift->stalled;
        hand->spun += shift->spun;
        hand->life += shift->stalled;
    }
}

static void add_shift(struct focus *focus, const struct shift *shift, const struct hand *hand)
{
    for (size_t why = 0; why < WHY_COUNT; why++) {
        focus->time[why] += shift->time[why];
        chief_consider(&focus->chiefs[why], hand, shift->time[why]);
    }
    focus->blocked_in_io += fmin(shift->blocked_in_io, shift->time[IO_WAIT]);
}

static void keep_thread_times(struct census *census, const struct crew *crew)
{
    census->thread_time_count = crew->shift_count;
    census->thread_times = memory_zeroed(crew->shift_count, sizeof *census->thread_times);
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        struct thread_time *kept = &census->thread_times[i];
        *kept = (struct thread_time){
            shift->component, {hand->process, hand->thread}, .ran_hook = hand->ran_hook};
        memcpy(kept->time, shift->time, sizeof kept->time);
    }
}

/* An event's costs are of all threads, idle ones too, so they only set bounds to what counts. */
static void find_stages_outside_hooks(struct census *census, const struct meters *meters)
{
    static const enum dimension dimensions[] = {BY_SHARE, BY_COMPONENT};
    const struct focus *outside = &census->foci[COMPONENT_NONE];
    double times[COUNT_OF(dimensions)][WHY_COUNT] = {{0}};
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        const struct table *costs = &census->profile->costs[dimensions[i]];
        for (size_t j = 0; j < costs->count; j++) {
            if (table_at(costs, j)->key.group != COMPONENT_NONE)
                continue;
            struct shift shift = shift_of(census, meters, table_at(costs, j), &(struct focus){0});
            for (size_t why = 0; why < WHY_COUNT; why++)
                times[i][why] += shift.time[why];
        }
    }
    for (size_t why = 0; why < WHY_COUNT; why++) {
        double in_events = times[0][why];
        double stray = STRAY * outside->time[why];
        bool is_work = why == CPU_BOUND || why == LOAD_IMBALANCE;
        bool is_steady =
            is_work ? outside->stage == WHEN_STEADY : times[1][why] - in_events < stray;
        census->stages_outside_hooks[why] = !census->has_events  ? outside->stage
                                            : is_steady          ? WHEN_STEADY
                                            : in_events <= stray ? WHEN_OUTSIDE_EVENTS
                                                                 : WHEN_THROUGHOUT;
    }
}

static void add_up_foci(struct census *census, const struct crew *crew)
{
    const struct table *components = &census->profile->costs[BY_COMPONENT];
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        add_shift(&census->foci[shift->component], shift, &crew->hands[shift->hand]);
        census->stalled += shift->stalled;
    }
    double *outside = &census->foci[COMPONENT_NONE].time[CPU_BOUND];
    if (census->is_timed && census->has_hooks)
        *outside = fmax(0, *outside - START_UP_SECONDS);
    for (size_t i = 0; i < components->count; i++) {
        struct focus *focus = &census->foci[table_at(components, i)->key.group];
        focus->calls = table_at(components, i)->count;
        double recording = census->is_timed ? RECORDING_SECONDS * (double)focus->calls : 0;
        focus->time[CPU_BOUND] = fmax(0, focus->time[CPU_BOUND] - recording);
        *outside = fmax(0, *outside - 2 * recording);
    }
    for (size_t i = 0; i < census->count; i++) {
        const struct focus *focus = &census->foci[i];
        for (size_t why = 0; why < WHY_COUNT; why++)
            census->whole.time[why] += focus->time[why];
        census->whole.cpu += focus->cpu;
        census->whole.operations += focus->operations;
        census->whole.bytes += focus->bytes;
        census->whole.blocked_in_io += focus->blocked_in_io;
        census->whole.calls += focus->calls;
    }
    for (size_t i = 0; census->is_timed && i < crew->hand_count; i++)
        census->seconds = fmax(census->seconds, crew->hands[i].life - crew->hands[i].stalled);
    census->seconds = fmin(census->seconds, focus_time(&census->whole));
}

struct profile_scope census_scope(void)
{
    return (struct profile_scope){.dimensions = DIMENSION_BIT(BY_SHARE) | DIMENSION_BIT(BY_THREAD) |
                                                DIMENSION_BIT(BY_PROCESS),
                                  .pools_none = true,
                                  .io = IO_BESIDE};
}

void census_take(struct census *census, const struct profile *profile,
                 struct census_request request)
{
    *census = (struct census){profile, .is_timed = profile_is_native(profile),
                              .count = profile->component_ids.count, .whole.component = FOCUS_ALL};
    census->foci = memory_zeroed(census->count, sizeof *census->foci);
    for (uint32_t i = 0; i < census->count; i++)
        census->foci[i].component = i;

    struct meters meters = meters_of(census, request.metric);
    meters.operation_seconds =
        request.operation_seconds > 0 ? request.operation_seconds : USUAL_OPERATION_SECONDS;

    struct crew crew = {0};
    read_shifts(&crew, census, &meters);
    stages_assign(census);
    crew_separate_spinning(&crew, census);
    add_up_hands(&crew);
    crew_discount_idleness(&crew, census);
    crew_find_imbalance(&crew, census);
    crew_allow_for_busy_cores(&crew, census);
    add_up_foci(census, &crew);
    keep_thread_times(census, &crew);
    find_stages_outside_hooks(census, &meters);
    free(crew.shifts);
    free(crew.hands);
}

void census_release(struct census *census)
{
    free(census->foci);
    free(census->thread_times);
}

const struct focus *census_focus(const struct census *census, uint32_t component)
{
    return component == FOCUS_ALL ? &census->whole : &census->foci[component];
}

const struct focus *census_find(const struct census *census, const char *label)
{
    for (size_t i = 0; i < census->count; i++) {
        if (text_equal(census->profile->components[i].label, label))
            return &census->foci[i];
    }
    return NULL;
}

double census_work(const struct census *census, const cost_t *costs)
{
    double elapsed = weigh(&census->elapsed, costs);
    double cpu = weigh(&census->work, costs);
    return elapsed > 0 ? cpu * weigh(&census->outside_mpi, costs) / elapsed : cpu;
}

enum when census_stage(const struct census *census, uint32_t component, enum hypothesis why)
{
    return component == COMPONENT_NONE
               ? census->stages_outside_hooks[why == SMALL_IO ? IO_WAIT : why]
               : census->foci[component].stage;
}

double focus_time(const struct focus *focus)
{
    double sum = 0;
    for (size_t why = 0; why < WHY_COUNT; why++)
        sum += focus->time[why];
    return sum;
}

double census_share(const struct census *census, double time)
{
    double total = focus_time(&census->whole);
    return total > 0 ? fmin(1, time / total) : 0;
}
