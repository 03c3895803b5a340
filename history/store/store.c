/* SPDX-License-Identifier: MIT */
/* Opening a database, and all that changes it. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/diff/setup.h"
#include "history/store/fingerprint.h"
#include "history/store/schema.h"
#include "history/store/store.h"
#include "history/store/store_state.h"
#include "history/store/trial_rows.h"

static bool prepare(struct store *store, enum store_access access)
{
    bool exists = false;
    if (!schema_check(&store->sql, &exists))
        return false;
    if (!exists && access == STORE_CREATE)
        return schema_create(&store->sql);
    store->is_blank = !exists;
    return true;
}

struct store *store_open(const char *location, enum store_access access, struct read_error *error)
{
    struct store *store = memory_zeroed(1, sizeof *store);
    struct sql *sql = &store->sql;
    bool ok = sql_open(sql, location, access == STORE_CREATE, error);
    store->is_blank = sql->is_missing;
    ok = ok && (store->is_blank || prepare(store, access));
    if (ok && store->is_blank && access != STORE_PEEK)
        ok = read_error_set(error,
                            "%s: there is no performance database yet; 'algprof db add' "
                            "makes one, and --db or ALGPROF_DB says where",
                            sql->name);
    if (ok)
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (store != NULL)
        sql_close(&store->sql);
    free(store);
}

const char *store_name(const struct store *store)
{
    return store->sql.name;
}

void store_begin_on_trial(struct store *store, enum sql_purpose purpose, int64_t id)
{
    struct sql *sql = &store->sql;
    sql_begin(sql, purpose);
    if (store->is_blank ||
        sql_number(sql, "SELECT count(*) FROM trial WHERE id = ?", VALUES(sql_integer(id))) == 0)
        sql_fail(sql, "there is no trial %" PRId64, id);
}

struct profile_scope store_scope(void)
{
    return (struct profile_scope){DIMENSION_BIT(DIMENSION_COUNT) - 1, .pools_none = true,
                                  .has_heap_growth = true};
}

struct profile_scope store_search_scope(void)
{
    /* BY_FILE brings all the metrics of I/O, which are in the fingerprint. */
    return (struct profile_scope){DIMENSION_BIT(BY_FUNCTION) | DIMENSION_BIT(BY_FILE),
                                  .pools_none = true, .has_heap_growth = true};
}

static struct fingerprint identify(struct new_trial trial)
{
    return fingerprint_of(trial.profile,
                          trial.metadata != NULL ? facts_get(trial.metadata, META_COMMIT) : NULL);
}

/* Without a run id, another label is taken to mean another run. */
static int64_t find_same(struct sql *sql, struct new_trial trial, const struct fingerprint *print)
{
    return sql_number(sql,
                      "SELECT max(id) FROM trial WHERE experiment_id = (" SELECT_EXPERIMENT ") "
                      "AND fingerprint = ? AND label = coalesce(?, label)",
                      VALUES(sql_text(trial.in.project), sql_text(trial.in.experiment),
                             sql_text(print->text),
                             sql_text(print->has_run_id ? NULL : trial.label)));
}

bool store_find_same(struct store *store, struct new_trial trial, int64_t *id)
{
    *id = 0;
    if (store->is_blank)
        return true;
    struct fingerprint fingerprint = identify(trial);
    sql_begin(&store->sql, SQL_READING);
    *id = find_same(&store->sql, trial, &fingerprint);
    return sql_end(&store->sql);
}

static int64_t find_or_add_experiment(struct sql *sql, struct experiment_name name)
{
    struct sql_value project = sql_text(name.project);
    struct sql_value experiment = sql_text(name.experiment);
    if (sql_number(sql, "SELECT id FROM project WHERE name = ?", VALUES(project)) == 0)
        sql_run(sql, "INSERT INTO project (name) VALUES (?)", VALUES(project));
    if (sql_number(sql, SELECT_EXPERIMENT, VALUES(project, experiment)) == 0)
        sql_run(sql,
                "INSERT INTO experiment (project_id, name) "
                "VALUES ((SELECT id FROM project WHERE name = ?), ?)",
                VALUES(project, experiment));
    return sql_number(sql, SELECT_EXPERIMENT, VALUES(project, experiment));
}

