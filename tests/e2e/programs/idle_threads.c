/* SPDX-License-Identifier: MIT */
/* An OpenMP job whose threads wait for each other after each short region. */
#include "work.h"

FUNCTION void step(void)
{
#pragma omp parallel num_threads(2)
    BURN(20000);
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        step();
    return 0;
}
