/* SPDX-License-Identifier: MIT */
#include "history/alerts/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* libcurl would print the answer among our own output. */
static size_t discard(const char *bytes, size_t size, size_t count, void *unused)
{
    (void)bytes;
    (void)unused;
    return size * count;
}

void transfer_note(struct transfer *transfer, CURLcode result)
{
    if (transfer->result == CURLE_OK)
        transfer->result = result;
}

void transfer_start(struct transfer *transfer, const struct alert_route *route, const char *url)
{
    *transfer = (struct transfer){.route = route, .curl = curl_easy_init()};
    if (transfer->curl == NULL)
        transfer->result = CURLE_FAILED_INIT;
    TRANSFER_SET(transfer, CURLOPT_URL, url);
    TRANSFER_SET(transfer, CURLOPT_TIMEOUT, route->seconds);
    TRANSFER_SET(transfer, CURLOPT_FORBID_REUSE, 1L);
    TRANSFER_SET(transfer, CURLOPT_WRITEFUNCTION, (curl_write_callback)discard);
    if (route->ca_file != NULL) {
        TRANSFER_SET(transfer, CURLOPT_CAINFO, route->ca_file);
        /* The system's authorities would be trusted too. Not every TLS library has this option. */
        (void)curl_easy_setopt(transfer->curl, CURLOPT_CAPATH, (char *)NULL);
    }
}

bool transfer_perform(struct transfer *transfer)
{
    if (transfer->result != CURLE_OK)
        return false;
    transfer->result = curl_easy_perform(transfer->curl);
    if (curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &transfer->reply) != CURLE_OK)
        transfer->reply = 0;
    return transfer->result == CURLE_OK;
}

char *transfer_failure(const struct transfer *transfer)
{
    long number = 0;
    switch (transfer->result) {
    case CURLE_OPERATION_TIMEDOUT:
        return text_format("no answer within the Timeout of %ld s", transfer->route->seconds);
    case CURLE_PEER_FAILED_VERIFICATION:
        return text_copy("the server's certificate is not trusted, has expired or is for another "
                         "host; CAFile names an authority of your own");
    case CURLE_SSL_CACERT_BADFILE:
        return text_format("cannot read certificates from %s", transfer->route->ca_file != NULL
                                                                   ? transfer->route->ca_file
                                                                   : "the system's file");
    case CURLE_COULDNT_CONNECT:
        if (curl_easy_getinfo(transfer->curl, CURLINFO_OS_ERRNO, &number) == CURLE_OK && number)
            return text_format("cannot connect: %s", strerror((int)number));
        break;
    default:
        break;
    }
    return text_copy(curl_easy_strerror(transfer->result));
}

void transfer_release(struct transfer *transfer)
{
    curl_easy_cleanup(transfer->curl);
}

void transfer_list_add(struct curl_slist **list, char *line)
{
    *list = curl_slist_append(*list, line);
    if (*list == NULL)
        memory_exhausted();
    free(line);
}
