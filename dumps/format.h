/* SPDX-License-Identifier: MIT */
/* Names that the tool's writers and the readers share. docs/formats.md describes the files. */
#ifndef ALGPROF_DUMPS_FORMAT_H
#define ALGPROF_DUMPS_FORMAT_H

#define FORMAT_RUN_FILE "algprof.run"
#define FORMAT_RUN_MAGIC "algprof-run"
#define FORMAT_RUN_VERSION 1

#define FORMAT_SETTINGS_FILE "settings.ini"

/* Beside the runs of a diagnosis. */
#define FORMAT_DIAGNOSIS_FILE "diagnosis.json"

#define FORMAT_JOURNAL_PREFIX "journal."
#define FORMAT_JOURNAL_MAGIC "algprof-journal"
#define FORMAT_JOURNAL_VERSION 1

/* Stands in a run directory from the start of a native job until its sidecar has written all. */
#define FORMAT_UNFINISHED_PREFIX "unfinished."
/* Made by a process of a native job that has calls to report and cannot reach its sidecar. */
#define FORMAT_LOST_CALLS_FILE "lost-calls"
/* A key of the `setup` record, and its value. A run under Valgrind has none. */
#define FORMAT_MODE "mode"
#define FORMAT_MODE_NATIVE "native"

#define FORMAT_DUMP_PREFIX "callgrind.out."
#define FORMAT_PARTIAL_PREFIX ".partial."
/* Starts each of algprof's records in a dump, which other readers skip as comments. */
#define FORMAT_DUMP_RECORD "#algprof"
#define FORMAT_DUMP_VERSION 1
#define FORMAT_MAX_INLINE_DEPTH 1024

#define FORMAT_TRACE_PREFIX "io."
#define FORMAT_TRACE_MAGIC "algprof-io"
#define FORMAT_TRACE_VERSION 1

#define FORMAT_TIMELINE_PREFIX "timeline."
#define FORMAT_TIMELINE_PATTERN FORMAT_TIMELINE_PREFIX "*.[0-9]*.[0-9]*"
#define FORMAT_TIMELINE_MAGIC "algprof-timeline"
#define FORMAT_TIMELINE_VERSION 1
#define FORMAT_CUT_BY_LIMIT "limit"
#define FORMAT_CUT_BY_DROPS "dropped"

/* The metrics of a native run. The waits are parts of wall_ns, and do not overlap. */
#define FORMAT_WALL "wall_ns"
#define FORMAT_CPU "cpu_ns"
#define FORMAT_INSTRUCTIONS "instructions"
#define FORMAT_SYNC_WAIT "sync_wait_ns"
#define FORMAT_IO_WAIT "io_wait_ns"
#define FORMAT_SLEEP "sleep_ns"
#define FORMAT_MPI_POINT_TO_POINT "mpi_p2p_ns"
#define FORMAT_MPI_COLLECTIVE "mpi_collective_ns"
#define FORMAT_MPI_SETUP "mpi_setup_ns"

#define FORMAT_OTHER_FILES "(other files)"
#define FORMAT_EXCLUDED_FILES "(excluded files)"
#define FORMAT_STREAMS "(pipes and sockets)"

/* For the setting and the value of an `io-limit` record, then the setting and the value needed. */
#define FORMAT_IO_LIMIT                                                                   \
    "I/O reached the limit %s = %llu, so further files are summed as " FORMAT_OTHER_FILES \
    "; %s = %llu would have been enough"

/* The object of the call graph's nodes that are not code: components, roots and signals. */
#define FORMAT_NODE_OBJECT "(algprof)"
/* That of a native run's components, which stand in for the functions that it does not know. */
#define FORMAT_NATIVE_OBJECT "(native)"

/* For the pattern and the advice of a `selector function` record that no process matched. */
#define FORMAT_UNMATCHED_FUNCTION "'%s' matched no function that ran: %s"

#endif
