/* SPDX-License-Identifier: MIT */
/*
 * Darshan's DXT text has each file's writes and then its reads, while a trace is in order of time.
 * One pass counts them, so the next can put each at its place in a temporary file. Memory then
 * follows the number of files, and not that of operations.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dumps/run/directory.h"
#include "dumps/write/export.h"

struct segment {
    uint64_t offset;
    uint64_t length;
    uint64_t start;
    uint64_t duration;
};

/* The costs of `groups`, as places in the temporary file. */
enum {
    FIRST_PLACE,
    NEXT_PLACE,
    PLACES
};

struct mount {
    char *point;
    char *type;
};

struct sorter {
    struct export_trace *job;
    struct output *output;
    uint32_t trace;
    struct table groups; /* group: trace; subject: file; detail: direction; count: segments */
    uint32_t *ranks;     /* by trace */
    uint32_t rank_count;
    uint64_t earliest;
    FILE *scratch;
    char *own_host;
    struct mount *mounts; /* of that host */
    size_t mount_count;
};

static bool is_wanted(const struct sorter *sorter, const struct io_operation *operation)
{
    const struct export_trace *job = sorter->job;
    return job->wants(job->context, job->profile->io.traces[sorter->trace].process, operation);
}

static void count(const struct io_operation *operation, void *context)
{
    struct sorter *sorter = context;
    if (operation->start < sorter->earliest)
        sorter->earliest = operation->start;
    if (!is_wanted(sorter, operation))
        return;
    /* So a file's two groups are always neighbours, with the writes first. */
    uint32_t writes =
        table_intern(&sorter->groups, (struct key){sorter->trace, operation->file, IO_WRITE});
    table_intern(&sorter->groups, (struct key){sorter->trace, operation->file, IO_READ});
    table_at(&sorter->groups, writes + (operation->direction == IO_READ))->count++;
    sorter->job->written++;
}

static void fail_in_scratch(struct sorter *sorter, int error)
{
    if (sorter->output->error != 0)
        return;
    read_error_set(&sorter->job->error,
                   "cannot sort the trace in a temporary file: %s; set TMPDIR "
                   "to a directory with room",
                   strerror(error));
    sorter->output->error = error;
}

static void place(const struct io_operation *operation, void *context)
{
    struct sorter *sorter = context;
    uint32_t index = table_find(&sorter->groups,
                                (struct key){sorter->trace, operation->file, operation->direction});
    if (index == NOT_FOUND || sorter->output->error != 0 || !is_wanted(sorter, operation))
        return;
    struct entry *group = table_at(&sorter->groups, index);
    /* A job that still runs has added to its trace. */
    if ((uint64_t)(group->self[NEXT_PLACE] - group->self[FIRST_PLACE]) == group->count)
        return;
    struct segment segment = {operation->offset, operation->length,
                              operation->start - sorter->earliest, operation->duration};
    ssize_t written = pwrite(fileno(sorter->scratch), &segment, sizeof segment,
                             group->self[NEXT_PLACE]++ * (off_t)sizeof segment);
    if (written != sizeof segment)
        fail_in_scratch(sorter, written < 0 ? errno : ENOSPC);
}

static bool visit_all(struct sorter *sorter, io_visitor *visit)
{
    struct profile *profile = sorter->job->profile;
    for (sorter->trace = 0; sorter->trace < profile->io.trace_count; sorter->trace++) {
        if (!io_trace_read(profile, &profile->io.traces[sorter->trace], visit, sorter,
                           &sorter->job->error))
            sorter->output->error = EINVAL;
        if (sorter->output->error != 0)
            return false;
    }
    return true;
}

static bool prepare_places(struct sorter *sorter)
{
    cost_t next = 0;
    for (size_t i = 0; i < sorter->groups.count; i++) {
        struct entry *group = table_at(&sorter->groups, i);
        group->self[FIRST_PLACE] = group->self[NEXT_PLACE] = next;
        next += (cost_t)group->count;
    }
    const char *directory = getenv("TMPDIR");
    char *path = path_join(directory != NULL && directory[0] != '\0' ? directory : P_tmpdir,
                           "algprof-dxt-XXXXXX");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0 || unlink(path) != 0 || (sorter->scratch = fdopen(descriptor, "r+")) == NULL)
        fail_in_scratch(sorter, errno);
    if (descriptor >= 0 && sorter->scratch == NULL)
        close(descriptor);
    free(path);
    return sorter->scratch != NULL;
}

/* Processes outside MPI are numbered on from the last rank. */
static void number_ranks(struct sorter *sorter)
{
    const struct profile *profile = sorter->job->profile;
    sorter->ranks = memory_zeroed(profile->io.trace_count, sizeof *sorter->ranks);
    sorter->rank_count = profile_rank_count(profile);
    for (size_t i = 0; i < profile->io.trace_count; i++) {
        const struct process *process = &profile->processes[profile->io.traces[i].process];
        sorter->ranks[i] = process->has_mpi_rank ? process->mpi_rank : sorter->rank_count++;
    }
}

