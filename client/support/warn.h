/* SPDX-License-Identifier: MIT */
/* Warns the user from inside their job, without disturbing the job's own output. */
#ifndef ALGPROF_CLIENT_SUPPORT_WARN_H
#define ALGPROF_CLIENT_SUPPORT_WARN_H

/* Writes "algprof: MESSAGE" to standard error, with control characters escaped. */
void algprof_warn_on_stderr(const char *message);

#endif
