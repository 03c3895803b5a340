/* SPDX-License-Identifier: MIT */
#include "dumps/read/callgrind_body.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/sites.h"

enum name_kind {
    OBJECT_NAME,
    FILE_NAME,
    FUNCTION_NAME,
};

static const struct place no_callee = {NOT_FOUND, NOT_FOUND, NOT_FOUND};

void body_init(struct body *body, struct part *part)
{
    uint32_t unknown = names_add(&part->profile->names, NAME_UNKNOWN);
    *body = (struct body){.part = part,
                          .position_count = 1,
                          .current = {unknown, unknown, unknown},
                          .inlined_file = unknown,
                          .next_file = NOT_FOUND,
                          .function = NOT_FOUND,
                          .callee = no_callee,
                          .notes_functions = true};
}

void body_release(struct body *body)
{
    table_release(&body->compressed);
    table_release(&body->named);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static bool ends_word(const char *text)
{
    return text != NULL && (*text == '\0' || is_blank(*text));
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    char lower = (char)(c | 0x20);
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a') + 10 : 16;
}

/* Returns the end of a decimal or hexadecimal number, or NULL if there is none that fits. */
static inline const char *parse_number(const char *text, uint64_t *number)
{
    unsigned base = 10;
    if (text[0] == '0' && text[1] == 'x') {
        base = 16;
        text += 2;
    }
    const char *first = text;
    uint64_t value = 0;
    for (unsigned digit = 0; (digit = digit_value(*text)) < base; text++) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return NULL;
    }
    *number = value;
    return text != first ? text : NULL;
}

static const char *parse_cost(const char *text, cost_t *cost)
{
    /* Cachegrind's way to write 0. */
    if (*text == '.')
        return text + 1;
    bool negative = *text == '-';
    uint64_t size = 0;
    const char *end = parse_number(text + negative, &size);
    if (size > INT64_MAX)
        return NULL;
    *cost = negative ? -(cost_t)size : (cost_t)size;
    return end;
}

bool body_parse_costs(const struct part *part, const char *text, cost_t *costs)
{
    memset(costs, 0, part->profile->metrics.count * sizeof *costs);
    for (size_t i = 0; *(text = skip_blanks(text)) != '\0'; i++) {
        if (i == part->columns.count)
            return source_fail(part->source, "more costs than the events: line names");
        const char *end = parse_cost(text, &costs[part->columns.metrics[i]]);
        if (!ends_word(end))
            return source_fail(part->source, "'%.40s' is not a cost", text);
        text = end;
    }
    return true;
}

static const char *parse_position(const char *text, uint64_t *position)
{
    if (*text == '*')
        return text + 1;
    if (*text != '+' && *text != '-')
        return parse_number(text, position);
    uint64_t step = 0;
    const char *end = parse_number(text + 1, &step);
    *position = *text == '+' ? *position + step : *position - step;
    return end;
}

static uint32_t current_function(struct body *body)
{
    if (body->function == NOT_FOUND)
        body->function = profile_add_function(body->part->profile, body->current.object,
                                              body->current.file, body->current.name);
    return body->function;
}

static void add_to_function(struct body *body, uint32_t function, uint64_t calls,
                            const cost_t *self, const cost_t *inclusive)
{
    profile_charge_function(body->part->profile, part_owner(body->part), function, calls, self,
                            inclusive);
}

void body_flush(struct body *body)
{
    struct part *part = body->part;
    size_t width = part->profile->metrics.count;
    if (costs_are_zero(body->unflushed, width))
        return;
    part_add_cost(part, body->unflushed);
    if (profile_keeps(part->profile, BY_INLINE))
        inlining_charge(part->profile,
                        (struct key){profile_group(part->profile, part->component),
                                     current_function(body), part->inlining},
                        body->unflushed);
    if (profile_keeps(part->profile, BY_FUNCTION)) {
        /* Nodes are no rows, so their cost would vanish from the view. */
        if (text_equal(profile_name(part->profile, body->current.object), FORMAT_NODE_OBJECT))
            source_fail(part->source, "the file is corrupt: " FORMAT_NODE_OBJECT " has self cost");
        add_to_function(body, current_function(body), 0, body->unflushed,
                        part->is_own ? NULL : body->unflushed);
    }
    memset(body->unflushed, 0, width * sizeof(cost_t));
}

static uint64_t current_line(const struct body *body)
{
    return body->line_position < body->position_count ? body->positions[body->line_position] : 0;
}

