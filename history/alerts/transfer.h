/* SPDX-License-Identifier: MIT */
/* One exchange with a server, through libcurl: time limit, certificates and errors. */
#ifndef ALGPROF_HISTORY_ALERTS_TRANSFER_H
#define ALGPROF_HISTORY_ALERTS_TRANSFER_H

#include <curl/curl.h>

#include "history/alerts/values.h"

struct transfer {
    const struct alert_route *route;
    CURL *curl;
    CURLcode result; /* the first failure */
    long reply;      /* the server's last status code, or 0 */
};

/* If libcurl refuses an option, the transfer is not made, since the option may protect it. */
#define TRANSFER_SET(transfer, option, value) \
    transfer_note(transfer, curl_easy_setopt((transfer)->curl, option, value))

/* The caller makes sure of the URL's scheme. No redirection is followed. */
void transfer_start(struct transfer *transfer, const struct alert_route *route, const char *url);
void transfer_note(struct transfer *transfer, CURLcode result);
bool transfer_perform(struct transfer *transfer);
/* Why it failed, with no part of the URL and none of the server's words. The caller frees it. */
char *transfer_failure(const struct transfer *transfer);
void transfer_release(struct transfer *transfer);

/* Takes over the line. */
void transfer_list_add(struct curl_slist **list, char *line);

#endif
