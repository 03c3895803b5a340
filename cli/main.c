/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "cli/common/commands.h"
#include "cli/common/json.h"

int main(int argc, char **argv)
{
    json_setup();
    int status = command_algprof.run(argc, argv);
    /* An earlier failure may have left nothing to flush, but its errno still stands. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write to standard output: %s", strerror(errno));
        return STATUS_FAILED;
    }
    return status;
}
