/* SPDX-License-Identifier: MIT */
/* The data of a scaling study's page. script/scaling_page.js describes it. */
#include "cli/render/scaling.h"
#include "base/message.h"
#include "cli/html/html.h"
#include "cli/html/page.h"
#include "dumps/read/pascal.h"

enum {
    MOST_CELLS = 20000,
    FEWEST_COMPONENTS = 20,
};

static json_t *json_of_causes(void)
{
    json_t *causes = json_array();
    for (size_t i = 0; i < CAUSE_COUNT; i++)
        json_array_append_new(
            causes, json_pack("{ssss}", "key", cause_names[i].key, "title", cause_names[i].title));
    return causes;
}

bool html_write_scaling(struct html_request request, const struct scaling *scaling, uint32_t region,
                        const char *command)
{
    /* As after `--html *.json`. */
    if (pascal_recognises(request.output)) {
        say("%s holds JSON, so it is not replaced; --html takes the name of the page",
            request.output);
        return false;
    }
    size_t most = FEWEST_COMPONENTS + MOST_CELLS / scaling->point_count;
    for (size_t i = most; i < scaling->region_count; i++)
        most = scaling->regions[i] == region ? i + 1 : most;

    struct html_page page;
    page_start(&page, "scaling", &(struct names){0}, 0);
    page_set_title(&page, request.paths, request.path_count, ", ");
    json_object_update_new(page.data, json_of_scaling(scaling, most));
    page_set(&page, "causes", json_of_causes());
    page_set(&page, "command", json_of_text(command != NULL ? command : ""));
    page_set(&page, "chosen",
             region != REGION_JOB ? json_of_text(scaling->study->regions.texts[region])
                                  : json_null());
    page_omit_rows(&page, most, scaling->region_count - (scaling->regions[0] == REGION_JOB),
                   "components, the shortest");
    return page_finish(&page, request.output);
}
