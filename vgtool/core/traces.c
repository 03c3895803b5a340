/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/traces.h"

#include "vgtool/core/wrap.h"

#include "pub_tool_tooliface.h"

#define MOST_EXTENTS 3
/* The core lists translations by such ranges. Every discard looks at all that lie across two. */
#define LISTED_RANGE 8192
#define PRIVATE_ADDRESS_BIT (1UL << 62)

extern VexControl vex_control;
Bool guest_amd64_state_requires_precise_mem_exns(Int first, Int last, VexRegisterUpdates precision);
IRExpr *guest_amd64_spechelper(const HChar *name, IRExpr **arguments, IRStmt **before, Int count);
void disInstr_AMD64(void);
IRSB *bb_to_IR(VexGuestExtents *extents, UInt *checked_extents, UInt *instructions, UShort *jumps,
               UShort *branches, VexRegisterUpdates *precision, void *closure, void *decoder,
               const UChar *code, Addr address, void *may_follow, VexEndness endness,
               Bool reports_unknown, VexArch architecture, const VexArchInfo *guest,
               const VexAbiInfo *abi, IRType word, void *needs_check, void *preamble,
               Int discard_start_offset, Int discard_size_offset, Int ip_offset, Int ip_size);
IRSB *do_iropt_BB(IRSB *superblock, void *specialize, void *is_precise,
                  VexRegisterUpdates precision, Addr address, VexArch architecture);

static VexTranslateArgs *translation;
static IRTypeEnv *temporaries;
static Addr private_address;
static Bool is_trace;

void traces_start(VexTranslateArgs *arguments)
{
    translation = arguments;
    private_address = 0;
    is_trace = False;
}

Bool core_can_make_trace(void)
{
    return translation->disp_cp_xindir != NULL;
}

Bool core_is_translating_trace(void)
{
    return is_trace;
}

Bool core_extend_trace(Addr start, Addr end)
{
    VexGuestExtents *extents = translation->guest_extents;
    UInt i = 0;

    /* The core refuses code that it redirects, or that the job may not run. */
    if (!translation->chase_into_ok(translation->callback_opaque, start))
        return False;
    while (i < extents->n_used && extents->base[i] / LISTED_RANGE != start / LISTED_RANGE)
        i++;
    if (i == MOST_EXTENTS)
        return False;
    if (i == extents->n_used) {
        extents->n_used++;
    } else {
        end = VG_MAX(end, extents->base[i] + extents->len[i]);
        start = VG_MIN(start, extents->base[i]);
    }
    extents->base[i] = start;
    extents->len[i] = end - start;
    return True;
}

static Bool share_temporaries(void *closure, IRSB *superblock)
{
    superblock->tyenv = temporaries;
    return False;
}

IRSB *core_read_superblock(Addr address, const IRSB *trace)
{
    VexRegisterUpdates precision = vex_control.iropt_register_updates_default;
    VexGuestExtents extents;
    UInt count;
    UShort short_count;

    temporaries = trace->tyenv;
    IRSB *superblock =
        bb_to_IR(&extents, &count, &count, &short_count, &short_count, &precision,
                 translation->callback_opaque, disInstr_AMD64,
                 core_hooks ? core_hooks->code(address) : (const UChar *)address, address,
                 translation->chase_into_ok, VexEndnessLE, False, VexArchAMD64,
                 &translation->archinfo_guest, &translation->abiinfo_both, Ity_I64,
                 translation->needs_self_check, share_temporaries, offsetof(Guest, guest_CMSTART),
                 offsetof(Guest, guest_CMLEN), offsetof(Guest, guest_RIP), sizeof(Addr));
    return do_iropt_BB(superblock, guest_amd64_spechelper,
                       guest_amd64_state_requires_precise_mem_exns, precision, address,
                       VexArchAMD64);
}

static IRExpr *assign(IRSB *out, IRExpr *word)
{
    IRTemp temporary = newIRTemp(out->tyenv, Ity_I64);

    addStmtToIRSB(out, IRStmt_WrTmp(temporary, word));
    return IRExpr_RdTmp(temporary);
}

/* Such as %al or %dx. */
static Bool is_low_part(Int offset, IRType type)
{
    return (type == Ity_I8 || type == Ity_I16) && offset <= (Int)offsetof(Guest, guest_R15) &&
           offset % sizeof(UWord) == 0;
}

static IRStmt *put_whole_register(IRSB *out, Int offset, IRExpr *part)
{
    Bool is_byte = typeOfIRExpr(out->tyenv, part) == Ity_I8;
    IRExpr *old = assign(out, IRExpr_Get(offset, Ity_I64));
    IRExpr *high =
        assign(out, IRExpr_Binop(Iop_And64, old, mkIRExpr_HWord(is_byte ? ~0xffUL : ~0xffffUL)));
    IRExpr *low = assign(out, IRExpr_Unop(is_byte ? Iop_8Uto64 : Iop_16Uto64, part));

    return IRStmt_Put(offset, assign(out, IRExpr_Binop(Iop_Or64, high, low)));
}

static IRExpr *get_whole_register(IRSB *out, const IRExpr *get)
{
    return IRExpr_Unop(get->Iex.Get.ty == Ity_I8 ? Iop_64to8 : Iop_64to16,
                       assign(out, IRExpr_Get(get->Iex.Get.offset, Ity_I64)));
}

/* VEX keeps a value in a register only while it is read and written at one size. */
static IRSB *use_whole_registers(const IRSB *in)
{
    IRSB *out = deepCopyIRSBExceptStmts(in);

    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
        if (statement->tag == Ist_Put &&
            is_low_part(statement->Ist.Put.offset,
                        typeOfIRExpr(in->tyenv, statement->Ist.Put.data)))
            statement = put_whole_register(out, statement->Ist.Put.offset, statement->Ist.Put.data);
        else if (value && value->tag == Iex_Get &&
                 is_low_part(value->Iex.Get.offset, value->Iex.Get.ty))
            statement = IRStmt_WrTmp(statement->Ist.WrTmp.tmp, get_whole_register(out, value));
        addStmtToIRSB(out, statement);
    }
    return out;
}

/* At this precision VEX removes no write to a register: it cannot tell which an insert needs. */
IRSB *core_optimise_trace(IRSB *trace)
{
    Int usual_level = vex_control.iropt_level;

    is_trace = True;
    vex_control.iropt_level = VG_MIN(usual_level, 1);
    trace = do_iropt_BB(use_whole_registers(trace), guest_amd64_spechelper, NULL,
                        VexRegUpdAllregsAtEachInsn, 0, VexArchAMD64);
    vex_control.iropt_level = usual_level;
    return trace;
}

Addr core_private_address(void)
{
    return private_address = translation->guest_bytes_addr | PRIVATE_ADDRESS_BIT;
}

WRAP(void, vgPlain_add_to_transtab, const VexGuestExtents *extents, Addr entry, Addr code,
     UInt size, Bool checks_itself, Int profiling_offset, UInt instructions)
{
    VexGuestExtents all = *extents;

    if (private_address != 0) {
        all.base[all.n_used] = private_address;
        all.len[all.n_used++] = 1;
    }
    real_vgPlain_add_to_transtab(&all, entry, code, size, checks_itself, profiling_offset,
                                 instructions);
}
