/* SPDX-License-Identifier: MIT */
/* Reads [alerts], for the rules file and for the experiment file. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/settings/values.h"
#include "history/alerts/channels.h"
#include "history/alerts/values.h"
#include "nolibc/unicode.h"

/* Takes over the cause, which is NULL if nothing is wrong. */
static int fail_for(const struct algprof_source *source, size_t line, char *cause)
{
    int status = cause != NULL ? algprof_source_fail(source, line, "%s", cause) : 0;
    free(cause);
    return status;
}

/* Some mail programs separate addresses so, and all but the first would be lost in silence. */
static bool has_address_in_comment(const char *line)
{
    const char *sign = line + strcspn(line, "#;");
    if (*sign != ';' || (sign[1] != ' ' && sign[1] != '\t'))
        return false;
    const char *word = algprof_skip_blanks(sign + 1);
    return word[strcspn(word, sign[-1] == ' ' ? "@ " : "@")] == '@';
}

static int add_item(void *items, const struct ini_item *item)
{
    names_add(items, item->text);
    return 0;
}

int alerts_read_entry(struct alert_settings *settings, const struct ini_entry *entry)
{
    struct algprof_source *source = entry->source;
    size_t key = 0;
    int status = algprof_ini_find_key(entry, alert_key_names, &key);
    if (status != 0)
        return status;
    if (key == ALERT_MAIL_TO && has_address_in_comment(source->text))
        return algprof_source_fail(source, entry->line,
                                   "a ';' starts a comment; put commas between addresses");
    /* Or nobody would learn of it until the first alert was lost. */
    if (key == ALERT_MAIL_SERVER && alert_mail_obstacle() != NULL)
        algprof_source_warn(source, "no mail can be sent: %s", alert_mail_obstacle());

    struct names items = {0};
    status = algprof_value_read(entry, (struct ini_item_sink){add_item, &items, false});
    /* An error of syntax quotes the line, so for a secret another takes its place. */
    if (status == 0 || alert_key_is_secret((enum alert_key)key)) {
        char *value = status == 0 ? names_join(&items, ", ") : text_copy("");
        status = fail_for(source, entry->line, alerts_set(settings, (enum alert_key)key, value));
        free(value);
    }
    names_release(&items);
    return status;
}

int alerts_read_end(struct alert_settings *settings, const struct algprof_source *source,
                    size_t header_line)
{
    return fail_for(source, header_line, alerts_check(settings, source->name));
}
