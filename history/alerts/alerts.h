/* SPDX-License-Identifier: MIT */
/* Tells people of a verdict, by mail and by webhook, as the [alerts] section of a file asks. */
#ifndef ALGPROF_HISTORY_ALERTS_ALERTS_H
#define ALGPROF_HISTORY_ALERTS_ALERTS_H

#include <stdbool.h>

#include "base/names.h"
#include "client/settings/ini_file.h"

#define ALERTS_SECTION "alerts"
/* Unless HAVE_CURL is defined. */
#define ALERTS_ABSENT                                                        \
    "this algprof was built without libcurl (Debian: libcurl4-openssl-dev, " \
    "AlmaLinux: libcurl-devel)"

enum alert_key {
    ALERT_MAIL_TO,
    ALERT_MAIL_FROM,
    ALERT_MAIL_SERVER,
    ALERT_MAIL_TLS,
    ALERT_MAIL_USER,
    ALERT_MAIL_PASSWORD,
    ALERT_PASSWORD_IN_CLEAR,
    ALERT_WEBHOOK,
    ALERT_CA_FILE,
    ALERT_TIMEOUT,
    ALERT_KEY_COUNT
};

/* As a file spells them. NULL follows the last. */
extern const char *const alert_key_names[ALERT_KEY_COUNT + 1];

/*
 * All zero sends nothing. A value $NAME stands for that environment variable, which is read only
 * when an alert is sent. A secret can be given in no other way, so these never hold one.
 */
struct alert_settings {
    char *values[ALERT_KEY_COUNT];
};

struct alert {
    const char *subject;
    const char *text;     /* the mail's body */
    const char *markdown; /* for a webhook that posts to a merge request */
    const char *json;     /* an object, which the webhook's body has as "verdict"; or NULL */
};

/* These return 0, or fail the source. The second is for when the whole file has been read. */
int alerts_read_entry(struct alert_settings *settings, const struct ini_entry *entry);
int alerts_read_end(struct alert_settings *settings, const struct algprof_source *source,
                    size_t header_line);
void alerts_release(struct alert_settings *settings);

bool alerts_are_configured(const struct alert_settings *settings);
/* Where they would go, in words and without secrets. The caller frees it. */
char *alerts_describe(const struct alert_settings *settings);

/* Tries every channel that is configured. False if any failed; each adds a line to `failures`. */
bool alerts_send(const struct alert_settings *settings, const struct alert *alert,
                 struct names *failures);

#endif
