// SPDX-License-Identifier: MIT
// Ordinary C++ in two units that share templates: compile it twice, once with -DSECOND_UNIT.
#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace tracking
{

struct Hit {
    double x, y;
    double radius() const
    {
        return std::sqrt(x * x + y * y);
    }
};

__attribute__((always_inline)) inline int layer_of(const Hit &hit)
{
    if (hit.x < 0)
        throw std::range_error("behind the target at " + std::to_string(hit.x));
    return static_cast<int>(hit.radius()) / 10;
}

std::vector<Hit> make_hits(int count);
int weight(int layer);

#ifdef SECOND_UNIT
std::vector<Hit> make_hits(int count)
{
    std::vector<Hit> hits;
    for (int i = 0; i < count; i++)
        hits.push_back({i * 37 % 101 - 1.0, i * 11 % 53 + 0.5});
    return hits;
}

int weight(int layer)
{
    return layer * layer + 1;
}
#else
namespace
{
struct Layers {
    std::map<int, std::vector<Hit>> hits;
    __attribute__((always_inline)) void add(const Hit &hit)
    {
        hits[layer_of(hit)].push_back(hit);
    }
};
} // namespace

__attribute__((noinline)) int fit(std::vector<Hit> &hits)
{
    Layers layers;
    int sum = 0;

    std::sort(hits.begin(), hits.end(),
              [](const Hit &a, const Hit &b) { return a.radius() < b.radius(); });
    for (const Hit &hit : hits) {
        try {
            layers.add(hit);
        } catch (const std::range_error &) {
            sum--;
        }
    }
    for (const auto &layer : layers.hits)
        sum += weight(layer.first) * static_cast<int>(layer.second.size());
    return sum;
}
#endif

} // namespace tracking

#ifndef SECOND_UNIT
int main(int count, char ** /*words*/)
{
    std::vector<tracking::Hit> hits = tracking::make_hits(300 * count);
    return tracking::fit(hits) == 0;
}
#endif
