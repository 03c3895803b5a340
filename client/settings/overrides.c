/* SPDX-License-Identifier: MIT */
#include "client/settings/overrides.h"

#include <string.h>

#define PREFIX "# -s "
#define LINE_BREAK '\f' /* stands for one, which would end the comment */

void algprof_overrides_write(FILE *out, const char *assignment)
{
    fputs(PREFIX, out);
    for (; *assignment; assignment++)
        fputc(strchr("\r\n", *assignment) ? LINE_BREAK : *assignment, out);
    fputc('\n', out);
}

bool algprof_overrides_are_in(const char *text)
{
    return text && strncmp(text, PREFIX, strlen(PREFIX)) == 0;
}

int algprof_overrides_apply(struct algprof_settings *settings, char *text,
                            struct algprof_settings_error *error)
{
    int status = 0;

    while (status == 0 && algprof_overrides_are_in(text)) {
        char *assignment = strsep(&text, "\n") + strlen(PREFIX);
        for (char *found = assignment; (found = strchr(found, LINE_BREAK));)
            *found = '\n';
        status = algprof_settings_override(settings, assignment, error);
    }
    return status;
}
