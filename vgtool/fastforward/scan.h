/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Looks through code, before the processor first runs it, for the places where a thread must stop:
 * client requests, the entries of watched functions, and the instructions that tell a program what
 * processor it has.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_SCAN_H
#define ALGPROF_VGTOOL_FASTFORWARD_SCAN_H

#include "vgtool/base/decode.h"
#include "vgtool/symbols/eh_frame.h"

#include "pub_tool_basics.h"

/* Scans the code around `address`. False if that has been done, or it is not the kind to be run. */
Bool scan_around(Addr address);

/* Whether a watched function begins here. */
Bool scan_is_entry(Addr address);

/* The function around an address, by the unwind table or else by its symbol. The latter gives no
 * end, so the range then ends just after the address. */
Bool scan_function_around(Addr address, CodeRange *range);

/* Its size is 0 if there is no instruction there, or no memory. */
Decoded scan_decode(Addr address);

/* The start of the instruction that has this byte, by decoding its whole function; or 0. */
Addr scan_instruction_around(Addr address);

/* Whether the search for watched functions has come across Go's runtime. */
extern Bool scan_has_found_go;

#endif
