/* SPDX-License-Identifier: MIT */
/*
 * Performs the steps of a script one after another, each on the thread that it names.
 * harness/script.py writes the scripts and explains the verbs.
 */
#include <algprof.h>
#include <algprof/requests.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "work.h"

enum {
    MAX_STEPS = 4096,
    MAX_THREADS = 8,
    ERRNO_MARK = 4321
};

struct step {
    long thread;
    const char *verb;
    const char *name;
    const char *hook;
    const char *id;
};

static struct step steps[MAX_STEPS];
static size_t step_count;
static const char *program;

static struct thread {
    pthread_t handle;
    sem_t turn;
    int running;
} threads[MAX_THREADS];

/* clang-format off */
#define EACH_LETTER(F) F(a) F(b) F(c) F(d) F(e) F(f) F(g) F(h) F(i) F(j) F(k) F(l) F(m) F(n)
#define DEFINE_WORK(letter) LEAF(work_##letter, 100000)
#define NAME_WORK(letter) work_##letter,
EACH_LETTER(DEFINE_WORK)
static void (*const work[])(void) = {EACH_LETTER(NAME_WORK)};
/* clang-format on */

/* A native run counts no instructions for certain, but it does bytes: 1 for a, 4 for b, 16 for c.
 */
static inline __attribute__((always_inline)) void do_work(int letter)
{
#ifdef WORK_IS_WRITING
    static char bytes[1 << 2 * (COUNT(work) - 1)];
    int fd = open("/dev/null", O_WRONLY);
    REQUIRE(write(fd, bytes, (size_t)1 << 2 * letter) > 0 && close(fd) == 0);
#else
    work[letter]();
#endif
}

