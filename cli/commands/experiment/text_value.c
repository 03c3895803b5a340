/* SPDX-License-Identifier: MIT */
#include "cli/commands/experiment/text_value.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wordexp.h>

#include "base/escape.h"
#include "base/memory.h"
#include "base/text.h"
#include "client/settings/comments.h"
#include "client/settings/setting_names.h"
#include "client/settings/values.h"
#include "jobs/supervise.h"
#include "nolibc/unicode.h"

char *text_value_join(char *text, enum text_kind kind, const char *more)
{
    if (text == NULL || text[0] == '\0') {
        free(text);
        return text_copy(more);
    }
    size_t length = strlen(text);
    bool is_cut = text[length - 1] == '\\';
    char *longer = text_format("%.*s%c%s", (int)(length - is_cut), text,
                               kind == TEXT_SCRIPT && !is_cut ? '\n' : ' ', more);
    free(text);
    return longer;
}

/* Where a comment starts, or else the line ends. */
static const char *comment_of(const char *start, enum text_kind kind)
{
    const char *end = strchr(start, '\0');
    char quote = '\0';
    for (const char *c = start; c < end; c++) {
        if (*c == '\\' && quote != '\'')
            c++;
        else if (quote != '\0')
            quote = (char)(*c == quote ? '\0' : quote);
        else if ((*c == '"' || *c == '\'') && (kind != TEXT_PLAIN || c == start))
            quote = *c;
        else if ((*c == '#' || *c == ';') && (c == start || c[-1] == ' ' || c[-1] == '\t'))
            return c;
    }
    return end;
}

/* In a command, CC=gcc is no key; but "Repetitons = 3" must be reported as one. */
static bool sets_key(const char *line, const char *const *keys)
{
    struct algprof_key key;
    if (!algprof_value_ends_before(line, &key) || key.value == NULL)
        return false;
    for (; *keys != NULL; keys++) {
        if (algprof_slice_is(key.name, *keys))
            return true;
    }
    size_t length = (size_t)(key.name.end - key.name.start);
    return algprof_setting_find(ALGPROF_MAIN_SECTION, key.name) != NULL ||
           (*key.name.end == ' ' && memchr(key.name.start, ' ', length) == NULL);
}

/* Whether the source's line is more of a value that has come this far. */
static bool continues(const struct ini_entry *entry, enum text_kind kind, const char *const *keys,
                      const char *value)
{
    const char *line = entry->source->text;
    struct algprof_slice section;
    if (line == NULL || (kind == TEXT_PLAIN && value[0] != '\0'))
        return false;
    if (value[0] != '\0' && value[strlen(value) - 1] == '\\')
        return true;
    return algprof_line_indent(line) > entry->indent && !sets_key(line, keys) &&
           !algprof_line_section(line, &section);
}

static void check_comment(const struct algprof_source *source, const char *sign,
                          enum text_kind kind)
{
    const char *text = algprof_skip_blanks(sign + 1);
    bool is_one_word = algprof_line_is_done(algprof_skip_word(text));
    if (kind == TEXT_WORDS && !algprof_line_is_done(text) &&
        (is_one_word || strchr("-./$", *text) != NULL))
        algprof_source_warn(source, "';' starts a comment, so the rest of the line is ignored; "
                                    "write sh -c '...' for two commands, or # before a comment");
    else
        algprof_comment_check(source, sign, true);
}

static int add_line(struct algprof_source *source, const char *text, enum text_kind kind,
                    char **value)
{
    const char *start = algprof_skip_blanks(text);
    const char *comment = comment_of(start, kind);
    if (kind == TEXT_SCRIPT && *comment == ';')
        return algprof_source_fail(source, source->line,
                                   "this ';' could start a comment or a command; write # for the "
                                   "one, or && for the other");
    if (*comment == ';')
        check_comment(source, comment, kind);
    const char *end = algprof_trim_blanks(start, comment);
    for (const char *c = start; c < end; c += algprof_printable_length(c)) {
        if (algprof_printable_length(c) == 0)
            return algprof_source_fail(source, source->line,
                                       "a control character, or an encoding that is not UTF-8 "
                                       "(Latin-1?); save the file as UTF-8");
    }
    char *line = text_format("%.*s", (int)(end - start), start);
    *value = text_value_join(*value, kind, line);
    free(line);
    algprof_source_next_line(source);
    return 0;
}

static void unquote(char *text)
{
    static const char *const marks[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        size_t width = strlen(marks[i][0]);
        char *closing =
            strncmp(text, marks[i][0], width) == 0 ? strstr(text + width, marks[i][1]) : NULL;
        if (closing != NULL && closing[width] == '\0') {
            *closing = '\0';
            memmove(text, text + width, (size_t)(closing - text) - width + 1);
            return;
        }
    }
}

static int add_word(void *data, const struct ini_item *item)
{
    char **value = data;
    const struct algprof_source *source = item->entry->source;
    const char *rest = text_after(item->written, item->text);
    if (rest != NULL && *rest == ';')
        return algprof_source_fail(source, source->line, "put quotes around a word that has a ';'");
    char *word = escape_shell(item->text);
    *value = text_value_join(*value, TEXT_WORDS, word);
    free(word);
    return 0;
}

/* In a child, since glibc crashes on some texts, such as ${UNSET?}. */
static int try_expanding(const char *words)
{
    struct child child = {.kind = CHILD_PLAIN};
    if (supervise_fork(&child) == 0) {
        wordexp_t expanded;
        signal(SIGSEGV, SIG_DFL);
        signal(SIGFPE, SIG_DFL);
        prctl(PR_SET_DUMPABLE, 0);
        _exit(wordexp(words, &expanded, WRDE_NOCMD));
    }
    struct child_end end = supervise_reap(&child);
    return end.pid > 0 && end.signal == 0 ? end.status : WRDE_NOSPACE;
}

static int check_words(const struct ini_entry *entry, const char *words)
{
    int result = try_expanding(words);
    if (result == 0)
        return 0;
    return algprof_source_fail(
        entry->source, entry->line, "%s",
        result == WRDE_SYNTAX ? "a quote or a ${ that is never closed"
        : result == WRDE_BADCHAR || result == WRDE_CMDSUB
            ? "this is one command, with no | & ; < > ( ) { } or $( ) outside quotes; for more, "
              "write sh -c '...'"
            : "a ${...} here cannot be expanded; is its variable set?");
}

int text_value_read(const struct ini_entry *entry, enum text_kind kind, const char *const *keys,
                    char **value)
{
    struct algprof_source *source = entry->source;
    *value = text_copy("");
    if (kind == TEXT_WORDS && *algprof_skip_blanks(entry->value) == '[')
        return algprof_value_read(entry, (struct ini_item_sink){add_word, value, false});

    int status = add_line(source, entry->value, kind, value);
    while (status == 0 && continues(entry, kind, keys, *value))
        status = add_line(source, source->text, kind, value);
    unquote(*value);
    return status == 0 && kind == TEXT_WORDS ? check_words(entry, *value) : status;
}
