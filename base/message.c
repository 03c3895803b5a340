/* SPDX-License-Identifier: MIT */
#include "base/message.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/status.h"
#include "base/text.h"

/* Takes over the text. */
static void write_line(FILE *stream, const char *prefix, char *text)
{
    char *safe = escape_terminal(text);
    fprintf(stream, "%s%s\n", prefix, safe);
    free(safe);
    free(text);
}

void say(const char *format, ...)
{
    /* Keeps the order where both streams go to one place. */
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    /* An error may quote any argument, and so a database's URL in the wrong place. */
    write_line(stderr, "algprof: ", text_without_secrets(text));
    free(text);
}

void say_warning(const char *text)
{
    say("%s%s", text_after(text, "note: ") != NULL ? "" : "warning: ", text);
}

void print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stream, "", text_vformat(format, arguments));
    va_end(arguments);
}

int usage_error(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    say("%s", cause);
    say("'algprof %s --help' shows the usage", command);
    free(cause);
    return STATUS_USAGE;
}

bool is_help_option(const char *argument)
{
    return text_equal(argument, "--help") || text_equal(argument, "-h");
}
