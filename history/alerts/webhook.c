/* SPDX-License-Identifier: MIT */
/* An alert as a POST of JSON. A chat shows its "text"; the other keys are for programs. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "history/alerts/channels.h"
#include "history/alerts/message.h"
#include "history/alerts/transfer.h"
#include "nolibc/unicode.h"

enum {
    WEBHOOK_FORMAT_VERSION = 1,
    /* The lowest default that Mattermost's MaximumPayloadSizeBytes has had. */
    LARGEST_BODY = 100000,
    HTTP_SUCCESS_CLASS = 2,
    HTTP_REDIRECTION_CLASS = 3,
};

/* A text or a list in the body. */
struct part {
    json_t *value;
    const char *prefix;
    const char *key;
    size_t size;
};

static size_t size_of(const json_t *value)
{
    return json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
}

static void find_largest(json_t *object, const char *prefix, struct part *largest)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        if ((json_is_string(value) || json_is_array(value)) && size_of(value) > largest->size)
            *largest = (struct part){value, prefix, key, size_of(value)};
    }
}

/* Returns how many items of a list, or bytes of a text, have gone from its end. */
static size_t halve(json_t *value)
{
    if (json_is_array(value)) {
        size_t count = json_array_size(value);
        for (size_t i = count; i > count / 2; i--)
            json_array_remove(value, i - 1);
        return count - count / 2;
    }
    size_t length = json_string_length(value);
    size_t kept = algprof_utf8_cut(json_string_value(value), length / 2);
    if (json_string_setn(value, json_string_value(value), kept) != 0)
        memory_exhausted();
    return length - kept;
}

/* The parts are few, so the largest is never as short as "text", which is cut already. */
static void fit(json_t *body)
{
    json_t *omitted = json_object();
    while (size_of(body) > LARGEST_BODY) {
        struct part largest = {0};
        find_largest(body, "", &largest);
        find_largest(json_object_get(body, "verdict"), "verdict.", &largest);
        char *name = text_format("%s%s", largest.prefix, largest.key);
        json_int_t count =
            json_integer_value(json_object_get(omitted, name)) + (json_int_t)halve(largest.value);
        if (json_object_set_new(omitted, name, json_integer(count)) != 0 ||
            json_object_set(body, "omitted", omitted) != 0)
            memory_exhausted();
        free(name);
    }
    json_decref(omitted);
}

static char *make_body(const struct alert *alert)
{
    char *text = message_for_chat(alert->subject, alert->text);
    char *subject = message_lines(alert->subject, " ");
    char *markdown = message_lines(alert->markdown, "\n");
    json_t *verdict = alert->json != NULL ? json_loads(alert->json, 0, NULL) : NULL;
    json_t *object = json_pack("{si ss ss ss so?}", "format", WEBHOOK_FORMAT_VERSION, "text", text,
                               "subject", subject, "markdown", markdown, "verdict", verdict);
    fit(object);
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
