/* SPDX-License-Identifier: MIT */
#include "cli/commands/predict/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/trial_path.h"
#include "dumps/model/limits.h"

#define COMMAND "predict"
#define LONGEST_NS 1e15

static void print_help(void)
{
    printf("usage: algprof predict [WHAT-IF]... [OPTION]... DIRECTORY\n\n"
           "Predicts how long a job would take after a change, by replaying a run that was made\n"
           "with 'algprof run --native -s native.Timeline=yes'. Without a what-if, it ranks the\n"
           "components by what moving or spreading each would save.\n\n"
           "What if (they combine, and the first two may be repeated):\n"
           "  --move COMPONENT    its work were done by the thread or rank that waits for it\n"
           "  --spread COMPONENT  its work were shared out evenly\n"
           "  --place LIST        the ranks, in turn, ran on these processors, such as 0,0,1,1\n"
           "  --processors N      the ranks, in blocks, or the threads shared N processors\n"
           "  --latency TIME      a message took this long to arrive, such as 50us\n"
           "  --bandwidth RATE    and travelled at this rate, such as 10GB/s or 1Gbit/s\n\n"
           "Options:\n"
           "  --waits COMPONENT   its own time is waiting for other threads; may be repeated\n"
           "  --cpu-time          leave out time off the CPU, as after a run on too few cores\n"
           "  --process PID       replay this process (default: the ranks, or the longest)\n"
           "  --top N             show N components; 0 is all (default: %d)\n"
           "  --all               rank every component, however long that takes\n"
           "  --json              for programs\n",
           QUERY_DEFAULT_ROWS);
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

static int take_latency(struct predict_request *request, const char *text)
{
    static const struct unit units[] = {
        {"ns", 1}, {"us", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6}, {"s", 1e9},
    };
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

static int take_bandwidth(struct predict_request *request, const char *text)
{
    static const char prefixes[] = "KMGTkmgt";
    static const struct unit units[] = {
        {"", 1},          {"B", 1},       {"B/s", 1},     {"bit", 0.125},
        {"bit/s", 0.125}, {"b/s", 0.125}, {"bps", 0.125},
    };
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

static int take_places(struct predict_request *request, const char *text)
{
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

static int take_count(uint64_t *count, const char *option, const char *text)
{
    if (text_to_number(text, count) && *count > 0 && *count <= LIMIT_WORKER_ID)
        return KEEP_GOING;
    return usage_error(COMMAND, "%s needs a number from 1 to %d, not '%s'", option, LIMIT_WORKER_ID,
                       text);
}

static void note_change(struct predict_request *request, const char *option)
{
    char *words = text_format("%s %s", option, optarg);
    names_add(&request->changes, words);
    free(words);
}

static int take_what_if(struct predict_request *request, int option, char **argv)
{
    switch (option) {
    case 'M':
    case 'S':
        note_change(request, option == 'M' ? "--move" : "--spread");
        names_add(option == 'M' ? &request->moved : &request->spread, optarg);
        return KEEP_GOING;
    case 'P':
        note_change(request, "--place");
        return take_places(request, optarg);
    case 'N':
        note_change(request, "--processors");
        return take_count(&request->processors, "--processors", optarg);
    case 'L':
        note_change(request, "--latency");
        return take_latency(request, optarg);
    case 'B':
        note_change(request, "--bandwidth");
        return take_bandwidth(request, optarg);
    default:
        return query_take_option(&request->query, option, argv);
    }
}

static int take_option(void *context, int option, char **argv)
{
    struct predict_request *request = context;
    if (option == 'w')
        names_add(&request->waits, optarg);
    else if (option == 'u')
        request->is_cpu_only = true;
    else if (option == 'a')
        request->ranks_all = true;
    else if (option == 'j')
        request->is_json = true;
    else if (option == 'p')
        return take_count(&request->pid, "--process", optarg);
    else
        return take_what_if(request, option, argv);
    return KEEP_GOING;
}

int predict_request_parse(struct predict_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"move", required_argument, NULL, 'M'},
        {"spread", required_argument, NULL, 'S'},
        {"place", required_argument, NULL, 'P'},
        {"processors", required_argument, NULL, 'N'},
        {"latency", required_argument, NULL, 'L'},
        {"bandwidth", required_argument, NULL, 'B'},
        {"waits", required_argument, NULL, 'w'},
        {"cpu-time", no_argument, NULL, 'u'},
        {"process", required_argument, NULL, 'p'},
        {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},
        OPTION_TOP,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    *request =
        (struct predict_request){.query = query_for(COMMAND), .latency = NAN, .per_byte = NAN};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (argc - optind != 1)
        return usage_error(COMMAND, "give one run directory");
    if (path_is_trial(argv[optind]))
        return usage_error(COMMAND, "give the run's directory: a stored trial has no timeline");
    if (request->processors > 0 && request->place_count > 0)
        return usage_error(COMMAND, "give only one of --place and --processors");
    request->path = argv[optind];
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