static struct site current_site(const struct body *body, uint32_t inlining)
{
    uint32_t line = current_line(body) <= UINT32_MAX ? (uint32_t)current_line(body) : 0;
    return (struct site){body->inlined_file, line, inlining};
}

/*
 * algprof gives every cost a chain of callers and no cost to a recursive call, so the calls to a
 * function are its inclusive cost. Other writers promise neither: there it is the function's own
 * cost and that of the calls that it makes to others.
 */
static void add_call(struct body *body, const cost_t *costs)
{
    struct part *part = body->part;
    struct place place = body->callee;
    uint32_t callee = profile_add_function(
        part->profile, place.object != NOT_FOUND ? place.object : body->current.object,
        place.file != NOT_FOUND ? place.file : body->inlined_file, place.name);
    uint64_t calls = part->next_call_is_open ? 0 : body->call_count;
    add_to_function(body, callee, calls, NULL, part->is_own ? costs : NULL);
    if (!part->is_own && callee != current_function(body))
        add_to_function(body, current_function(body), 0, NULL, costs);

    /* As in algprof's own dumps, the outer call has the cost of a recursive one. */
    struct key key = {profile_group(part->profile, part->component), current_function(body),
                      callee};
    if (callee == key.subject)
        costs = NULL;
    table_add(&part->profile->costs[BY_CALL], key, calls, costs, NULL);
    if (!profile_keeps(part->profile, BY_CALL_SITE))
        return;
    key.detail = pair_of(site_add(part->profile, current_site(body, part->call_inlining)), callee);
    table_add(&part->profile->costs[BY_CALL_SITE], key, calls, costs, NULL);
}

static void add_self_cost(struct body *body, const cost_t *costs)
{
    struct profile *profile = body->part->profile;
    size_t width = profile->metrics.count;
    if (!costs_add(body->unflushed, costs, width))
        source_fail(body->part->source, "the sum of the costs does not fit in 63 bits");
    if (!profile_keeps(profile, BY_SOURCE) || costs_are_zero(costs, width))
        return;
    struct site site = current_site(body, body->part->inlining);
    struct key key = {profile_group(profile, body->part->component), current_function(body),
                      pair_of(site.file, site.line)};
    table_add(&profile->costs[BY_SOURCE], key, 0, costs, NULL);
    if (site.inlining == INLINING_NONE || !profile_keeps(profile, BY_INLINED_SITE))
        return;
    key.detail = site_add(profile, site);
    table_add(&profile->costs[BY_INLINED_SITE], key, 0, costs, NULL);
}

static void add_to_tally(struct tally *tally, cost_t cost)
{
    tally->lines++;
    tally->cost += (uint64_t)cost;
}

static void note_cost_line(struct body *body, cost_t cost)
{
    if (body->notes_functions && body->of_function.lines == 0)
        table_entry(&body->named, (struct key){.subject = body->current.name})->count = true;
    body->next_file = NOT_FOUND;
    add_to_tally(&body->of_function, cost);
    add_to_tally(&body->of_part, cost);
}

void body_read_costs(struct body *body, const char *line)
{
    struct part *part = body->part;
    for (size_t i = 0; i < body->position_count; i++) {
        const char *start = skip_blanks(line);
        line = parse_position(start, &body->positions[i]);
        if (!ends_word(line)) {
            source_fail(part->source, "'%.40s' is not a position", start);
            return;
        }
    }
    cost_t costs[PROFILE_MAX_METRICS];
    if (!body_parse_costs(part, line, costs))
        return;
    note_cost_line(body, costs[part->columns.metrics[0]]);
    if (!body->call_is_pending) {
        if (part_is_admitted(part))
            add_self_cost(body, costs);
        else
            costs_add(part->sum, costs, part->profile->metrics.count);
        return;
    }
    if (profile_keeps(part->profile, BY_FUNCTION) && part_is_admitted(part))
        add_call(body, costs);
    body->callee.object = NOT_FOUND;
    body->callee.file = NOT_FOUND;
    body->call_is_pending = false;
    part->next_call_is_open = false;
    part->call_inlining = INLINING_NONE;
}

void body_read_inclusive(struct body *body, const char *text)
{
    cost_t costs[PROFILE_MAX_METRICS];
    if (body_parse_costs(body->part, text, costs) &&
        profile_keeps(body->part->profile, BY_FUNCTION) && part_is_admitted(body->part))
        add_to_function(body, current_function(body), 0, NULL, costs);
}

