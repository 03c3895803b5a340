// SPDX-License-Identifier: MIT
// Allocations whose number and size are known. The answers stand in the tests.
// Build it with -fno-builtin, so that the compiler keeps every call.
#include <algprof.hpp>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <malloc.h>
#include <new>
#include <thread>
#include <ucontext.h>

#include "../work.h"

using algprof::Scope;
using std::align_val_t;
using std::nothrow;

#ifndef __cpp_sized_deallocation // as with an older clang
void operator delete(void *, size_t) noexcept;
void operator delete[](void *, size_t) noexcept;
void operator delete(void *, size_t, align_val_t) noexcept;
void operator delete[](void *, size_t, align_val_t) noexcept;
#endif

static volatile size_t too_much = SIZE_MAX / 2;

#ifdef WITH_ARENA
static void (*in_allocator)();

OPAQUE void *operator new(size_t size)
{
    alignas(16) static char arena[1 << 20];
    static size_t used;
    if (auto interruption = in_allocator) {
        in_allocator = nullptr;
        interruption();
    }
    used += (size + 16) & ~15;
    return &arena[sizeof arena - used];
}

OPAQUE void operator delete(void *) noexcept
{
    NO_TAIL_CALL;
}

OPAQUE void operator delete(void *block, size_t) noexcept
{
    operator delete(block);
}

FUNCTION void allocate_seven()
{
    operator delete(operator new(7));
}

static std::jmp_buf escape;
static ucontext_t first, second;

FUNCTION void interrupted()
{
    Scope scope("Interrupted", "execute");
    std::signal(SIGUSR1, [](int) { allocate_seven(); });
    in_allocator = [] { raise(SIGUSR1); };
    operator delete(operator new(100));

    static char stack[65536];
    getcontext(&second);
    second.uc_stack = {stack, 0, sizeof stack};
    second.uc_link = &first;
    makecontext(&second, allocate_seven, 0);
    in_allocator = [] { swapcontext(&first, &second); };
    operator delete(operator new(1000));

    in_allocator = [] { std::longjmp(escape, 1); };
    setjmp(escape);
    operator delete(operator new(10000));
    NO_TAIL_CALL;
}
#else
static void interrupted()
{
}
#endif

// A block of each size from 1 to 8, and one of 256.
FUNCTION void c_functions()
{
    void *aligned = nullptr;
    free(malloc(1));
    free(calloc(2, 1));
    free(realloc(malloc(3), 4));
    free(reallocarray(nullptr, 5, 1));
    free(memalign(64, 6));
    free(aligned_alloc(64, 256));
    REQUIRE(posix_memalign(&aligned, 64, 7) == 0);
    free(aligned);
    free(valloc(8));
    NO_TAIL_CALL;
}

// A block of each size from 1 to 12.
FUNCTION void operators()
{
    const align_val_t line{64};
    operator delete(operator new(1));
    operator delete[](operator new[](2));
    operator delete(operator new(3, nothrow), nothrow);
    operator delete[](operator new[](4, nothrow), nothrow);
    operator delete(operator new(5), 5);
    operator delete[](operator new[](6), 6);
    operator delete(operator new(7, line), line);
    operator delete[](operator new[](8, line), line);
    operator delete(operator new(9, line, nothrow), line, nothrow);
    operator delete[](operator new[](10, line, nothrow), line, nothrow);
    operator delete(operator new(11, line), 11, line);
    operator delete[](operator new[](12, line), 12, line);
    NO_TAIL_CALL;
}

extern "C" {
#define WEAK __attribute__((weak))
WEAK void *tc_malloc(size_t), *tc_new(size_t) WEAK, *mallocx(size_t, int) WEAK;
WEAK void *rallocx(void *, size_t, int);
WEAK void tc_free(void *), tc_delete_sized(void *, size_t) WEAK, sdallocx(void *, size_t, int) WEAK;
}

FUNCTION void own_entries()
{
    if (tc_malloc) {
        tc_free(tc_malloc(10));
        tc_delete_sized(tc_new(20), 20);
    } else if (mallocx) {
        sdallocx(rallocx(mallocx(10, 0), 20, 0), 20, 0);
    }
    NO_TAIL_CALL;
}

FUNCTION void every_function()
{
    Scope scope("All", "execute");
    c_functions();
    operators();
    own_entries();
}

FUNCTION void *wrapper(size_t size)
{
    return malloc(size); // the tail call
}

FUNCTION void odd_calls()
{
    {
        Scope scope("Failing", "execute");
        void *block = malloc(10);
        void *aligned = block;
        REQUIRE(!malloc(too_much) && !calloc(too_much, 4) && !realloc(block, too_much));
        REQUIRE(!reallocarray(block, too_much + 1, 2) && !operator new(too_much, nothrow));
        REQUIRE(posix_memalign(&aligned, 3, 8) != 0);
        free(nullptr);
        operator delete(nullptr);
        free(block);
    }
    {
        Scope scope("Empty", "execute");
        free(malloc(0)); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
        REQUIRE(!realloc(pvalloc(10), 0));
    }
    Scope scope("Wrapped", "execute");
    free(wrapper(33));
}

static void *reserve;

FUNCTION void release_reserve()
{
    free(reserve);
    std::set_new_handler(nullptr);
}

FUNCTION void out_of_memory()
{
    Scope scope("Starved", "execute");
    reserve = malloc(5000);
    std::set_new_handler(release_reserve);
    for (size_t size : {size_t{too_much}, size_t{50}}) {
        try {
            reserve = operator new(size);
        } catch (const std::bad_alloc &) {
        }
    }
}

static size_t setting(const char *name, size_t otherwise)
{
    const char *value = getenv(name);
    return value ? strtoul(value, nullptr, 10) : otherwise;
}

// Ten events, or as many as EVENTS says. Leaky loses LEAK bytes in each.
FUNCTION void events()
{
    static void *cache = malloc(700);
    size_t leak = setting("LEAK", 100);
    for (size_t event = 1; event <= setting("EVENTS", 10); event++) {
        void *product;
        algprof_incident("BeginEvent");
        {
            Scope scope("Producer", "execute");
            free(malloc(event == 4 ? 9000 : 2000));
            product = malloc(300);
        }
        {
            Scope scope("Consumer", "execute");
            free(product);
        }
        {
            Scope scope("Cache", "execute");
            cache = realloc(cache, 500);
        }
        {
            Scope outer("Outer", "execute");
            void *held = malloc(4000);
            {
                Scope scope("Leaky", "execute");
                reserve = malloc(leak);
            }
            free(held);
        }
        algprof_incident("EndEvent");
    }
}

// Outside the windows, a large block is freed and a small one takes its address.
FUNCTION void stale()
{
    void *large;
    {
        Scope scope("Producer", "execute");
        large = malloc(60000);
    }
    void *small = realloc(large, 5000);
    REQUIRE(small == large);
    Scope scope("Consumer", "execute");
    free(small);
}

FUNCTION void worker(size_t size)
{
    for (int call = 0; call < 20; call++) {
        Scope scope("Worker", "execute");
        void *blocks[500];
        for (void *&block : blocks)
            block = operator new(size);
        sched_yield();
        for (void *block : blocks)
            operator delete(block);
    }
}

FUNCTION void threads()
{
    std::thread one(worker, 10);
    std::thread two(worker, 30);
    one.join();
    two.join();
}

SCENARIO_MAIN(SCENARIO(every_function), SCENARIO(odd_calls), SCENARIO(out_of_memory),
              SCENARIO(interrupted), SCENARIO(events), SCENARIO(stale), SCENARIO(threads))
