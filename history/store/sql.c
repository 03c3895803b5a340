/* SPDX-License-Identifier: MIT */
#include "history/store/sql.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/secrets.h"
#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define ESCAPE_LENGTH (sizeof "\\xNN" - 1)

static bool is_escape(const char *text)
{
    return text[0] == '\\' && text[1] == 'x' && strspn(text + 2, HEX_DIGITS) >= 2;
}

static bool begins_escape(const struct algprof_character *character)
{
    return is_escape(character->at);
}

static char *encode(const char *text)
{
    return escape_by((struct algprof_escaping){.is_reserved = begins_escape}, text);
}

static void decode(char *text)
{
    char *out = text;
    while (*text != '\0') {
        if (is_escape(text)) {
            *out++ = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
            text += ESCAPE_LENGTH;
        } else {
            *out++ = *text++;
        }
    }
    *out = '\0';
}

void sql_rows_add(struct sql_rows *rows, enum sql_type type, const void *data, size_t size)
{
    struct sql_cell cell = {memory_zeroed(size + 1, 1), size};
    if (size > 0)
        memcpy(cell.text, data, size);
    if (type != SQL_BYTES) {
        decode(cell.text);
        cell.size = strlen(cell.text);
    }
    APPEND(rows->cells, rows->cell_count, cell);
    rows->count = rows->cell_count / rows->width;
}

int64_t sql_cell_integer(struct sql_cell cell)
{
    return strtoll(cell.text, NULL, 10);
}

void sql_rows_release(struct sql_rows *rows)
{
    for (size_t i = 0; i < rows->cell_count; i++)
        free(rows->cells[i].text);
    free(rows->cells);
    *rows = (struct sql_rows){0};
}

void sql_fail(struct sql *sql, const char *format, ...)
{
    if (sql->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    read_error_set(sql->error, "%s: %s", sql->name, cause);
    free(cause);
    sql->failed = true;
}

static bool is_url(const char *location)
{
    return text_after(location, "postgresql://") != NULL ||
           text_after(location, "postgres://") != NULL;
}

/* So that a mistyped URL, or libpq's other syntax, does not become the name of a new file. */
static bool is_meant_for_server(const char *location)
{
    static const char *const signs[] = {
        "://", "postgresql:", "postgres:", "dbname=", "password=", "host="};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(location, signs[i]) != NULL)
            return true;
    }
    return false;
}

bool sql_open(struct sql *sql, const char *location, bool may_create, struct read_error *error)
{
    *sql = (struct sql){.name = secrets_hide(location, NULL), .error = error};
    if (is_url(location)) {
#ifdef HAVE_LIBPQ
        sql->driver = &postgresql_driver;
#else
        sql_fail(sql, "this algprof was built without libpq, so it cannot use PostgreSQL; install "
                      "libpq-dev (AlmaLinux: libpq-devel) and build it again");
        return false;
#endif
    } else if (location[0] == '\0' || is_meant_for_server(location)) {
        return read_error_set(error, "a database is an SQLite file, or a URL that starts with "
                                     "postgresql://");
    } else {
        sql->driver = &sqlite_driver;
    }
    sql->driver->open(sql, location, may_create);
    return !sql->failed;
}

void sql_close(struct sql *sql)
{
    if (sql->handle != NULL)
        sql->driver->close(sql);
    free(sql->prepared);
    free(sql->name);
}

void sql_script(struct sql *sql, const char *statements)
{
    free(sql->prepared);
    sql->prepared = NULL;
    if (!sql->failed && !sql->is_missing)
        sql->driver->script(sql, statements);
}

void sql_begin(struct sql *sql, enum sql_purpose purpose)
{
    sql->failed = false;
    sql_script(sql, sql->driver->begin[purpose]);
}

bool sql_end(struct sql *sql)
{
    sql_script(sql, "COMMIT");
    if (sql->failed && !sql->is_missing)
        sql->driver->script(sql, "ROLLBACK");
    return !sql->failed;
}

static struct sql_value encoded(struct sql_value value)
{
    return value.type == SQL_TEXT ? sql_text(encode(value.data)) : value;
}

/* Frees the values' texts, which are encoded. */
static struct sql_rows submit(struct sql *sql, const char *statement, struct sql_values values)
{
    struct sql_rows rows = {0};
    bool is_repeat = sql->prepared != NULL && text_equal(sql->prepared, statement);
    if (!sql->failed)
        sql->driver->run(sql, is_repeat ? NULL : statement, values, &rows);
    if (!is_repeat) {
        free(sql->prepared);
        sql->prepared = text_copy(statement);
    }
    if (sql->failed)
        sql_rows_release(&rows);
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i].type == SQL_TEXT)
            free((char *)values.items[i].data);
    }
    return rows;
}

struct sql_rows sql_query(struct sql *sql, const char *statement, struct sql_values values)
{
    struct sql_value *items = memory_zeroed(values.count, sizeof *items);
    for (size_t i = 0; i < values.count; i++)
        items[i] = encoded(values.items[i]);
    struct sql_rows rows = submit(sql, statement, (struct sql_values){items, values.count});
    free(items);
    return rows;
}

void sql_run(struct sql *sql, const char *statement, struct sql_values values)
{
    struct sql_rows rows = sql_query(sql, statement, values);
    sql_rows_release(&rows);
}

int64_t sql_number(struct sql *sql, const char *statement, struct sql_values values)
{
    struct sql_rows rows = sql_query(sql, statement, values);
    int64_t number = rows.count > 0 ? sql_cell_integer(rows.cells[0]) : 0;
    sql_rows_release(&rows);
    return number;
}

void sql_batch_add(struct sql_batch *batch, struct sql_values row)
{
    if (batch->count + row.count > SQL_MAX_VALUES)
        sql_batch_flush(batch);
    batch->width = row.count;
    for (size_t i = 0; i < row.count; i++)
        batch->values[batch->count++] = encoded(row.items[i]);
}

void sql_batch_flush(struct sql_batch *batch)
{
    if (batch->count == 0)
        return;
    char marks[SQL_MAX_VALUES * sizeof "),(?"];
    char *out = stpcpy(marks, "?");
    for (size_t i = 1; i < batch->count; i++)
        out = stpcpy(out, i % batch->width == 0 ? "),(?" : ",?");
    char *statement = text_format("INSERT INTO %s VALUES (%s)", batch->table, marks);
    struct sql_rows none =
        submit(batch->sql, statement, (struct sql_values){batch->values, batch->count});
    sql_rows_release(&none);
    free(statement);
    batch->count = 0;
}
