/* SPDX-License-Identifier: MIT */
/* Functions that GCC splits and clones at -O3. With OTHER_UNIT it is the program's second file. */
#include "work.h"

#define KEPT static __attribute__((noinline))

void other_unit(void);

#ifdef OTHER_UNIT
#line 1 "other.c"
KEPT void twin(void)
{
    BURN(70000);
}

void other_unit(void)
{
    twin();
    NO_TAIL_CALL;
}
#else
KEPT void twin(void)
{
    BURN(30000);
}

static volatile int yes = 1;
static volatile int no;
static volatile long sink;

LEAF(leaf, 100000)

__attribute__((cold)) FUNCTION void rare(void)
{
    BURN(200000 - 1);
}

FUNCTION void with_cold(int is_rare)
{
    BURN(10000);
    if (is_rare) {
        rare();
        BURN(20000);
    }
    leaf();
    NO_TAIL_CALL;
}

#define TEN(statement)                                                                        \
    statement statement statement statement statement statement statement statement statement \
        statement

void with_part(int is_wanted);
void with_part(int is_wanted)
{
    if (__builtin_expect(!is_wanted, 1))
        return;
    BURN(40000);
    TEN(leaf(); sink += 1; sink += 1;)
}

KEPT void with_constant(int factor)
{
    BURN(50000);
    sink = sink / factor;
    leaf();
    NO_TAIL_CALL;
}

struct pair {
    long used, unused;
};

KEPT void with_scalar(const struct pair *pair)
{
    sink = pair->used;
    BURN(60000);
}

int main(void)
{
    void (*volatile whole)(int) = with_part;
    struct pair pair = {yes, no};

    with_cold(yes);
    with_cold(no);
    with_part(yes);
    with_part(yes);
    whole(yes);
    with_constant(3);
    with_constant(3);
    with_constant(3);
    with_scalar(&pair);
    twin();
    other_unit();
    return 0;
}
#endif
