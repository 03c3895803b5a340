/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The forms are those of the opcode maps in Intel's and AMD's manuals, for 64-bit mode. */
#include "vgtool/base/decode.h"

#define LONGEST_INSTRUCTION 15

/*
 * What follows each opcode:
 *   .  nothing            m  a ModRM byte               p  it is a prefix
 *   b  a byte             B  ModRM and a byte           v  it is a VEX or EVEX prefix
 *   z  2 or 4 bytes       Z  ModRM and 2 or 4 bytes     x  it is invalid
 *   w  2 bytes            t  ModRM, and for `test` b    +  another opcode byte
 *   e  3 bytes            T  ModRM, and for `test` z
 *   d  4 bytes            q  2, 4 or 8 bytes            a  an address
 */
static const HChar one_byte_forms[] = "mmmmbzxxmmmmbzx+"
                                      "mmmmbzxxmmmmbzxx"
                                      "mmmmbzpxmmmmbzpx"
                                      "mmmmbzpxmmmmbzpx"
                                      "pppppppppppppppp"
                                      "................"
                                      "xxvmppppzZbB...."
                                      "bbbbbbbbbbbbbbbb"
                                      "BZxBmmmmmmmmmmmm"
                                      "..........x....."
                                      "aaaa....bz......"
                                      "bbbbbbbbqqqqqqqq"
                                      "BBw.vvBZe.w..bx."
                                      "mmmmxxx.mmmmmmmm"
                                      "bbbbbbbbddxb...."
                                      "p.pp..tT......mm";

static const HChar two_byte_forms[] = "mmmmx.....x.xm.B"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmxxxxmmmmmmmm"
                                      "......x.+x+xxxxx"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "BBBBmmm.mmxxmmmm"
                                      "dddddddddddddddd"
                                      "mmmmmmmmmmmmmmmm"
                                      "...mBmmm...mBmmm"
                                      "mmmmmmmmmmBmmmmm"
                                      "mmBmBBBm........"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm";

typedef struct {
    const UChar *next;
    Bool is_16_bit, is_64_bit, has_short_address;
    Decoded result;
} Decoder;

static void read_prefixes(Decoder *decoder)
{
    for (UInt i = 0; i < LONGEST_INSTRUCTION && one_byte_forms[*decoder->next] == 'p'; i++) {
        UChar prefix = *decoder->next++;
        decoder->is_16_bit |= prefix == 0x66;
        decoder->has_short_address |= prefix == 0x67;
        decoder->is_64_bit = (prefix & 0xf8) == 0x48;
    }
}

static UChar read_vector_opcode(Decoder *decoder, UChar prefix)
{
    UInt map = prefix == 0xc5 ? 1 : *decoder->next & 7;

    decoder->next += 1 + (prefix != 0xc5) + (prefix == 0x62);
    decoder->result.opcode = OPCODE_VECTOR | map << 8 | *decoder->next;
    UChar form = two_byte_forms[*decoder->next++];
    if (map == 1)
        return form == 'x' ? 'm' : form;
    return map == 3 ? 'B' : 'm';
}

/* Returns its form. */
static UChar read_opcode(Decoder *decoder)
{
    UChar byte = *decoder->next++;

    decoder->result.opcode = byte;
    if (one_byte_forms[byte] == 'v')
        return read_vector_opcode(decoder, byte);
    if (byte == 0x8f && (*decoder->next & 0x38) != 0) /* AMD's XOP */
        return 'x';
    if (one_byte_forms[byte] != '+')
        return one_byte_forms[byte];

    byte = *decoder->next++;
    decoder->result.opcode = 0x0f00 | byte;
    if (two_byte_forms[byte] != '+')
        return two_byte_forms[byte];
    decoder->next++;
    return byte == 0x3a ? 'B' : 'm';
}

static void read_modrm(Decoder *decoder)
{
    UChar modrm = decoder->result.modrm = *decoder->next++;
    UInt mode = modrm >> 6;
    UInt base = mode != 3 && (modrm & 7) == 4 ? *decoder->next++ & 7 : modrm & 7;

    if (mode == 1)
        decoder->next += 1;
    else if (mode == 2 || (mode == 0 && base == 5))
        decoder->next += 4;
}

static UInt immediate_size(const Decoder *decoder, UChar form)
{
    UInt usual = decoder->is_16_bit && !decoder->is_64_bit ? 2 : 4;
    Bool is_test = decoded_extension(decoder->result) < 2;

    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 't':
        return is_test;
    case 'T':
        return is_test ? usual : 0;
    case 'q':
        return decoder->is_64_bit ? 8 : usual;
    case 'a':
        return decoder->has_short_address ? 4 : 8;
    default:
        return 0;
    }
}

Decoded decode(const UChar *bytes)
{
    Decoder decoder = {.next = bytes};

    read_prefixes(&decoder);
    UChar form = read_opcode(&decoder);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T')
        read_modrm(&decoder);
    decoder.next += immediate_size(&decoder, form);
    if (form == 'x' || decoder.next - bytes > LONGEST_INSTRUCTION)
        return (Decoded){0};
    decoder.result.size = decoder.next - bytes;
    return decoder.result;
}

Bool decoded_is_division(Decoded instruction)
{
    Bool is_last_pair = decoded_extension(instruction) >= 6;

    switch (instruction.opcode) {
    case 0xf6: /* div and idiv */
    case 0xf7:
    case 0xd8: /* the x87's fdiv and fdivr */
    case 0xdc:
    case 0xde:
        return is_last_pair;
    case 0xda: /* fidiv and fidivr */
        return is_last_pair && instruction.modrm < 0xc0;
    case 0xd9: /* fprem1, fprem and fsqrt */
        return instruction.modrm == 0xf5 || instruction.modrm == 0xf8 || instruction.modrm == 0xfa;
    case 0x0f51: /* the square roots and divisions of SSE and AVX */
    case 0x0f5e:
    case OPCODE_VECTOR | 0x151:
    case OPCODE_VECTOR | 0x15e:
        return True;
    default:
        return False;
    }
}
