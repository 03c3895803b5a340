/* SPDX-License-Identifier: MIT */
#include "analysis/source_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dumps/memory.h"
#include "dumps/text.h"

#define DIGITS "0123456789"
#define CLONE_NOTE " [clone "
#define CLANG_REGION ".omp_outlined"

/* Each follows a dot, and may be followed by dotted numbers. */
static const struct suffix {
    const char *word;
    enum origin origin;
} suffixes[] = {
    {"cold", ORIGIN_FRAGMENT},    {"part", ORIGIN_FRAGMENT},     {"_omp_fn", ORIGIN_REGION},
    {"_loopfn", ORIGIN_REGION},   {"isra", ORIGIN_CLONE},        {"constprop", ORIGIN_CLONE},
    {"lto_priv", ORIGIN_CLONE},   {"localalias", ORIGIN_CLONE},  {"llvm", ORIGIN_CLONE},
    {"__uniq", ORIGIN_CLONE},     {"specialized", ORIGIN_CLONE}, {"clone", ORIGIN_CLONE},
    {"_omp_cpyfn", ORIGIN_CLONE},
};

static void raise_to(enum origin *origin, enum origin other)
{
    if (other > *origin)
        *origin = other;
}

/* Whether the text is nothing but suffixes, such as ".part.0.cold". */
static bool read_suffixes(const char *text, enum origin *origin)
{
    enum origin found = ORIGIN_WHOLE;
    while (*text == '.') {
        size_t length = strcspn(++text, ".");
        size_t i = 0;
        while (i < COUNT_OF(suffixes) && text_after(text, suffixes[i].word) != text + length)
            i++;
        if (i < COUNT_OF(suffixes))
            raise_to(&found, suffixes[i].origin);
        else if (found == ORIGIN_WHOLE || length == 0 || strspn(text, DIGITS) != length)
            return false;
        text += length;
    }
    raise_to(origin, found);
    return true;
}

static void cut_suffixes(char *name, enum origin *origin)
{
    /* The demangler writes each as a note, and whatever it takes for one is the compiler's. */
    char *notes = strstr(name, CLONE_NOTE);
    for (char *note = notes; note != NULL; note = strstr(note + 1, CLONE_NOTE)) {
        const char *start = note + strlen(CLONE_NOTE);
        char *text = text_format("%.*s", (int)strcspn(start, "]"), start);
        if (!read_suffixes(text, origin))
            raise_to(origin, ORIGIN_CLONE);
        free(text);
    }
    if (notes != NULL)
        *notes = '\0';

    for (char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        if (dot > name && read_suffixes(dot, origin)) {
            *dot = '\0';
            return;
        }
    }
}

/* Removes a last `mark` that only digits follow. */
static bool cut_number(char *name, char mark)
{
    char *last = strrchr(name, mark);
    if (last == NULL || last == name || last[1] == '\0' || last[1 + strspn(last + 1, DIGITS)])
        return false;
    *last = '\0';
    return true;
}

static bool has_extension(const char *file, const char *const *extensions)
{
    const char *dot = strrchr(file, '.');
    for (; dot != NULL && *extensions != NULL; extensions++) {
        if (strcasecmp(dot + 1, *extensions) == 0)
            return true;
    }
    return false;
}

static bool is_fortran(const char *file)
{
    return has_extension(
        file, (const char *const[]){"f", "for", "f77", "f90", "f95", "f03", "f08", "f18", NULL});
}

bool source_is_unit(const char *file)
{
    return is_fortran(file) ||
           has_extension(file, (const char *const[]){"c", "cc", "cpp", "cxx", "c++", "cu", NULL});
}

/* For "PREFIXmoduleINFIXprocedure", in which the module's name is in lower case. */
static char *module_procedure(const char *name, const char *prefix, const char *infix)
{
    const char *module = text_after(name, prefix);
    const char *middle = module != NULL ? strstr(module, infix) : NULL;
    if (middle == NULL || !islower((unsigned char)*module) || middle[strlen(infix)] == '\0')
        return NULL;
    return text_format("%.*s::%s", (int)(middle - module), module, middle + strlen(infix));
}

/* Takes over the name. */
static char *from_fortran(char *name, const char *file)
{
    size_t length = strlen(name);
    char *plain = module_procedure(name, "__", "_MOD_"); /* gfortran */
    if (plain == NULL)
        plain = module_procedure(name, "_QM", "P"); /* flang */
    if (plain == NULL && is_fortran(file) && !text_equal(name, "MAIN__") && length > 1 &&
        name[length - 1] == '_') {
        name[length - 1] = '\0';
        plain = module_procedure(name, "", "_mp_"); /* Intel's */
    }
    if (plain == NULL)
        return name;
    free(name);
    return plain;
}

/* The threads of clang's run-time library all call a region alike, so it is not known which calls
 * its function's inclusive cost has already. It therefore stays a function. */
static char *name_clang_region(const char *symbol, const char *mark)
{
    const char *note = strstr(symbol, CLONE_NOTE);
    int length = (int)((note != NULL && note < mark ? note : mark) - symbol);
    return text_format("%.*s%s(OpenMP region)", length, symbol, length > 0 ? " " : "");
}

char *source_name_of(const char *symbol, const char *file, enum origin *origin)
{
    *origin = ORIGIN_WHOLE;
    if (strpbrk(symbol, ".'_") == NULL)
        return NULL;
    const char *region = strstr(symbol, CLANG_REGION);
    if (region != NULL) {
        *origin = strstr(region, "debug") != NULL ? ORIGIN_FRAGMENT : ORIGIN_CLONE;
        return name_clang_region(symbol, region);
    }

    char *name = text_copy(symbol);
    if (cut_number(name, '\''))
        *origin = ORIGIN_REENTRY;
    cut_suffixes(name, origin);
    /* GCC numbers nested functions. After an @ the number is a symbol's version. */
    if ((is_fortran(file) || has_extension(file, (const char *const[]){"c", NULL})) &&
        strchr(name, '@') == NULL)
        cut_number(name, '.');
    name = from_fortran(name, file);
    if (!text_equal(name, symbol))
        return name;
    free(name);
    return NULL;
}
