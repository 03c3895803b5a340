/* SPDX-License-Identifier: MIT */
#include "history/store/trial_rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct inserter {
    const struct profile *profile;
    struct sql_value trial;
    struct sql_batch batch;
    struct table in_events; /* by component */
    char arrays[3][PROFILE_MAX_METRICS * sizeof "-9223372036854775808," + sizeof "[]"];
};

#define ADD_ROW(inserter, ...) \
    sql_batch_add(&(inserter)->batch, VALUES((inserter)->trial, __VA_ARGS__))

static void start_table(struct inserter *inserter, const char *table)
{
    sql_batch_flush(&inserter->batch);
    inserter->batch.table = table;
}

static struct sql_value array_of(const struct inserter *inserter, char *text, const cost_t *costs)
{
    const char *brackets = inserter->batch.sql->driver->array_brackets;
    char *out = text;
    *out++ = brackets[0];
    for (size_t i = 0; i < inserter->profile->metrics.count; i++)
        out += sprintf(out, "%s%" PRId64, i > 0 ? "," : "", costs[i]);
    *out++ = brackets[1];
    *out = '\0';
    return sql_text(text);
}

static struct sql_value self_of(struct inserter *inserter, const struct entry *entry)
{
    return array_of(inserter, inserter->arrays[0], entry->self);
}

static struct sql_value inclusive_of(struct inserter *inserter, const struct entry *entry)
{
    return array_of(inserter, inserter->arrays[1], entry->self + inserter->profile->metrics.count);
}

static void insert_remarks(struct inserter *inserter, const struct facts *metadata)
{
    const struct profile *profile = inserter->profile;
    start_table(inserter, "fact");
    for (size_t i = 0; metadata != NULL && i < metadata->keys.count; i++)
        ADD_ROW(inserter, sql_text(FACT_METADATA), sql_count(i), sql_text(metadata->keys.texts[i]),
                sql_text(metadata->values[i]));
    for (size_t i = 0; i < profile->setup.count; i++) {
        const struct entry *entry = table_at(&profile->setup, i);
        ADD_ROW(inserter, sql_text(FACT_SETUP), sql_count(i),
                sql_text(profile_name(profile, entry->key.subject)),
                sql_text(profile_name(profile, entry->count)));
    }
    start_table(inserter, "warning");
    for (size_t i = 0; i < profile->warnings.count; i++)
        ADD_ROW(inserter, sql_count(i), sql_text(profile->warnings.texts[i]));
}

static void insert_subjects(struct inserter *inserter)
{
    const struct profile *profile = inserter->profile;
    start_table(inserter, "metric");
    for (size_t i = 0; i < profile->metrics.count; i++)
        ADD_ROW(inserter, sql_count(i), sql_text(profile->metrics.texts[i]),
                sql_integer(profile->totals[i]));
    start_table(inserter, "symbol");
    bool *is_used = snapshot_functions_in_tables(profile);
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        struct function function = profile_function(profile, i);
        if (is_used[i])
            ADD_ROW(inserter, sql_count(i), sql_text(function.name), sql_text(function.object),
                    sql_text(function.file));
    }
    free(is_used);
    start_table(inserter, "process");
    for (size_t i = 0; i < profile->process_ids.count; i++) {
        const struct process *process = &profile->processes[i];
        char *mpi_rank = process->has_mpi_rank ? text_format("%u", process->mpi_rank) : NULL;
        ADD_ROW(inserter, sql_count(i), sql_text(process->host), sql_count(process->pid),
                sql_count(process->image), sql_text(mpi_rank != NULL ? mpi_rank : process->rank),
                sql_text(process->command));
        free(mpi_rank);
    }
}

static void add_component(struct inserter *inserter, const struct entry *entry)
{
    const struct component *component = &inserter->profile->components[entry->key.group];
    const cost_t *in_events = table_entry(&inserter->in_events, entry->key)->self;
    ADD_ROW(inserter, sql_count(entry->key.group), sql_text(component->label),
            sql_text(component->name), sql_text(component->hook), sql_count(entry->count),
            self_of(inserter, entry), inclusive_of(inserter, entry),
            array_of(inserter, inserter->arrays[2], in_events));
}