static int is(const struct step *step, const char *verb)
{
    return strcmp(step->verb, verb) == 0;
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* Every call reuses the same buffers, and checks errno, since the library promises both. */
static int call_library(const struct step *step)
{
    static char name[256];
    static char hook[256];
    uint64_t id = strtoull(step->id, NULL, 10);

    REQUIRE(memccpy(name, step->name, 0, sizeof name) && memccpy(hook, step->hook, 0, sizeof hook));
    errno = ERRNO_MARK;
    if (is(step, "before"))
        *step->id ? algprof_before_event(name, hook, id) : algprof_before(name, hook);
    else if (is(step, "after"))
        *step->id ? algprof_after_event(name, hook, id) : algprof_after(name, hook);
    else if (is(step, "incident"))
        *step->id ? algprof_incident_event(name, id) : algprof_incident(name);
    else if (is(step, "init-file") || is(step, "init-string")) {
        int result = is(step, "init-file") ? algprof_init_file(name) : algprof_init_string(name);

        REQUIRE(errno == ERRNO_MARK);
        printf("%d %s\n", result, result ? algprof_error() : "");
        return 1;
    } else
        return 0;
    REQUIRE(errno == ERRNO_MARK);
    name[0] = hook[0] = '#';
    return 1;
}

static int make_request(const struct step *step)
{
    if (is(step, "start"))
        ALGPROF_START;
    else if (is(step, "stop"))
        ALGPROF_STOP;
    else if (is(step, "dump"))
        ALGPROF_DUMP(*step->name ? step->name : NULL);
    else if (is(step, "zero"))
        ALGPROF_ZERO;
    else if (is(step, "instrument"))
        CALLGRIND_START_INSTRUMENTATION;
    else if (is(step, "uninstrument"))
        CALLGRIND_STOP_INSTRUMENTATION;
    else if (is(step, "toggle"))
        CALLGRIND_TOGGLE_COLLECT;
    else if (is(step, "dump-stats"))
        CALLGRIND_DUMP_STATS_AT(step->name);
    else
        return 0;
    return 1;
}

static void fill_disk(const char *path)
{
    static const char zeros[4096];
    int fd = creat(path, 0600);

    REQUIRE(fd >= 0);
    while (write(fd, zeros, sizeof zeros) > 0)
        continue;
    REQUIRE(errno == ENOSPC && close(fd) == 0);
}

static void limit_file_size(const char *bytes)
{
    struct rlimit limit;

    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = *bytes ? (rlim_t)number(bytes) : limit.rlim_max;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void end_thread(struct thread *thread)
{
    if (thread->running)
        REQUIRE(sem_post(&thread->turn) == 0 && pthread_join(thread->handle, NULL) == 0);
    thread->running = 0;
}

static void use_system(const struct step *step)
{
    if (is(step, "join"))
        end_thread(&threads[number(step->name)]);
    else if (is(step, "exit"))
        _exit(0);
    else if (is(step, "exec"))
        execl(*step->hook ? step->hook : program, program, step->name, (char *)NULL);
    else if (is(step, "rename"))
        REQUIRE(rename(step->name, step->hook) == 0);
    else if (is(step, "fill"))
        fill_disk(step->name);
    else if (is(step, "remove"))
        REQUIRE(unlink(step->name) == 0);
    else if (is(step, "limit"))
        limit_file_size(step->name);
    else if (is(step, "say"))
        REQUIRE(printf("%s\n", step->name) > 0 && fflush(stdout) == 0);
    else if (is(step, "pause"))
        REQUIRE(printf("%d\n", getpid()) > 0 && fflush(stdout) == 0 && getchar() == '\n');
    else
        REQUIRE(is(step, "nothing"));
}

/* The child goes on with the next step; the parent waits, and goes on after the child's exit. */
static size_t fork_at(size_t index)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        return index;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    for (int depth = 1; depth > 0; depth += is(&steps[index], "fork") - is(&steps[index], "exit"))
        REQUIRE(++index < step_count);
    return index;
}

static void await_turn(struct thread *thread)
{
    while (sem_wait(&thread->turn) != 0)
        REQUIRE(errno == EINTR);
}

FUNCTION void *perform(void *argument)
{
    struct thread *self = argument;
    long me = self - threads;

    for (size_t i = 0; i < step_count; i++) {
        const struct step *step = &steps[i];

        if (step->thread != me)
            continue;
        if (i > 0 && step[-1].thread != me)
            await_turn(self);
        if (is(step, "work"))
            do_work(step->name[0] - 'a');
        else if (is(step, "fork"))
            i = fork_at(i);
        else if (!call_library(step) && !make_request(step))
            use_system(step);
        if (i + 1 < step_count && steps[i + 1].thread != me)
            REQUIRE(sem_post(&threads[steps[i + 1].thread].turn) == 0);
    }
    /* A thread's end closes its hooks, so it must not come at a time of its own choosing. */
    if (me != 1)
        await_turn(self);
    return NULL;
}

/* Each step is five strings, each ended by a NUL. Returns the highest thread number. */
static long read_script(const char *path)
{
    static char text[MAX_STEPS * 64];
    FILE *file = fopen(path, "rb");
    long last_thread = 1;

    REQUIRE(file);
    const char *end = text + fread(text, 1, sizeof text - 1, file);
    REQUIRE(feof(file) && fclose(file) == 0);
    for (const char *next = text; next < end; step_count++) {
        const char *field[5];

        for (size_t i = 0; i < COUNT(field); i++, next += strlen(next) + 1)
            field[i] = next;
        long thread = number(field[0]);
        REQUIRE(step_count < MAX_STEPS && thread > 0 && thread < MAX_THREADS);
        steps[step_count] = (struct step){thread, field[1], field[2], field[3], field[4]};
        last_thread = thread > last_thread ? thread : last_thread;
    }
    return last_thread;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    program = argv[0];
    long last_thread = read_script(argv[1]);

    for (long i = 1; i <= last_thread; i++)
        REQUIRE(sem_init(&threads[i].turn, 0, 0) == 0);
    for (long i = 2; i <= last_thread; i++) {
        REQUIRE(pthread_create(&threads[i].handle, NULL, perform, &threads[i]) == 0);
        threads[i].running = 1;
    }
    perform(&threads[1]);
    for (long i = 2; i <= last_thread; i++)
        end_thread(&threads[i]);
    return 0;
}
