/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/settings_file.h"

#include "vgtool/base/names.h"
#include "vgtool/base/options.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/symbols/watches.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"

/* One byte more than the library accepts, so that it can say what is wrong. */
#define MOST_BYTES (1024 * 1024 + 1)

#define CHECKER_NAME "algprof-check" /* a link to the command, beside the tool */
#define CHECKER_FOUND_FAULT 2

#define LARGEST_PACKED_RULES (64UL * 1024 * 1024)
/* Rules that are no larger go to an exec'd program as an option, which saves it asking again. */
#define LARGEST_PASSED_ON 8192

Text *settings_file_path, *settings_file_bytes;
Bool settings_file_is_in_force;

/* Reads what `algprof check --packed` prints. Returns its wait status, or -1. */
static Int ask_checker(const HChar *path, Text *packed)
{
    static HChar tool[VKI_PATH_MAX];
    Int ends[2];
    Int status = -1;

    if (VG_(readlink)("/proc/self/exe", tool, sizeof tool - 1) <= 0 || VG_(pipe)(ends) != 0)
        return -1;

    const HChar *checker = name_text(name_joined(VG_(dirname)(tool), '/', CHECKER_NAME));
    const HChar *arguments[] = {checker, "check", "--packed", path, NULL};
    /* The core's fork leaves the lowest free descriptor open, where the job would inherit it. */
    Int leaked = (Int)sr_Res(VG_(dup)(ends[0]));
    VG_(close)(leaked);
    Int child = VG_(fork)();
    if (child == 0) {
        VG_(dup2)(ends[1], 1);
        VG_(execv)(checker, arguments);
        VG_(exit)(1);
    }
    VG_(close)(leaked);
    VG_(close)(ends[1]);
    text_read(packed, ends[0], LARGEST_PACKED_RULES);
    VG_(close)(ends[0]);
    if (child > 0)
        VG_(waitpid)(child, &status, 0);
    return status;
}

static void pass_on(const Text *packed)
{
    Text digits = {0};

    for (SizeT i = 0; i < packed->size; i++)
        text_printf(&digits, "%02x", (UChar)packed->bytes[i]);
    options_pass_on("--packed-rules", text_string(&digits));
    text_free(&digits);
}

static void parse_hex(Text *packed, const HChar *digits)
{
    for (; digits[0] && digits[1]; digits += 2)
        text_add_char(packed, (HChar)VG_(strtoull16)((HChar[]){digits[0], digits[1], '\0'}, NULL));
}

/* Only the run's first process may exit because of bad settings. */
static void fail(void)
{
    if (!options.after_exec)
        VG_(exit)(1);
}

static void load_rules(const HChar *path, Bool can_be_read_again)
{
    Text packed = {0};

    if (options.packed_rules)
        parse_hex(&packed, options.packed_rules);
    else if (can_be_read_again && ask_checker(path, &packed) == CHECKER_FOUND_FAULT << 8)
        fail();
    settings_file_is_in_force =
        packed.size != 0 && controller_set_rules(packed.bytes, packed.size) == RULES_SET;
    if (settings_file_is_in_force && packed.size <= LARGEST_PASSED_ON)
        pass_on(&packed);
    text_free(&packed);

    const struct algprof_rules *rules = algprof_controller_rules(controller);
    if (controller_has_patterns) {
        watches_add_rules(rules);
    } else if (rules->function_count != 0) {
        (void)VG_(fmsg)(
            "algprof: [hooks] and --function need a tool that was built with PCRE2's static "
            "library: install that, and configure algprof again\n");
        fail();
    }
}

void settings_file_load(void)
{
    static Text path;
    static Text bytes;

    if (!options.config)
        return;
    if (options.config[0] != '/' && VG_(get_startup_wd)())
        text_printf(&path, "%s/", VG_(get_startup_wd)());
    text_add(&path, options.config);
    options_pass_on("--config", text_string(&path));

    Int error = text_read_file(&bytes, text_string(&path), MOST_BYTES);
    if (error == 0) {
        settings_file_path = &path;
        settings_file_bytes = &bytes;
    } else if (!options.packed_rules) {
        (void)VG_(fmsg)("algprof: cannot read the settings in %s: %s\n", options.config,
                        text_of_errno(error));
        fail();
    }

    struct vg_stat status;
    load_rules(text_string(&path),
               !sr_isError(VG_(stat)(text_string(&path), &status)) && VKI_S_ISREG(status.mode));
}
