/* SPDX-License-Identifier: MIT */
#include "nolibc/spelling.h"

#include "nolibc/text.h"

#define CLONE_NOTE " [clone "
#define CLANG_REGION ".omp_outlined"
#define FORTRAN_EXTENSIONS ".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"

/* Each follows a dot, and may be followed by dotted numbers. */
static const struct suffix {
    const char *word;
    struct symbol_role role;
    bool needs_no_number; /* the others may be Go's names without one, as in runtime.clone */
} suffixes[] = {
    {"cold", {ORIGIN_FRAGMENT, true}, true},
    {"part", {ORIGIN_FRAGMENT, false}, false},
    {"_omp_fn", {ORIGIN_REGION, true}, false},
    {"_loopfn", {ORIGIN_REGION, true}, false},
    {"_omp_cpyfn", {ORIGIN_CLONE, true}, false},
    {"isra", {ORIGIN_CLONE, false}, false},
    {"constprop", {ORIGIN_CLONE, false}, false},
    {"lto_priv", {ORIGIN_CLONE, false}, false},
    {"llvm", {ORIGIN_CLONE, false}, false},
    {"__uniq", {ORIGIN_CLONE, false}, false},
    {"specialized", {ORIGIN_CLONE, false}, false},
    {"clone", {ORIGIN_CLONE, false}, false},
    {"localalias", {ORIGIN_CLONE, false}, true},
    {"argprom", {ORIGIN_CLONE, false}, true},
    /* The parts of a coroutine, and what chooses among a function's versions. */
    {"actor", {ORIGIN_CLONE, true}, false},
    {"resume", {ORIGIN_CLONE, true}, false},
    {"destroy", {ORIGIN_CLONE, true}, false},
    {"cleanup", {ORIGIN_CLONE, true}, false},
    {"resolver", {ORIGIN_CLONE, true}, false},
};

static char *end_of(const char *text)
{
    while (*text != '\0')
        text++;
    return (char *)text;
}

/* `from` may overlap `to`, if it lies further on. Returns the end, which is not terminated. */
static char *put(char *to, const char *from, const char *end)
{
    while (from < end)
        *to++ = *from++;
    return to;
}

static char *put_all(char *to, const char *from)
{
    return put(to, from, end_of(from));
}

/* In any case. The list ends with NULL. */
static bool has_extension(const char *file, const char *const *extensions)
{
    const char *end = end_of(file);
    for (; *extensions != NULL; extensions++) {
        const char *ours = end;
        const char *theirs = end_of(*extensions);
        while (ours > file && theirs > *extensions && (ours[-1] | 0x20) == theirs[-1]) {
            ours--;
            theirs--;
        }
        if (theirs == *extensions)
            return true;
    }
    return false;
}

#define HAS_EXTENSION(file, ...) has_extension(file, (const char *const[]){__VA_ARGS__, NULL})

bool spelling_is_unit(const char *file)
{
    return HAS_EXTENSION(file, FORTRAN_EXTENSIONS, ".c", ".cc", ".cpp", ".cxx", ".c++", ".cu");
}

static void add_role(struct symbol_role *role, struct symbol_role other)
{
    if (other.origin > role->origin)
        role->origin = other.origin;
    role->is_never_entry |= other.is_never_entry;
}

/* The one whose word starts here and is followed by a dot or `end`. */
static const struct suffix *suffix_at(const char *text, char end)
{
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        const char *rest = algprof_text_after(text, suffixes[i].word);
        if (rest != NULL && (*rest == '.' || *rest == end))
            return &suffixes[i];
    }
    return NULL;
}

/* Whether the text is nothing but suffixes, such as ".part.0.cold". */
static bool read_suffixes(const char *text, struct symbol_role *role)
{
    struct symbol_role found = *role;
    while (*text == '.') {
        const struct suffix *suffix = suffix_at(++text, '\0');
        if (suffix == NULL)
            return false;
        text = algprof_text_after(text, suffix->word);
        if (!suffix->needs_no_number && !(text[0] == '.' && algprof_is_digit(text[1])))
            return false;
        while (algprof_is_digit(text[0]) || (text[0] == '.' && algprof_is_digit(text[1])))
            text++;
        add_role(&found, suffix->role);
    }
    if (*text == '\0')
        *role = found;
    return *text == '\0';
}

/* The demangler writes each suffix as a note, and whatever it takes for one is the compiler's. */
static void cut_notes(char *name, struct symbol_role *role)
{
    char *notes = algprof_text_find(name, CLONE_NOTE);
    if (notes == NULL)
        return;
    add_role(role, (struct symbol_role){.origin = ORIGIN_CLONE});
    for (const char *dot = notes; (dot = algprof_text_find(dot + 1, ".")) != NULL;) {
        const struct suffix *suffix = suffix_at(dot + 1, ']');
        if (suffix != NULL)
            add_role(role, suffix->role);
    }
    *notes = '\0';
}

