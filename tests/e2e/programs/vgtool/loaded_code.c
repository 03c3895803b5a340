/* SPDX-License-Identifier: MIT */
/* Code that is reached through stubs, loaded, unloaded or generated. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "../work.h"

FUNCTION void stubs(void)
{
    for (int i = 0; i < 1000; i++)
        getppid();
}

/* A function whose address is taken too is called through .plt.got. */
FUNCTION void address_taken(void)
{
    pid_t (*volatile address)(void) = getpgrp;

    for (int i = 0; i < 1000; i++)
        getpgrp();
    (void)address;
}

FUNCTION void run(void (*code)(void), int times)
{
    for (int i = 0; i < times; i++)
        code();
}

static void generate(char *page, size_t instructions, int tells_valgrind)
{
    enum {
        NOP = 0x90,
        RET = 0xc3
    };

    memset(page, NOP, instructions - 1);
    page[instructions - 1] = (char)RET;
    if (tells_valgrind)
        VALGRIND_DISCARD_TRANSLATIONS(page, instructions);
    run((void (*)(void))page, 1000);
}

static void generated(void)
{
    char *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(page != MAP_FAILED);
    generate(page, 3, 1);
    generate(page, 5, 1);
    generate(page, 7, 0);
    REQUIRE(munmap(page, 4096) == 0);
}

/* Prints the address, so that the test can see that it was reused. */
static void use_plugin(const char *path, int times)
{
    void *library = dlopen(path, RTLD_NOW);

    REQUIRE(library);
    void *entry = dlsym(library, "plugin_run");
    REQUIRE(entry);
    printf("%p\n", entry);
    run((void (*)(void))entry, times);
    REQUIRE(dlclose(library) == 0);
}

static void unloaded(void)
{
    use_plugin("./first.so", 2);
    use_plugin("./second.so", 3);
    use_plugin("./first.so", 5);
}

static void replaced(void)
{
    use_plugin("./first.so", 2);
    REQUIRE(rename("second.so", "first.so") == 0);
    use_plugin("./first.so", 3);
}

SCENARIO_MAIN(SCENARIO(stubs), SCENARIO(address_taken), SCENARIO(generated), SCENARIO(unloaded),
              SCENARIO(replaced))
