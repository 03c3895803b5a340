/* SPDX-License-Identifier: MIT */
/* Mistakes in requests. After each, a correct hook must still be collected. */
#include <algprof.h>
#include <algprof/requests.h>
#include <stdint.h>
#include <sys/mman.h>
#include <valgrind/callgrind.h>

#include "../work.h"

enum {
    PAGE = 4096
};

LEAF(payload, 200000)

static void carry_on(void)
{
    algprof_before("Alg", "execute");
    payload();
    algprof_after("Alg", "execute");
    puts("finished");
}

static void use_as_label(const char *text)
{
    ALGPROF_DUMP(text);
    CALLGRIND_DUMP_STATS_AT(text);
}

static void use_as_name(const char *text)
{
    algprof_before(text, "execute");
    algprof_before("Tool", text);
    algprof_incident(text);
    algprof_after("Tool", text);
    algprof_after(text, "execute");
}

/* Text that runs into a page which cannot be read. */
static char *unterminated(void)
{
    char *pages =
        mmap(NULL, 2UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(pages != MAP_FAILED && mprotect(pages + PAGE, PAGE, PROT_NONE) == 0);
    return memset(pages + PAGE - 10, 'x', 10);
}

static char *beyond_its_file(void)
{
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);

    REQUIRE(page != MAP_FAILED);
    return page;
}

static void bad_pointers(void)
{
    const char *pointers[] = {NULL,           (char *)8,           (char *)UINTPTR_MAX,
                              unterminated(), unterminated() + 10, beyond_its_file()};

    for (size_t i = 0; i < COUNT(pointers); i++) {
        const char *bad = pointers[i];

        use_as_label(bad);
        use_as_name(bad);
        for (unsigned code = ALGPROF_REQUEST_GET_TEXT; code <= ALGPROF_REQUEST_WARN + 1; code++) {
            VALGRIND_DO_CLIENT_REQUEST_STMT(code, bad, 100, bad, 100, 0);
            VALGRIND_DO_CLIENT_REQUEST_STMT(code, 0, bad, SIZE_MAX, 0, 0);
        }
    }
    carry_on();
}

static void name_at_the_end_of_a_page(void)
{
    char *name = memcpy(unterminated() + 6, "Alg", 4);

    algprof_before(name, "execute");
    payload();
    algprof_after(name, "execute");
    carry_on();
}

static void long_names(void)
{
    static char name[1 << 22];

    memset(name, 'x', sizeof name - 1);
    use_as_label(name);
    use_as_name(name);
    carry_on();
}

static void odd_names(void)
{
    const char *names[] = {"",           "run 7\nevents: 12 processed",
                           "tab\tand\\", "\033[2J",
                           "\xff\xfe",   "(1) compressed?",
                           "trailing "};

    for (size_t i = 0; i < COUNT(names); i++) {
        algprof_before(names[i], "execute");
        payload();
        algprof_after(names[i], "execute");
        use_as_label(names[i]);
    }
    carry_on();
}

SCENARIO_MAIN(SCENARIO(bad_pointers), SCENARIO(name_at_the_end_of_a_page), SCENARIO(long_names),
              SCENARIO(odd_names))
