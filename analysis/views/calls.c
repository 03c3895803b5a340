/* SPDX-License-Identifier: MIT */
#include "analysis/views/calls.h"

const struct view_kind calls_callers = {.name = "caller",
                                        .dimension = BY_CALL,
                                        .fields = {"object", "file"},
                                        .describe = view_describe_function};

const struct view_kind calls_callees = {.name = "callee",
                                        .dimension = BY_CALL,
                                        .fields = {"object", "file"},
                                        .describe = view_describe_function};

void calls_view_build(struct view *view, const struct profile *profile,
                      const struct view_kind *kind, const struct table *functions, size_t metric)
{
    const struct table *calls = &profile->costs[BY_CALL];
    struct table neighbours = {.width = calls->width};
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        uint32_t caller = call->key.subject;
        uint32_t callee = (uint32_t)call->key.detail;
        struct key near = {.subject = kind == &calls_callers ? callee : caller};
        struct key far = {call->key.group, kind == &calls_callers ? caller : callee, 0};
        bool is_between_overloads =
            caller != callee &&
            table_find(functions, (struct key){.subject = far.subject}) != NOT_FOUND;
        if (table_find(functions, near) != NOT_FOUND && !is_between_overloads &&
            (call->count != 0 || !costs_are_zero(call->self, calls->width)))
            table_add(&neighbours, far, call->count, call->self, NULL);
    }
    view_build_from(view, profile, kind, &neighbours, metric);
    table_release(&neighbours);
}
