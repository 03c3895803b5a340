/* SPDX-License-Identifier: MIT */
#include "examples/faults/faults.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SIDE = 2048,
    HITS = 256,
    SAMPLES = 1 << 16,
    CANDIDATES = 64,
};

static _Thread_local volatile uint64_t result = 1;

static inline __attribute__((always_inline)) uint64_t scramble(uint64_t state)
{
    return (state ^ state >> 29) * 0x9e3779b97f4a7c15;
}

static inline __attribute__((always_inline)) void compute(long steps)
{
    uint64_t state = result;
    for (long i = 0; i < steps; i++)
        state = scramble(state + 1);
    result = state;
}

static void *checked(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

void smooth_signal(long steps)
{
    compute(steps);
}

void match_all_pairs(long steps)
{
    uint64_t hits[HITS];
    uint64_t close_pairs = 0;
    for (size_t i = 0; i < HITS; i++)
        hits[i] = result = scramble(result);
    for (long left = 2 * steps; left > 0; left -= HITS * HITS / 2) {
        for (size_t i = 0; i < HITS; i++) {
            for (size_t j = 0; j < i; j++)
                close_pairs += scramble(hits[i] - hits[j] + close_pairs) < UINT32_MAX;
        }
    }
    result += close_pairs;
}

void sum_by_column(long steps)
{
    static _Thread_local int64_t(*cells)[SIDE];
    static _Thread_local size_t column;
    int64_t sum = 0;
    if (cells == NULL) {
        cells = checked(malloc(SIDE * sizeof *cells));
        memset(cells, 1, SIDE * sizeof *cells);
    }
    for (long left = steps / 3; left > 0; left -= SIDE) {
        column = (column + 8) % SIDE;
        for (size_t row = 0; row < SIDE; row++)
            sum ^= cells[row][column];
    }
    result += (uint64_t)sum;
}

void count_signs(long steps)
{
    static _Thread_local volatile int8_t samples[SAMPLES];
    static _Thread_local size_t next;
    for (size_t i = 0; next == 0 && i < SAMPLES; i++)
        samples[i] = (int8_t)((result = scramble(result + 1)) >> 56);
    for (long i = 0; i < steps / 2; i++) {
        if (samples[next++ % SAMPLES] < 0)
            result++;
    }
}

void read_header(long steps)
{
    int file = open("/proc/self/exe", O_RDONLY);
    char byte = 0;
    for (long i = 0; i < steps / 200 && read(file, &byte, 1) == 1; i++)
        result += (uint64_t)byte;
    close(file);
}

void update_registry(long steps)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    compute(steps);
    pthread_mutex_unlock(&lock);
}

void build_candidates(long steps)
{
    void *volatile candidates[CANDIDATES];
    for (long left = steps / 10; left > 0; left -= CANDIDATES) {
        for (size_t i = 0; i < CANDIDATES; i++)
            candidates[i] = checked(malloc(200 + i));
        for (size_t i = 0; i < CANDIDATES; i++)
            free(candidates[i]);
    }
}

void label_hits(long steps)
{
    char label[64];
    for (long i = 0; i < steps / 100; i++)
        result += (uint64_t)snprintf(label, sizeof label, "hit %ld at %.3f", i, (double)i / 7);
}

/* The sums differ, so that no compiler makes one function of these. */
void load_geometry(long steps)
{
    compute(steps + 1);
}

void resolve_ambiguities(long steps)
{
    compute(steps + 2);
}

void search_earlier_events(long steps)
{
    compute(steps + 3);
}

void write_summary(long steps)
{
    compute(steps + 4);
}

void poll_conditions(long steps)
{
    long nanoseconds = 2 * steps;
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
    result++;
}
