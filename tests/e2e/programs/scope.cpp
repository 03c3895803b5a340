// SPDX-License-Identifier: MIT
// algprof::Scope closes its hook however the block is left.
#include <algprof.hpp>
#include <stdexcept>

#include "work.h"

extern "C" {
LEAF(selected, 300000)
LEAF(unselected, 500000)
}

static void execute(bool throws)
{
    algprof::Scope scope("Selected", "execute");
    selected();
    if (throws)
        throw std::runtime_error("a bad event");
}

int main()
{
    for (bool throws : {true, false}) {
        try {
            execute(throws);
        } catch (const std::runtime_error &) {
            unselected();
        }
        unselected();
    }
}
