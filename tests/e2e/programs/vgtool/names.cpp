// SPDX-License-Identifier: MIT
// Functions whose printed names are awkward. Each of those that tests name costs its number.
#include "../work.h"

#include <map>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-named-parameter,cert-dcl50-cpp): only the types matter
namespace
{
LEAF(hidden, 1000)
}

template <class T> OPAQUE void smooth(T)
{
    BURN(2000 - 1);
}

template <class T> struct Fitter {
    OPAQUE void fit()
    {
        BURN(3000 - 1);
    }
    OPAQUE void operator()(char **) const
    {
        BURN(100);
    }
    OPAQUE void operator[](int)
    {
        BURN(100);
    }
    OPAQUE void operator<<(const T &)
    {
        BURN(100);
    }
    OPAQUE void operator*=(T (&)[2])
    {
        BURN(100);
    }
    OPAQUE explicit operator bool()
    {
        return true;
    }
};

OPAQUE void overloaded(int)
{
    BURN(4000 - 1);
}
OPAQUE void overloaded(void (*)(), ...)
{
    BURN(100);
}
OPAQUE std::string tagged(const std::string &text)
{
    return text + text;
}

int main(int, char **argv)
{
    Fitter<int> fitter;
    int pair[2] = {};
    std::map<std::string, std::vector<std::pair<int, std::string>>> table;

    hidden();
    smooth(1.0F);
    smooth(1.0);
    fitter.fit();
    fitter(argv);
    fitter[0];
    fitter << 1;
    fitter *= pair;
    overloaded(1);
    overloaded(hidden, 1);
    [](auto) OPAQUE { BURN(100); }(1);
    table[tagged("a string that is too long to be kept in place")].emplace_back(1, "one");
    return fitter ? 0 : 1;
}
// NOLINTEND(readability-named-parameter,cert-dcl50-cpp)
