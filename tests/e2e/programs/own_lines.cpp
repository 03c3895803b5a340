/* SPDX-License-Identifier: MIT */
/* Own lines that cause known costs in a library. The tests find them by their comments. */
#include <algprof.h>
#include <list>
#include <signal.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#include "own_library.h"

FUNCTION void callback()
{
    BURN(1000000); // callback
}

/* The calls alone cannot tell that all of the library's leaf is this function's. */
FUNCTION void dear()
{
    library::inlined();               // inlined
    library::dispatch(library::leaf); // dear
    library::ping(4);                 // recursion
    NO_TAIL_CALL;
}

FUNCTION void cheap()
{
    library::dispatch(callback);
    library::apply([] { // apply
        BURN(300000);   // lambda
    });
    NO_TAIL_CALL;
}

FUNCTION void component()
{
    algprof_before("Own", "execute");
    dear();
    cheap();
    library::dispatch(library::leaf); // opener
    algprof_after("Own", "execute");
    NO_TAIL_CALL;
}

FUNCTION void foreign()
{
    library::algorithm(); // foreign
    NO_TAIL_CALL;
}

FUNCTION void interrupted()
{
    REQUIRE(signal(SIGUSR1, library::on_signal) != SIG_ERR && raise(SIGUSR1) == 0);
}

FUNCTION void either(bool is_first)
{
    library::dispatch(is_first ? library::leaf : callback);
    NO_TAIL_CALL;
}

FUNCTION void forked()
{
    pid_t child = fork();
    either(child == 0);
    dear();
    REQUIRE(child == 0 || wait(nullptr) == child);
}

FUNCTION void allocating()
{
    std::list<int> numbers;
    for (int i = 0; i < 1000; i++)
        numbers.push_back(i);   // nodes
    std::string text(100, 'x'); // text
    REQUIRE(write(-1, text.data(), 0) < 0);
}

__attribute__((always_inline)) inline void helper()
{
    library::leaf(); // helper's call
    BURN(1000000);   // helper's loop
}

FUNCTION void helped()
{
    helper();
    BURN(500000); // helped
}

SCENARIO_MAIN(SCENARIO(allocating), SCENARIO(component), SCENARIO(foreign), SCENARIO(interrupted),
              SCENARIO(forked), SCENARIO(helped))
