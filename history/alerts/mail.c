/* SPDX-License-Identifier: MIT */
/* An alert by SMTP. libcurl encodes the body, and doubles a dot that would end the message. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "history/alerts/channels.h"
#include "history/alerts/message.h"
#include "history/alerts/transfer.h"

enum {
    FIRST_SMTP_REFUSAL = 400
};

struct mail {
    const struct alert_route *route;
    struct curl_slist *headers;
    char *body;
};

static struct curl_slist *make_headers(const struct alert_route *route, const char *subject)
{
    struct timespec now = {0};
    struct tm parts = {0};
    char date[sizeof "Mon, 31 Jan 2000 23:59:59 +0000"] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S +0000", &parts);

    const char *sender = route->sender.texts[0];
    char *recipients = names_join(&route->recipients, ",\r\n ");
    char *safe_subject = message_subject(subject);
    struct curl_slist *headers = NULL;
    transfer_list_add(&headers, text_format("Date: %s", date));
    transfer_list_add(&headers, text_format("From: %s", sender));
    transfer_list_add(&headers, text_format("To: %s", recipients));
    transfer_list_add(&headers, text_format("Subject: %s", safe_subject));
    transfer_list_add(&headers,
                      text_format("Message-ID: <algprof.%lld.%ld.%ld%s>", (long long)now.tv_sec,
                                  now.tv_nsec, (long)getpid(), strchr(sender, '@')));
    /* So that no automatic reply answers it. */
    transfer_list_add(&headers, text_copy("Auto-Submitted: auto-generated"));
    free(safe_subject);
    free(recipients);
    return headers;
}

static curl_mime *attach_body(struct transfer *transfer, const char *body)
{
    curl_mime *mime = curl_mime_init(transfer->curl);
    curl_mimepart *part = curl_mime_addpart(mime);
    transfer_note(transfer, curl_mime_data(part, body, CURL_ZERO_TERMINATED));
    transfer_note(transfer, curl_mime_type(part, "text/plain; charset=UTF-8"));
    transfer_note(transfer, curl_mime_encoder(part, "quoted-printable"));
    TRANSFER_SET(transfer, CURLOPT_MIMEPOST, mime);
    return mime;
}

static char *explain(const struct transfer *transfer)
{
    if (transfer->result == CURLE_USE_SSL_FAILED)
        return text_copy("the server does not offer STARTTLS; see MailTLS");
    if (transfer->result == CURLE_LOGIN_DENIED)
        return text_copy("the server did not accept MailUser and MailPassword");
    if (transfer->reply >= FIRST_SMTP_REFUSAL)
        return text_format("the server refused it with code %ld", transfer->reply);
    return transfer_failure(transfer);
}

/* NULL, or the cause. `bad_envelope` tells whether it was refused before any of it was sent. */
static char *send_mail(const struct mail *mail, char *const *recipients, size_t count,
                       bool *bad_envelope)
{
    const struct alert_route *route = mail->route;
    struct curl_slist *envelope = NULL;
    for (size_t i = 0; i < count; i++)
        transfer_list_add(&envelope, text_format("<%s>", recipients[i]));
    char *url =
        text_format("%s://%s", route->tls == MAIL_IMPLICIT_TLS ? "smtps" : "smtp", route->server);

    struct transfer transfer;
    transfer_start(&transfer, route, url);
    TRANSFER_SET(&transfer, CURLOPT_USE_SSL,
                 (long)(route->tls == MAIL_NO_TLS ? CURLUSESSL_NONE : CURLUSESSL_ALL));
    if (route->user != NULL) {
        TRANSFER_SET(&transfer, CURLOPT_USERNAME, route->user);
        TRANSFER_SET(&transfer, CURLOPT_PASSWORD, route->password);
    }
    TRANSFER_SET(&transfer, CURLOPT_MAIL_FROM, route->sender.texts[0]);
    TRANSFER_SET(&transfer, CURLOPT_MAIL_RCPT, envelope);
    TRANSFER_SET(&transfer, CURLOPT_HTTPHEADER, mail->headers);
    curl_mime *mime = attach_body(&transfer, mail->body);

    char *cause = transfer_perform(&transfer) ? NULL : explain(&transfer);
    *bad_envelope = transfer.result == CURLE_SEND_ERROR && transfer.reply >= FIRST_SMTP_REFUSAL;
    transfer_release(&transfer);
    curl_mime_free(mime);
    free(url);
    curl_slist_free_all(envelope);
    return cause;
}

/* So that the address of someone who has left does not keep the alert from the others. */
static void send_to_each(const struct mail *mail, struct names *failures)
{
    const struct names *recipients = &mail->route->recipients;
    for (size_t i = 0; i < recipients->count; i++) {
        bool bad_envelope = false;
        char *cause = send_mail(mail, &recipients->texts[i], 1, &bad_envelope);
        if (cause != NULL)
            names_add_format(failures, "%s, for %s: %s", mail->route->server, recipients->texts[i],
                             cause);
        free(cause);
    }
}

const char *alert_mail_obstacle(void)
{
    for (const char *const *name = curl_version_info(CURLVERSION_NOW)->protocols; *name; name++) {
        if (strcmp(*name, "smtp") == 0)
            return NULL;
    }
    return "this system's libcurl has no SMTP; on AlmaLinux, 'dnf swap libcurl-minimal libcurl' "
           "installs one that has, and a Webhook works with either";
}

void alert_by_mail(const struct alert_route *route, const struct alert *alert,
                   struct names *failures)
{
    if (alert_mail_obstacle() != NULL) {
        names_add(failures, alert_mail_obstacle());
        return;
    }
    struct mail mail = {route, make_headers(route, alert->subject),
                        message_lines(alert->text, "\r\n")};
    bool bad_envelope = false;
    char *cause = send_mail(&mail, route->recipients.texts, route->recipients.count, &bad_envelope);
    if (bad_envelope && route->recipients.count > 1)
        send_to_each(&mail, failures);
    else if (cause != NULL)
        names_add_format(failures, "%s: %s", route->server, cause);
    free(cause);
    free(mail.body);
    curl_slist_free_all(mail.headers);
}
