// SPDX-License-Identifier: MIT
// Work that checks its own results, while windows open and close at random moments.
//
//     switching WORK SEED SWITCHES thread|timer
//
// The windows are opened by another thread, which needs Threads = all, or by a signal handler.
#include <algprof.h>
#include <algprof/requests.h>
#include <pthread.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "../work.h"

static std::atomic<long> switches_left;
static std::uint32_t random_state;

static void toggle()
{
    if (switches_left.fetch_sub(1) % 2 == 0)
        ALGPROF_START;
    else
        ALGPROF_STOP;
}

static suseconds_t delay()
{
    random_state = random_state * 1664525 + 1013904223;
    return 20 + (random_state >> 16) % 200;
}

static void on_timer(int /*number*/)
{
    // It repeats, in case this thread is cancelled before it has set the next one.
    itimerval next = {{0, 10000}, {0, delay()}};
    toggle();
    setitimer(ITIMER_REAL, &next, nullptr);
}

// Flags, the red zone and the vector and x87 registers must last through a loop that is stopped.
FUNCTION void hold_registers(std::uint64_t seed)
{
    std::array<std::uint64_t, 4> vector = {seed, ~seed, seed * 3, seed + 7};
    std::array<std::uint64_t, 4> vector_after = {};
    long double precise = 1;
    long double precise_after = 0;
    std::uint64_t flags = 0;
    std::uint64_t below = 0;

    memcpy(&precise, &seed, sizeof seed - 1); // bits that a double has no room for
    __asm__ volatile("lea -128(%%rsp), %%rsp\n"
                     "vmovdqu (%[vector]), %%ymm13; fldt (%[precise]); mov %[seed], -120(%%rsp)\n"
                     "mov $3000, %%ecx; stc; std\n"
                     "1: lea -1(%%rcx), %%rcx; jrcxz 2f; jmp 1b\n"
                     "2: mov -120(%%rsp), %[below]; pushf; pop %[flags]; cld\n"
                     "fstpt (%[precise_after]); vmovdqu %%ymm13, (%[vector_after]); vzeroupper\n"
                     "lea 128(%%rsp), %%rsp"
                     : [flags] "=&r"(flags), [below] "=&r"(below)
                     : [vector] "r"(vector.data()), [precise] "r"(&precise), [seed] "r"(seed),
                       [vector_after] "r"(vector_after.data()), [precise_after] "r"(&precise_after)
                     : "rcx", "xmm13", "cc", "memory");
    REQUIRE((flags & 0x401) == 0x401 && below == seed && vector_after == vector);
    // A window may round the number to a double as it is loaded or stored, but no more than that.
    REQUIRE(precise_after - precise < 1e-15L && precise - precise_after < 1e-15L);
}

static void floats(std::uint64_t round)
{
    const int rounding = round % 2 == 0 ? FE_UPWARD : FE_TOWARDZERO;
    const unsigned flush = round % 3 == 0 ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF;
    volatile double half = 0.5;
    double sum = 0;

    REQUIRE(std::fesetround(rounding) == 0);
    _MM_SET_FLUSH_ZERO_MODE(flush);
    hold_registers(round * 0x9e3779b97f4a7c15);
    for (int i = 1; i <= 1000; i++)
        sum += half * i;
    REQUIRE(sum == 250250 && _mm_cvtsd_si32(_mm_set_sd(half)) == (rounding == FE_UPWARD));
    REQUIRE(std::fegetround() == rounding && _MM_GET_FLUSH_ZERO_MODE() == flush);
}