static void read_mounts(struct sorter *sorter)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (table == NULL)
        return;
    for (const struct mntent *entry = NULL; (entry = getmntent(table)) != NULL;)
        APPEND(sorter->mounts, sorter->mount_count,
               (struct mount){text_copy(entry->mnt_dir), text_copy(entry->mnt_type)});
    endmntent(table);
}

static bool is_under(const char *path, const char *point)
{
    const char *rest = text_after(path, point);
    return rest != NULL && (*rest == '/' || *rest == '\0' || text_equal(point, "/"));
}

/* A run records no mounts, so only this host's are known. Of two at one place, the later shows. */
static const struct mount *find_mount(const struct sorter *sorter, const struct process *process,
                                      const char *path)
{
    const struct mount *found = NULL;
    for (size_t i = 0; i < sorter->mount_count; i++) {
        const struct mount *mount = &sorter->mounts[i];
        if (is_under(path, mount->point) &&
            (found == NULL || strlen(mount->point) >= strlen(found->point)))
            found = mount;
    }
    return text_equal(process->host, sorter->own_host) ? found : NULL;
}

static void write_heading(const struct sorter *sorter, const struct entry *writes,
                          const struct entry *reads)
{
    const struct profile *profile = sorter->job->profile;
    const char *path = profile_name(profile, writes->key.subject);
    uint64_t id = hash_bytes(0, path, strlen(path));
    char *name = export_escape(path, NULL);
    const struct process *process =
        &profile->processes[profile->io.traces[writes->key.group].process];
    char *host = export_escape(process->host, NULL);
    const struct mount *mount = find_mount(sorter, process, path);
    char *point = export_escape(mount != NULL ? mount->point : "UNKNOWN", NULL);
    char *type = export_escape(mount != NULL ? mount->type : "UNKNOWN", NULL);
    fprintf(sorter->output->stream,
            "\n# DXT, file_id: %" PRIu64 ", file_name: %s\n"
            "# DXT, rank: %" PRIu32 ", hostname: %s\n"
            "# DXT, write_count: %" PRIu64 ", read_count: %" PRIu64 "\n"
            "# DXT, mnt_pt: %s, fs_type: %s\n"
            "# Module    Rank  Wt/Rd  Segment          Offset          Length    Start(s)      "
            "End(s)\n",
            id, name, sorter->ranks[writes->key.group], host, writes->count, reads->count, point,
            type);
    free(type);
    free(point);
    free(host);
    free(name);
}

static void write_group(struct sorter *sorter, const struct entry *group)
{
    FILE *stream = sorter->output->stream;
    for (uint64_t i = 0; i < group->count && !ferror(stream); i++) {
        struct segment segment;
        if (fread(&segment, sizeof segment, 1, sorter->scratch) != 1) {
            fail_in_scratch(sorter, EIO);
            return;
        }
        fprintf(stream,
                " X_POSIX %7" PRIu32 " %6s %8" PRIu64 " %15" PRIu64 " %15" PRIu64
                " %11.6f %11.6f\n",
                sorter->ranks[group->key.group], group->key.detail == IO_READ ? "read" : "write", i,
                segment.offset, segment.length, (double)segment.start / 1e9,
                (double)(segment.start + segment.duration) / 1e9);
    }
}

static void write_sorted(struct sorter *sorter)
{
    const struct profile *profile = sorter->job->profile;
    FILE *stream = sorter->output->stream;
    char *command = export_escape(export_command(profile), NULL);
    /* Darshan's dxt_analyzer.py refuses a file that does not start with these two words. */
    fputs("# darshan DXT text, written by algprof " PACKAGE_VERSION "\n", stream);
    fprintf(stream, "# exe: %s\n# nprocs: %" PRIu32 "\n", command, sorter->rank_count);
    free(command);
    for (size_t i = 0; i < profile->io.trace_count; i++)
        fprintf(stream, "# pid of rank %" PRIu32 ": %" PRIu64 "\n", sorter->ranks[i],
                profile->processes[profile->io.traces[i].process].pid);
    fputs("\n# DXT_POSIX module data\n", stream);
    for (size_t i = 0; i < sorter->groups.count && sorter->output->error == 0; i += IO_DIRECTIONS) {
        write_heading(sorter, table_at(&sorter->groups, i), table_at(&sorter->groups, i + 1));
        write_group(sorter, table_at(&sorter->groups, i));
        write_group(sorter, table_at(&sorter->groups, i + 1));
    }
}

void dxt_write(const struct export_job *job, struct output *output)
{
    struct sorter sorter = {
        .job = job->trace, .output = output, .groups.width = PLACES, .earliest = UINT64_MAX};
    sorter.own_host = directory_host();
    read_mounts(&sorter);
    number_ranks(&sorter);
    if (visit_all(&sorter, count) && prepare_places(&sorter) && visit_all(&sorter, place))
        write_sorted(&sorter);
    if (sorter.scratch != NULL)
        (void)fclose(sorter.scratch);
    table_release(&sorter.groups);
    free(sorter.ranks);
    for (size_t i = 0; i < sorter.mount_count; i++) {
        free(sorter.mounts[i].point);
        free(sorter.mounts[i].type);
    }
    free(sorter.mounts);
    free(sorter.own_host);
}
