/* SPDX-License-Identifier: MIT */
/* The least that a user writes. It is compiled as strict C99. */
#include <algprof.h>
#include <algprof/requests.h>

#include "work.h"

LEAF(selected, 300000)
LEAF(unselected, 500000)

int main(void)
{
    for (int event = 0; event < 1000; event++) {
        algprof_before("Selected", "execute");
        if (event < 2)
            selected();
        algprof_after("Selected", "execute");
    }
    algprof_before("Other", "execute");
    unselected();
    algprof_after("Other", "execute");
    ALGPROF_DUMP("end");
    return 0;
}
