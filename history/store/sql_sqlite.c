/* SPDX-License-Identifier: MIT */
/*
 * The driver for SQLite. It keeps the rollback journal, not a write-ahead log, so that a database
 * at rest is one file, which may be on a network's disk or in a CI's cache.
 */
#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/inputs.h"
#include "history/store/sql.h"

struct connection {
    sqlite3 *database;
    sqlite3_stmt *statement;
};

static bool check(struct sql *sql, int result)
{
    sqlite3 *database = ((struct connection *)sql->handle)->database;
    int cause = sqlite3_system_errno(database);
    if (result == SQLITE_BUSY)
        sql_fail(sql, "another process has kept it locked for %d seconds", SQL_LOCK_WAIT_SECONDS);
    else if ((result == SQLITE_CANTOPEN || result == SQLITE_IOERR) && cause != 0)
        sql_fail(sql, "%s: %s", sqlite3_errmsg(database), strerror(cause));
    else if (result != SQLITE_OK && result != SQLITE_DONE)
        sql_fail(sql, "%s", sqlite3_errmsg(database));
    return !sql->failed;
}

static void open_file(struct sql *sql, const char *location, bool may_create)
{
    sql->is_missing = !may_create && access(location, F_OK) != 0 && errno == ENOENT;
    if (sql->is_missing)
        return;
    struct connection *connection = memory_zeroed(1, sizeof *connection);
    sql->handle = connection;
    /* To SQLite, ":memory:" and "file:..." are not files. */
    char *path = text_format("%s%s", location[0] == '/' ? "" : "./", location);
    /* A reader too may have to undo what a killed writer left. It falls back to read-only. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0);
    if (check(sql, sqlite3_open_v2(path, &connection->database, flags, NULL)))
        sqlite3_busy_timeout(connection->database, SQL_LOCK_WAIT_SECONDS * 1000);
    inputs_add(path);
    free(path);
}

static void close_file(struct sql *sql)
{
    struct connection *connection = sql->handle;
    sqlite3_finalize(connection->statement);
    sqlite3_close(connection->database);
    free(connection);
}

static void run_script(struct sql *sql, const char *statements)
{
    struct connection *connection = sql->handle;
    check(sql, sqlite3_exec(connection->database, statements, NULL, NULL, NULL));
}

static int bind(sqlite3_stmt *statement, int place, struct sql_value value)
{
    switch (value.type) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, place, value.integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, place, value.real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, place, value.data, -1, SQLITE_STATIC);
    case SQL_BYTES:
        return sqlite3_bind_blob64(statement, place, value.data, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

static void add_cell(struct sql_rows *rows, sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_FLOAT) {
        /* SQLite's own text has only 15 digits. */
        char text[32];
        snprintf(text, sizeof text, "%.17g", sqlite3_column_double(statement, column));
        sql_rows_add(rows, SQL_TEXT, text, strlen(text));
        return;
    }
    const void *data = sqlite3_column_blob(statement, column);
    sql_rows_add(rows, type == SQLITE_BLOB ? SQL_BYTES : SQL_TEXT, data,
                 (size_t)sqlite3_column_bytes(statement, column));
}

static void run(struct sql *sql, const char *text, struct sql_values values, struct sql_rows *rows)
{
    struct connection *connection = sql->handle;
    if (text != NULL) {
        sqlite3_finalize(connection->statement);
        if (!check(sql, sqlite3_prepare_v2(connection->database, text, -1, &connection->statement,
                                           NULL)))
            return;
    }
    sqlite3_stmt *statement = connection->statement;
    for (size_t i = 0; i < values.count; i++) {
        if (!check(sql, bind(statement, (int)i + 1, values.items[i])))
            return;
    }
    rows->width = (size_t)sqlite3_column_count(statement);
    int result = SQLITE_OK;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
        for (size_t i = 0; i < rows->width; i++)
            add_cell(rows, statement, (int)i);
    }
    check(sql, result);
    sqlite3_reset(statement);
}

static const struct sql_word words[] = {
    {"@ID@", "INTEGER PRIMARY KEY AUTOINCREMENT"},
    {"@BYTES@", "BLOB"},
    {"@COSTS@", "TEXT"},
    {"@ADDED@", "t.added"},
    {"@SELF@", "json_extract(c.self, '$[' || m.number || ']')"},
    {"@INCLUSIVE@", "json_extract(c.inclusive, '$[' || m.number || ']')"},
    {NULL, NULL},
};

const struct sql_driver sqlite_driver = {
    .open = open_file,
    .close = close_file,
    .script = run_script,
    .run = run,
    .begin = {[SQL_READING] = "BEGIN", [SQL_WRITING] = "BEGIN IMMEDIATE"},
    .count_schemas = "SELECT count(*) FROM sqlite_master WHERE name = 'algprof_schema'",
    .count_other_tables = "SELECT count(*) FROM sqlite_master",
    .array_brackets = "[]",
    .words = words,
};
