// SPDX-License-Identifier: MIT
// Performs one thread's steps of harness/script.py, but makes no algprof call: each hook, event and
// incident is a function, which lasts until the step that ends it.
#include <fstream>
#include <map>
#include <string>

#include "../work.h"

static std::ifstream *script;
static void perform();

// The work has C names, as in script.c.
#define WORK(letter) LEAF(work_##letter, 100000)
extern "C" {
WORK(a) WORK(b) WORK(c) WORK(d) WORK(e) WORK(f) WORK(g) WORK(h) WORK(i)
}

#define HOOK(name)       \
    FUNCTION void name() \
    {                    \
        perform();       \
        NO_TAIL_CALL;    \
    }
#define CLASS(name)                                                                  \
    struct name {                                                                    \
        HOOK(initialize) HOOK(start) HOOK(execute) HOOK(run) HOOK(go) HOOK(finalize) \
    };
#define HOOKS_OF(name)                                                                         \
    {#name ".initialize", name::initialize}, {#name ".start", name::start},                    \
        {#name ".execute", name::execute}, {#name ".run", name::run}, {#name ".go", name::go}, \
        {#name ".finalize", name::finalize},
// clang-format off
#define EACH_CLASS(DO)                                                                           \
    DO(Alg)                                                                                      \
    DO(Alg_1) DO(Alg_2) DO(MyAlg_1) DO(MyAlg_2) DO(Tool) DO(Other) DO(Fitter) DO(First) DO(Last) \
    DO(Seq) DO(Member) DO(P) DO(Q) DO(R) DO(S)
// clang-format on

EACH_CLASS(CLASS)
HOOK(process_event)
LEAF(BeginRun, 10)
LEAF(EndRun, 10)
LEAF(Mark, 10)

static void perform()
{
    static const std::map<std::string, void (*)()> functions = {
        EACH_CLASS(HOOKS_OF){"BeginEvent", process_event},
        {"BeginRun", BeginRun},
        {"EndRun", EndRun},
        {"Mark", Mark},
        {"a", work_a},
        {"b", work_b},
        {"c", work_c},
        {"d", work_d},
        {"e", work_e},
        {"f", work_f},
        {"g", work_g},
        {"h", work_h},
        {"i", work_i}};
    std::string thread;
    std::string verb;
    std::string name;
    std::string hook;
    std::string event;

    for (;;) {
        for (std::string *field : {&thread, &verb, &name, &hook, &event})
            std::getline(*script, *field, '\0');
        if (!*script || verb == "after" || name == "EndEvent")
            return;
        auto found = functions.find(verb == "before" ? name.append(".").append(hook) : name);
        if (found != functions.end())
            found->second();
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    std::ifstream steps(argv[1]);
    script = &steps;
    perform();
    script = nullptr;
}
