/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client/backends/profiler.h"

/* Request numbers are only ever added, so a tool of a later version knows all of ours. */
static bool is_running(void)
{
    return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, ALGPROF_REQUEST_HELLO, ALGPROF_PROTOCOL_VERSION, 0, 0,
                                           0, 0) >= ALGPROF_PROTOCOL_VERSION;
}

static bool is_configured(void)
{
    return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, ALGPROF_REQUEST_IS_CONFIGURED, 0, 0, 0, 0, 0) != 0;
}

static int get_text(enum algprof_request_text which, char **text, size_t *size)
{
    size_t capacity = 0;

    /* Another copy of the library may change the text between two requests. */
    for (*text = NULL;;) {
        size_t needed = VALGRIND_DO_CLIENT_REQUEST_EXPR(0, ALGPROF_REQUEST_GET_TEXT, which, *text,
                                                        capacity, 0, 0);
        if (needed > 0 && needed <= capacity) {
            *size = needed - 1;
            return 0;
        }
        free(*text);
        capacity = needed;
        *text = needed > 0 ? calloc(needed, 1) : NULL;
        if (!*text)
            return needed > 0 ? -ENOMEM : -ENOENT;
    }
}

static int set_rules(const struct algprof_selection *selection)
{
    const struct algprof_rules *rules = selection->rules;
    unsigned long reply = VALGRIND_DO_CLIENT_REQUEST_EXPR(
        ALGPROF_REPLY_REFUSED, ALGPROF_REQUEST_SET_RULES, rules->packed, rules->packed_size,
        selection->text, strlen(selection->text), 0);

    if (reply == ALGPROF_REPLY_DONE)
        return 0;
    return reply == ALGPROF_REPLY_BUSY ? -EBUSY : -EPROTO;
}

static bool forward(const struct algprof_call *call)
{
    static const unsigned long kinds[] = {
        [ALGPROF_CALL_BEFORE] = ALGPROF_REQUEST_CALL_BEFORE,
        [ALGPROF_CALL_AFTER] = ALGPROF_REQUEST_CALL_AFTER,
        [ALGPROF_CALL_INCIDENT] = ALGPROF_REQUEST_CALL_INCIDENT,
    };
    unsigned long kind = kinds[call->kind] + (call->has_id ? ALGPROF_REQUEST_CALL_HAS_ID : 0);

    return VALGRIND_DO_CLIENT_REQUEST_EXPR(ALGPROF_REPLY_DONE, ALGPROF_REQUEST_CALL, kind,
                                           call->component, call->hook, call->id,
                                           0) != ALGPROF_REPLY_NEEDS_MATCHES;
}

static void set_matches(const char *component, const uint8_t *matches, size_t size)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_SET_MATCHES, component, matches, size, 0, 0);
}

static void warn(const char *message)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_WARN, message, 0, 0, 0, 0);
}

/* It needs no `pause`: the tool is paused as soon as the library is entered. */
const struct algprof_profiler algprof_tool = {
    .is_running = is_running,
    .get_text = get_text,
    .set_rules = set_rules,
    .call = forward,
    .set_matches = set_matches,
    .warn = warn,
    .is_configured = is_configured,
};
