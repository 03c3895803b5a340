/* SPDX-License-Identifier: MIT */
#include "dumps/read/recognise.h"

#include <sys/stat.h>

#include "dumps/read/callgrind.h"
#include "dumps/read/perfdbf.h"
#include "dumps/read/tau.h"

bool file_may_be_profile(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct source source;
    bool is_open = source_open(&source, path, 0, NULL);
    const char *head = source_peek(&source);
    bool may_be =
        !is_open || tau_recognises(head) || perfdbf_recognises(head) || callgrind_recognises(head);
    source_close(&source);
    return may_be;
}

bool file_read_profile(struct profile *profile, const char *path, struct read_error *error)
{
    struct source source;
    source_open(&source, path, 0, error);
    const char *head = source_peek(&source);
    /* Callgrind's format has no fixed start, so its reader gets the rest, and finds the fault. */
    if (tau_recognises(head))
        tau_read(profile, &source);
    else if (perfdbf_is_xml(head))
        perfdbf_read(profile, &source);
    else
        callgrind_read(profile, &source);
    return source_close(&source);
}
