/* SPDX-License-Identifier: MIT */

#include "base/memory.h"
#include "history/alerts/channels.h"

struct channel {
    const char *name;
    alert_channel *deliver;
    enum alert_key first_key; /* which turns it on; the keys up to the last are its own */
    enum alert_key last_key;
};

static char *find_route(struct alert_route *route, const struct alert_settings *settings,
                        const struct channel *channel)
{
    char *problem = NULL;
    for (enum alert_key key = 0; key < ALERT_KEY_COUNT && problem == NULL; key++) {
        bool is_own = key >= channel->first_key && key <= channel->last_key;
        if (is_own || key == ALERT_CA_FILE || key == ALERT_TIMEOUT)
            problem = alert_route_resolve(route, settings, key);
    }
    return problem != NULL ? problem : alert_route_choose_tls(route, route->password != NULL);
}

static bool send_by(const struct channel *channel, const struct alert_settings *settings,
                    const struct alert *alert, struct names *failures)
{
    struct names causes = {0};
    struct alert_route route;
    alert_route_init(&route);
    char *problem = find_route(&route, settings, channel);
    if (problem != NULL)
        names_take(&causes, problem);
    else
        channel->deliver(&route, alert, &causes);

    for (size_t i = 0; i < causes.count; i++)
        names_add_format(failures, "cannot send the alert by %s: %s", channel->name,
                         causes.texts[i]);
    bool is_sent = causes.count == 0;
    names_release(&causes);
    alert_route_release(&route);
    return is_sent;
}

bool alerts_send(const struct alert_settings *settings, const struct alert *alert,
                 struct names *failures)
{
    static const struct channel channels[] = {
        {"mail", alert_by_mail, ALERT_MAIL_TO, ALERT_PASSWORD_IN_CLEAR},
        {"webhook", alert_by_webhook, ALERT_WEBHOOK, ALERT_WEBHOOK},
    };
    bool all_are_sent = true;
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        if (settings->values[channels[i].first_key] != NULL)
            all_are_sent &= send_by(&channels[i], settings, alert, failures);
    }
    return all_are_sent;
}
