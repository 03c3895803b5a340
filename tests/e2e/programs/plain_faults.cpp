// SPDX-License-Identifier: MIT
// Faults for `algprof diagnose` that the example lacks. Those with events call hooks.
#include <algprof.hpp>

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static thread_local volatile std::uint64_t result = 1;

template <int Salt> __attribute__((noinline)) void scramble(long steps)
{
    std::uint64_t state = result;
    for (long i = 0; i < steps; i++)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + Salt;
    result = state;
}

__attribute__((noinline)) static void reject(int hit)
{
    throw std::runtime_error(hit % 2 == 0 ? "even" : "odd");
}

__attribute__((noinline)) static void validate()
{
    for (int hit = 0; hit < 10000; hit++) {
        try {
            reject(hit);
        } catch (const std::runtime_error &error) {
            result = result + static_cast<std::uint64_t>(error.what()[0]);
        }
    }
}

// Through a pointer, so that only a profile of indirect calls finds the way down.
__attribute__((noinline)) static void dispatch(void (*volatile step)(long))
{
    step(40000000);
    result = result + 1;
}

__attribute__((noinline)) static void publish(std::mutex &lock)
{
    for (int i = 0; i < 20; i++) {
        const std::lock_guard<std::mutex> guard(lock);
        scramble<1>(500000);
    }
}

template <int Salt> __attribute__((noinline)) void collect()
{
    for (int i = 0; i < 800; i++) {
        std::vector<std::uint64_t> hits(4, +result);
        asm volatile("" : : "r"(hits.data()) : "memory");
        result = hits[3] + Salt;
    }
}

static void run_events(const std::vector<std::string> &names, void (*work)(std::size_t))
{
    for (int event = 0; event < 200; event++) {
        algprof_incident("BeginEvent");
        for (std::size_t i = 0; i < names.size(); i++) {
            const algprof::Scope scope(names[i].c_str(), "execute");
            work(i);
        }
        algprof_incident("EndEvent");
    }
}

static void in_threads(void (*work)(int))
{
    std::thread first(work, 0);
    std::thread second(work, 1);
    first.join();
    second.join();
}

static void work_evenly()
{
    scramble<1>(10000000);
    scramble<2>(10000000);
    scramble<3>(10000000);
    scramble<4>(10000000);
}

static void allocate_everywhere()
{
    std::vector<std::string> names(12);
    for (std::size_t i = 0; i < names.size(); i++)
        names[i] = "Alg" + std::to_string(i);
    run_events(names, [](std::size_t i) {
        collect<1>();
        (i % 2 == 0 ? collect<2> : collect<3>)();
    });
}

// As on a machine that gets busy halfway.
static void slow_down_once(std::size_t /*component*/)
{
    static long event = 0;
    event++;
    scramble<1>((event > 100 ? 3000 : 1000) + event);
}

__attribute__((noinline)) static void sum_in_order()
{
    static const std::vector<double> cells(1 << 21, 1.0);
    double sum = 0;
    for (int pass = 0; pass < 20; pass++) {
        for (const double cell : cells)
            sum += cell;
    }
    result = static_cast<std::uint64_t>(sum);
}

// Events overlap, and have no ids.
static void run_events_in_threads()
{
    in_threads([](int) {
        run_events({"A", "B"},
                   [](std::size_t i) { i == 1 ? scramble<2>(60000) : scramble<1>(6000); });
    });
}

int main(int argc, char **argv)
{
    static std::mutex lock;
    const std::string fault = argc > 1 ? argv[1] : "";
    if (fault == "exceptions")
        validate();
    else if (fault == "indirect")
        dispatch(scramble<7>);
    else if (fault == "even")
        work_evenly();
    else if (fault == "lock")
        in_threads([](int) { publish(lock); });
    else if (fault == "imbalance") // the lighter thread lasts for several of a survey's samples
        in_threads([](int thread) { scramble<1>(thread == 1 ? 120000000 : 24000000); });
    else if (fault == "stream")
        sum_in_order();
    else if (fault == "step")
        run_events({"A"}, slow_down_once);
    else if (fault == "overlap")
        run_events_in_threads();
    else if (fault == "spread")
        allocate_everywhere();
    else if (fault == "named" && argc > 2)
        run_events({"A", argv[2], "B"},
                   [](std::size_t i) { scramble<1>(i == 1 ? 200000 : 10000); });
    else
        return 2;
    return 0;
}
