/* SPDX-License-Identifier: MIT */
/*
 * What a job's recorder and the sidecar in `algprof run --native` agree on.
 *
 * Each thread appends records to a ring in memory of its own, a sealed memfd. It passes the ring
 * over the sidecar's socket once: it connects (SOCK_SEQPACKET), sends an int with the descriptor,
 * and closes both. From then on the sidecar takes batches from the ring, so the job never waits for
 * it, and what a killed job had recorded can still be read. Where `ulimit -f` forbids so large a
 * file, the ring is a System V segment, and the int is its id.
 *
 * Nothing here is stored. The sidecar must not trust a ring, since a job may write anywhere.
 */
#ifndef ALGPROF_CLIENT_NATIVE_WIRE_H
#define ALGPROF_CLIENT_NATIVE_WIRE_H

#include <stdatomic.h>
#include <stdint.h>

/* "FEATURES:MAX_OVERHEAD:SOCKET": WIRE_USE_ bits, millionths of the job's time, and a path. */
#define WIRE_VARIABLE "ALGPROF_SIDECAR"
/* The path of a file to make if calls are lost. That needs no descriptor, and no sidecar. */
#define WIRE_LOSS_VARIABLE "ALGPROF_LOSS_FILE"
#define WIRE_MAGIC UINT64_C(0x616c6770726f6602) /* ends with the version */

/*
 * A job may clear its environment, but its limits are still inherited, and Linux has ignored
 * RLIMIT_LOCKS since 2.4.25. So that soft limit is this tag, plus the sidecar's descriptor for a
 * struct wire_discovery times 2^32, plus the sidecar's PID.
 */
#define WIRE_LIMIT_TAG (UINT64_C(0x6170) << 48)
#define WIRE_LIMIT_TAG_MASK (UINT64_MAX << 48)

struct wire_discovery {
    uint64_t magic;
    char sidecar[256];           /* as in WIRE_VARIABLE */
    _Atomic uint32_t has_losses; /* for a process that may no longer make the file */
};

enum {
    WIRE_RING_WORDS = 1 << 19,
    WIRE_MAX_POINTS = 1 << 16, /* of one thread; calls of further ones are dropped */
    WIRE_MAX_RECORD_WORDS = UINT16_MAX,
    WIRE_WHOLE_TIME = 1000000, /* this MAX_OVERHEAD times every call; more also reads I/O at each */
};

enum wire_feature {
    WIRE_USE_CPU = 1,
    WIRE_USE_IO = 2,
    /* The sidecar grants these two only after opening such an event itself, and keeps it open:
     * a filter may kill whoever tries, and the system's first event takes milliseconds. */
    WIRE_USE_INSTRUCTIONS = 4, /* PERF_COUNT_HW_INSTRUCTIONS, in user mode */
    WIRE_USE_SWITCHES = 8,     /* PERF_COUNT_SW_TASK_CLOCK, whose page shows context switches */
    WIRE_USE_MESSAGES = 16,    /* the timeline is wanted */
    WIRE_SETTINGS_GIVEN = 32,  /* and override the job's own */
};

/*
 * A record is a heading, then one word for each WIRE_HAS_ bit that it has, lowest bit first (four
 * for I/O, none for WIRE_HAS_BLOCKED), then what its kind adds. It never wraps round the ring.
 */
enum wire_kind {
    WIRE_PADDING,  /* to the end of the ring */
    WIRE_NAME,     /* defines the subject, a point: component, NUL, hook as it was spelt, NUL */
    WIRE_BEFORE,   /* the subject of these four is a point */
    WIRE_AFTER,    /* may lack its WIRE_BEFORE */
    WIRE_INCIDENT, /* the point's hook is "incident" */
    WIRE_UNTIMED,  /* adds how many calls were only counted since the last record with a time */
    WIRE_GAP,      /* calls were dropped before this, so open hooks may have closed */
    WIRE_START,    /* the first readings of a ring, from which its counters count */
    WIRE_STOP,     /* the thread or process is ending. Later destructors may add records */
    WIRE_SETTINGS, /* the job's own, as INI text and NUL; a subject of 1 says that more follows */
    WIRE_WARNING,  /* text and NUL */
    WIRE_RANK,     /* the subject is the process's rank */
    WIRE_WAIT,     /* the subject is an enum wire_wait. Waits do not nest */
    WIRE_WAITED,
    WIRE_MESSAGE, /* adds a struct wire_message. It stands between WIRE_WAIT and WIRE_WAITED */
};

enum wire_field {
    WIRE_HAS_TIME = 1, /* CLOCK_MONOTONIC. Without it, the record follows the last one at once */
    WIRE_HAS_ID = 2,   /* the framework's event id */
    /* These count up through the ring. I/O is not read at every call: between two readings that
     * are not neighbours, it may belong to any of the hooks that ran. */
    WIRE_HAS_CPU = 4,
    WIRE_HAS_INSTRUCTIONS = 8, /* only for as long as the counter has missed none */
    WIRE_HAS_IO = 16,          /* a struct wire_io */
    WIRE_HAS_QUEUED = 32,      /* the time that the thread has waited for a core */
    WIRE_HAS_BLOCKED = 64,     /* since its last record, it gave up its core of its own accord */
};

struct wire_heading {
    uint8_t kind;
    uint8_t fields;
    uint16_t words; /* of the whole record */
    uint32_t subject;
};

/* Less the recorder's own reads. */
struct wire_io {
    uint64_t bytes_read;
    uint64_t bytes_written;
    uint64_t reads;
    uint64_t writes;
};

enum wire_wait {
    WIRE_WAIT_POINT_TO_POINT,
    WIRE_WAIT_COLLECTIVE,
    WIRE_WAIT_STARTING_OR_ENDING, /* MPI_Init and MPI_Finalize */
};

/* What the call that is being waited for did. One call may do several things. */
enum wire_transfer {
    WIRE_SENT,     /* a send began */
    WIRE_RECEIVED, /* a receive completed. Sends and receives of one envelope pair off in order */
    /* The collectives of one communicator pair off in order. */
    WIRE_ALL_TO_ALL, /* nobody leaves before all have come */
    WIRE_ONE_TO_ALL, /* each waits for the root */
    WIRE_ALL_TO_ONE, /* the root waits for all */
};

struct wire_message {
    uint64_t transfer;
    uint64_t peer;         /* or the root, as a rank of the whole job */
    uint64_t tag;          /* or for a collective, the number of members */
    uint64_t communicator; /* the same number in each of its members */
    uint64_t bytes;
};

/* Positions count words from the start, and never wrap. */
struct wire_ring {
    uint64_t magic;
    uint32_t parent; /* PID; the socket gives the sender's own */
    uint32_t thread; /* the kernel's id */
    /* Changes with an exec. Two copies of the library in one program make two rings for a thread,
     * with the same value here. */
    uint64_t image;
    /* When the parent called fork, or 0. It may do much more before the child first gets a core. */
    uint64_t forked_at;

    /* The job's. Records from `published` to `written` are WIRE_UNTIMED ones that still count up
     * and their names: take them only once the thread has gone. */
    _Atomic uint64_t published;
    _Atomic uint64_t written;
    _Atomic uint64_t dropped; /* calls that are in no record */

    /* The sidecar's. It pins the points at which windows open or close, which are always timed. */
    _Atomic uint8_t pinned[WIRE_MAX_POINTS];
    _Atomic uint64_t taken;
    _Atomic uint8_t is_abandoned; /* nothing more will be taken */

    uint64_t words[WIRE_RING_WORDS];
};

#endif