/* Reads "name", "(id) name" or "(id)". A name such as "(below main)" has no id. */
static uint32_t read_name(struct body *body, enum name_kind kind, const char *text)
{
    struct profile *profile = body->part->profile;
    /* No name is needed unless the costs are kept by function, or functions are noted. */
    bool wanted =
        profile_keeps(profile, BY_FUNCTION) || (kind == FUNCTION_NAME && body->notes_functions);
    struct key key = {.group = kind};
    text = skip_blanks(text);
    const char *end = *text == '(' ? parse_number(text + 1, &key.detail) : NULL;
    if (end == NULL && *text == '(' && text[1] >= '0' && text[1] <= '9' &&
        text[1 + strspn(text + 1, "0123456789")] == ')')
        source_fail(body->part->source, "the id of a name does not fit in 64 bits");
    if (end == NULL || *end != ')')
        return wanted ? names_add(&profile->names, *text != '\0' ? text : NAME_UNKNOWN) : 0;

    text = skip_blanks(end + 1);
    if (*text != '\0') {
        uint32_t name = wanted ? names_add(&profile->names, text) : 0;
        table_entry(&body->compressed, key)->count = name;
        return name;
    }
    uint32_t index = table_find(&body->compressed, key);
    if (index != NOT_FOUND)
        return (uint32_t)table_at(&body->compressed, index)->count;
    if (kind == FUNCTION_NAME || body->part->is_own)
        source_fail(body->part->source, "the name (%" PRIu64 ") was never defined", key.detail);
    /* Early versions of callgrind gave no name to an object or a file that they did not know. */
    return names_add(&profile->names, NAME_UNKNOWN);
}

static uint32_t read_function_name(struct body *body, const char *text)
{
    uint32_t name = read_name(body, FUNCTION_NAME, text);
    if (body->notes_functions)
        table_intern(&body->named, (struct key){.subject = name});
    return name;
}

static void read_call(struct body *body, const char *value)
{
    if (!ends_word(parse_number(skip_blanks(value), &body->call_count)))
        source_fail(body->part->source, "'%.40s' is not a number of calls", value);
    else if (body->callee.name == NOT_FOUND)
        source_fail(body->part->source, "calls= comes before any cfn=");
    body->call_is_pending = true;
}

static void change_place(struct body *body, uint32_t *field, uint32_t name)
{
    body_flush(body);
    *field = name;
    body->part->inlining = INLINING_NONE;
    body->inlined_file = body->current.file;
    body->function = NOT_FOUND;
}

static void change_file(struct body *body, uint32_t name)
{
    change_place(body, &body->current.file, name);
    body->next_file = NOT_FOUND;
}

static void begin_function(struct body *body, const char *text)
{
    /* lsprofcalltree and its descendants give a function's file by fi=, and never by fl=. */
    if (body->next_file != NOT_FOUND && body->notes_functions)
        change_file(body, body->next_file);
    change_place(body, &body->current.name, read_function_name(body, text));
    body->of_function = (struct tally){0};
}

#define KEY_IS(literal) (strcmp(key, literal) == 0)

void body_read_assignment(struct body *body, const char *key, const char *value)
{
    if (KEY_IS("calls"))
        read_call(body, value);
    else if (KEY_IS("cfn"))
        body->callee.name = read_function_name(body, value);
    else if (KEY_IS("cfi") || KEY_IS("cfl"))
        body->callee.file = read_name(body, FILE_NAME, value);
    else if (KEY_IS("fi"))
        body->next_file = body->inlined_file = read_name(body, FILE_NAME, value);
    else if (KEY_IS("fe"))
        body->inlined_file = read_name(body, FILE_NAME, value);
    else if (KEY_IS("fn"))
        begin_function(body, value);
    else if (KEY_IS("cob"))
        body->callee.object = read_name(body, OBJECT_NAME, value);
    else if (KEY_IS("fl"))
        change_file(body, read_name(body, FILE_NAME, value));
    else if (KEY_IS("ob"))
        change_place(body, &body->current.object, read_name(body, OBJECT_NAME, value));
    /* Jumps are not kept, but may define names that later lines use. */
    else if (KEY_IS("jfi"))
        read_name(body, FILE_NAME, value);
    else if (KEY_IS("jfn") || KEY_IS("frfn"))
        read_name(body, FUNCTION_NAME, value);
    else if (!KEY_IS("jump") && !KEY_IS("jcnd") && !KEY_IS("rec"))
        source_fail(body->part->source, "%.40s= is not part of the callgrind format", key);
}
