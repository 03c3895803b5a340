/* SPDX-License-Identifier: MIT */
/* An OpenMP region that three threads run twice. */
#include "work.h"

LEAF(leaf, 1000000)

FUNCTION void solve(void)
{
#pragma omp parallel num_threads(3)
    {
        BURN(500000);
        leaf();
        NO_TAIL_CALL;
    }
}

int main(void)
{
    solve();
    solve();
    return 0;
}