/* Removes a last `mark` that only digits follow. */
static bool cut_number(char *name, char mark)
{
    char *number = end_of(name);
    while (number > name && algprof_is_digit(number[-1]))
        number--;
    if (*number == '\0' || number - name < 2 || number[-1] != mark)
        return false;
    number[-1] = '\0';
    return true;
}

/* All threads of clang's run-time library call a region in the same way, so we cannot tell which
 * calls are already in its function's inclusive cost. It therefore stays a function of its own. */
static struct symbol_role name_clang_region(char *name, char *mark)
{
    bool is_inner = algprof_text_find(mark, "debug") != NULL;
    char *note = algprof_text_find(name, CLONE_NOTE);
    char *end = note != NULL && note < mark ? note : mark;
    *put_all(end, end > name ? " " SPELLING_REGION : SPELLING_REGION) = '\0';
    return (struct symbol_role){.origin = is_inner ? ORIGIN_FRAGMENT : ORIGIN_CLONE};
}

struct symbol_role spelling_cut_suffixes(char *name, const char *file)
{
    struct symbol_role role = {.origin = cut_number(name, '\'') ? ORIGIN_REENTRY : ORIGIN_WHOLE};
    if (algprof_text_find(name, ".") == NULL || HAS_EXTENSION(file, ".go"))
        return role;
    char *region = algprof_text_find(name, CLANG_REGION);
    if (region != NULL)
        return name_clang_region(name, region);

    cut_notes(name, &role);
    for (char *dot = name; *dot != '\0' && (dot = algprof_text_find(dot + 1, ".")) != NULL;) {
        if (read_suffixes(dot, &role))
            *dot = '\0';
    }
    /* GCC numbers nested functions. After an @ the number is a symbol's version. */
    if (HAS_EXTENSION(file, FORTRAN_EXTENSIONS, ".c") && algprof_text_find(name, "@") == NULL)
        cut_number(name, '.');
    return role;
}

/* For "PREFIXmoduleINFIXprocedure", in which the module's name is in lower case. */
static bool decode_procedure(char *name, const char *prefix, const char *infix)
{
    const char *module = algprof_text_after(name, prefix);
    const char *middle = module != NULL ? algprof_text_find(module, infix) : NULL;
    if (middle == NULL || *module < 'a' || *module > 'z' ||
        *algprof_text_after(middle, infix) == '\0')
        return false;
    const char *procedure = algprof_text_after(middle, infix);
    *put_all(put_all(put(name, module, middle), "::"), procedure) = '\0';
    return true;
}

void spelling_decode_fortran(char *name, const char *file)
{
    /* gfortran's, then flang's. */
    if (decode_procedure(name, "__", "_MOD_") || decode_procedure(name, "_QM", "P"))
        return;
    char *end = end_of(name);
    if (end - name > 1 && end[-1] == '_' && algprof_text_after(name, "MAIN__") != end &&
        HAS_EXTENSION(file, FORTRAN_EXTENSIONS)) {
        end[-1] = '\0';
        decode_procedure(name, "", "_mp_"); /* Intel's */
    }
}

void spelling_abbreviate(char *name)
{
    /* Each is replaced, in this order, by something no longer. */
    static const char *const aliases[][2] = {
        {"::__cxx11::", "::"},
        {"std::__1::", "std::"},
        {"[abi:cxx11]", ""},
        {"(anonymous namespace)::", ""},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
        {"std::basic_string_view<char, std::char_traits<char> >", "std::string_view"},
        {"std::basic_ostream<char, std::char_traits<char> >", "std::ostream"},
        {"std::basic_istream<char, std::char_traits<char> >", "std::istream"},
    };
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        char *out = name;
        const char *in = name;
        for (const char *found; (found = algprof_text_find(in, aliases[i][0])) != NULL;) {
            const char *rest = algprof_text_after(found, aliases[i][0]);
            out = put_all(put(out, in, found), aliases[i][1]);
            in = rest;
        }
        if (out != in)
            *put_all(out, in) = '\0';
    }
}

size_t spelling_operator_length(const char *text)
{
    static const char *const operators[] = {"operator<=>", "operator<<", "operator>>", "operator<",
                                            "operator>",   "operator()", "->"};
    for (size_t i = 0; (*text == 'o' || *text == '-') && i < sizeof operators / sizeof *operators;
         i++) {
        const char *rest = algprof_text_after(text, operators[i]);
        if (rest != NULL)
            return (size_t)(rest - text);
    }
    return 0;
}
