/* SPDX-License-Identifier: MIT */
/* Consumer reads what Producer has just written, and a table that was filled at the start. */
#include <algprof.h>

#include "../work.h"

enum {
    EVENTS = 10,
    LINES = 1000,
    LINE = 64
};

static _Alignas(LINE) volatile char table[LINES][LINE], data[EVENTS][LINES][LINE];

#define VISIT(name, statement)                      \
    FUNCTION void name(volatile char(*lines)[LINE]) \
    {                                               \
        for (int i = 0; i < LINES; i++)             \
            (statement);                            \
    }
VISIT(produce, lines[i][0] = 1)
VISIT(consume, (void)lines[i][0])
VISIT(look_up, (void)lines[i][0])

int main(int argc, char **argv)
{
    int has_events = argc < 2 || strcmp(argv[1], "no-events") != 0;

    produce(table);
    for (int event = 0; event < EVENTS; event++) {
        if (has_events)
            algprof_incident("BeginEvent");
        algprof_before("Producer", "execute");
        produce(data[event]);
        algprof_after("Producer", "execute");
        algprof_before("Consumer", "execute");
        consume(data[event]);
        look_up(table);
        algprof_after("Consumer", "execute");
        if (has_events)
            algprof_incident("EndEvent");
    }
    return 0;
}
