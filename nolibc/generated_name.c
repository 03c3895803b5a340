/* SPDX-License-Identifier: MIT */
#include "nolibc/generated_name.h"

#include "nolibc/text.h"

#define NODE_COMPILER_MARKS "~^+*'"

/* The first character that is in the set, or else the text's end. */
static const char *first_of(const char *text, const char *set)
{
    while (*text != '\0' && !algprof_is_one_of(*text, set))
        text++;
    return text;
}

/* py::Fitter.fit:/src/fit.py, unlike C++'s py::detail::fit() and py::fit[abi:cxx11](). */
static struct generated_name split_python(const char *function)
{
    const char *end = first_of(function, ":([");
    if (end[0] != ':' || end[1] == ':')
        return (struct generated_name){0};
    return (struct generated_name){sizeof GENERATED_NAME_PYTHON - 1, function,
                                   (size_t)(end - function), end + 1,
                                   end[1] == '/' ? end + 1 : NULL};
}

/* JS:*fit /src/fit.js:1:14. The marks say which compiler made the code, and an `o` before them that
 * it took over a running loop. Both the function ("get size") and the path may have spaces. */
static struct generated_name split_node(const char *function)
{
    if (function[0] == 'o' && algprof_is_one_of(function[1], NODE_COMPILER_MARKS))
        function++;
    while (algprof_is_one_of(*function, NODE_COMPILER_MARKS))
        function++;

    const char *end = NULL;
    for (const char *at = function; *at != '\0' && (end == NULL || end[1] != '/'); at++) {
        if (*at == ' ')
            end = at;
    }
    if (end == NULL)
        return (struct generated_name){0};
    return (struct generated_name){sizeof GENERATED_NAME_NODE - 1, function,
                                   (size_t)(end - function), end + 1, NULL};
}

/* long org.lab.Fitter.fit(int, long) */
static struct generated_name split_java(const char *name)
{
    const char *space = first_of(name, " :<(");
    if (*space != ' ')
        return (struct generated_name){0};

    const char *method = space + 1;
    const char *end = first_of(method, " :(");
    if (*end != '(' || first_of(method, ".") > end)
        return (struct generated_name){0};
    return (struct generated_name){.function = method, .function_length = (size_t)(end - method)};
}

struct generated_name generated_name_split(const char *name)
{
    const char *rest = algprof_text_after(name, GENERATED_NAME_PYTHON);
    if (rest != NULL)
        return split_python(rest);
    rest = algprof_text_after(name, GENERATED_NAME_NODE);
    return rest != NULL ? split_node(rest) : split_java(name);
}
