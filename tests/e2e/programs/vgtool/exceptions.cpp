// SPDX-License-Identifier: MIT
// Exceptions, which leave many frames at once. C linkage keeps the names plain.
#include <algprof.h>
#include <stdexcept>

#include "../work.h"

extern "C" {
LEAF(recover, 200000)
LEAF(clean_up, 30000)
LEAF(framework, 10000000)

FUNCTION void thrower(bool throws)
{
    BURN(200000);
    if (throws)
        throw std::runtime_error("a bad event");
}

FUNCTION void middle()
{
    struct Resource {
        __attribute__((always_inline)) ~Resource()
        {
            clean_up();
        }
    } resource;
    thrower(true);
}

FUNCTION void guard()
{
    try {
        middle();
    } catch (const std::runtime_error &) {
        recover();
    }
}

FUNCTION void caught()
{
    for (int i = 0; i < 5; i++)
        guard();
    framework();
    NO_TAIL_CALL;
}

FUNCTION void pass_on(int depth)
{
    try {
        depth > 0 ? pass_on(depth - 1) : thrower(true);
    } catch (...) {
        clean_up();
        throw;
    }
}

FUNCTION void rethrown()
{
    try {
        pass_on(9);
    } catch (const std::runtime_error &) {
        framework();
    }
}

// The first event throws past its `after`.
FUNCTION void throw_skips_after()
{
    for (int event = 0; event < 2; event++) {
        algprof_incident("BeginEvent");
        try {
            algprof_before("Alg", "execute");
            thrower(event == 0);
            algprof_after("Alg", "execute");
        } catch (const std::runtime_error &) {
            NO_TAIL_CALL;
        }
        algprof_incident("EndEvent");
        framework();
    }
}
}

SCENARIO_MAIN(SCENARIO(caught), SCENARIO(rethrown), SCENARIO(throw_skips_after))
