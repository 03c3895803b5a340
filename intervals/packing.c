/* SPDX-License-Identifier: MIT */
/*
 * The packed form of rules. A number is 8 bytes, lowest first; a string ends in NUL.
 *
 *     version, flags, events to ignore, span count, (first, last)...,
 *     selector count, (kind, text, component, hook, interval text)...,
 *     if a flag says so: function count, (kind, pattern, component argument, hook argument)...,
 *     if a flag says so: enable, trace, scope, records, memory, inclusions, patterns, pattern...
 */
#include "intervals/rules.h"
#include "nolibc/text.h"

enum {
    PACKED_VERSION = 1,
    NUMBER_SIZE = 8
};
enum {
    DUMP_EACH_EVENT = 1,
    DUMP_EACH_INTERVAL = 2,
    ALL_THREADS = 4,
    HAS_FUNCTIONS = 8,
    HAS_IO = 16,
    KNOWN_FLAGS = 31
};

struct writer {
    char *bytes; /* NULL to measure */
    size_t size;
};

struct reader {
    const char *next;
    size_t left;
    bool failed;
};

static void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->bytes)
        algprof_copy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

static void put_number(struct writer *writer, uint64_t number)
{
    for (int i = 0; i < NUMBER_SIZE; i++)
        put_bytes(writer, &(uint8_t){(uint8_t)(number >> (8 * i))}, 1);
}

static void put_string(struct writer *writer, const char *string)
{
    put_bytes(writer, string, algprof_text_length(string) + 1);
}

static void put_functions(struct writer *writer, const struct algprof_rules *rules)
{
    put_number(writer, rules->function_count);
    for (size_t i = 0; i < rules->function_count; i++) {
        put_number(writer, rules->functions[i].kind);
        put_string(writer, rules->functions[i].pattern);
        put_number(writer, rules->functions[i].component_argument);
        put_number(writer, rules->functions[i].hook_argument);
    }
}

static void put_io(struct writer *writer, const struct algprof_io_rules *io)
{
    put_number(writer, io->enable);
    put_number(writer, io->trace);
    put_number(writer, io->scope);
    put_number(writer, io->most_records);
    put_number(writer, io->most_memory);
    put_number(writer, io->include_count);
    put_number(writer, io->pattern_count);
    for (size_t i = 0; i < io->pattern_count; i++)
        put_string(writer, io->patterns[i]);
}

size_t algprof_rules_pack(const struct algprof_rules *rules, void *packed)
{
    struct writer writer = {.bytes = packed};

    put_number(&writer, PACKED_VERSION);
    put_number(&writer, (rules->dump_each_event ? DUMP_EACH_EVENT : 0) |
                            (rules->dump_each_interval ? DUMP_EACH_INTERVAL : 0) |
                            (rules->all_threads ? ALL_THREADS : 0) |
                            (rules->function_count > 0 ? HAS_FUNCTIONS : 0) |
                            (rules->has_io ? HAS_IO : 0));
    put_number(&writer, rules->ignore_first_events);
    put_number(&writer, rules->span_count);
    for (size_t i = 0; i < rules->span_count; i++) {
        put_number(&writer, rules->spans[i].first);
        put_number(&writer, rules->spans[i].last);
    }
    put_number(&writer, rules->selector_count);
    for (size_t i = 0; i < rules->selector_count; i++) {
        const struct algprof_rule *rule = &rules->selectors[i];
        put_number(&writer, rule->selector.kind);
        put_string(&writer, rule->selector.text);
        put_string(&writer, rule->component);
        put_string(&writer, rule->hook);
        put_string(&writer, rule->interval_text);
    }
    if (rules->function_count > 0)
        put_functions(&writer, rules);
    if (rules->has_io)
        put_io(&writer, &rules->io);
    return writer.size;
}

/* 0 once the bytes have run out. */
static uint8_t get_byte(struct reader *reader)
{
    if (reader->left == 0) {
        reader->failed = true;
        return 0;
    }
    reader->left--;
    return (uint8_t)*reader->next++;
}

static uint64_t get_number(struct reader *reader, uint64_t limit)
{
    uint64_t number = 0;

    for (int i = 0; i < NUMBER_SIZE; i++)
        number |= (uint64_t)get_byte(reader) << (8 * i);
    if (number > limit)
        reader->failed = true;
    return reader->failed ? 0 : number;
}

static const char *get_string(struct reader *reader)
{
    const char *string = reader->next;

    while (get_byte(reader) != 0)
        continue;
    return reader->failed ? "" : string;
}

static bool get_spans(struct reader *reader, const struct algprof_allocator *allocator,
                      struct algprof_rules *rules)
{
    rules->span_count = get_number(reader, reader->left / NUMBER_SIZE);
    rules->spans = algprof_allocate_array(allocator, rules->span_count, sizeof *rules->spans);
    if (!rules->spans)
        return false;
    for (size_t i = 0; i < rules->span_count; i++) {
        rules->spans[i].first = get_number(reader, UINT64_MAX);
        rules->spans[i].last = get_number(reader, UINT64_MAX);
    }
    return true;
}