static void add_function(struct inserter *inserter, const struct entry *entry)
{
    if (function_is_code(profile_function(inserter->profile, entry->key.subject)))
        ADD_ROW(inserter, sql_count(entry->key.group), sql_count(entry->key.subject),
                sql_count(entry->count), self_of(inserter, entry), inclusive_of(inserter, entry));
}

static void add_call(struct inserter *inserter, const struct entry *entry)
{
    ADD_ROW(inserter, sql_count(entry->key.group), sql_count(entry->key.subject),
            sql_count(entry->key.detail), sql_count(entry->count), self_of(inserter, entry));
}

static void add_file(struct inserter *inserter, const struct entry *entry)
{
    ADD_ROW(inserter, sql_count(entry->key.group),
            sql_text(profile_name(inserter->profile, entry->key.subject)),
            self_of(inserter, entry));
}

static void add_process(struct inserter *inserter, const struct entry *entry)
{
    ADD_ROW(inserter, sql_count(entry->key.group), sql_count(entry->key.subject),
            sql_count(entry->count), self_of(inserter, entry));
}

static void add_event(struct inserter *inserter, const struct entry *entry)
{
    ADD_ROW(inserter, sql_count(entry->key.subject), sql_count(entry->key.detail),
            self_of(inserter, entry));
}

static void insert_costs(struct inserter *inserter, const char *table, const struct table *costs,
                         void (*add)(struct inserter *, const struct entry *))
{
    start_table(inserter, table);
    for (size_t i = 0; i < costs->count; i++)
        add(inserter, table_at(costs, i));
}

/* A row for each component in each event would be millions, so only the snapshot has those. */
static void insert_shares(struct inserter *inserter)
{
    const struct table *costs = inserter->profile->costs;
    struct table events = {.width = costs[BY_SHARE].width};
    inserter->in_events = profile_costs_in_events(inserter->profile);
    for (size_t i = 0; i < costs[BY_SHARE].count; i++) {
        const struct entry *share = table_at(&costs[BY_SHARE], i);
        struct key key = share->key;
        profile_add_entry(inserter->profile, &events, (struct key){0, key.subject, key.detail}, 0,
                          share->self, NULL);
    }
    insert_costs(inserter, "component", &costs[BY_COMPONENT], add_component);
    insert_costs(inserter, "event_cost", &events, add_event);
    table_release(&inserter->in_events);
    table_release(&events);
}

void trial_rows_insert(struct sql *sql, int64_t id, const struct profile *profile,
                       const struct facts *metadata, const struct snapshot *snapshot)
{
    const struct table *costs = profile->costs;
    struct inserter inserter = {profile, sql_integer(id), .batch.sql = sql};
    insert_remarks(&inserter, metadata);
    insert_subjects(&inserter);
    insert_shares(&inserter);
    insert_costs(&inserter, "function_cost", &costs[BY_FUNCTION], add_function);
    insert_costs(&inserter, "call_cost", &costs[BY_CALL], add_call);
    insert_costs(&inserter, "file_cost", &costs[BY_FILE], add_file);
    insert_costs(&inserter, "process_cost", &costs[BY_PROCESS], add_process);
    sql_batch_flush(&inserter.batch);

    for (size_t i = 0; i < snapshot->count; i++) {
        const struct snapshot_part *part = &snapshot->parts[i];
        sql_run(sql, "INSERT INTO snapshot VALUES (?, ?, ?, ?)",
                VALUES(sql_integer(id), sql_text(part->name), sql_count(part->plain_size),
                       sql_bytes(part->data, part->size)));
    }
}

void trial_rows_delete(struct sql *sql, int64_t id)
{
    static const char *const tables[] = {"fact",      "warning",      "metric",        "component",
                                         "symbol",    "process",      "function_cost", "call_cost",
                                         "file_cost", "process_cost", "event_cost",    "snapshot",
                                         "alert"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char *statement = text_format("DELETE FROM %s WHERE trial_id = ?", tables[i]);
        sql_run(sql, statement, VALUES(sql_integer(id)));
        free(statement);
    }
}
