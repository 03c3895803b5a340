# SPDX-License-Identifier: MIT
"""Writes a C++ job with hooks whose only event runs about 100,000 blocks, nearly all of them once.

Each of its components calls a tree of functions, all different. They test, loop, call some
common functions, and have others inlined.
"""

import random

COMPONENTS = 75
FUNCTIONS_EACH = 80
CALLEES_EACH = 4
STATEMENTS_EACH = 8

HEAD = """\
#include <algorithm>
#include <algprof.h>
#include <array>
#include <cstdio>

struct Hit {
    int layer;
    double charge;
    bool is_above(double cut) const { return layer >= 0 && charge > cut; }
};

struct Event {
    std::array<Hit, 64> hits;
    const Hit &hit(unsigned index) const { return hits[index % hits.size()]; }
    [[gnu::noipa]] void fill(unsigned bin, double weight) { bins[bin % bins.size()] += weight; }
    [[gnu::noipa]] double content(unsigned bin) const { return bins[bin % bins.size()]; }
    std::array<double, 16> bins;
};
"""

STATEMENTS = ["""\
    if (event.hit(key + {a}).is_above({b}))
        event.fill({a}, sum);
    else
        sum += event.hit({b}).charge;
""", """\
    for (unsigned i = 0; i <= key % 3; i++)
        sum += event.hit(i + {a}).charge / {b};
""", """\
    sum = std::min(sum, event.content(key + {a}) + {b});
""", """\
    if (event.hit(key).layer == {a} % 8 || sum > {b})
        key = key * {a} + static_cast<unsigned>(event.content({b}) > sum);
""", """\
    if (key % {a} == 0)
        sum = std::max(event.content(key), {b}.5) / {a};
    key += event.hit(key ^ {b}).layer;
"""]

MAIN = """
int main()
{{
    Event event{{}};
    for (int i = 0; i < 64; i++)
        event.hits[i] = {{i % 9 - 1, i * 37 % 101 * 1.0}};
    double sum = 0;
    algprof_incident("BeginEvent");
{calls}
    algprof_incident("EndEvent");
    std::printf("%g\\n", sum);
}}
"""

CALL = """\
    algprof_before("Alg_{index}", "execute");
    sum += Alg_{index}::step_0(event, {index});
    algprof_after("Alg_{index}", "execute");
"""


def function(index: int, chance: random.Random) -> str:
    body = [chance.choice(STATEMENTS).format(a=chance.randint(2, 99), b=chance.randint(2, 99))
            for _ in range(STATEMENTS_EACH)]
    first = CALLEES_EACH * index + 1
    body += [f"    sum += step_{callee}(event, key + {callee}) / 8;\n"
             for callee in range(first, min(first + CALLEES_EACH, FUNCTIONS_EACH))]
    chance.shuffle(body)
    return (f"[[gnu::noipa]] double step_{index}(Event &event, unsigned key)\n"
            "{\n    double sum = 0;\n" + "".join(body) + "    return sum + key % 7;\n}\n")


def source() -> str:
    chance = random.Random(1)
    parts = [HEAD]
    for component in range(COMPONENTS):
        parts += [f"namespace Alg_{component} {{",
                  *(function(index, chance) for index in reversed(range(FUNCTIONS_EACH))), "}"]
    calls = "".join(CALL.format(index=index) for index in range(COMPONENTS))
    return "\n".join(parts) + MAIN.format(calls=calls)
