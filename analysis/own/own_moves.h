/* SPDX-License-Identifier: MIT */
/* What the exact and the estimated way to move costs to own code have in common. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_MOVES_H
#define ALGPROF_ANALYSIS_OWN_OWN_MOVES_H

#include "analysis/own/own_line.h"
#include "dumps/model/sites.h"

/*
 * A profile's self costs, each under its whole site. The group and subject are as in BY_SOURCE.
 * Where a profile has no lines, each function has line 0 of its file. The caller releases it.
 */
struct table self_sites_of(const struct profile *profile);
struct site self_site_at(const struct profile *profile, struct key key);
struct key self_site_key(struct profile *profile, uint32_t group, uint32_t function,
                         struct site site);

struct own_moves {
    struct table taken; /* group, subject: as in BY_FUNCTION. From its lines that are not own */
    struct table given; /* keys as in self_sites_of() */
    /* Afterwards: BY_FUNCTION, BY_WORKER, BY_CALL and BY_CALL_SITE. They know no recursion, so
     * only their self costs, and the entries of the functions in `changed`, are to be used. */
    struct table costs[DIMENSION_COUNT];
    struct table changed; /* subject: a function whose inclusive cost is no longer the same */
};

void own_moves_init(struct own_moves *moves, size_t width);
void own_moves_release(struct own_moves *moves);
/* Whether the function is in `changed`. */
bool own_moves_affect(const struct own_moves *moves, uint32_t function);

/* Of `profile->library_calls`. */
struct key library_call_key(struct profile *profile, uint32_t group, struct own_line line,
                            bool is_inlined);

/*
 * Shares each amount among the parts for which `whole_of` gives its key, in proportion to their
 * self costs. Returns the shares under the parts' keys. What has no parts stays in `amounts`.
 */
struct table amounts_share(struct table *amounts, const struct table *parts,
                           struct key (*whole_of)(struct key part));
/* Two such functions. The second is from BY_CALL_SITE to BY_CALL. */
struct key key_without_detail(struct key key);
struct key key_without_site(struct key key);

#endif
