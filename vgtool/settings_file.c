/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/settings_file.h"

#include "vgtool/names.h"
#include "vgtool/options.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"

/* One byte more than the library accepts, so that it can say what is wrong. */
#define MOST_BYTES (1024 * 1024 + 1)

#define CHECKER_NAME "algprof-check" /* a link to the command, beside the tool */
#define CHECKER_FOUND_FAULT 2

const Text *settings_file_path, *settings_file_bytes;

/* Has `algprof check` print what is wrong, if anything is. Without it the library will, later. */
static Bool is_known_to_be_wrong(const HChar *path)
{
    static HChar tool[VKI_PATH_MAX];
    Int status = 0;

    if (VG_(readlink)("/proc/self/exe", tool, sizeof tool - 1) <= 0)
        return False;

    const HChar *checker = name_text(name_joined(VG_(dirname)(tool), '/', CHECKER_NAME));
    const HChar *arguments[] = {checker, "check", path, NULL};
    struct vg_stat found;
    if (sr_isError(VG_(stat)(checker, &found)))
        return False;

    Int child = VG_(fork)();
    if (child == 0) {
        VG_(dup2)(VG_(fd_open)("/dev/null", VKI_O_WRONLY, 0), 1);
        VG_(execv)(checker, arguments);
        VG_(exit)(1);
    }
    return child > 0 && VG_(waitpid)(child, &status, 0) == child &&
           status == CHECKER_FOUND_FAULT << 8;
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
    if (error != 0) {
        VG_(fmsg)
        ("algprof: cannot read the settings in %s: %s\n", options.config, text_of_errno(error));
        if (options.after_exec)
            return;
        VG_(exit)(1);
    }
    if (!options.after_exec && !options.supervised && is_known_to_be_wrong(text_string(&path)))
        VG_(exit)(1);
    settings_file_path = &path;
    settings_file_bytes = &bytes;
}
