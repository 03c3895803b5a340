/* SPDX-License-Identifier: MIT */
/* A job before a change and, with CHANGED, after it. Its argument is the number of events. */
#include <algprof.h>

#include "work.h"

#ifdef CHANGED
#define FIT 300000
#define LAST "Vertexer"
#else
#define FIT 200000
#define LAST "Dumper"
#endif

LEAF(read_geometry, 5000000)
LEAF(load_libraries, 7000000)
LEAF(next_event, 400000)
LEAF(fit, FIT)
LEAF(seed, 50000)
LEAF(last, 10000)

FUNCTION void run(const char *component, const char *hook, void (*work)(void))
{
    algprof_before(component, hook);
    work();
    algprof_after(component, hook);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    load_libraries();
    run("Fitter", "initialize", read_geometry);
    for (long events = strtol(argv[1], NULL, 10); events > 0; events--) {
        algprof_incident("BeginEvent");
        next_event();
        run("Seeder", "execute", seed);
        run("Fitter", "execute", fit);
        run(LAST, "execute", last);
        algprof_incident("EndEvent");
    }
    return 0;
}
