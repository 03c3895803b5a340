/* SPDX-License-Identifier: MIT */
/* Keeps users' text, which may hold any bytes, as text in a message. The caller frees results. */
#ifndef ALGPROF_HISTORY_ALERTS_MESSAGE_H
#define ALGPROF_HISTORY_ALERTS_MESSAGE_H

/* Printable UTF-8, with \xNN for any other byte, and `line_end` for each \n. */
char *message_lines(const char *text, const char *line_end);
/* The value of a mail's Subject header. */
char *message_subject(const char *text);
/* A block of code for Slack and Mattermost, in which nothing is a link or a mention. */
char *message_for_chat(const char *subject, const char *text);

#endif
