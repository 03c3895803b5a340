/* SPDX-License-Identifier: MIT */
/* Code that is inlined from another file, at lines that the test knows. */
#include "work.h"

LEAF(helper, 1000)

#line 10 "vec.h"
static inline __attribute__((always_inline)) void kernel(void)
{
    BURN(6000000);
    helper();
}

#line 20 "inlined.c"
FUNCTION void algorithm(void)
{
    BURN(2000000);
    kernel();
    NO_TAIL_CALL;
}

int main(void)
{
    algorithm();
    return 0;
}