static bool get_selector(struct reader *reader, struct algprof_rules *rules, size_t index)
{
    struct algprof_rule *rule = &rules->selectors[index];

    rule->selector.kind = (enum algprof_selector_kind)get_number(reader, ALGPROF_SELECTOR_INCIDENT);
    rule->selector.text = get_string(reader);
    rule->component = get_string(reader);
    rule->hook = get_string(reader);
    rule->interval_text = get_string(reader);
    rule->is_pattern = !algprof_text_equal(rule->hook, ALGPROF_INCIDENT_HOOK);

    switch (rule->selector.kind) {
    case ALGPROF_SELECTOR_ALGORITHM:
        rules->has_algorithms = true;
        return algprof_text_equal(rule->hook, ALGPROF_EXECUTE_HOOK);
    case ALGPROF_SELECTOR_START:
        rule->interval = rules->interval_count++;
        rules->intervals[rule->interval] =
            (struct algprof_interval_rule){.text = rule->interval_text, .one_point = true};
        return true;
    case ALGPROF_SELECTOR_END:
        if (index == 0 || rules->selectors[index - 1].selector.kind != ALGPROF_SELECTOR_START)
            return false;
        rule->interval = rules->interval_count - 1;
        rules->intervals[rule->interval].one_point = false;
        return true;
    case ALGPROF_SELECTOR_INCIDENT:
        return !rule->is_pattern;
    }
    return false;
}

static bool get_functions(struct reader *reader, const struct algprof_allocator *allocator,
                          struct algprof_rules *rules)
{
    rules->function_count = get_number(reader, reader->left / NUMBER_SIZE);
    rules->functions =
        algprof_allocate_array(allocator, rules->function_count, sizeof *rules->functions);
    if (!rules->functions)
        return false;
    for (size_t i = 0; i < rules->function_count; i++) {
        struct algprof_function_rule *rule = &rules->functions[i];
        rule->kind = (enum algprof_function_kind)get_number(reader, ALGPROF_FUNCTION_INCIDENT);
        rule->pattern = get_string(reader);
        rule->component_argument = (unsigned)get_number(reader, ALGPROF_MOST_ARGUMENTS);
        rule->hook_argument = (unsigned)get_number(reader, ALGPROF_MOST_ARGUMENTS);
    }
    return true;
}

static bool get_io(struct reader *reader, const struct algprof_allocator *allocator,
                   struct algprof_io_rules *io)
{
    io->enable = get_number(reader, 1);
    io->trace = get_number(reader, 1);
    io->scope = (enum algprof_io_scope)get_number(reader, ALGPROF_IO_JOB);
    io->most_records = get_number(reader, UINT64_MAX);
    io->most_memory = get_number(reader, UINT64_MAX);
    io->include_count = get_number(reader, reader->left);
    io->pattern_count = get_number(reader, reader->left);
    io->patterns = algprof_allocate_array(allocator, io->pattern_count, sizeof *io->patterns);
    if (!io->patterns)
        return false;
    for (size_t i = 0; i < io->pattern_count; i++)
        io->patterns[i] = get_string(reader);
    return true;
}

static bool get_rules(struct reader *reader, const struct algprof_allocator *allocator,
                      struct algprof_rules *rules)
{
    if (get_number(reader, UINT64_MAX) != PACKED_VERSION)
        return false;

    uint64_t flags = get_number(reader, KNOWN_FLAGS);
    rules->dump_each_event = flags & DUMP_EACH_EVENT;
    rules->dump_each_interval = flags & DUMP_EACH_INTERVAL;
    rules->all_threads = flags & ALL_THREADS;
    rules->ignore_first_events = get_number(reader, UINT64_MAX);
    if (!get_spans(reader, allocator, rules))
        return false;

    size_t count = get_number(reader, reader->left / NUMBER_SIZE);
    rules->selector_count = count;
    rules->selectors = algprof_allocate_array(allocator, count, sizeof *rules->selectors);
    rules->intervals = algprof_allocate_array(allocator, count, sizeof *rules->intervals);
    if (!rules->selectors || !rules->intervals)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!get_selector(reader, rules, i))
            return false;
    if ((flags & HAS_FUNCTIONS) && !get_functions(reader, allocator, rules))
        return false;
    rules->has_io = flags & HAS_IO;
    if (rules->has_io && !get_io(reader, allocator, &rules->io))
        return false;
    return !reader->failed && reader->left == 0;
}

struct algprof_rules *algprof_rules_unpack(const struct algprof_allocator *allocator,
                                           const void *packed, size_t size)
{
    struct algprof_rules *rules = allocator->allocate(sizeof *rules);

    if (!rules)
        return NULL;
    rules->packed = algprof_allocate_array(allocator, size, 1);
    rules->packed_size = size;
    if (rules->packed) {
        algprof_copy(rules->packed, packed, size);
        if (get_rules(&(struct reader){.next = rules->packed, .left = size}, allocator, rules))
            return rules;
    }
    algprof_rules_free(allocator, rules);
    return NULL;
}

void algprof_rules_free(const struct algprof_allocator *allocator, struct algprof_rules *rules)
{
    if (!rules)
        return;
    algprof_release(allocator, rules->spans);
    algprof_release(allocator, rules->selectors);
    algprof_release(allocator, rules->functions);
    algprof_release(allocator, rules->io.patterns);
    algprof_release(allocator, rules->intervals);
    algprof_release(allocator, rules->packed);
    allocator->release(rules);
}
