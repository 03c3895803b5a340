/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/generated_name.h"

#include "nolibc/text.h"

#include "pub_tool_libcbase.h"

#define PYTHON "py::"
#define NODE "JS:"
#define NODE_TIER_MARKS "~^+*'"

/* py::Fitter.fit:/src/fit.py, unlike C++'s py::detail::fit() and py::fit[abi:cxx11](). */
static GeneratedName split_python(const HChar *function)
{
    SizeT length = VG_(strcspn)(function, ":([");
    const HChar *end = function + length;

    if (end[0] != ':' || end[1] == ':')
        return (GeneratedName){0};
    return (GeneratedName){PYTHON, function, length, end[1] == '/' ? end + 1 : NULL};
}

/* JS:*fit /src/fit.js:1:14. The marks say which compiler made it, and an `o` before them that it
 * took over from a running loop. */
static GeneratedName split_node(const HChar *text)
{
    const HChar *marks = text + (text[0] == 'o');
    SizeT count = VG_(strspn)(marks, NODE_TIER_MARKS);
    const HChar *function = count != 0 ? marks + count : text;
    const HChar *place = VG_(strrchr)(function, ' ');
    const HChar *path = VG_(strstr)(function, " /"); /* which may have spaces */

    if (!place)
        return (GeneratedName){0};
    return (GeneratedName){NODE, function, (path ? path : place) - function, NULL};
}

/* long org.lab.Fitter.fit(int, long) */
static GeneratedName split_java(const HChar *name)
{
    const HChar *space = name + VG_(strcspn)(name, " :<(");

    if (*space != ' ')
        return (GeneratedName){0};

    const HChar *method = space + 1;
    SizeT length = VG_(strcspn)(method, " :(");
    if (method[length] != '(' || VG_(strcspn)(method, ".") >= length)
        return (GeneratedName){0};
    return (GeneratedName){"", method, length, NULL};
}

GeneratedName generated_name_split(const HChar *name)
{
    const HChar *rest = algprof_text_after(name, PYTHON);

    if (rest)
        return split_python(rest);
    rest = algprof_text_after(name, NODE);
    return rest ? split_node(rest) : split_java(name);
}
