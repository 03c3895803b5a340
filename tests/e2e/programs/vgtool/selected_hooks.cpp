// SPDX-License-Identifier: MIT
// An event loop with no calls to algprof, whose algorithms end in every way that they can.
#include <array>
#include <atomic>
#include <csetjmp>
#include <stdexcept>
#include <thread>

#include "../work.h"

LEAF(tool, 3000)

// On a page of its own, so that the processor runs it even where pages cannot be patched.
extern "C" void unhooked();
__asm__(".text\n.balign 4096\n" ASM_FUNCTION(
    unhooked, "mov $500000, %eax; 1: dec %eax; jnz 1b; ret") ".balign 4096");

static std::jmp_buf escape;

struct Algorithm {
    virtual void execute(int event) = 0;
};

struct Throws : Algorithm {
    OPAQUE void execute(int event) override
    {
        unhooked();
        tool();
        if (event % 2 == 0)
            throw std::runtime_error("as planned");
    }
};

struct Jumps : Algorithm {
    OPAQUE void execute(int /*event*/) override
    {
        tool();
        std::longjmp(escape, 1); // NOLINT(cert-err52-cpp)
    }
};

struct EndsInACall : Algorithm {
    OPAQUE void execute(int /*event*/) override
    {
        unhooked();
        tool();
    }
};

// It is called from the same place as the others, but no pattern names it.
struct Anonymous : Algorithm {
    OPAQUE void execute(int /*event*/) override
    {
        tool();
        NO_TAIL_CALL;
    }
};

FUNCTION void call(Algorithm *algorithm, int event)
{
    try {
        if (setjmp(escape) == 0) // NOLINT(cert-err52-cpp)
            algorithm->execute(event);
    } catch (const std::exception &) {
        unhooked();
    }
}

FUNCTION void process_event(int event)
{
    static Throws throws;
    static Jumps jumps;
    static EndsInACall ends;
    static Anonymous other;

    for (Algorithm *algorithm :
         std::array<Algorithm *, 7>{&throws, &other, &throws, &jumps, &other, &ends, &other})
        call(algorithm, event);
    if (event % 3 == 0)
        throw std::runtime_error("the event is bad");
}

static std::atomic<int> stage;

FUNCTION void failing_event()
{
    tool();
    throw std::runtime_error("the event is bad");
}

// Neither thread makes a system call between the end of the event and the other's work.
static void work_after_an_event_has_failed()
{
    std::thread other([] {
        stage = 1;
        while (stage != 2)
            continue;
        tool();
        stage = 3;
    });
    while (stage != 1)
        continue;
    try {
        failing_event();
    } catch (const std::exception &) {
        stage = 2;
    }
    while (stage != 3)
        continue;
    other.join();
}

int main(int argc, char ** /*argv*/)
{
    if (argc > 1) {
        work_after_an_event_has_failed();
        return 0;
    }
    for (int event = 1; event <= 40; event++) {
        try {
            process_event(event);
        } catch (const std::exception &) {
            unhooked();
        }
    }
}
