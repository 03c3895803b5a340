/* SPDX-License-Identifier: MIT */
#include "cli/commands/predict/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/common/trial_path.h"
#include "dumps/model/limits.h"

#define COMMAND "predict"
#define LONGEST_NS 1e15

enum work_change {
    MOVE,
    SPREAD,
};

/* Every what-if option starts with this. Their place is the whole request. */
static struct predict_request *note_change(void *place, const struct given_option *given)
{
    struct predict_request *request = place;
    names_add_format(&request->changes, "%s %s", given->name, given->value);
    return request;
}

static int take_component(void *place, const struct given_option *given)
{
    struct predict_request *request = note_change(place, given);
    return take_distinct(given->option->variant == MOVE ? &request->moved : &request->spread,
                         given);
}

static int take_processors(void *place, const struct given_option *given)
{
    struct predict_request *request = note_change(place, given);
    return take_count(&request->processors, given);
}

struct unit {
    const char *name;
    double factor;
};

/* NAN unless it is one of them. */
static double factor_of(const char *name, const struct unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(name, units[i].name))
            return units[i].factor;
    }
    return NAN;
}

static int take_latency(void *place, const struct given_option *given)
{
    static const struct unit units[] = {
        {"ns", 1}, {"us", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6}, {"s", 1e9},
    };
    struct predict_request *request = note_change(place, given);
    const char *text = given->value;
    char *unit = NULL;
    double number = strtod(text, &unit);
    request->latency = text_equal(text, "0")
                           ? 0
                           : number * factor_of(unit + strspn(unit, " "), units, COUNT_OF(units));
    if (unit > text && request->latency >= 0 && request->latency <= LONGEST_NS)
        return KEEP_GOING;
    return usage_error(COMMAND, "--latency needs a time in ns, us, ms or s, such as 50us, not '%s'",
                       text);
}

static int take_bandwidth(void *place, const struct given_option *given)
{
    static const char prefixes[] = "KMGTkmgt";
    static const struct unit units[] = {
        {"", 1},          {"B", 1},       {"B/s", 1},     {"bit", 0.125},
        {"bit/s", 0.125}, {"b/s", 0.125}, {"bps", 0.125},
    };
    struct predict_request *request = note_change(place, given);
    const char *text = given->value;
    char *unit = NULL;
    double rate = strtod(text, &unit);
    unit += strspn(unit, " ");
    if (*unit != '\0' && strchr(prefixes, *unit) != NULL)
        rate *= pow(1000, (double)(1 + (strchr(prefixes, *unit++) - prefixes) % 4));
    rate *= factor_of(unit, units, COUNT_OF(units));
    if (rate >= 1) {
        request->per_byte = 1e9 / rate;
        return KEEP_GOING;
    }
    return usage_error(COMMAND, "--bandwidth needs a rate, such as 10GB/s or 1Gbit/s, not '%s'",
                       text);
}

static int take_places(void *place, const struct given_option *given)
{
    struct predict_request *request = note_change(place, given);
    const char *text = given->value;
    char *copy = text_copy(text);
    bool ok = true;
    request->places = memory_resize(request->places, strlen(text) + 1, sizeof *request->places);
    request->place_count = 0;
    for (char *rest = copy; ok && rest != NULL;)
        ok =
            text_to_number(text_trim(strsep(&rest, ",")), &request->places[request->place_count++]);
    free(copy);
    if (ok)
        return KEEP_GOING;
    return usage_error(COMMAND, "--place needs numbers of processors, such as 0,0,1,1, not '%s'",
                       text);
}

#define AT(field) offsetof(struct predict_request, field)

const struct command_option predict_option_table[] = {
    {"move", "COMPONENT", take_component, .variant = MOVE,
     .heading = "Each WHAT-IF is a change to try, and they can be combined:",
     .help = "give its work to the thread or rank that waits for it; may be repeated",
     .manual = "That thread or rank does the work before it starts to wait."},
    {"spread", "COMPONENT", take_component, .variant = SPREAD,
     .help = "share its work evenly among the threads or ranks; may be repeated"},
    {"place", "LIST", take_places,
     .help = "give the processor of each rank in turn, such as 0,0,1,1",
     .manual = "A short list is repeated. Ranks on one processor share it, and messages between "
               "them take no time."},
    {"processors", "N", take_processors, .most = LIMIT_WORKER_ID,
     .help = "make the ranks, or the threads of a single process, share N processors",
     .manual = "Each processor gets a block of consecutive ranks."},
    {"latency", "TIME", take_latency, .help = "give the network this latency, such as 50us",
     .manual = "The unit is ns, us, ms or s."},
    {"bandwidth", "RATE", take_bandwidth,
     .help = "give the network this bandwidth, such as 10GB/s or 1Gbit/s",
     .manual = "K, M, G and T are powers of 1,000."},

    {"waits", "COMPONENT", take_distinct, AT(waits), .heading = "Other options:",
     .help = "treat its self time as waiting for other threads; may be repeated",
     .manual = "Use this for a hook around a barrier or a join."},
    {"cpu-time", NULL, take_flag, AT(is_cpu_only),
     .help = "leave out time off the CPU; use this after a run on too few cores"},
    {"process", "PID", take_count, AT(pid), .most = LIMIT_WORKER_ID,
     .help = "replay this process (default: the MPI ranks, or else the longest process that has "
             "hooks)"},
    {"top", "N", take_number, AT(query.top), .initial = QUERY_DEFAULT_ROWS,
     .help = "show N components; 0 shows all"},
    {"all", NULL, take_flag, AT(ranks_all), .help = "try every component, however long that takes",
     .manual = "Otherwise, if trying them all would take long, those with the least work are left "
               "out, with a note."},
    {"json", NULL, take_flag, AT(is_json), .help = "print JSON"},
    {0},
};

int predict_request_parse(struct predict_request *request, int argc, char **argv)
{
    *request = (struct predict_request){.latency = NAN, .per_byte = NAN};
    struct operands paths;
    int status = options_parse(&command_predict, request, argc, argv, &paths);
    if (status != KEEP_GOING)
        return status;
    if (paths.count != 1)
        return usage_error(COMMAND, "give one run directory");
    request->path = paths.words[0];
    if (path_is_trial(request->path))
        return usage_error(COMMAND, "give the run's directory: a stored trial has no timeline");
    if (request->processors > 0 && request->place_count > 0)
        return usage_error(COMMAND, "give only one of --place and --processors");
    return KEEP_GOING;
}

void predict_request_release(struct predict_request *request)
{
    names_release(&request->waits);
    names_release(&request->changes);
    names_release(&request->moved);
    names_release(&request->spread);
    free(request->places);
}
