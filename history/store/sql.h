/* SPDX-License-Identifier: MIT */
/*
 * One way to talk to SQLite and to PostgreSQL. A statement has a ? for each value, and no other.
 *
 * The first failure in a transaction is kept, and makes all up to sql_end() do nothing and find no
 * rows. So only sql_end() needs a check.
 *
 * Texts may hold any bytes, but PostgreSQL takes only UTF-8. On both servers, another byte is
 * stored as \xNN, and so is a backslash that could be mistaken for the start of that.
 */
#ifndef ALGPROF_HISTORY_STORE_SQL_H
#define ALGPROF_HISTORY_STORE_SQL_H

#include "dumps/parse/source.h"

enum {
    SQL_LOCK_WAIT_SECONDS = 600, /* for other writers */
    SQL_MAX_VALUES = 999,        /* in one statement: SQLite's limit before 3.32 */
};

enum sql_type {
    SQL_NULL,
    SQL_INTEGER,
    SQL_REAL,
    SQL_TEXT,
    SQL_BYTES,
};

struct sql_value {
    enum sql_type type;
    union {
        int64_t integer;
        double real;
        const char *data; /* borrowed */
    };
    size_t size; /* of SQL_BYTES */
};

static inline struct sql_value sql_integer(int64_t number)
{
    return (struct sql_value){SQL_INTEGER, .integer = number};
}

/* Neither server has unsigned numbers. */
static inline struct sql_value sql_count(uint64_t count)
{
    return sql_integer(count < INT64_MAX ? (int64_t)count : INT64_MAX);
}

static inline struct sql_value sql_real(double number)
{
    return (struct sql_value){SQL_REAL, .real = number};
}

static inline struct sql_value sql_text(const char *text)
{
    return (struct sql_value){text != NULL ? SQL_TEXT : SQL_NULL, .data = text};
}

static inline struct sql_value sql_bytes(const void *data, size_t size)
{
    return (struct sql_value){SQL_BYTES, .data = data, .size = size};
}

struct sql_values {
    const struct sql_value *items;
    size_t count;
};

#define VALUES(...)                                         \
    ((struct sql_values){(struct sql_value[]){__VA_ARGS__}, \
                         COUNT_OF(((struct sql_value[]){__VA_ARGS__}))})
#define NO_VALUES ((struct sql_values){0})

/* A number comes as text, and a NULL as "". There is always a terminator. */
struct sql_cell {
    char *text;
    size_t size;
};

struct sql_rows {
    struct sql_cell *cells;
    size_t cell_count;
    size_t width;
    size_t count;
};

static inline const struct sql_cell *sql_row(const struct sql_rows *rows, size_t index)
{
    return &rows->cells[index * rows->width];
}

int64_t sql_cell_integer(struct sql_cell cell);
void sql_rows_release(struct sql_rows *rows);

enum sql_purpose {
    SQL_READING, /* sees the database as it was at one moment */
    SQL_WRITING, /* waits until it is the only writer */
};

struct sql {
    const struct sql_driver *driver;
    void *handle;
    char *name; /* for messages */
    struct read_error *error;
    bool failed;
    bool is_missing; /* there is no such file, and none was to be made */
    char *prepared;  /* the statement that the driver ran last, or NULL */
};

struct sql_word {
    const char *name;
    const char *meaning;
};

/* Its functions report with sql_fail(). */
struct sql_driver {
    void (*open)(struct sql *sql, const char *location, bool may_create);
    void (*close)(struct sql *sql);
    void (*script)(struct sql *sql, const char *statements);
    /* A NULL statement is the last one again. */
    void (*run)(struct sql *sql, const char *statement, struct sql_values values,
                struct sql_rows *rows);

    const char *begin[SQL_WRITING + 1];
    const char *count_schemas;      /* finds whether there is a table algprof_schema */
    const char *count_other_tables; /* any other tables; NULL if they may share the database */
    const char *array_brackets;     /* the two that enclose one */
    const struct sql_word *words;   /* of schema.sql, up to one without a name */
};

extern const struct sql_driver sqlite_driver;
extern const struct sql_driver postgresql_driver;

/* For drivers, which set the width first. */
void sql_rows_add(struct sql_rows *rows, enum sql_type type, const void *data, size_t size);

/* Close it whether or not this succeeds. */
bool sql_open(struct sql *sql, const char *location, bool may_create, struct read_error *error);
void sql_close(struct sql *sql);
/* Keeps the first cause, after the database's name. */
void sql_fail(struct sql *sql, const char *format, ...) PRINTF_LIKE(2, 3);

void sql_begin(struct sql *sql, enum sql_purpose purpose);
/* Commits, or rolls back if anything failed. Returns whether nothing did. */
bool sql_end(struct sql *sql);

void sql_script(struct sql *sql, const char *statements);
void sql_run(struct sql *sql, const char *statement, struct sql_values values);
struct sql_rows sql_query(struct sql *sql, const char *statement, struct sql_values values);
/* The first cell, or 0 if there is none. */
int64_t sql_number(struct sql *sql, const char *statement, struct sql_values values);

/* Inserts many rows with each statement, since each is a round trip. Set the first two. */
struct sql_batch {
    struct sql *sql;
    const char *table;
    size_t width;
    size_t count;
    struct sql_value values[SQL_MAX_VALUES];
};

/* Takes a value for each of the table's columns, none of them bytes. Copies the texts. */
void sql_batch_add(struct sql_batch *batch, struct sql_values row);
void sql_batch_flush(struct sql_batch *batch);

#endif
