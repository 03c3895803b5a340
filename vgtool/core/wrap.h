/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the files that implement core.h. Each declares what it uses of the core, which is the same
 * from Valgrind 3.19 to 3.27. */
#ifndef ALGPROF_VGTOOL_CORE_WRAP_H
#define ALGPROF_VGTOOL_CORE_WRAP_H

#include "vgtool/core/core.h"

/* Declares real_NAME and begins wrap_NAME. vgtool/build.am makes a linker option of each use. */
#define WRAP(Result, name, ...)                               \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    Result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    Result wrap_##name(__VA_ARGS__)

extern Bool VG_(in_generated_code);
extern Bool VG_(clo_read_inline_info);

#endif
