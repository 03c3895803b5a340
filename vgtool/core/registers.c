/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/registers.h"

#include "pub_tool_libcbase.h"

#include <cpuid.h>

_Static_assert(EXTRA_REGISTERS_OFFSET + sizeof(ExtraRegisters) <= 3 * sizeof(Guest),
               "the extra registers must fit into the two shadows");

#define MXCSR_ROUNDING_SHIFT 13
#define X87_ROUNDING_SHIFT 10
#define X87_TOP_SHIFT 11
#define X87_CONDITION_CODES 0x4700
#define X87_FLAGS 0x80ff
#define X87_ALL_IN_USE 0xff

/* The state components of the xsave instruction. */
enum {
    COMPONENT_X87,
    COMPONENT_SSE,
    COMPONENT_AVX,
    COMPONENT_AVX512_FIRST = 5,
    COMPONENT_AVX512_LAST = 7,
};

typedef ULong Vector __attribute__((vector_size(16), aligned(8)));

typedef struct {
    UShort x87_control, x87_status;
    UChar x87_in_use; /* a bit for each register */
    UChar last_x87_instruction[19];
    UInt mxcsr, mxcsr_mask;
    long double x87_stack[8];
    Vector xmm[16];
    UChar for_the_kernel[96];
    ULong components; /* those that are not in their initial state */
    UChar rest_of_header[56];
    Vector ymm_upper[16];
} XsaveArea;

/* MMX keeps its 64 bits in a number's significand, and sets the exponent to all ones. */
typedef union {
    long double number;
    struct {
        ULong significand;
        UShort exponent;
    };
} X87Register;

static struct {
    UInt size, offset;
} avx512_layout[COMPONENT_AVX512_LAST + 1];

void registers_init(void)
{
    UInt unused;

    for (UInt i = COMPONENT_AVX512_FIRST; i <= COMPONENT_AVX512_LAST; i++)
        __cpuid_count(0xd, i, avx512_layout[i].size, avx512_layout[i].offset, unused, unused);
}

static ExtraRegisters *extra_of(const Guest *guest)
{
    return (ExtraRegisters *)((Addr)guest + EXTRA_REGISTERS_OFFSET);
}

static Bool has(const XsaveArea *area, UInt component)
{
    return area->components >> component & 1;
}

/* Valgrind computes in double precision. */
static ULong as_guest_has_it(const long double *value, UInt in_use)
{
    const X87Register *raw = (const X87Register *)value;

    if (in_use == X87_ALL_IN_USE && raw->exponent == 0xffff)
        return raw->significand;
    double rounded = (double)*value;
    return *(const ULong *)&rounded;
}

static UInt x87_in_use(const Guest *guest)
{
    UInt in_use = 0;

    for (UInt i = 0; *(const ULong *)guest->guest_FPTAG != 0 && i < 8; i++)
        in_use |= (guest->guest_FPTAG[i] != 0) << i;
    return in_use;
}

static Bool is_unchanged(const Guest *guest, UInt index)
{
    return as_guest_has_it(&extra_of(guest)->x87[index], x87_in_use(guest)) ==
           guest->guest_FPREG[index];
}

static void x87_to_guest(Guest *guest, const XsaveArea *area)
{
    static const XsaveArea initial = {.x87_control = DEFAULT_X87_CONTROL};
    ExtraRegisters *extra = extra_of(guest);

    if (!has(area, COMPONENT_X87))
        area = &initial;
    guest->guest_FTOP = area->x87_status >> X87_TOP_SHIFT & 7;
    guest->guest_FC3210 = area->x87_status & X87_CONDITION_CODES;
    guest->guest_FPROUND = area->x87_control >> X87_ROUNDING_SHIFT & 3;
    extra->x87_control = area->x87_control ^ DEFAULT_X87_CONTROL;
    extra->x87_flags = area->x87_status & X87_FLAGS;
    *(ULong *)guest->guest_FPTAG = 0;
    for (UInt i = 0; area->x87_in_use >> i != 0; i++) {
        *(Vector *)&extra->x87[i] = *(const Vector *)&area->x87_stack[(i - guest->guest_FTOP) % 8];
        guest->guest_FPTAG[i] = area->x87_in_use >> i & 1;
        guest->guest_FPREG[i] = as_guest_has_it(&extra->x87[i], area->x87_in_use);
    }
}

static void x87_from_guest(XsaveArea *area, const Guest *guest)
{
    const ExtraRegisters *extra = extra_of(guest);

    area->x87_control = ((extra->x87_control ^ DEFAULT_X87_CONTROL) & ~(3 << X87_ROUNDING_SHIFT)) |
                        (guest->guest_FPROUND & 3) << X87_ROUNDING_SHIFT;
    area->x87_status = extra->x87_flags | (guest->guest_FTOP & 7) << X87_TOP_SHIFT |
                       (guest->guest_FC3210 & X87_CONDITION_CODES);
    area->x87_in_use = x87_in_use(guest);
    for (UInt i = 0; area->x87_in_use >> i != 0; i++) {
        long double *value = &area->x87_stack[(i - guest->guest_FTOP) % 8];
        if (is_unchanged(guest, i))
            *(Vector *)value = *(const Vector *)&extra->x87[i];
        else
            *value = *(const double *)&guest->guest_FPREG[i];
    }
}

