/* SPDX-License-Identifier: MIT */
#include "history/alerts/message.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/memory.h"
#include "base/text.h"
#include "nolibc/unicode.h"

enum {
    LONGEST_SUBJECT = 200,
    /* After "Subject: ", an encoded word of so many bytes still fits RFC 2047's 76 columns. */
    BYTES_IN_WORD = 18,
    /* Slack splits a message of over 4,000 characters, and with it the block. */
    LONGEST_CHAT_TEXT = 3500,
};

static bool is_unprintable(const struct algprof_character *character)
{
    return algprof_printable_length(character->at) == 0 && character->code != '\n';
}

char *message_lines(const char *text, const char *line_end)
{
    char *lines = escape_by((struct algprof_escaping){.is_unsafe = is_unprintable}, text);
    return text_replace(lines, "\n", line_end);
}

/* A reader would decode what looks like an encoded word, and might find a line break in it. */
static bool needs_encoding(const char *text)
{
    for (const char *c = text; *c != '\0'; c++) {
        if ((unsigned char)*c >= 0x80)
            return true;
    }
    return strstr(text, "=?") != NULL;
}

char *message_subject(const char *text)
{
    char *line = message_lines(text, " ");
    line[algprof_utf8_cut(line, LONGEST_SUBJECT)] = '\0';
    if (!needs_encoding(line))
        return line;

    struct text_stream draft;
    FILE *stream = text_stream_open(&draft);
    for (const char *c = line; *c != '\0';) {
        fputs(c > line ? "\r\n =?UTF-8?Q?" : "=?UTF-8?Q?", stream);
        for (size_t left = algprof_utf8_cut(c, BYTES_IN_WORD); left > 0; left--)
            fprintf(stream, "=%02X", (unsigned char)*c++);
        fputs("?=", stream);
    }
    free(line);
    return text_stream_close(&draft);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == '\n' || text[1] == '\0';
    return count;
}

char *message_for_chat(const char *subject, const char *text)
{
    char *heading = message_lines(subject, " ");
    char *body = message_lines(text, "\n");
    char *lines = text_replace(text_format("%s\n\n%s", heading, body), "`", "'");
    /* Both act on <!channel> even here. Mattermost would show Slack's &lt; as it is. */
    lines = text_replace(lines, "<", "<\u200b");
    size_t length = algprof_utf8_cut(lines, LONGEST_CHAT_TEXT);

    struct text_stream draft;
    FILE *stream = text_stream_open(&draft);
    fprintf(stream, "```\n%.*s%s```", (int)length, lines, lines[length - 1] != '\n' ? "\n" : "");
    size_t left = count_lines(lines + length);
    if (left > 0)
        fprintf(stream, "\nThis is cut short, by %zu line%s. algprof's own output has the rest.",
                left, text_plural(left));
    free(lines);
    free(body);
    free(heading);
    return text_stream_close(&draft);
}
