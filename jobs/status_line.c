/* SPDX-License-Identifier: MIT */
#include "jobs/status_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_OR_SCROLL "\033D" /* unlike a newline, it keeps the column */
#define UP "\033[A"
#define ERASE_BELOW "\033[J"
#define ERASE_ROW "\033[2K"
#define GO_TO_ROW "\033[%u;1H"
#define SCROLL_DOWN_TO_ROW "\033[1;%ur"
#define SCROLL_EVERY_ROW "\033[r"
#define REVERSE_VIDEO "\033[0;7m"
#define PLAIN "\033[0m"
#define PUSH_TITLE "\033[22;2t"
#define POP_TITLE "\033[23;2t"
#define SET_TITLE "\033]2;%s\a"

/* Makes sure of an empty row below the cursor's, wherever a resize has left the old status. */
#define CLEAR_BELOW_CURSOR                                                 \
    SAVE_CURSOR SCROLL_EVERY_ROW RESTORE_CURSOR DOWN_OR_SCROLL SAVE_CURSOR \
        "\r" ERASE_BELOW RESTORE_CURSOR UP

enum {
    FEWEST_ROWS = 3
};

bool status_line_is_possible(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && (terminal == NULL || !text_equal(terminal, "dumb"));
}

static struct winsize terminal_size(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size : (struct winsize){0};
}

static bool is_ours_to_draw_on(void)
{
    struct termios modes;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return (foreground <= 0 || foreground == getpgrp()) && tcgetattr(STDERR_FILENO, &modes) == 0 &&
           (modes.c_lflag & ICANON) != 0;
}

static bool has_size(const struct status_line *line, struct winsize size)
{
    return line->rows == size.ws_row && line->columns == size.ws_col;
}

void status_line_hide(struct status_line *line)
{
    if (line->in_title)
        dprintf(STDERR_FILENO, POP_TITLE);
    else if (line->rows > 0 && has_size(line, terminal_size()))
        dprintf(STDERR_FILENO, SAVE_CURSOR SCROLL_EVERY_ROW GO_TO_ROW ERASE_ROW RESTORE_CURSOR,
                line->rows);
    else if (line->rows > 0)
        dprintf(STDERR_FILENO, CLEAR_BELOW_CURSOR);
    *line = (struct status_line){0};
}

void status_line_show(struct status_line *line, const char *text)
{
    struct winsize size = terminal_size();
    bool has_room = size.ws_row >= FEWEST_ROWS && size.ws_col > 0;
    if (!is_ours_to_draw_on()) {
        status_line_hide(line);
        return;
    }
    if (has_room ? line->in_title : line->rows > 0)
        status_line_hide(line);
    if (!has_room) {
        dprintf(STDERR_FILENO, "%s" SET_TITLE, line->in_title ? "" : PUSH_TITLE, text);
        line->in_title = true;
        return;
    }
    dprintf(STDERR_FILENO,
            "%s" SAVE_CURSOR SCROLL_DOWN_TO_ROW GO_TO_ROW PLAIN ERASE_ROW REVERSE_VIDEO
            "%.*s" PLAIN RESTORE_CURSOR,
            has_size(line, size) ? "" : CLEAR_BELOW_CURSOR, size.ws_row - 1U, size.ws_row,
            size.ws_col - 1, text);
    line->rows = size.ws_row;
    line->columns = size.ws_col;
}
