/* SPDX-License-Identifier: MIT */
/* Records a framework's call natively. It takes no lock, and keeps errno. */
#ifndef ALGPROF_CLIENT_NATIVE_CALLS_H
#define ALGPROF_CLIENT_NATIVE_CALLS_H

#include "intervals/controller.h"

void algprof_record_call(const struct algprof_call *call);

#endif
