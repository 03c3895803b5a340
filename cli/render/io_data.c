/* SPDX-License-Identifier: MIT */
/* A file's record beyond its metrics, for programs. */
#include <inttypes.h>

#include "cli/render/io.h"

static const struct side_keys {
    const char *highest;
    const char *slowest;
    const char *sizes;
} keys[IO_DIRECTIONS] = {{"max_byte_read", "slowest_read", "read_sizes"},
                         {"max_byte_written", "slowest_write", "write_sizes"}};

static json_t *tally_value(const struct io_tally *tally, const char *noun)
{
    json_t *array = json_array();
    for (size_t i = 0; i < tally->count && i < IO_COMMONEST_SHOWN; i++)
        json_array_append_new(array, json_pack("{sosI}", noun, json_of_count(tally->items[i].value),
                                               "count", (json_int_t)tally->items[i].count));
    return array;
}

static json_t *slowest_value(const struct io_side *side)
{
    if (side->slowest_ns == 0)
        return json_null();
    return json_pack("{soso}", "ns", json_of_count(side->slowest_ns), "size",
                     json_of_count(side->slowest_size));
}

void render_pattern_json(json_t *row, const struct io_pattern *pattern)
{
    for (size_t i = 0; i < IO_DIRECTIONS; i++) {
        const struct io_side *side = &pattern->sides[i];
        json_t *sizes = json_array();
        for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
            json_array_append_new(sizes, json_integer(side->sizes[bin]));
        json_object_set_new(row, keys[i].sizes, sizes);
        json_object_set_new(row, keys[i].highest,
                            side->end != 0 ? json_of_count(side->end - 1) : json_null());
        json_object_set_new(row, keys[i].slowest, slowest_value(side));
    }
    json_object_set_new(row, "common_sizes", tally_value(&pattern->sizes, "size"));
    json_object_set_new(row, "common_strides", tally_value(&pattern->strides, "stride"));
}

json_t *json_of_size_bins(void)
{
    json_t *edges = json_array();
    for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
        json_array_append_new(edges, bin < COUNT_OF(io_bin_edges) ? json_of_count(io_bin_edges[bin])
                                                                  : json_null());
    return edges;
}

void render_pattern_titles(FILE *stream)
{
    for (size_t i = 0; i < IO_DIRECTIONS; i++) {
        for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
            fprintf(stream, ",%s_%s", keys[i].sizes, io_bin_names[bin]);
        fprintf(stream, ",%s,%s_ns,%s_size", keys[i].highest, keys[i].slowest, keys[i].slowest);
    }
    for (int i = 1; i <= IO_COMMONEST_SHOWN; i++)
        fprintf(stream, ",common_size_%d,common_size_%d_count", i, i);
    for (int i = 1; i <= IO_COMMONEST_SHOWN; i++)
        fprintf(stream, ",common_stride_%d,common_stride_%d_count", i, i);
}

static void put_if(FILE *stream, bool exists, uint64_t number)
{
    fputc(',', stream);
    if (exists)
        fprintf(stream, "%" PRIu64, number);
}

static void put_tally(FILE *stream, const struct io_tally *tally)
{
    for (size_t i = 0; i < IO_COMMONEST_SHOWN; i++) {
        if (i < tally->count)
            fprintf(stream, ",%" PRIu64 ",%" PRId64, tally->items[i].value, tally->items[i].count);
        else
            fputs(",,", stream);
    }
}

void render_pattern_csv(const struct io_pattern *pattern, FILE *stream)
{
    for (const struct io_side *side = pattern->sides; side < pattern->sides + IO_DIRECTIONS;
         side++) {
        for (size_t bin = 0; bin < IO_SIZE_BINS; bin++)
            fprintf(stream, ",%" PRId64, side->sizes[bin]);
        put_if(stream, side->end != 0, side->end - 1);
        put_if(stream, side->slowest_ns != 0, side->slowest_ns);
        put_if(stream, side->slowest_ns != 0, side->slowest_size);
    }
    put_tally(stream, &pattern->sizes);
    put_tally(stream, &pattern->strides);
}
