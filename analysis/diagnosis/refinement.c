/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/refinement.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "base/text.h"

enum {
    LONGEST_PATH = 32
};

struct weights refinement_base_weights(const struct refinement *refinement)
{
    const struct profile *profile = refinement->selection.profile;
    const struct time_breakdown *breakdown = refinement->diagnosis->breakdown;
    struct weights weights = weights_of_metric(profile, "Ir");
    uint32_t instructions = names_find(&profile->metrics, "Ir");
    if (profile == breakdown->profile &&
        (instructions == NOT_FOUND || breakdown->work.of[instructions] == 0)) {
        weights = (struct weights){0};
        weights_add(&weights, &breakdown->work, 1 / CYCLE_SECONDS);
    }
    return weights;
}

const char *refinement_name(const struct refinement *refinement, uint32_t function)
{
    char *name = short_name(profile_function(refinement->selection.profile, function).name,
                            SHORT_NAME_WIDTH);
    /* Without the version of a symbol. */
    const char *kept = diagnosis_text(refinement->diagnosis, "%.*s", (int)strcspn(name, "@"), name);
    free(name);
    return kept;
}

static const char *keep_if_known(struct diagnosis *diagnosis, const char *text)
{
    return text != NULL && text[0] != '\0' && !text_equal(text, NAME_UNKNOWN)
               ? diagnosis_text(diagnosis, "%s", text)
               : NULL;
}

/* From the component's node, or else from the root, by the costliest caller of each. */
static void find_call_path(struct finding *finding, const struct profile *profile,
                           const struct ownership *ownership, uint32_t place)
{
    const char *names[LONGEST_PATH];
    size_t count = 0;
    for (; place != NOT_FOUND && count < LONGEST_PATH; place = ownership->items[place].caller) {
        struct function function = profile_function(profile, ownership->items[place].function);
        if (!function_is_code(function))
            break;
        names[count++] = function.name;
        if (text_equal(function.name, "main"))
            break;
    }
    while (count > 0)
        names_add(&finding->path, names[--count]);
}

void refinement_locate(const struct refinement *refinement, struct finding *finding,
                       const struct ownership *ownership, uint32_t place,
                       const struct weights *weights)
{
    struct diagnosis *diagnosis = refinement->diagnosis;
    const struct owner *owner = &ownership->items[place];
    const struct profile *profile = refinement->selection.profile;
    struct function function = profile_function(profile, owner->function);
    struct source_line line = selection_costliest_line(refinement->selection, owner->function,
                                                       weights, owner->self < owner->own / 2);
    finding->function = diagnosis_text(diagnosis, "%s", function.name);
    finding->object = keep_if_known(diagnosis, function.object);
    finding->source = keep_if_known(diagnosis, line.file != NULL ? line.file : function.file);
    finding->line = finding->source != NULL ? line.line : 0;
    find_call_path(finding, profile, ownership, place);
}
