/* SPDX-License-Identifier: MIT */
#include "history/alerts/values.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "nolibc/text.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum {
    DEFAULT_SECONDS = 30,
    MOST_SECONDS = 3600,
    LONGEST_ADDRESS = 254,
    LAST_PORT = 65535,
    IMPLICIT_TLS_PORT = 465,
};

char *alert_variable_of(const char *value)
{
    if (value[0] != '$')
        return NULL;
    bool is_braced = value[1] == '{';
    const char *name = value + 1 + is_braced;
    size_t length = strspn(name, ALPHANUMERIC "_");
    if (length == 0 || !text_equal(name + length, is_braced ? "}" : ""))
        return NULL;
    return text_format("%.*s", (int)length, name);
}

/* Nothing in it can end a header or an SMTP command, or begin a second address. */
static bool is_address(const char *text)
{
    size_t local = strspn(text, ALPHANUMERIC ".!#$%&'*+-/=?^_`{|}~");
    if (local == 0 || text[local] != '@' || strlen(text) > LONGEST_ADDRESS)
        return false;
    const char *domain = text + local + 1;
    return domain[0] != '\0' && domain[strspn(domain, ALPHANUMERIC ".-_")] == '\0';
}

/* Of "Name <address>" only the address is kept. */
static char *take_address(struct names *addresses, char *text)
{
    char *opening = strchr(text, '<');
    size_t length = strlen(text);
    if (opening != NULL && text[length - 1] == '>' && strchr(text, '@') > opening) {
        text[length - 1] = '\0';
        text = opening + 1;
    }
    if (!is_address(text))
        return text_format("has '%.100s', which is not an address such as name@example.org", text);
    names_add(addresses, text);
    return NULL;
}

static char *take_addresses(struct names *addresses, const char *value)
{
    char *list = text_copy(value);
    char *problem = NULL;
    for (char *rest = list; rest != NULL && problem == NULL;) {
        char *item = text_trim(strsep(&rest, ",;"));
        if (item[0] != '\0')
            problem = take_address(addresses, item);
    }
    free(list);
    return problem == NULL && addresses->count == 0 ? text_copy("needs an address") : problem;
}

static char *take_sender(struct alert_route *route, const char *value)
{
    char *problem = take_addresses(&route->sender, value);
    return problem == NULL && route->sender.count > 1 ? text_copy("takes one address") : problem;
}

static const char *after_scheme(const char *url, const char *scheme)
{
    return strncasecmp(url, scheme, strlen(scheme)) == 0 ? url + strlen(scheme) : NULL;
}

/* 0 if there is none, and -1 if the text is not HOST or HOST:PORT. */
static long port_of(const char *server)
{
    size_t length = strspn(server, ALPHANUMERIC ".-_");
    if (server[0] == '[') {
        length = 1 + strspn(server + 1, "0123456789abcdefABCDEF:.");
        if (server[length++] != ']')
            return -1;
    }
    if (length > 0 && server[length] == '\0')
        return 0;
    uint64_t port = 0;
    bool is_valid = length > 0 && server[length] == ':' &&
                    text_to_number(server + length + 1, &port) && port > 0 && port <= LAST_PORT;
    return is_valid ? (long)port : -1;
}

static char *take_server(struct alert_route *route, const char *value)
{
    const char *plain = after_scheme(value, "smtp://");
    const char *secure = after_scheme(value, "smtps://");
    route->server = secure != NULL ? secure : plain != NULL ? plain : value;
    route->server_is_smtps = secure != NULL;
    if (strchr(value, '@') != NULL)
        return text_copy("cannot hold a user or a password; use MailUser and MailPassword");
    if (port_of(route->server) < 0)
        return text_copy("must be HOST or HOST:PORT, with smtp:// or smtps:// before it or not");
    return NULL;
}

static char *take_tls(struct alert_route *route, const char *value)
{
    static const char *const words[] = {
        [MAIL_STARTTLS] = "starttls", [MAIL_IMPLICIT_TLS] = "implicit", [MAIL_NO_TLS] = "none"};
    for (enum mail_tls tls = 0; tls < COUNT_OF(words); tls++) {
        if (algprof_text_equal_any_case(value, words[tls])) {
            route->tls = tls;
            route->tls_is_given = true;
            return NULL;
        }
    }
    return text_format("is starttls, implicit or none, not '%.100s'", value);
}