/* The job is told of no AVX-512, but code that was built for it works outside windows. */
static void copy_avx512(ExtraRegisters *extra, const XsaveArea *area, Bool to_area)
{
    UChar *kept = extra->avx512;

    for (UInt i = COMPONENT_AVX512_FIRST; extra->avx512_components >> i != 0; i++) {
        UChar *live = (UChar *)area + avx512_layout[i].offset;
        if (has(area, i))
            VG_(memcpy)(to_area ? live : kept, to_area ? kept : live, avx512_layout[i].size);
        kept += avx512_layout[i].size;
    }
}

#define AVX512_COMPONENTS (7UL << COMPONENT_AVX512_FIRST)

#define EACH_REGISTER(copy)                                                             \
    copy(rax, RAX), copy(rbx, RBX), copy(rcx, RCX), copy(rdx, RDX), copy(rsi, RSI),     \
        copy(rdi, RDI), copy(rbp, RBP), copy(rsp, RSP), copy(r8, R8), copy(r9, R9),     \
        copy(r10, R10), copy(r11, R11), copy(r12, R12), copy(r13, R13), copy(r14, R14), \
        copy(r15, R15), copy(rip, RIP)
#define TO_GUEST(name, NAME) (guest->guest_##NAME = context->name)
#define FROM_GUEST(name, NAME) (context->name = guest->guest_##NAME)

void registers_to_guest(Guest *guest, const struct vki_sigcontext *context)
{
    const XsaveArea *area = (const XsaveArea *)context->fpstate;
    Vector(*ymm)[2] = (void *)&guest->guest_YMM0;
    ExtraRegisters *extra = extra_of(guest);

    EACH_REGISTER(TO_GUEST);
    LibVEX_GuestAMD64_put_rflags(context->eflags, guest);
    for (UInt i = 0; i < 16; i++) {
        ymm[i][0] = has(area, COMPONENT_SSE) ? area->xmm[i] : (Vector){0};
        ymm[i][1] = has(area, COMPONENT_AVX) ? area->ymm_upper[i] : (Vector){0};
    }
    guest->guest_SSEROUND = area->mxcsr >> MXCSR_ROUNDING_SHIFT & 3;
    extra->mxcsr = area->mxcsr ^ DEFAULT_MXCSR;
    x87_to_guest(guest, area);
    extra->avx512_components = area->components & AVX512_COMPONENTS;
    copy_avx512(extra, area, False);
}

void registers_mark_x87(struct vki_sigcontext *context)
{
    XsaveArea *area = (XsaveArea *)context->fpstate;

    if (area->x87_control != DEFAULT_X87_CONTROL || area->x87_status || area->x87_in_use)
        area->components |= 1 << COMPONENT_X87;
}

void registers_from_guest(struct vki_sigcontext *context, const Guest *guest)
{
    XsaveArea *area = (XsaveArea *)context->fpstate;
    const Vector(*ymm)[2] = (const void *)&guest->guest_YMM0;
    ExtraRegisters *extra = extra_of(guest);
    Vector any_upper = {0};

    EACH_REGISTER(FROM_GUEST);
    context->eflags = LibVEX_GuestAMD64_get_rflags(guest);
    for (UInt i = 0; i < 16; i++) {
        area->xmm[i] = ymm[i][0];
        any_upper |= area->ymm_upper[i] = ymm[i][1];
    }
    area->mxcsr = ((extra->mxcsr ^ DEFAULT_MXCSR) & 0xffff & ~(3 << MXCSR_ROUNDING_SHIFT)) |
                  (guest->guest_SSEROUND & 3) << MXCSR_ROUNDING_SHIFT;
    x87_from_guest(area, guest);

    /* Upper halves that are thought to be in use slow SSE code down on Intel's processors. */
    area->components &= ~(1UL << COMPONENT_X87 | 1UL << COMPONENT_AVX | AVX512_COMPONENTS);
    area->components |= 1 << COMPONENT_SSE | extra->avx512_components |
                        ((any_upper[0] | any_upper[1]) != 0) << COMPONENT_AVX;
    registers_mark_x87(context);
    copy_avx512(extra, area, True);
}

void registers_keep_flags(Guest *guest)
{
    extra_of(guest)->mxcsr |= __builtin_ia32_stmxcsr() & MXCSR_FLAGS;
}

Bool registers_can_leave(const Guest *guest)
{
    for (UInt i = 0; i < 8 && x87_in_use(guest) == X87_ALL_IN_USE; i++)
        if (!is_unchanged(guest, i))
            return False;
    return True;
}

Bool registers_are_ordinary(const Guest *guest)
{
    return (extra_of(guest)->mxcsr & ~MXCSR_FLAGS) == 0;
}
