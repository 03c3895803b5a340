/* SPDX-License-Identifier: MIT */
/*
 * The lines on which calls are made. A site is a source line in one function's machine code,
 * together with the inlined call that the line is part of. Two tables of a profile refer to sites,
 * and the subject of both is the function that has the machine code:
 *
 * BY_CALL_SITE is BY_CALL split by site. Its detail is pair_of(site, callee), and its count and
 * self cost are those of the calls. As in BY_CALL, a recursive call has no cost. Where the caller
 * is a component's node, the site is in the function that opened the hook. A profile that does not
 * know the lines of its calls, such as TAU's, has no entries.
 *
 * BY_INLINED_SITE is the part of BY_SOURCE that is inlined code, split by site. Its detail is the
 * site, and it has self costs alone.
 *
 * From a site's inlining, the parents lead out to the line in the function's own source.
 */
#ifndef ALGPROF_DUMPS_MODEL_SITES_H
#define ALGPROF_DUMPS_MODEL_SITES_H

#include "dumps/model/inlining.h"

struct site {
    uint32_t file; /* a name */
    uint32_t line; /* 0 if it is not known */
    uint32_t inlining;
};

/* Its number, new or old. */
static inline uint32_t site_add(struct profile *profile, struct site site)
{
    return table_intern(&profile->sites, (struct key){site.inlining, site.file, site.line});
}

static inline struct site site_at(const struct profile *profile, uint32_t number)
{
    struct key key = table_at(&profile->sites, number)->key;
    return (struct site){key.subject, (uint32_t)key.detail, key.group};
}

#endif
