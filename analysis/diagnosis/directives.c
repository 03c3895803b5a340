/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/directives.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static const char *keep(struct directives *directives, const char *text)
{
    return text != NULL ? names_keep(&directives->texts, text) : NULL;
}

void directives_add(struct directives *directives, struct former former)
{
    former.focus = names_keep(&directives->significant, former.focus);
    former.evidence_path = keep(directives, former.evidence_path);
    former.command = keep(directives, former.command);
    directives->formers = memory_extend(directives->formers, directives->count, sizeof former);
    directives->formers[directives->count++] = former;
}

void directives_release(struct directives *directives)
{
    free(directives->formers);
    names_release(&directives->significant);
    names_release(&directives->texts);
}

bool directives_name(const struct directives *directives, const char *focus)
{
    for (size_t i = 0; i < directives->count; i++) {
        if (text_equal(directives->formers[i].focus, focus))
            return true;
    }
    return false;
}

bool directives_suspect(const struct directives *directives, enum hypothesis why)
{
    for (size_t i = 0; i < directives->count; i++) {
        enum hypothesis former = directives->formers[i].why;
        if (former == why || (former == SMALL_IO && why == IO_WAIT))
            return true;
    }
    return false;
}

bool directives_prune(const struct directives *directives, const char *focus)
{
    return directives->are_given && !text_equal(focus, FOCUS_ALL_NAME) &&
           names_find(&directives->significant, focus) == NOT_FOUND;
}

const struct former *directives_match(const struct directives *directives, struct former wanted)
{
    const struct former *best = NULL;
    for (size_t i = 0; i < directives->count; i++) {
        const struct former *former = &directives->formers[i];
        if (text_equal(former->focus, wanted.focus) && former->why == wanted.why &&
            former->when == wanted.when &&
            (best == NULL || fabs(former->share - wanted.share) < fabs(best->share - wanted.share)))
            best = former;
    }
    return best;
}
