/* SPDX-License-Identifier: MIT */
#include "cli/common/json.h"

#include <math.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/memory.h"

static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

void json_setup(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *json_of_text(const char *text)
{
    if (text == NULL)
        return json_null();
    char *valid = escape_utf8(text);
    json_t *value = json_string(valid);
    free(valid);
    return value;
}

json_t *json_take_text(char *text)
{
    json_t *value = json_of_text(text);
    free(text);
    return value;
}

json_t *json_of_real(double real)
{
    return isfinite(real) ? json_real(real) : json_null();
}

json_t *json_of_count(uint64_t count)
{
    return json_integer(count <= INT64_MAX ? (json_int_t)count : INT64_MAX);
}

json_t *json_of_names(const struct names *names)
{
    json_t *array = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(array, json_of_text(names->texts[i]));
    return array;
}

void json_put(FILE *stream, const char *before, json_t *value)
{
    fputs(before, stream);
    json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
}
