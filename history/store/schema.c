/* SPDX-License-Identifier: MIT */
#include "history/store/schema.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    SCHEMA_VERSION = 1
};

static bool finds_schema(struct sql *sql)
{
    if (sql_number(sql, sql->driver->count_schemas, NO_VALUES) == 0)
        return false;
    int64_t version = sql_number(sql, "SELECT max(version) FROM algprof_schema", NO_VALUES);
    if (version > SCHEMA_VERSION)
        sql_fail(sql,
                 "its schema is version %" PRId64 ", but algprof " PACKAGE_VERSION
                 " knows only up to version %d; use a newer algprof",
                 version, SCHEMA_VERSION);
    else if (version < 1)
        sql_fail(sql, "the table algprof_schema holds no version");
    return true;
}

bool schema_check(struct sql *sql, bool *exists)
{
    sql_begin(sql, SQL_READING);
    *exists = finds_schema(sql);
    const char *count_other_tables = sql->driver->count_other_tables;
    if (!*exists && count_other_tables != NULL &&
        sql_number(sql, count_other_tables, NO_VALUES) > 0)
        sql_fail(sql, "this is some other program's database");
    return sql_end(sql);
}

bool schema_create(struct sql *sql)
{
    sql_begin(sql, SQL_WRITING);
    if (!finds_schema(sql)) {
        char *script = text_copy((const char *)schema_sql);
        for (const struct sql_word *word = sql->driver->words; word->name != NULL; word++)
            script = text_replace(script, word->name, word->meaning);
        sql_script(sql, script);
        free(script);
        sql_run(sql, "INSERT INTO algprof_schema VALUES (?, ?)",
                VALUES(sql_integer(SCHEMA_VERSION), sql_text("algprof " PACKAGE_VERSION)));
    }
    return sql_end(sql);
}
