/* SPDX-License-Identifier: MIT */
#include "client/support/lock.h"

#include <errno.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_holder;

/* What to give back to the holder. */
static struct {
    sigset_t signal_mask;
    int cancel_state;
    int error_number;
} saved;

sigset_t algprof_block_signals(void)
{
    sigset_t all;
    sigset_t previous;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    return previous;
}

bool algprof_lock(void)
{
    int error_number = errno;

    if (is_holder)
        return false;
    sigset_t signal_mask = algprof_block_signals();
    pthread_mutex_lock(&mutex);
    is_holder = true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved.cancel_state);
    saved.signal_mask = signal_mask;
    saved.error_number = error_number;
    return true;
}

void algprof_unlock(void)
{
    sigset_t signal_mask = saved.signal_mask;
    int cancel_state = saved.cancel_state;
    int error_number = saved.error_number;

    is_holder = false;
    pthread_mutex_unlock(&mutex);
    pthread_sigmask(SIG_SETMASK, &signal_mask, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error_number;
}
