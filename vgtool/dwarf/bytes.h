/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading numbers and strings out of bytes that may be damaged. Each take_ function moves on, and
 * gives up by core_give_up_reading() if the bytes end too soon. */
#ifndef ALGPROF_VGTOOL_DWARF_BYTES_H
#define ALGPROF_VGTOOL_DWARF_BYTES_H

#include "vgtool/core/core.h"

#include "pub_tool_basics.h"

typedef struct {
    const UChar *at, *end;
} Bytes;

static inline SizeT bytes_size(Bytes bytes)
{
    return bytes.end - bytes.at;
}

static inline Bytes take_bytes(Bytes *from, ULong size)
{
    if (UNLIKELY(size > bytes_size(*from)))
        core_give_up_reading();
    from->at += size;
    return (Bytes){from->at - size, from->at};
}

static inline Bytes bytes_from(Bytes bytes, ULong offset)
{
    take_bytes(&bytes, offset);
    return bytes;
}

/* Little-endian. Of a longer one, the low 64 bits. */
static inline ULong take_number(Bytes *from, UInt size)
{
    const UChar *bytes = take_bytes(from, size).at;
    ULong number = 0;

    while (size != 0)
        number = number << 8 | bytes[--size];
    return number;
}

/* A negative number does not get its sign. */
static inline ULong take_leb128(Bytes *from)
{
    ULong number = 0;

    for (ULong byte = 0x80, shift = 0; byte & 0x80; shift += 7) {
        byte = *take_bytes(from, 1).at;
        number |= (byte & 0x7f) << shift % 64;
    }
    return number;
}

static inline Long take_signed_leb128(Bytes *from)
{
    const UChar *start = from->at;
    ULong number = take_leb128(from);
    UWord bits = 7 * (from->at - start);

    return (Long)(bits < 64 && (from->at[-1] & 0x40) ? number | ~0ULL << bits : number);
}

static inline const HChar *take_string(Bytes *from)
{
    const HChar *string = (const HChar *)from->at;

    while (*take_bytes(from, 1).at != '\0')
        continue;
    return string;
}

/* A unit or a table that begins with its length. `offset_size` is 8 in 64-bit DWARF, else 4. */
static inline Bytes take_with_length(Bytes *from, UChar *offset_size)
{
    ULong length = take_number(from, 4);

    *offset_size = length == 0xffffffff ? 8 : 4;
    return take_bytes(from, *offset_size == 8 ? take_number(from, 8) : length);
}

#endif
