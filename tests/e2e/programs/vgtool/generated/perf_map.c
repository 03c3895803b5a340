/* SPDX-License-Identifier: MIT */
/* Generates code, and names it in /tmp/perf-PID.map. It prints its PID, and the test removes the
 * map. A loop of N turns costs 2 * N + 1 instructions. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (1 << 20)
#define NOINLINE __attribute__((noinline))
#define ADDRESS ((void *)0x200000000)

/* 1: dec %rdi; jnz 1b; ret */
static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};

static char path[64];
static FILE *map;
static unsigned char *code;

static void check(int is_done)
{
    if (!is_done)
        abort();
}

static void find_path(void)
{
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    printf("%d\n", (int)getpid());
    check(fflush(stdout) == 0);
}

static void open_map(const char *mode)
{
    check((map = fopen(path, mode)) != NULL);
}

static void put(size_t offset, const void *bytes, size_t size)
{
    check(mprotect(code, SIZE, PROT_READ | PROT_WRITE) == 0);
    memcpy(code + offset, bytes, size);
    check(mprotect(code, SIZE, PROT_READ | PROT_EXEC) == 0);
}

/* A call or a jump, and then a return. */
static void put_transfer(size_t offset, unsigned char opcode, size_t target)
{
    unsigned char bytes[] = {opcode, 0, 0, 0, 0, 0xc3};
    int32_t distance = (int32_t)(target - offset - 5);

    memcpy(bytes + 1, &distance, sizeof distance);
    put(offset, bytes, sizeof bytes);
}

static void name_unflushed(size_t offset, const char *text)
{
    check(fprintf(map, "%lx %zx %s\n", (unsigned long)code + offset, sizeof loop, text) > 0);
}

static void name(size_t offset, const char *text)
{
    name_unflushed(offset, text);
    check(fflush(map) == 0);
}

static NOINLINE void run(size_t offset, int calls, long turns)
{
    for (int i = 0; i < calls; i++)
        ((void (*)(long))(code + offset))(turns);
}

static void growing(void)
{
    open_map("w");
    name(0, "jit_filter");
    run(0, 3, 1000);
    name(64, "jit_sum");
    run(64, 5, 3000);
    run(0, 1, 1000);
}

