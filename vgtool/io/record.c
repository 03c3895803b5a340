/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/record.h"

#define KIB 1024ULL
#define MIB (KIB * KIB)

static UInt bin_of(ULong size)
{
    static const ULong edges[RECORD_SIZE_BINS - 1] = {100,     KIB,      10 * KIB,  100 * KIB, MIB,
                                                      4 * MIB, 10 * MIB, 100 * MIB, KIB * MIB};
    UInt bin = 0;

    while (bin < RECORD_SIZE_BINS - 1 && size > edges[bin])
        bin++;
    return bin;
}

/* The Space-Saving algorithm of Metwally, Agrawal and El Abbadi. It keeps every frequent value. */
static void count_value(Commonest commonest, ULong value)
{
    UInt rarest = 0;

    for (UInt i = 0; i < COMMONEST_KEPT; i++) {
        if (commonest[i].value == value) {
            commonest[i].count++;
            return;
        }
        if (commonest[i].count + commonest[i].inherited <
            commonest[rarest].count + commonest[rarest].inherited)
            rarest = i;
    }
    commonest[rarest].value = value;
    commonest[rarest].inherited += commonest[rarest].count;
    commonest[rarest].count = 1;
}

void record_add(Record *record, const Operation *operation)
{
    operation_add_to(operation, &record->costs);
    if (!operation->moves_data)
        return;

    __typeof__(record->by_direction[0]) *side = &record->by_direction[operation->direction];
    side->sizes[bin_of(operation->size)]++;
    if (operation->duration > side->slowest_duration) {
        side->slowest_duration = operation->duration;
        side->slowest_size = operation->size;
    }
    if (operation->size != 0) {
        count_value(record->sizes, operation->size);
        if (operation->offset + operation->size > side->end)
            side->end = operation->offset + operation->size;
    }
    if (operation->stride != 0)
        count_value(record->strides, operation->stride);
}

static void write_commonest(Text *text, const Commonest commonest)
{
    UInt count = 0;

    while (count < COMMONEST_KEPT && commonest[count].count != 0)
        count++;
    text_add_number_field(text, count);
    for (UInt i = 0; i < count; i++) {
        text_add_number_field(text, commonest[i].value);
        text_add_number_field(text, commonest[i].count);
    }
}

void record_write(const Record *record, Text *text)
{
    operation_add_costs(text, &record->costs);
    for (Direction direction = IO_READ; direction < IO_DIRECTIONS; direction++) {
        const __typeof__(record->by_direction[0]) *side = &record->by_direction[direction];
        text_add_number_field(text, side->end);
        text_add_number_field(text, side->slowest_duration);
        text_add_number_field(text, side->slowest_size);
        for (UInt bin = 0; bin < RECORD_SIZE_BINS; bin++)
            text_add_number_field(text, side->sizes[bin]);
    }
    write_commonest(text, record->sizes);
    write_commonest(text, record->strides);
}
