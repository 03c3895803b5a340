/* SPDX-License-Identifier: MIT */
/* Code that a job's author calls but does not write, and what it is called for. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_LIBRARY_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_LIBRARY_H

#include "analysis/diagnosis/times/terms.h"
#include "dumps/model/profile.h"

enum service {
    SERVICE_ALLOCATION,
    SERVICE_LOCKING,
    SERVICE_FORMATTING,
    SERVICE_EXCEPTIONS,
    /* The rest are ways to wait. */
    SERVICE_MESSAGES,
    SERVICE_IO,
    SERVICE_SLEEPING,
    SERVICE_POLLING, /* with no descriptor, a way to sleep */
    SERVICE_CLOCK,   /* no wait, and natively no system call; under Valgrind it is one */
    SERVICE_COUNT,
    SERVICE_NONE = SERVICE_COUNT
};

struct library_role {
    bool is_library;
    enum service service;
};

struct library_role library_role_of(struct function function);
enum hypothesis hypothesis_of_service(enum service service);

#endif
