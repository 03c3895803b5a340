/* SPDX-License-Identifier: MIT */
/* The [alerts] section, checked as far as it can be without the environment. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "history/alerts/values.h"

const char *const alert_key_names[ALERT_KEY_COUNT + 1] = {
    [ALERT_MAIL_TO] = "MailTo",
    [ALERT_MAIL_FROM] = "MailFrom",
    [ALERT_MAIL_SERVER] = "MailServer",
    [ALERT_MAIL_TLS] = "MailTLS",
    [ALERT_MAIL_USER] = "MailUser",
    [ALERT_MAIL_PASSWORD] = "MailPassword",
    [ALERT_PASSWORD_IN_CLEAR] = "PasswordInClear",
    [ALERT_WEBHOOK] = "Webhook",
    [ALERT_CA_FILE] = "CAFile",
    [ALERT_TIMEOUT] = "Timeout",
};

static bool is_variable(const char *value)
{
    char *variable = alert_variable_of(value);
    bool is_one = variable != NULL;
    free(variable);
    return is_one;
}

static char *check_value(enum alert_key key, const char *value)
{
    const char *name = alert_key_names[key];
    /* These two choose whether a password may go in the clear, which the file has to show. */
    bool is_literal = key == ALERT_MAIL_TLS || key == ALERT_PASSWORD_IN_CLEAR;
    if (is_variable(value) && !is_literal)
        return NULL;
    if (alert_key_is_secret(key))
        return text_format("%s is a secret, and this file is not; put it in an environment "
                           "variable, and write %s = $NAME",
                           name, name);

    struct alert_route route;
    alert_route_init(&route);
    char *problem = alert_route_take(&route, key, value);
    alert_route_release(&route);
    return problem;
}

char *alerts_set(struct alert_settings *settings, enum alert_key key, const char *value)
{
    char *problem = check_value(key, value);
    if (problem != NULL)
        return problem;

    char *old = settings->values[key];
    bool adds = key == ALERT_MAIL_TO && old != NULL;
    if (adds && (is_variable(old) || is_variable(value)))
        return text_copy("MailTo is either addresses, or one variable that holds them all");
    settings->values[key] = adds ? text_format("%s, %s", old, value) : text_copy(value);
    free(old);
    return NULL;
}

static char *check_needs(const struct alert_settings *settings)
{
    static const enum alert_key needs[][2] = {
        {ALERT_MAIL_TO, ALERT_MAIL_SERVER},     {ALERT_MAIL_TO, ALERT_MAIL_FROM},
        {ALERT_MAIL_SERVER, ALERT_MAIL_TO},     {ALERT_MAIL_FROM, ALERT_MAIL_TO},
        {ALERT_MAIL_USER, ALERT_MAIL_TO},       {ALERT_MAIL_USER, ALERT_MAIL_PASSWORD},
        {ALERT_MAIL_PASSWORD, ALERT_MAIL_USER},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (settings->values[needs[i][0]] != NULL && settings->values[needs[i][1]] == NULL)
            return text_format("[" ALERTS_SECTION "] has %s, and so needs %s too",
                               alert_key_names[needs[i][0]], alert_key_names[needs[i][1]]);
    }
    return NULL;
}

static char *check_protection(const struct alert_settings *settings)
{
    struct alert_route route;
    alert_route_init(&route);
    for (enum alert_key key = 0; key < ALERT_KEY_COUNT; key++) {
        const char *value = settings->values[key];
        if (value != NULL && !is_variable(value))
            free(alert_route_take(&route, key, value));
    }
    char *problem = alert_route_choose_tls(&route, settings->values[ALERT_MAIL_PASSWORD] != NULL);
    alert_route_release(&route);
    return problem;
}

char *alerts_check(struct alert_settings *settings, const char *file)
{
    char *ca_file = settings->values[ALERT_CA_FILE];
    if (ca_file != NULL && ca_file[0] != '/' && !is_variable(ca_file)) {
        char *directory = path_directory(file);
        settings->values[ALERT_CA_FILE] = path_join(directory, ca_file);
        free(directory);
        free(ca_file);
    }
    char *problem = check_needs(settings);
    return problem != NULL ? problem : check_protection(settings);
}

void alerts_release(struct alert_settings *settings)
{
    for (size_t i = 0; i < ALERT_KEY_COUNT; i++)
        free(settings->values[i]);
    *settings = (struct alert_settings){0};
}

bool alerts_are_configured(const struct alert_settings *settings)
{
    return settings->values[ALERT_MAIL_TO] != NULL || settings->values[ALERT_WEBHOOK] != NULL;
}

char *alerts_describe(const struct alert_settings *settings)
{
    const char *recipients = settings->values[ALERT_MAIL_TO];
    const char *webhook = settings->values[ALERT_WEBHOOK];
    if (recipients == NULL)
        return webhook != NULL ? text_format("the webhook in %s", webhook) : text_copy("nobody");
    return text_format("%s by way of %s%s%s", recipients, settings->values[ALERT_MAIL_SERVER],
                       webhook != NULL ? ", and the webhook in " : "",
                       webhook != NULL ? webhook : "");
}
