/* SPDX-License-Identifier: MIT */
#include "nolibc/libc_version.h"

bool algprof_is_libc(const char *name)
{
    const char *number = algprof_text_after(name, "libc-");

    return (number && algprof_is_digit(*number)) || algprof_text_after(name, "libc.so") ||
           algprof_text_after(name, "ld-musl-");
}

static void add_between(struct algprof_text *text, const char *start, const char *end)
{
    for (; start < end; start++)
        algprof_text_add(text, (const char[]){*start, '\0'});
}

/* What glibc prints when it is run: "GNU C Library (PACKAGE) stable release version 2.36." */
static bool add_banner(struct algprof_text *version, const char *package)
{
    const char *package_end = package;
    const char *number = NULL;

    for (const char *at = package; *at && *at != '\n' && !number; at++) {
        if (*at == ')')
            package_end = at + 1;
        number = algprof_text_after(at, " release version ");
    }
    if (!number)
        return false;

    const char *end = number;
    while (algprof_is_digit(*end) || (*end == '.' && algprof_is_digit(end[1])))
        end++;
    add_between(version, number, end);
    add_between(version, package, package_end);
    return true;
}

void algprof_libc_version(struct algprof_text *version, const char *name, const char *bytes,
                          size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const char *rest = bytes[i] == 'G' ? algprof_text_after(bytes + i, "GNU C Library") : NULL;
        if (rest && add_banner(version, rest))
            return;
    }
    algprof_text_add(version, name);
}
