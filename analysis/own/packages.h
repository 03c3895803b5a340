/* SPDX-License-Identifier: MIT */
/* Where systems and package managers keep code, and where they say that they built it. */
#ifndef ALGPROF_ANALYSIS_OWN_PACKAGES_H
#define ALGPROF_ANALYSIS_OWN_PACKAGES_H

#include <stdbool.h>

/* Each path may be relative, and must be as path_normalized() leaves it. */

/* For a source file or an object file. It also looks on this machine for a package's marks. */
bool path_is_packaged(const char *path);
bool path_is_algprofs(const char *path);
/*
 * /opt and /usr/local hold both packages and users' projects. This returns the one that has the
 * path, such as /opt/NAME, or else NULL. The caller frees it.
 */
char *path_local_tree(const char *path);

#endif
