/* SPDX-License-Identifier: MIT */
/* Two callers share dispatch(), so that the costs of single calls do not tell its paths apart. */
#include <algprof.h>

#include "work.h"

LEAF(leaf_a, 2000000)
LEAF(leaf_b, 6000000)

FUNCTION void dispatch(void (*leaf)(void))
{
    leaf(); /* indirect call */
    NO_TAIL_CALL;
}

FUNCTION void caller_a(void)
{
    dispatch(leaf_a); /* call for a */
    NO_TAIL_CALL;
}

FUNCTION void caller_b(void)
{
    dispatch(leaf_b);
    NO_TAIL_CALL;
}

static inline __attribute__((always_inline)) void kernel(void)
{
    BURN(300000); /* first line of the kernel */
    leaf_a();     /* call from the kernel */
    BURN(500000); /* last line of the kernel */
}

FUNCTION void host(void)
{
    BURN(700000); /* line of the host */
    kernel();     /* inlined call */
    NO_TAIL_CALL;
}

int main(void)
{
    algprof_before("Split", "execute");
    caller_a();
    caller_b();
    algprof_after("Split", "execute");
    algprof_before("Inline", "execute");
    host();
    algprof_after("Inline", "execute");
    return 0;
}