static int64_t insert_trial(struct sql *sql, struct new_trial trial, const char *fingerprint)
{
    char added[32];
    struct tm now;
    strftime(added, sizeof added, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &now));
    struct sql_value experiment = sql_integer(find_or_add_experiment(sql, trial.in));
    sql_run(sql,
            "INSERT INTO trial (experiment_id, label, added, fingerprint, events, events_ended, "
            "incomplete) VALUES (?, ?, ?, ?, ?, ?, ?)",
            VALUES(experiment, sql_text(trial.label != NULL ? trial.label : ""), sql_text(added),
                   sql_text(fingerprint), sql_count(setup_events_collected(trial.profile)),
                   sql_count(setup_events_ended(trial.profile)),
                   sql_integer(trial.profile->incomplete)));
    return sql_number(sql, "SELECT max(id) FROM trial WHERE experiment_id = ?", VALUES(experiment));
}

bool store_add(struct store *store, struct new_trial trial, int64_t *id, bool *is_new)
{
    struct sql *sql = &store->sql;
    struct fingerprint fingerprint = identify(trial);
    struct snapshot snapshot;
    snapshot_write(&snapshot, trial.profile);

    sql_begin(sql, SQL_WRITING);
    *id = find_same(sql, trial, &fingerprint);
    *is_new = *id == 0;
    if (*is_new) {
        *id = insert_trial(sql, trial, fingerprint.text);
        trial_rows_insert(sql, *id, trial.profile, trial.metadata, &snapshot);
    }
    snapshot_release(&snapshot);
    return sql_end(sql);
}

bool store_remove(struct store *store, int64_t id)
{
    struct sql *sql = &store->sql;
    store_begin_on_trial(store, SQL_WRITING, id);
    trial_rows_delete(sql, id);
    sql_run(sql, "DELETE FROM trial WHERE id = ?", VALUES(sql_integer(id)));
    sql_script(sql, "DELETE FROM experiment WHERE id NOT IN (SELECT experiment_id FROM trial);"
                    "DELETE FROM project WHERE id NOT IN (SELECT project_id FROM experiment)");
    return sql_end(sql);
}

bool store_accept(struct store *store, int64_t id, const char *reason)
{
    store_begin_on_trial(store, SQL_WRITING, id);
    sql_run(&store->sql, "UPDATE trial SET accepted = ?, reason = ? WHERE id = ?",
            VALUES(sql_integer(reason != NULL), sql_text(reason != NULL ? reason : ""),
                   sql_integer(id)));
    return sql_end(&store->sql);
}

bool store_record_alerts(struct store *store, int64_t id, const char *rules,
                         const struct stored_alert *alerts, size_t count)
{
    struct sql *sql = &store->sql;
    struct sql_batch batch = {.sql = sql, .table = "alert"};
    store_begin_on_trial(store, SQL_WRITING, id);
    sql_run(sql, "UPDATE trial SET rules = ? WHERE id = ?",
            VALUES(sql_text(rules != NULL ? rules : ""), sql_integer(id)));
    sql_run(sql, "DELETE FROM alert WHERE trial_id = ?", VALUES(sql_integer(id)));
    for (size_t i = 0; i < count; i++) {
        const struct stored_alert *alert = &alerts[i];
        sql_batch_add(&batch, VALUES(sql_integer(id), sql_count(i), sql_text(alert->kind),
                                     sql_text(alert->component), sql_text(alert->metric),
                                     sql_real(alert->baseline), sql_real(alert->value),
                                     sql_text(alert->message)));
    }
    sql_batch_flush(&batch);
    return sql_end(sql);
}
