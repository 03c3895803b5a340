/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a function of the tool in the place of one of the core's, by the linker's --wrap. That
 * catches the calls from the core's other files, but not those from the function's own. */
#ifndef ALGPROF_VGTOOL_CORE_WRAP_H
#define ALGPROF_VGTOOL_CORE_WRAP_H

/* Declares real_NAME and begins wrap_NAME. vgtool/build.am takes the linker's options from the
 * lines that start with this macro. */
#define WRAP(Result, name, ...)                               \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    Result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    Result wrap_##name(__VA_ARGS__)

#endif
