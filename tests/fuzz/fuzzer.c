/* SPDX-License-Identifier: MIT */
/* libFuzzer's way into the target that ALGPROF_FUZZ_TARGET names. `./dev fuzz` builds and runs it.
 */
#include <stdint.h>
#include <stdlib.h>

#include "tests/fuzz/targets.h"

/* NOLINTNEXTLINE(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("ALGPROF_FUZZ_TARGET");
    fuzz_target *target = fuzz_target_named(name != NULL ? name : "");
    if (target == NULL)
        abort();
    target((const char *)bytes, size);
    return 0;
}
