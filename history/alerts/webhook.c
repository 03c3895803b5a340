/* SPDX-License-Identifier: MIT */
/* An alert as a POST of JSON. A chat shows its "text"; the other keys are for programs. */
#include <jansson.h>
#include <stdlib.h>

#include "base/memory.h"
#include "history/alerts/channels.h"
#include "history/alerts/message.h"
#include "history/alerts/transfer.h"

enum {
    WEBHOOK_FORMAT_VERSION = 1,
    HTTP_SUCCESS_CLASS = 2,
    HTTP_REDIRECTION_CLASS = 3,
};

static char *make_body(const struct alert *alert)
{
    char *text = message_for_chat(alert->subject, alert->text);
    char *subject = message_lines(alert->subject, " ");
    char *markdown = message_lines(alert->markdown, "\n");
    json_t *verdict = alert->json != NULL ? json_loads(alert->json, 0, NULL) : NULL;
    json_t *object = json_pack("{si ss ss ss so?}", "format", WEBHOOK_FORMAT_VERSION, "text", text,
                               "subject", subject, "markdown", markdown, "verdict", verdict);
    char *body = json_dumps(object, JSON_COMPACT);
    if (body == NULL)
        memory_exhausted();
    json_decref(object);
    free(markdown);
    free(subject);
    free(text);
    return body;
}

void alert_by_webhook(const struct alert_route *route, const struct alert *alert,
                      struct names *failures)
{
    char *body = make_body(alert);
    struct curl_slist *headers = NULL;
    transfer_list_add(&headers, text_copy("Content-Type: application/json"));
    /* libcurl would wait a second for permission to send a large body. */
    transfer_list_add(&headers, text_copy("Expect:"));

    struct transfer transfer;
    transfer_start(&transfer, route, route->webhook);
    TRANSFER_SET(&transfer, CURLOPT_USERAGENT, "algprof/" PACKAGE_VERSION);
    TRANSFER_SET(&transfer, CURLOPT_HTTPHEADER, headers);
    TRANSFER_SET(&transfer, CURLOPT_POSTFIELDS, body);
    if (!transfer_perform(&transfer))
        names_take(failures, transfer_failure(&transfer));
    else if (transfer.reply / 100 != HTTP_SUCCESS_CLASS)
        names_add_format(failures, "the server answered with status %ld%s", transfer.reply,
                         transfer.reply / 100 == HTTP_REDIRECTION_CLASS
                             ? ", and a redirection is not followed"
                             : "");
    transfer_release(&transfer);
    curl_slist_free_all(headers);
    free(body);
}
