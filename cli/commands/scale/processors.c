/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/processors.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/parse/source.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

enum {
    MOST_PROCESSORS = 1 << 14
};

static struct processors by_affinity(void)
{
    cpu_set_t sets[MOST_PROCESSORS / CPU_SETSIZE];
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (sched_getaffinity(0, sizeof sets, sets) == 0 && CPU_COUNT_S(sizeof sets, sets) < online)
        return (struct processors){CPU_COUNT_S(sizeof sets, sets), "the CPU affinity allows"};
    return (struct processors){fmax(1, (double)online), "this machine has"};
}

/* The first two numbers of a file. Those that it lacks, and "max", are 0. */
static void read_numbers(const char *directory, const char *name, double numbers[2])
{
    char *path = path_join(directory, name);
    struct read_error ignored;
    struct source source;
    source_open(&source, path, 0, &ignored);
    char *line = source_line(&source);
    for (size_t i = 0; i < 2; i++)
        numbers[i] = line != NULL ? strtod(line, &line) : 0;
    source_close(&source);
    free(path);
}

static double quota_in(const char *directory)
{
    double quota[2];
    double period[2];
    read_numbers(directory, "cpu.max", quota);
    if (quota[0] > 0 && quota[1] > 0)
        return quota[0] / quota[1];
    read_numbers(directory, "cpu.cfs_quota_us", quota);
    read_numbers(directory, "cpu.cfs_period_us", period);
    return quota[0] > 0 && period[0] > 0 ? quota[0] / period[0] : INFINITY;
}

/* The least of a group and those above it. In a container only the upper ones may be there. */
static double quota_along(const char *controllers, const char *group)
{
    char *path = text_format(CGROUP_ROOT "/%s%s/", controllers, group);
    double least = INFINITY;
    for (char *end = NULL; (end = strrchr(path + strlen(CGROUP_ROOT), '/')) != NULL;) {
        *end = '\0';
        least = fmin(least, quota_in(path));
    }
    free(path);
    return least;
}

/* Each line is ID:CONTROLLERS:GROUP, with no controllers in version 2. */
static double cgroup_quota(void)
{
    struct read_error ignored;
    struct source source;
    double least = INFINITY;
    source_open(&source, "/proc/self/cgroup", 0, &ignored);
    for (char *line = NULL; (line = source_line(&source)) != NULL;) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line != NULL && (controllers[0] == '\0' || strstr(controllers, "cpu") != NULL))
            least = fmin(least, quota_along(controllers, line));
    }
    source_close(&source);
    return least;
}

struct processors processors_available(void)
{
    struct processors allowed = by_affinity();
    double quota = cgroup_quota();
    return quota < allowed.count ? (struct processors){quota, "the cgroup's CPU quota allows"}
                                 : allowed;
}
