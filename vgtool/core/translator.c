/* SPDX-License-Identifier: GPL-2.0-or-later */
/* VEX, which translates one superblock at a time. */
#include "vgtool/core/inserts.h"
#include "vgtool/core/restart.h"
#include "vgtool/core/traces.h"
#include "vgtool/core/wrap.h"

#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"

extern Int VG_(clo_sanity_level);
extern VexControl vex_control;
Bool VG_(translate)(ThreadId tid, Addr address, Bool debugging, Int verbosity, ULong blocks_done,
                    Bool allow_redirection);
void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
Bool VG_(search_unredir_transtab)(Addr *translation, Addr address);

Bool core_is_translating_step;
static Bool step_is_one_instruction, is_too_long;

void core_discard_translations(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, ~0UL / 2, "fast-forward");
}

void core_discard_range(Addr start, Addr end)
{
    VG_(discard_translations)(start, end - start, "algprof");
}

void core_raise_precision(VexRegisterUpdates precision)
{
    VexControl *control = &VG_(clo_vex_control);

    if (VG_MIN(VG_(clo_px_file_backed), control->iropt_register_updates_default) >= precision)
        return;
    VG_(clo_px_file_backed) = VG_MAX(VG_(clo_px_file_backed), precision);
    control->iropt_register_updates_default =
        VG_MAX(control->iropt_register_updates_default, precision);
    vex_control = *control;
    core_discard_translations();
}

WRAP(IRSB *, do_iropt_BB, IRSB *superblock, void *specialize, void *is_precise,
     VexRegisterUpdates precision, Addr address, VexArch architecture)
{
    if (precision >= VexRegUpdAllregsAtMemAccess && !core_is_translating_trace())
        superblock = restart_prepare(superblock, &precision);
    return real_do_iropt_BB(superblock, specialize, is_precise, precision, address, architecture);
}

/* VEX checks each superblock several times over, which is a fifth of the time to translate it. */
WRAP(void, sanityCheckIRSB, const IRSB *superblock, const HChar *caller, Bool must_be_flat,
     IRType word)
{
    if (VG_(clo_sanity_level) > 1)
        real_sanityCheckIRSB(superblock, caller, must_be_flat, word);
}

Bool core_shorten_translation(void)
{
    return is_too_long = vex_control.guest_max_insns > 1;
}

WRAP(VexTranslateResult, LibVEX_Translate, VexTranslateArgs *arguments)
{
    Int usual_length = vex_control.guest_max_insns;
    VexTranslateResult result;

    if (core_hooks)
        arguments->guest_bytes = core_hooks->code(arguments->guest_bytes_addr);
    if (core_is_translating_step && step_is_one_instruction)
        vex_control.guest_max_insns = 1;
    do {
        is_too_long = False;
        traces_start(arguments);
        inserts_start(arguments);
        result = real_LibVEX_Translate(arguments);
        vex_control.guest_max_insns /= 2;
    } while (is_too_long || !inserts_finish());
    vex_control.guest_max_insns = usual_length;
    return result;
}

/* Steps live in the small table that the core has for bypassing wrappers, which chains nothing. */
Outcome core_step(ThreadId tid, Guest *guest, Bool one_instruction)
{
    Addr translation;

    if (!VG_(search_unredir_transtab)(&translation, guest->guest_RIP)) {
        core_is_translating_step = True;
        step_is_one_instruction = one_instruction;
        VG_(in_generated_code) = False;
        Bool is_code = VG_(translate)(tid, guest->guest_RIP, False, 0, 0, False);
        VG_(in_generated_code) = True;
        core_is_translating_step = False;
        if (!is_code || !VG_(search_unredir_transtab)(&translation, guest->guest_RIP))
            return (Outcome){CORE_CONTINUE, 0};
    }
    return core_run_translations(guest, translation);
}