static char *take_boolean(bool *answer, const char *value)
{
    if (algprof_text_to_boolean(value, answer))
        return NULL;
    return text_format("is true or false, not '%.100s'", value);
}

static char *take_seconds(struct alert_route *route, const char *value)
{
    uint64_t seconds = 0;
    if (!text_to_number(value, &seconds) || seconds == 0 || seconds > MOST_SECONDS)
        return text_format("is a number of seconds from 1 to %d, not '%.100s'", MOST_SECONDS,
                           value);
    route->seconds = (long)seconds;
    return NULL;
}

static char *take_webhook(struct alert_route *route, const char *value)
{
    route->webhook = value;
    if (after_scheme(value, "https://") == NULL && after_scheme(value, "http://") == NULL)
        return text_copy("must be a URL that starts with https:// or http://");
    return NULL;
}

/* What is wrong is said without the key, which is its subject. */
static char *take_value(struct alert_route *route, enum alert_key key, const char *value)
{
    switch (key) {
    case ALERT_MAIL_TO:
        return take_addresses(&route->recipients, value);
    case ALERT_MAIL_FROM:
        return take_sender(route, value);
    case ALERT_MAIL_SERVER:
        return take_server(route, value);
    case ALERT_MAIL_TLS:
        return take_tls(route, value);
    case ALERT_MAIL_USER:
        route->user = value;
        return NULL;
    case ALERT_MAIL_PASSWORD:
        route->password = value;
        return NULL;
    case ALERT_PASSWORD_IN_CLEAR:
        return take_boolean(&route->password_in_clear, value);
    case ALERT_WEBHOOK:
        return take_webhook(route, value);
    case ALERT_CA_FILE:
        route->ca_file = value;
        return NULL;
    default:
        return take_seconds(route, value);
    }
}

char *alert_route_take(struct alert_route *route, enum alert_key key, const char *value)
{
    char *problem = NULL;
    if (value[0] == '\0')
        problem = text_copy("needs a value");
    else if (strpbrk(value, "\r\n") != NULL)
        problem = text_copy("cannot hold a line break");
    else
        problem = take_value(route, key, value);
    char *sentence = problem != NULL ? text_format("%s %s", alert_key_names[key], problem) : NULL;
    free(problem);
    return sentence;
}

char *alert_route_resolve(struct alert_route *route, const struct alert_settings *settings,
                          enum alert_key key)
{
    const char *value = settings->values[key];
    if (value == NULL)
        return NULL;
    char *variable = alert_variable_of(value);
    if (variable == NULL)
        return alert_route_take(route, key, value);

    value = getenv(variable);
    char *problem = NULL;
    if (value == NULL || value[0] == '\0')
        problem = text_format("%s is $%s, which is not set in the environment",
                              alert_key_names[key], variable);
    else
        problem = alert_route_take(route, key, value);
    free(variable);
    return problem;
}

char *alert_route_choose_tls(struct alert_route *route, bool has_password)
{
    if (route->server_is_smtps && route->tls_is_given && route->tls != MAIL_IMPLICIT_TLS)
        return text_copy("MailServer starts with smtps://, so MailTLS can only be implicit");
    if (!route->tls_is_given && route->server != NULL &&
        (route->server_is_smtps || port_of(route->server) == IMPLICIT_TLS_PORT))
        route->tls = MAIL_IMPLICIT_TLS;
    if (has_password && route->tls == MAIL_NO_TLS && !route->password_in_clear)
        return text_copy("with MailTLS = none anyone on the way could read the password; use TLS, "
                         "or allow that with PasswordInClear = true");
    return NULL;
}

void alert_route_init(struct alert_route *route)
{
    *route = (struct alert_route){.tls = MAIL_STARTTLS, .seconds = DEFAULT_SECONDS};
}

void alert_route_release(struct alert_route *route)
{
    names_release(&route->recipients);
    names_release(&route->sender);
}