static void threads(std::uint64_t round)
{
    static thread_local std::uint64_t own;
    std::mutex mutex;
    std::condition_variable changed;
    std::atomic<int> added{0};
    int turn = 0;
    std::vector<std::thread> workers;

    workers.reserve(3);
    for (int index = 0; index < 3; index++) {
        workers.emplace_back([&, index] {
            own = round + index;
            for (int i = 0; i < 5000; i++)
                added++;
            std::unique_lock<std::mutex> lock(mutex);
            changed.wait(lock, [&] { return turn == index; });
            turn++;
            changed.notify_all();
            REQUIRE(own == round + index);
        });
    }
    pthread_t sleeper;
    void *result = nullptr;
    REQUIRE(pthread_create(
                &sleeper, nullptr,
                [](void *) -> void * {
                    for (;;)
                        pause();
                },
                nullptr) == 0);
    for (std::thread &worker : workers)
        worker.join();
    REQUIRE(pthread_cancel(sleeper) == 0 && pthread_join(sleeper, &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED && added == 15000 && turn == 3);
}

static std::array<char, 1 << 17> alternate_stack;
static std::atomic<int> signals_received;

static void on_queued(int /*number*/, siginfo_t *info, void * /*context*/)
{
    sigset_t blocked;
    auto offset = reinterpret_cast<char *>(&blocked) - alternate_stack.data();

    REQUIRE(offset >= 0 && offset < static_cast<long>(alternate_stack.size()));
    REQUIRE(pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 && sigismember(&blocked, SIGRTMIN));
    REQUIRE(info->si_value.sival_int == signals_received++);
}

// Queued signals come once each and in order: to a thread that computes, and to one that reads.
static void signals(std::uint64_t round)
{
    const int count = 6;
    stack_t stack = {alternate_stack.data(), 0, alternate_stack.size()};
    struct sigaction action = {};
    std::array<int, 2> ends = {};
    char byte = 0;

    action.sa_sigaction = on_queued;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaddset(&action.sa_mask, SIGALRM);
    REQUIRE(sigaltstack(&stack, nullptr) == 0 && sigaction(SIGRTMIN, &action, nullptr) == 0);
    REQUIRE(pipe(ends.data()) == 0);
    signals_received = 0;
    std::thread sender([&, receiver = pthread_self()] {
        for (int i = 0; i < count; i++) {
            REQUIRE(pthread_sigqueue(receiver, SIGRTMIN, sigval{i}) == 0);
            usleep(i % 2 * 50);
        }
        REQUIRE(write(ends[1], "x", 1) == 1);
    });
    while (signals_received < count / 2)
        hold_registers(round);
    REQUIRE(read(ends[0], &byte, 1) == 1 && byte == 'x');
    sender.join();
    while (signals_received < count)
        sched_yield();
    REQUIRE(close(ends[0]) == 0 && close(ends[1]) == 0 && signals_received == count);
}

struct Counted {
    int &count;
    ~Counted()
    {
        count++;
    }
};

FUNCTION void descend(int depth, int &destroyed)
{
    Counted counted{destroyed};
    if (depth == 0)
        throw std::runtime_error("at the bottom");
    descend(depth - 1, destroyed);
}

static void exceptions(std::uint64_t round)
{
    int depth = static_cast<int>(round % 20);
    int destroyed = 0;
    std::string caught;

    try {
        descend(depth, destroyed);
    } catch (const std::exception &error) {
        caught = error.what();
    }
    REQUIRE(destroyed == depth + 1 && caught == "at the bottom");
}

static ucontext_t scheduler;
static std::array<ucontext_t, 4> fibers;
static std::array<int, fibers.size()> sums;

FUNCTION void add_and_yield(int index, int depth)
{
    sums[index] += depth;
    BURN(2000);
    REQUIRE(swapcontext(&fibers[index], &scheduler) == 0);
    if (depth > 0)
        add_and_yield(index, depth - 1);
    NO_TAIL_CALL;
}

FUNCTION void make_fiber(size_t i)
{
    static std::array<std::array<char, 1 << 16>, fibers.size()> stacks;

    sums[i] = 0;
    REQUIRE(getcontext(&fibers[i]) == 0);
    fibers[i].uc_stack = {stacks[i].data(), 0, stacks[i].size()};
    fibers[i].uc_link = &scheduler;
    makecontext(&fibers[i], reinterpret_cast<void (*)()>(add_and_yield), 2, i, 10);
}

static void coroutines(std::uint64_t /*round*/)
{
    for (size_t i = 0; i < fibers.size(); i++)
        make_fiber(i);
    for (int turn = 0; turn < 12; turn++)
        for (ucontext_t &fiber : fibers)
            REQUIRE(swapcontext(&scheduler, &fiber) == 0);
    for (int sum : sums)
        REQUIRE(sum == 55);
}

static void hooks(std::uint64_t /*round*/)
{
    algprof_before("Unselected", "execute");
    algprof_after("Unselected", "execute");
    // A window can close only between timeslices, which are counted in jumps.
    if (switches_left % 2 != 0)
        BURN(20000);
}

static std::thread start_switching(bool by_timer)
{
    if (by_timer) {
        REQUIRE(std::signal(SIGALRM, on_timer) != SIG_ERR && raise(SIGALRM) == 0);
        return {};
    }
    return std::thread([] {
        for (; switches_left > 0; toggle())
            usleep(delay());
    });
}

int main(int argc, char **argv)
{
    static const std::array<std::pair<const char *, void (*)(std::uint64_t)>, 6> kinds = {
        {{"floats", floats},
         {"threads", threads},
         {"signals", signals},
         {"exceptions", exceptions},
         {"coroutines", coroutines},
         {"hooks", hooks}}};
    size_t chosen = 0;
    std::uint64_t round = 0;

    REQUIRE(argc == 5);
    while (strcmp(kinds[chosen].first, argv[1]) != 0)
        REQUIRE(++chosen < kinds.size());
    random_state = strtoul(argv[2], nullptr, 10);
    switches_left = strtol(argv[3], nullptr, 10);

    std::thread switcher = start_switching(strcmp(argv[4], "timer") == 0);
    for (; switches_left > 0; round++)
        kinds[chosen].second(round);
    std::printf("%lu\n", round);
    if (switcher.joinable())
        switcher.join();
    return std::signal(SIGALRM, SIG_IGN) == SIG_ERR;
}
