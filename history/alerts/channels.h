/* SPDX-License-Identifier: MIT */
/* The ways to deliver an alert. Each adds what failed, without any secret, to `failures`. */
#ifndef ALGPROF_HISTORY_ALERTS_CHANNELS_H
#define ALGPROF_HISTORY_ALERTS_CHANNELS_H

#include "history/alerts/values.h"

typedef void alert_channel(const struct alert_route *route, const struct alert *alert,
                           struct names *failures);

alert_channel alert_by_mail;
alert_channel alert_by_webhook;

/* Why the libcurl in use can send no mail, or NULL. */
const char *alert_mail_obstacle(void);

#endif
