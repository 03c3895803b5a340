/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/diagnosis/refine.h"
#include "analysis/diagnosis/survey.h"
#include "cli/commands.h"
#include "cli/diagnose/evidence.h"
#include "cli/diagnose/history.h"
#include "cli/diagnose/record.h"
#include "cli/diagnose/render.h"
#include "cli/diagnose/runs.h"
#include "cli/html/html.h"
#include "cli/job.h"
#include "cli/launch.h"
#include "cli/message.h"
#include "dumps/text.h"

#define PAGE_FILE "diagnosis.html"

enum {
    TRIAL_BATCHES = 10,
    TRIAL_READS = 100,
};

/* System calls cost ten times as much on some machines as on others. 0 if it cannot be tried. */
static double time_small_read(void)
{
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    double least = INFINITY;
    char byte = 0;
    for (int batch = 0; file >= 0 && batch < TRIAL_BATCHES; batch++) {
        double start = launch_clock();
        int reads = 0;
        while (reads < TRIAL_READS && read(file, &byte, 1) == 1)
            reads++;
        least = fmin(least, (launch_clock() - start) / reads);
    }
    if (file >= 0)
        close(file);
    return isfinite(least) ? least : 0;
}

static bool survey(struct session *session, const char *const *paths, size_t count)
{
    const struct diagnose_request *request = session->request;
    struct profile *profile = &session->profile;
    profile_release(profile);
    if (!query_load(&request->query, profile,
                    session->survey_path != NULL ? census_scope() : evidence_scope(), paths,
                    count) ||
        query_metric(&request->query, profile) == NOT_FOUND)
        return false;
    /* That a stopped run is incomplete has been said. */
    bool was_stopped = session->run_count > 0 && session->runs[0].outcome == OUTCOME_STOPPED;
    for (size_t i = 0; !was_stopped && i < profile->warnings.count; i++)
        diagnosis_warn(&session->diagnosis, "%s", profile->warnings.texts[i]);
    for (size_t i = 0; i < THRESHOLD_COUNT; i++) {
        if (request->thresholds.of[i] > 0)
            session->diagnosis.thresholds.of[i] = request->thresholds.of[i];
    }
    census_take(&session->census, profile,
                (struct census_request){request->query.metric,
                                        profile_is_native(profile) ? time_small_read() : 0});
    diagnosis_survey(&session->diagnosis);
    return true;
}

static int diagnose_job(struct session *session)
{
    int status = runs_survey(session);
    if (status != KEEP_GOING)
        return status;
    if (!survey(session, (const char *const *)&session->survey_path, 1))
        return STATUS_FAILED;
    for (size_t i = 0; i < session->diagnosis.suspect_count; i++)
        evidence_use_history(session, &session->diagnosis.suspects[i], false);
    runs_refine(session);
    return KEEP_GOING;
}

/* A profile keeps its command as one text, so the words are a guess. */
static void guess_command(struct session *session)
{
    const char *command = profile_setup(&session->profile, SETUP_COMMAND);
    char *copy = text_copy(command != NULL ? command : "");
    for (char *rest = copy; rest != NULL;) {
        const char *word = strsep(&rest, " ");
        if (*word != '\0')
            words_add(&session->command, word);
    }
    free(copy);
}

static int refuse_paths(const char *first)
{
    struct stat status;
    if (stat(first, &status) == 0 && S_ISREG(status.st_mode) && access(first, X_OK) == 0)
        say("to run %s and diagnose that, put -- before it", first);
    return STATUS_FAILED;
}

static int diagnose_paths(struct session *session)
{
    const struct diagnose_request *request = session->request;
    struct diagnosis *diagnosis = &session->diagnosis;
    bool resumes = request->path_count == 1 && history_is_diagnosis(request->paths[0]);
    if (resumes && request->history != NULL)
        return usage_error("diagnose", "%s is a diagnosis, and has its own history",
                           request->paths[0]);
    if (resumes ? !history_resume(session, request->paths[0]) ||
                      !survey(session, (const char *const *)&session->survey_path, 1)
                : !survey(session, request->paths, request->path_count))
        return refuse_paths(request->paths[0]);
    if (!resumes)
        guess_command(session);
    for (size_t i = 0; i < diagnosis->suspect_count; i++) {
        struct suspect *suspect = &diagnosis->suspects[i];
        if (!session->census.is_timed)
            evidence_use_own(session, suspect);
        else
            evidence_use_history(session, suspect, resumes);
        if (suspect->evidence_path == NULL)
            diagnosis_leave_untested(diagnosis, suspect,
                                     "that takes a run under the profiler, as 'algprof diagnose "
                                     "-- COMMAND' makes");
    }
    return KEEP_GOING;
}

static bool write_page(const struct session *session, const char *path, json_t *record)
{
    const struct diagnose_request *request = session->request;
    struct html_request page = {path, &request->query, request->paths, request->path_count};
    if (session->directory != NULL) {
        page.paths = (const char *const *)&session->directory;
        page.path_count = 1;
    }
    return html_write_diagnosis(page, record);
}

static bool keep(const struct session *session, json_t *record)
{
    char *page = path_join(session->directory, PAGE_FILE);
    bool ok = record_write(session, record) && write_page(session, page, record);
    if (ok)
        say("the whole search is in %s", page);
    free(page);
    return ok;
}

static bool show(const struct session *session)
{
    const struct diagnose_request *request = session->request;
    const struct names *warnings = &session->diagnosis.warnings;
    json_t *record = json_of_diagnosis(session);
    if (request->is_json) {
        json_put(stdout, "", json_incref(record));
        putchar('\n');
    } else {
        render_diagnosis(session, record, stdout);
    }
    fflush(stdout);
    for (size_t i = 0; i < warnings->count; i++)
        say_warning(warnings->texts[i]);
    bool ok = session->directory == NULL || keep(session, record);
    ok = (request->page == NULL || write_page(session, request->page, record)) && ok;
    json_decref(record);
    return ok;
}

static int perform(struct session *session)
{
    const struct diagnose_request *request = session->request;
    if (request->history != NULL && !history_load(session, request->history))
        return STATUS_FAILED;
    int status = request->command.count > 0 ? diagnose_job(session) : diagnose_paths(session);
    if (status != KEEP_GOING)
        return status;
    diagnosis_rank(&session->diagnosis);
    return show(session) && !session->has_failed ? STATUS_OK : STATUS_FAILED;
}

static void session_release(struct session *session)
{
    diagnosis_release(&session->diagnosis);
    directives_release(&session->directives);
    census_release(&session->census);
    profile_release(&session->profile);
    feed_release(&session->feed);
    words_release(&session->launcher);
    words_release(&session->command);
    free(session->runs);
    free(session->survey_path);
    free(session->directory);
}

int command_diagnose(int argc, char **argv)
{
    struct diagnose_request request;
    struct session session = {.request = &request};
    session.diagnosis = (struct diagnosis){&session.census, &session.directives,
                                           .thresholds = thresholds_default()};
    profile_init(&session.profile, (struct profile_scope){0});
    int status = diagnose_request_parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = perform(&session);
    session_release(&session);
    diagnose_request_release(&request);
    if (session.interruption != 0)
        job_repeat_signal(session.interruption);
    return status;
}
