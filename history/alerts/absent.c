/* SPDX-License-Identifier: MIT */
/* The channels of a build without libcurl. */
#include "base/memory.h"
#include "history/alerts/channels.h"

const char *alert_mail_obstacle(void)
{
    return NULL;
}

void alert_by_mail(const struct alert_route *route, const struct alert *alert,
                   struct names *failures)
{
    (void)route;
    (void)alert;
    names_add(failures, ALERTS_ABSENT);
}

void alert_by_webhook(const struct alert_route *route, const struct alert *alert,
                      struct names *failures)
{
    alert_by_mail(route, alert, failures);
}