static void writable(void)
{
    check(mprotect(code, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    growing();
}

static void shared(void)
{
    int fd = memfd_create("code", 0);

    check(write(fd, code, SIZE) == SIZE);
    check((code = mmap(NULL, SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0)) != MAP_FAILED);
    growing();
}

static void late(void)
{
    put(SIZE / 2, loop, sizeof loop);
    put_transfer(256, 0xe9, SIZE / 2);
    open_map("w");
    name_unflushed(0, "jit_filter");
    name_unflushed(256, "adapter");
    name_unflushed(SIZE / 2, "jit_sum");
    run(0, 3, 1000);
    run(256, 5, 3000);
    check(fflush(map) == 0);
    run(0, 1, 1000);
}

static void forms(void)
{
    unsigned long start = (unsigned long)code;

    open_map("w");
    fprintf(map, "\nrubbish\n%lx\n%lx 6\n%lx 0 empty\n", start, start, start);
    fprintf(map, "%lx ffffffffffffffff wraps\n1%016lx 6 long\n%0100000d\n", start, start, 1);
    fprintf(map, "0x%016lx 0x%016x long Job.work(int, long)\r\n%lX 6 JS:*s", start, 6, start + 64);
    check(fflush(map) == 0);
    run(0, 4, 1000);
    fprintf(map, "um /my src/a.js:1:14\n%lx 6 no end", start + 128);
    check(fflush(map) == 0);
    run(64, 5, 3000);
    run(128, 1, 10);
}

/* Its callers are hot by the time that a function is replaced, and its bytes stay the same. */
static void reused(void)
{
    put_transfer(256, 0xe8, 0);
    check(mprotect(code, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    open_map("w");
    name(256, "direct");
    name(0, "first");
    run(0, 30000, 1);
    run(256, 7, 1);
    name(0, "second");
    run(0, 11, 1);
    run(256, 13, 1);
    open_map("w");
    name(0, "third");
    run(0, 17, 1);
}

/* Its code is written after its name, and the old function's entry is inside an instruction. */
static void rewritten(void)
{
    open_map("w");
    name(64, "jit_sum");
    run(64, 2, 3000);
    name(63, "other");
    name(256, "jit_sum");
    put(63, loop, sizeof loop);
    put(256, loop, sizeof loop);
    run(63, 7, 1000);
    run(256, 3, 3000);
}

/* The same functions of two trees, after an edit and with another of Node's compilers. */
static void in_tree(const char *python, const char *node, long turns)
{
    open_map("w");
    name(0, python);
    name(64, node);
    run(0, 1, 1000);
    run(64, 1, turns);
}

static void old_tree(void)
{
    in_tree("py::work:/old/cuts.py", "JS:^sum /old/a.js:1:14", 1000);
}

static void new_tree(void)
{
    in_tree("py::work:/new/cuts.py", "JS:o*sum /new/a.js:3:14", 1500);
}

static void unmapped(void)
{
    open_map("w");
    name(0, "first");
    run(0, 3, 1000);
    check(munmap(code, SIZE) == 0);
    check(mmap(code, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == code);
    put(0, loop, sizeof loop);
    run(0, 5, 1000);
}

static void forked(void)
{
    open_map("w");
    name(0, "inherited");
    name(64, "parent");
    if (fork() == 0) {
        find_path();
        open_map("w");
        name(64, "child");
        run(0, 3, 1000);
        run(64, 5, 1000);
        return;
    }
    check(wait(NULL) > 0);
    run(64, 7, 1000);
}

/* The program that it starts has the same PID, and finds this map. */
static void leave_map_for(const char *program, const char *scenario)
{
    open_map("w");
    name(0, "stale");
    name(64, "stale");
    execl(program, program, scenario, NULL);
    abort();
}

static void appending(void)
{
    open_map("a");
    name(64, "fresh");
    run(0, 3, 1000);
    run(64, 5, 1000);
}

static void fifo(void)
{
    check(mkfifo(path, 0600) == 0);
    run(0, 3, 1000);
}

static void linked(void)
{
    char *target;

    check((map = fopen("target", "w")) != NULL);
    name(0, "refused");
    check((target = realpath("target", NULL)) != NULL && symlink(target, path) == 0);
    run(0, 3, 1000);
}

static void foreign(void)
{
    open_map("w");
    check(fchown(fileno(map), 1, 1) == 0);
    name(0, "refused");
    run(0, 3, 1000);
}

static void large(void)
{
    open_map("w");
    for (long i = 0; i < 1000000; i++)
        check(fprintf(map, "%lx 8 unused_%ld\n", 0x300000000 + i * 7919 % 1000000 * 8, i) > 0);
    name(64, "jit_sum");
    run(64, 5, 3000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"growing", growing},   {"writable", writable},   {"shared", shared},
        {"late", late},         {"forms", forms},         {"reused", reused},
        {"unmapped", unmapped}, {"forked", forked},       {"appending", appending},
        {"fifo", fifo},         {"linked", linked},       {"foreign", foreign},
        {"large", large},       {"rewritten", rewritten}, {"old_tree", old_tree},
        {"new_tree", new_tree},
    };

    code = mmap(ADDRESS, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(argc > 1 && code == ADDRESS);
    for (size_t offset = 0; offset <= 128; offset += 64)
        put(offset, loop, sizeof loop);
    find_path();
    if (argc > 2)
        leave_map_for(argv[0], argv[1]);
    for (size_t i = 0; i < sizeof scenarios / sizeof scenarios[0]; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
