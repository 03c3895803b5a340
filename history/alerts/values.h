/* SPDX-License-Identifier: MIT */
/* What the values of [alerts] mean. A result of type char * is the caller's to free. */
#ifndef ALGPROF_HISTORY_ALERTS_VALUES_H
#define ALGPROF_HISTORY_ALERTS_VALUES_H

#include "history/alerts/alerts.h"

enum mail_tls {
    MAIL_STARTTLS,
    MAIL_IMPLICIT_TLS,
    MAIL_NO_TLS
};

/* Checked values. Texts that are const are borrowed, and NULL if they are not given. */
struct alert_route {
    struct names recipients;
    struct names sender; /* at most one */
    const char *server;  /* HOST or HOST:PORT */
    bool server_is_smtps;
    enum mail_tls tls;
    bool tls_is_given;
    const char *user;
    const char *password;
    bool password_in_clear;
    const char *webhook;
    const char *ca_file;
    long seconds;
};

/* NAME, if the value is $NAME or ${NAME}; otherwise NULL. */
char *alert_variable_of(const char *value);

static inline bool alert_key_is_secret(enum alert_key key)
{
    return key == ALERT_MAIL_PASSWORD || key == ALERT_WEBHOOK;
}

/* These return NULL, or what is wrong. The check also makes CAFile start from the file's place. */
char *alerts_set(struct alert_settings *settings, enum alert_key key, const char *value);
char *alerts_check(struct alert_settings *settings, const char *file);

void alert_route_init(struct alert_route *route);
/* These return NULL, or what is wrong, which never quotes a secret. */
char *alert_route_take(struct alert_route *route, enum alert_key key, const char *value);
/* The same with the settings' value, if there is one, or that of its variable. */
char *alert_route_resolve(struct alert_route *route, const struct alert_settings *settings,
                          enum alert_key key);
/* Decides how mail is protected, once all the values have been taken. */
char *alert_route_choose_tls(struct alert_route *route, bool has_password);
void alert_route_release(struct alert_route *route);

#endif
