/* SPDX-License-Identifier: MIT */
/* Lines that make calls. The tests find each line by the word in its comment. */
#include <algprof.h>
#include <new>

#include "work.h"

#define INLINE static inline __attribute__((always_inline))

extern "C" {
LEAF(leaf, 10000)

/* Costs 2 * rounds + 1. */
OPAQUE void spin(unsigned long rounds)
{
    __asm__ volatile("1: dec %0\njnz 1b" : "+r"(rounds)::"cc");
}
}

INLINE void inner()
{
    BURN(3000); // inlined-work
    leaf();     // inlined-call
}

INLINE void outer()
{
    inner(); // inlined-twice
}

template <class Body> INLINE void run_inlined(Body body)
{
    body();
}

template <class Body> OPAQUE void run_called(Body body)
{
    body(); // template
    NO_TAIL_CALL;
}

FUNCTION void pong(int depth);

// clang-format off
FUNCTION void ping(int depth) { BURN(5000); if (depth > 0) pong(depth - 1); NO_TAIL_CALL; } // ping
// clang-format on

FUNCTION void pong(int depth)
{
    BURN(7000);
    ping(depth);
    NO_TAIL_CALL;
}

FUNCTION void nested()
{
    run_called([] { BURN(40000); });
    NO_TAIL_CALL;
}

static int *volatile kept;

FUNCTION void allocate()
{
    kept = new int;
    kept = new int[10];
    kept = new (std::nothrow) int;
}

FUNCTION void job()
{
    spin(1000);    // cheap
    spin(1000000); // dear
    outer();       // inlining
    // clang-format off
    run_inlined([]() __attribute__((always_inline)) { BURN(20000); leaf(); }); // inlined-lambda
    run_called([] { BURN(30000); }); // called-lambda
    // clang-format on
    run_called([] { nested(); });
    ping(3); // recursion
    allocate();
    NO_TAIL_CALL;
}

/* As a framework runs its algorithms, where a sequence runs others through the same lines. */
FUNCTION void execute(const char *name, void (*algorithm)())
{
    algprof_before(name, "execute"); // before
    algorithm();                     // framework
    algprof_after(name, "execute");
    NO_TAIL_CALL;
}

FUNCTION void sequence()
{
    BURN(50000);
    execute("Inner", leaf);
    NO_TAIL_CALL;
}

int main()
{
    job();
    execute("Sequence", sequence);
}
