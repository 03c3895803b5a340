/* SPDX-License-Identifier: MIT */
/* The back end for `algprof run --native`, whose sidecar runs the controller. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/backends/profiler.h"
#include "client/native/calls.h"
#include "client/native/recorder.h"
#include "client/native/waits.h"

enum {
    SETTINGS_PIECE_SIZE = 64 * 1024
};

static bool is_configured(void)
{
    return algprof_recording_features() & WIRE_SETTINGS_GIVEN;
}

/* Those that `algprof run` has left in the run directory, or the defaults if they are gone. */
static char *given_settings(void)
{
    const char *directory = secure_getenv("ALGPROF_RUN_DIR");
    char *path = NULL;
    char *text = NULL;

    if (asprintf(&path, "%s/settings.ini", directory ? directory : "") < 0)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0) {
        free(text);
        text = strdup("");
    }
    if (file)
        fclose(file);
    free(path);
    return text;
}

static int get_text(enum algprof_request_text which, char **text, size_t *size)
{
    if (which != ALGPROF_REQUEST_TEXT_CONFIG || !is_configured())
        return -ENOENT;
    *text = given_settings();
    *size = *text ? strlen(*text) : 0;
    return *text ? 0 : -ENOMEM;
}

static int set_rules(const struct algprof_selection *selection)
{
    const char *text = selection->text;
    size_t left = strlen(text);

    for (; left > SETTINGS_PIECE_SIZE; left -= SETTINGS_PIECE_SIZE, text += SETTINGS_PIECE_SIZE)
        algprof_record_note(WIRE_SETTINGS, 1, text, SETTINGS_PIECE_SIZE);
    algprof_record_note(WIRE_SETTINGS, 0, text, left);
    return 0;
}

static bool handle_call(const struct algprof_call *call)
{
    algprof_record_call(call);
    return true;
}

const struct algprof_profiler algprof_native = {
    .is_running = algprof_recording_start,
    .get_text = get_text,
    .set_rules = set_rules,
    .call = handle_call,
    .warn = algprof_private_warn,
    .is_configured = is_configured,
    .forking = algprof_recording_forking,
    .forked = algprof_recording_forked,
    .finish = algprof_recording_finish,
};
