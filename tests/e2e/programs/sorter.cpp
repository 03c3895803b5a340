// SPDX-License-Identifier: MIT
// A job that spends most of its time in libraries. Its arguments say how much of each kind of work
// each of its three events does. With MOVED, all its lines are 100 further down.
#include <algprof.h>

#include <algorithm>
#include <vector>

#include "work.h"

#ifdef MOVED
#line 113
#endif
LEAF(own_step, 1000)

static int *volatile kept;

FUNCTION void order(std::vector<int> &few, std::vector<int> &many)
{
    std::sort(few.begin(), few.end());
    std::sort(many.begin(), many.end()); // sorts many
}

FUNCTION void allocate(long blocks)
{
    for (long i = 0; i < blocks; i++) {
        kept = new int[10]; // allocates
        delete[] kept;
    }
}

static std::vector<int> shuffled(long count)
{
    std::vector<int> numbers(count);
    for (long i = 0; i < count; i++)
        numbers[i] = int(i * 7919 % 10007);
    return numbers;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    long sorted = strtol(argv[1], nullptr, 10);
    long blocks = strtol(argv[2], nullptr, 10);
    long steps = strtol(argv[3], nullptr, 10);
    allocate(1); // so that the libraries have bound their symbols
    for (int event = 0; event < 3; event++) {
        std::vector<int> few = shuffled(3000);
        std::vector<int> many = shuffled(sorted);
        algprof_incident("BeginEvent");
        algprof_before("Fit", "execute");
        order(few, many);
        allocate(blocks);
        for (long i = 0; i < steps; i++)
            own_step();
        algprof_after("Fit", "execute");
        algprof_incident("EndEvent");
    }
    return 0;
}
