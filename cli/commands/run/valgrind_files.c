/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/valgrind_files.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/inputs.h"
#include "base/quoting.h"
#include "base/text.h"
#include "cli/common/destination.h"

static void add_rc_file(struct words *options, const char *directory)
{
    char *path = path_join(directory, ".valgrindrc");
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (file != NULL && getdelim(&text, &capacity, '\0', file) > 0)
        words_add_quoted(options, text = text_replace(text, "\r", " "));
    if (file != NULL)
        fclose(file);
    inputs_add(path);
    free(text);
    free(path);
}

/* `name` ends with '='. Valgrind also takes --TOOL:NAME=VALUE. */
static const char *value_of(const char *option, const char *name)
{
    const char *rest = text_after(option, "--algprof:");
    if (rest == NULL)
        rest = text_after(option, "--");
    return rest != NULL ? text_after(rest, name) : NULL;
}

static void put_literally(FILE *pattern, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fprintf(pattern, strchr("*?[(\\", text[i]) != NULL ? "\\%c" : "%c", text[i]);
}

/* A pattern, since nobody knows yet which numbers %p and %n will stand for. */
static char *pattern_of(const char *name, const char *number)
{
    struct text_stream text;
    FILE *pattern = text_stream_open(&text);
    for (const char *at = name; *at != '\0'; at++) {
        const char *variable = text_after(at, "%q{");
        if (variable != NULL && strchr(variable, '}') != NULL) {
            at = strchr(variable, '}');
            char *key = text_format("%.*s", (int)(at - variable), variable);
            const char *value = getenv(key);
            put_literally(pattern, value, value != NULL ? strlen(value) : 0);
            free(key);
        } else if (at[0] == '%' && (at[1] == 'p' || at[1] == 'n')) {
            fputs(number, pattern);
            at++;
        } else {
            at += text_after(at, "%%") != NULL;
            put_literally(pattern, at, 1);
        }
    }
    return text_stream_close(&text);
}

static bool output_is_safe(const char *name, bool (*is_safe)(const char *path))
{
    if (name == NULL)
        return true;
    /* glob() cannot ask for digits alone. */
    char *wide = pattern_of(name, "*");
    char *exact = pattern_of(name, "+([0-9])");
    glob_t found = {0};
    bool ok = glob(wide, 0, NULL, &found) == 0 || is_safe(wide);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = fnmatch(exact, found.gl_pathv[i], FNM_EXTMATCH) != 0 || is_safe(found.gl_pathv[i]);
    globfree(&found);
    free(exact);
    free(wide);
    return ok;
}

bool valgrind_files_are_safe(const struct words *options)
{
    struct words all = {0};
    const char *home = getenv("HOME");
    const char *inherited = getenv("VALGRIND_OPTS");
    if (home != NULL)
        add_rc_file(&all, home);
    if (inherited != NULL)
        words_add_quoted(&all, inherited);
    add_rc_file(&all, ".");
    words_add_all(&all, options->items);

    for (size_t i = 0; i < all.count; i++)
        inputs_add(value_of(all.items[i], "suppressions="));
    bool ok = true;
    for (size_t i = 0; ok && i < all.count; i++) {
        const char *option = all.items[i];
        ok = output_is_safe(value_of(option, "log-file="), destination_is_safe) &&
             output_is_safe(value_of(option, "xml-file="), destination_is_safe) &&
             output_is_safe(value_of(option, "callgrind-out-file="), destination_is_safe_for_dump);
    }
    words_release(&all);
    return ok;
}
