/* SPDX-License-Identifier: MIT */
/* libalgprof under stock callgrind. Each test runs itself there as the job, and reads the dumps. */
#include <algprof.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "tests/unit/suite.h"

/* What the library may add to a window, and when a job that hangs is ended. */
enum {
    SLACK = 1500,
    DEADLINE_SECONDS = 120,
    MAX_DUMPS = 4
};

static struct result {
    char output[4096];
    uint64_t total;
    size_t dump_count; /* of those that the library asked for */
    struct dump {
        char cause[128];
        uint64_t summary;
        uint64_t totals;
    } dumps[MAX_DUMPS];
} result;

/* Runs that many instructions. */
static void work(long count)
{
    count /= 2;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(count) : : "cc");
}

static void read_dump(const char *path)
{
    FILE *file = fopen(path, "r");
    struct dump dump = {0};
    char line[4096];

    REQUIRE(file);
    while (fgets(line, sizeof line, file)) {
        (void)sscanf(line, "desc: Trigger: Client Request: %127[^\n]", dump.cause);
        if (!strncmp(line, "summary:", strlen("summary:")))
            dump.summary = strtoull(line + strlen("summary:"), NULL, 10);
        if (!strncmp(line, "totals:", strlen("totals:")))
            dump.totals = strtoull(line + strlen("totals:"), NULL, 10);
    }
    fclose(file);
    result.total += dump.totals;
    if (dump.cause[0] && result.dump_count < MAX_DUMPS)
        result.dumps[result.dump_count++] = dump;
}

static void read_and_remove(const char *directory)
{
    char pattern[PATH_MAX];
    glob_t files;

    snprintf(pattern, sizeof pattern, "%s/*", directory);
    REQUIRE(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        read_dump(files.gl_pathv[i]);
        unlink(files.gl_pathv[i]);
    }
    globfree(&files);
    CU_ASSERT(rmdir(directory) == 0);
}

/* `config` is the value of ALGPROF_CONFIG. False if the test is skipped. */
static bool profile(const char *test, void (*job)(void), const char *config)
{
    char directory[] = "/tmp/algprof-test.XXXXXX";
    char self[PATH_MAX];
    int output[2];
    int status = 0;

    if (RUNNING_ON_VALGRIND) {
        alarm(DEADLINE_SECONDS);
        job();
        exit(EXIT_SUCCESS);
    }
#ifdef __SANITIZE_ADDRESS__
    suite_skip("Valgrind cannot run a program built with AddressSanitizer");
    return false;
#endif
    REQUIRE(mkdtemp(directory) && realpath("/proc/self/exe", self) && pipe(output) == 0);
    pid_t child = fork();
    if (child == 0) {
        if (chdir(directory) == 0 && dup2(output[1], STDERR_FILENO) >= 0 &&
            setenv("ALGPROF_CONFIG", config, 1) == 0)
            execl(VALGRIND_LAUNCHER, "valgrind", "-q", "--tool=callgrind", "--instr-atstart=no",
                  "--fair-sched=yes", self, test, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    FILE *stream = fdopen(output[0], "r");
    REQUIRE(stream);
    result = (struct result){0};
    result.output[fread(result.output, 1, sizeof result.output - 1, stream)] = '\0';
    fclose(stream);
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    ASSERT_NUMBER((uint64_t)status, 0);
    read_and_remove(directory);
    return true;
}

static void assert_cost(uint64_t actual, uint64_t work_done)
{
    ASSERT_NUMBER(actual, actual >= work_done && actual <= work_done + SLACK ? actual : work_done);
}

static void require_in_job(bool condition)
{
    if (!condition)
        _exit(EXIT_FAILURE);
}

static void interval_job(void)
{
    static const char ini[] = "ProfiledIntervals = A.*.start\nDumpAfterIncident = Edn";

    errno = EDOM;
    require_in_job(algprof_init_string(ini) == 0);
    for (long i = 1; i <= 2; i++) {
        algprof_before("A1", "start");
        work(i * 1000000);
        /* A name that is new, so that a pattern is matched inside the window. */
        algprof_before(i == 1 ? "B" : "C", "start");
        algprof_after("A1", "start");
        work(5000000);
    }
    algprof_incident("End");
    require_in_job(errno == EDOM);
    algprof_before("A1", "start");
    require_in_job(algprof_init_string(ini) == 0 && algprof_init_string("") == -EBUSY);
}

static void dumps_hold_their_intervals(void)
{
    if (!profile(__func__, interval_job, "/nonexistent"))
        return;
    ASSERT_NUMBER(result.dump_count, 2);
    for (size_t i = 0; i < 2; i++) {
        ASSERT_TEXT(result.dumps[i].cause, "interval A.*.start");
        assert_cost(result.dumps[i].totals, (i + 1) * 1000000);
        ASSERT_NUMBER(result.dumps[i].summary, result.dumps[i].totals);
    }
    ASSERT_CONTAINS(result.output, "'Edn' never matched an incident; the nearest names seen: End");
}

static void event_job(void)
{
    algprof_incident("BeginEvent");
    work(1000000);
    algprof_incident("EndEvent");
    work(5000000);
}

static void an_empty_variable_means_the_defaults(void)
{
    if (profile(__func__, event_job, ""))
        assert_cost(result.total, 1000000);
}

static void bad_settings_collect_nothing(void)
{
    if (!profile(__func__, event_job, "/nonexistent"))
        return;
    ASSERT_NUMBER(result.total, 0);
    ASSERT_TEXT(result.output,
                "algprof: /nonexistent: No such file or directory; nothing is collected\n");
}

static atomic_bool stop;
static atomic_int signals_handled;

static void on_signal(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): that it is safe is being tested */
    algprof_incident("Tick");
    signals_handled++;
}

static void *keep_calling(void *unused)
{
    while (!stop) {
        algprof_before("Busy", "execute");
        algprof_after("Busy", "execute");
    }
    return unused;
}

static void forking_job(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    pthread_t thread;

    require_in_job(algprof_init_string("ProfiledAlgs = Child") == 0);
    algprof_incident("Tick");
    sigaction(SIGUSR1, &action, NULL);
    require_in_job(pthread_create(&thread, NULL, keep_calling, NULL) == 0);
    for (int i = 0; i < 20; i++) {
        int status = 0;
        pthread_kill(thread, SIGUSR1);
        while (signals_handled <= i)
            usleep(100);
        pid_t child = fork();
        if (child == 0) {
            alarm(DEADLINE_SECONDS);
            algprof_before("Child", "execute");
            work(1000000);
            algprof_after("Child", "execute");
            _exit(EXIT_SUCCESS);
        }
        require_in_job(waitpid(child, &status, 0) == child && status == 0);
    }
    stop = true;
    pthread_join(thread, NULL);
}

static void the_lock_survives_forks_and_signals(void)
{
    if (profile(__func__, forking_job, ""))
        assert_cost(result.total / 20, 1000000);
}

SUITE(TEST(dumps_hold_their_intervals), TEST(an_empty_variable_means_the_defaults),
      TEST(bad_settings_collect_nothing), TEST(the_lock_survives_forks_and_signals));
