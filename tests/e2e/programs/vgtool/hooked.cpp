// SPDX-License-Identifier: MIT
// Functions that are awkward to hook. `selected` costs 100,000 instructions, and belongs inside a
// window; `bystander` never does.
#include <algprof.h>
#include <array>
#include <csetjmp>
#include <pthread.h>
#include <string>

#include "../work.h"

extern "C" {
LEAF(selected, 100000)
LEAF(bystander, 100000)

static std::jmp_buf way_out;

FUNCTION void leave_by_exception()
{
    selected();
    throw 1;
}

FUNCTION void leave_by_longjmp()
{
    selected();
    std::longjmp(way_out, 1); // NOLINT(cert-err52-cpp)
}

FUNCTION void leave_by_tail_call()
{
    selected();
}

FUNCTION void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        selected();
    NO_TAIL_CALL;
}

// A state machine whose every step is a jump.
FUNCTION void pong(int steps);

FUNCTION void ping(int steps)
{
    selected();
    pong(steps - 1);
}

FUNCTION void pong(int steps)
{
    selected();
    selected();
    if (steps > 1)
        ping(steps - 1);
}

// What GCC makes of a function `split`, and of an OpenMP region in it.
void split();
void split_constprop() __asm__("split.constprop.0");
void split_region() __asm__("split._omp_fn.0");
// clang-format off
__asm__(ASM_FUNCTION(split, "push %rax; call split.part.0; pop %rax; jmp split.cold")
        ASM_FUNCTION(split.part.0, "jmp selected")
        ASM_FUNCTION(split.cold, "jmp selected")
        ASM_FUNCTION(split.constprop.0, "jmp selected")
        ASM_FUNCTION(split._omp_fn.0, "jmp bystander"));
// clang-format on

// Its last call is a jump, so a sequence's last member is reached with no new frame.
FUNCTION void dispatch(void (*body)(), const char * /*component*/, const char * /*hook*/)
{
    body();
}

FUNCTION void sequence()
{
    selected();
    dispatch(selected, "First", "Execute");
    dispatch(selected, "Last", "Execute");
}

static pthread_barrier_t all_inside;

FUNCTION void fit()
{
    selected();
    NO_TAIL_CALL;
}

FUNCTION void process_event(long fits)
{
    pthread_barrier_wait(&all_inside);
    for (long i = 0; i < fits; i++)
        fit();
    selected();
    pthread_barrier_wait(&all_inside);
    NO_TAIL_CALL;
}

FUNCTION void reporting()
{
    algprof_before_event("Inner", "execute", 77);
    selected();
    algprof_after_event("Inner", "execute", 77);
    NO_TAIL_CALL;
}
}

namespace physics
{
template <typename T, int Size> struct Fitter {
    template <typename U> OPAQUE std::array<U, 2> fit(void (* /*unused*/)(int)) const &
    {
        selected();
        return {};
    }
    OPAQUE std::string operator()(T /*unused*/) const
    {
        selected();
        return {};
    }
};

namespace operators
{
struct Track {
};
} // namespace operators

template <int Size> OPAQUE std::enable_if_t<(Size < 4) && (Size >= 1), operators::Track> seed()
{
    selected();
    return {};
}

template <int Size> OPAQUE std::enable_if_t<(Size < 4), int> count()
{
    selected();
    return 0;
}
} // namespace physics

// A second base is called through a thunk, which jumps to the function or has a copy of it.
void jumping_thunk() __asm__("_ZThn8_N5Large7executeEv");
void copying_thunk() __asm__("_ZThn8_N5Small7executeEv");
// clang-format off
__asm__(ASM_FUNCTION(_ZThn8_N5Large7executeEv, "sub $8, %rdi; jmp _ZN5Large7executeEv")
        ASM_FUNCTION(_ZN5Large7executeEv, "jmp selected")
        ASM_FUNCTION(_ZThn8_N5Small7executeEv, "jmp selected"));
// clang-format on

namespace
{
OPAQUE void hidden(int /*unused*/)
{
    selected();
}
} // namespace

FUNCTION void exits()
{
    try {
        leave_by_exception();
    } catch (int) {
        bystander();
    }
    if (setjmp(way_out) == 0) // NOLINT(cert-err52-cpp)
        leave_by_longjmp();
    bystander();
    leave_by_tail_call();
    bystander();
}

FUNCTION void recursion()
{
    recurse(50000);
    bystander();
}

FUNCTION void state_machine()
{
    ping(200);
    bystander();
}

FUNCTION void clones()
{
    split();
    split_constprop();
    split_region();
}

FUNCTION void cxx_names()
{
    physics::Fitter<int, 3> fitter;
    fitter.fit<long>(nullptr);
    fitter(1);
    hidden(1);
}

FUNCTION void return_types()
{
    physics::seed<2>();
    physics::count<2>();
}

FUNCTION void thunks()
{
    jumping_thunk();
    copying_thunk();
}

FUNCTION void dispatcher()
{
    dispatch(bystander, "Seq", "Initialize");
    dispatch(sequence, "Seq", "Execute");
    dispatch(bystander, nullptr, nullptr);
}

FUNCTION void threads()
{
    static std::array<long, 2> fits = {1, 3};
    std::array<pthread_t, 2> workers{};
    auto work = [](void *count) -> void * {
        process_event(*static_cast<long *>(count));
        return nullptr;
    };

    REQUIRE(pthread_barrier_init(&all_inside, nullptr, workers.size()) == 0);
    for (size_t i = 0; i < workers.size(); i++)
        REQUIRE(pthread_create(&workers[i], nullptr, work, &fits[i]) == 0);
    for (pthread_t worker : workers)
        REQUIRE(pthread_join(worker, nullptr) == 0);
}

FUNCTION void with_the_api()
{
    algprof_before("Outer", "execute");
    selected();
    reporting();
    algprof_after("Outer", "execute");
    reporting();
}

FUNCTION void own_settings()
{
    REQUIRE(algprof_init_string("[hooks]\nComponent = fit") == 0);
    fit();
}

SCENARIO_MAIN(SCENARIO(exits), SCENARIO(recursion), SCENARIO(state_machine), SCENARIO(clones),
              SCENARIO(cxx_names), SCENARIO(return_types), SCENARIO(thunks), SCENARIO(dispatcher),
              SCENARIO(threads), SCENARIO(with_the_api), SCENARIO(own_settings))
