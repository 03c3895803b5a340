/* SPDX-License-Identifier: MIT */
/* Results that are kept with a trial, as further parts of its snapshot. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "history/store/store.h"
#include "history/store/store_state.h"

/* A key may be longer than an index allows. Another release may get another result. */
static char *part_for(const char *key)
{
    return text_format("cache " PACKAGE_VERSION " %016" PRIx64, hash_bytes(0, key, strlen(key)));
}

bool store_read_cache(struct store *store, int64_t id, const char *key, struct buffer *data)
{
    char *part = part_for(key);
    sql_begin(&store->sql, SQL_READING);
    struct sql_rows rows =
        sql_query(&store->sql, "SELECT data FROM snapshot WHERE trial_id = ? AND part = ?",
                  VALUES(sql_integer(id), sql_text(part)));
    if (rows.count > 0)
        buffer_add(data, rows.cells[0].text, rows.cells[0].size);
    sql_rows_release(&rows);
    free(part);
    return sql_end(&store->sql);
}

bool store_write_cache(struct store *store, int64_t id, const char *key, const struct buffer *data)
{
    char *part = part_for(key);
    store_begin_on_trial(store, SQL_WRITING, id);
    sql_run(&store->sql, "DELETE FROM snapshot WHERE trial_id = ? AND part = ?",
            VALUES(sql_integer(id), sql_text(part)));
    sql_run(&store->sql, "INSERT INTO snapshot VALUES (?, ?, ?, ?)",
            VALUES(sql_integer(id), sql_text(part), sql_count(data->size),
                   sql_bytes(data->bytes, data->size)));
    free(part);
    return sql_end(&store->sql);
}
