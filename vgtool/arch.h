/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the tool knows about the processor. A port starts, and should end, here. */
#ifndef ALGPROF_VGTOOL_ARCH_H
#define ALGPROF_VGTOOL_ARCH_H

#include "pub_tool_basics.h"

#if !defined(VGP_amd64_linux)
#error "algprof has been ported to amd64-linux only"
#endif

#define ARCH_ENDIANNESS Iend_LE

/* A call pushes this many bytes, and the stack grows down. */
#define ARCH_RETURN_ADDRESS_SIZE 8

/* What the PLT pushes, above the return address, for the dynamic linker's lazy resolver. */
#define ARCH_RESOLVER_ARGUMENTS_SIZE 16

/* Whether the code at `address` is nothing but a jump through a table entry. */
Bool arch_looks_like_stub(Addr address);

/* For an instruction that the core cannot decode: what the user can do about it. */
const HChar *arch_undecodable_advice(Addr address);

/* A system call that the SDK has no wrapper for. Returns its result, or a negative errno. */
Word arch_syscall(UWord number, UWord first, UWord second);

#endif
