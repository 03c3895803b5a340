/* SPDX-License-Identifier: MIT */
/* The library of own_lines.cpp. Its debug information puts it among the system's headers. */
#line 4 "/usr/include/example/library.h"

namespace library
{

__attribute__((always_inline)) inline void inlined()
{
    BURN(100000);
}

LEAF(leaf, 2000000)

FUNCTION void dispatch(void (*function)())
{
    function();
    NO_TAIL_CALL;
}

template <class Function> OPAQUE void apply(Function function)
{
    BURN(10000);
    function();
}

FUNCTION void ping(int depth);

FUNCTION void pong(int depth)
{
    ping(depth - 1);
    NO_TAIL_CALL;
}

FUNCTION void ping(int depth)
{
    BURN(1000);
    if (depth > 0)
        pong(depth);
    NO_TAIL_CALL;
}

FUNCTION void algorithm()
{
    algprof_before("Library", "execute");
    leaf();
    algprof_after("Library", "execute");
    NO_TAIL_CALL;
}

FUNCTION void on_signal(int /*number*/)
{
    BURN(700000);
}

} // namespace library
