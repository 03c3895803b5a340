/* SPDX-License-Identifier: MIT */
/* The driver for PostgreSQL. No state outlives a transaction, so it works through a pooler. */
#include <ctype.h>
#include <inttypes.h>
#include <libpq-fe.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "base/text.h"
#include "history/store/sql.h"

enum {
    BYTEA_OID = 17,
    NUMBER_SIZE = 32,
};

/* libpq's messages have several lines. */
static void fail_with(struct sql *sql, const char *message)
{
    char *line = text_copy(message);
    char *out = line;
    for (const char *in = message; *in != '\0'; in++) {
        if (!isspace((unsigned char)*in))
            *out++ = *in;
        else if (out > line && out[-1] != ' ')
            *out++ = ' ';
    }
    *out = '\0';
    sql_fail(sql, "%s", text_trim(line));
    free(line);
}

/* libpq would quote a bad URL, and take part of a password with an @ or a / for the host. */
static bool check_url(struct sql *sql, const char *url)
{
    char *cause = NULL;
    char *password = secrets_url_password(url);
    PQconninfoOption *options = PQconninfoParse(url, &cause);
    bool has_secret = !text_equal(url, sql->name);
    if (has_secret && (options == NULL || (password != NULL && strpbrk(password, "@/") != NULL))) {
        read_error_set(sql->error, "the database's URL is not valid; in a password, write @ as "
                                   "%%40, / as %%2F, & as %%26, = as %%3D and %% as %%25");
        sql->failed = true;
    } else if (options == NULL) {
        fail_with(sql, cause != NULL ? cause : "out of memory");
    }
    PQconninfoFree(options);
    PQfreemem(cause);
    free(password);
    return !sql->failed;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void connect_to(struct sql *sql, const char *url, bool may_create)
{
    (void)may_create; /* the database itself is for its administrator to make */
    if (!check_url(sql, url))
        return;
    /* The URL overrides what comes before it. */
    const char *keys[] = {"connect_timeout", "fallback_application_name", "dbname",
                          "client_encoding", NULL};
    const char *values[] = {getenv("PGCONNECT_TIMEOUT") ? NULL : "30", "algprof", url, "UTF8",
                            NULL};
    sql->handle = PQconnectdbParams(keys, values, true);
    if (PQstatus(sql->handle) == CONNECTION_OK)
        PQsetNoticeProcessor(sql->handle, ignore_notice, NULL);
    else
        fail_with(sql, PQerrorMessage(sql->handle));
}

static void disconnect(struct sql *sql)
{
    PQfinish(sql->handle);
}

static void check(struct sql *sql, const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return;
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    fail_with(sql, message != NULL ? message : PQerrorMessage(sql->handle));
}

static void run_script(struct sql *sql, const char *statements)
{
    PGresult *result = PQexec(sql->handle, statements);
    check(sql, result);
    PQclear(result);
}

static char *number_marks(const char *statement)
{
    char *numbered = memory_zeroed(strlen(statement) + 1, strlen("$999"));
    char *out = numbered;
    for (unsigned count = 0; *statement != '\0'; statement++) {
        if (*statement == '?')
            out += sprintf(out, "$%u", ++count);
        else
            *out++ = *statement;
    }
    return numbered;
}

struct parameters {
    const char *data[SQL_MAX_VALUES];
    int sizes[SQL_MAX_VALUES];
    int are_binary[SQL_MAX_VALUES];
    char numbers[SQL_MAX_VALUES][NUMBER_SIZE];
};

static void bind(struct sql *sql, struct parameters *all, size_t i, struct sql_value value)
{
    if (value.type == SQL_INTEGER)
        snprintf(all->numbers[i], NUMBER_SIZE, "%" PRId64, value.integer);
    else if (value.type == SQL_REAL)
        snprintf(all->numbers[i], NUMBER_SIZE, "%.17g", value.real);
    else if (value.size > INT_MAX)
        sql_fail(sql, "a value of %zu bytes is too large for PostgreSQL", value.size);
    bool is_number = value.type == SQL_INTEGER || value.type == SQL_REAL;
    all->data[i] = is_number ? all->numbers[i] : value.data;
    all->sizes[i] = (int)value.size;
    all->are_binary[i] = value.type == SQL_BYTES;
}

static void add_cell(struct sql_rows *rows, const PGresult *result, int row, int column)
{
    const char *text = PQgetvalue(result, row, column);
    if (PQftype(result, column) != BYTEA_OID) {
        sql_rows_add(rows, SQL_TEXT, text, strlen(text));
        return;
    }
    size_t size = 0;
    unsigned char *bytes = PQunescapeBytea((const unsigned char *)text, &size);
    if (bytes == NULL)
        memory_exhausted();
    sql_rows_add(rows, SQL_BYTES, bytes, size);
    PQfreemem(bytes);
}

static void run(struct sql *sql, const char *statement, struct sql_values values,
                struct sql_rows *rows)
{
    struct parameters all;
    int count = (int)values.count;
    for (size_t i = 0; i < values.count; i++)
        bind(sql, &all, i, values.items[i]);
    if (sql->failed)
        return;
    /* The server keeps the last statement, under the empty name. */
    char *text = statement != NULL ? number_marks(statement) : NULL;
    PGresult *result =
        text != NULL
            ? PQexecParams(sql->handle, text, count, NULL, all.data, all.sizes, all.are_binary, 0)
            : PQexecPrepared(sql->handle, "", count, all.data, all.sizes, all.are_binary, 0);
    free(text);
    check(sql, result);
    rows->width = (size_t)PQnfields(result);
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < PQnfields(result); column++)
            add_cell(rows, result, row, column);
    }
    PQclear(result);
}

static const struct sql_word words[] = {
    {"@ID@", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"},
    {"@BYTES@", "BYTEA"},
    {"@COSTS@", "BIGINT[]"},
    {"@ADDED@", "CAST(t.added AS TIMESTAMPTZ)"},
    {"@SELF@", "c.self[m.number + 1]"},
    {"@INCLUSIVE@", "c.inclusive[m.number + 1]"},
    {NULL, NULL},
};

_Static_assert(SQL_LOCK_WAIT_SECONDS == 600, "the lock_timeout below must follow");

const struct sql_driver postgresql_driver = {
    .open = connect_to,
    .close = disconnect,
    .script = run_script,
    .run = run,
    /* Writers take turns, as SQLite's do. The lock's number spells "algprof". */
    .begin = {[SQL_READING] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
              [SQL_WRITING] = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                              "SET LOCAL lock_timeout = '600s';"
                              "SELECT pg_advisory_xact_lock(x'616c6770726f66'::bigint)"},
    .count_schemas = "SELECT count(*) FROM pg_catalog.pg_tables WHERE tablename = 'algprof_schema'"
                     " AND schemaname = ANY (current_schemas(false))",
    .array_brackets = "{}",
    .words = words,
};
