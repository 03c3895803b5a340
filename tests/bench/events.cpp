// SPDX-License-Identifier: MIT
// A call-heavy job in the style of experiments' C++: virtual calls, containers and allocation.
//
//     events EVENTS COMPONENTS PARTICLES
//
// Every event runs the components Alg_0, Alg_1 and so on, which are instances of four classes.
// With -DWITH_HOOKS it reports them to algprof.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#ifdef WITH_HOOKS
#include <algprof.h>
#define HOOK(call) call
#else
#define HOOK(call)
#endif

// Not in an unnamed namespace, so that the compiler cannot resolve the virtual calls.
class Particle
{
  public:
    virtual ~Particle() = default;
    virtual double momentum() const = 0;
    virtual double angle() const = 0;
    virtual int charge() const = 0;
    virtual std::unique_ptr<Particle> scaled(double factor) const = 0;
};

template <int Charge> class Species : public Particle
{
  public:
    Species(double along_x, double along_y) : x(along_x), y(along_y)
    {
    }
    double momentum() const override
    {
        return std::sqrt(x * x + y * y);
    }
    double angle() const override
    {
        return y / (std::abs(x) + std::abs(y));
    }
    int charge() const override
    {
        return Charge;
    }
    std::unique_ptr<Particle> scaled(double factor) const override
    {
        return std::make_unique<Species>(x * factor, y * factor);
    }

  private:
    double x;
    double y;
};

using Particles = std::vector<std::unique_ptr<Particle>>;

struct Event {
    Particles particles;
    std::map<std::string, double> results;
};

class Algorithm
{
  public:
    virtual ~Algorithm() = default;
    virtual void execute(Event &event) = 0;
};

class Calibration : public Algorithm
{
    void execute(Event &event) override
    {
        Particles copies;
        for (const auto &particle : event.particles)
            copies.push_back(particle->scaled(1 + 0.01 * particle->charge()));
        std::sort(copies.begin(), copies.end(),
                  [](const auto &a, const auto &b) { return a->momentum() > b->momentum(); });
        event.results["leading momentum"] += copies.front()->momentum();
    }
};

class Binning : public Algorithm
{
    void execute(Event &event) override
    {
        std::unordered_map<int, std::vector<const Particle *>> bins;
        for (const auto &particle : event.particles)
            bins[static_cast<int>(particle->angle() * 50)].push_back(particle.get());
        std::map<double, int> by_sum;
        for (const auto &[bin, members] : bins) {
            double sum = 0;
            for (const Particle *member : members)
                sum += member->momentum();
            by_sum.emplace(sum, bin);
        }
        event.results["busiest direction"] += by_sum.rbegin()->first;
    }
};

class Pairing : public Algorithm
{
    using Cut = std::function<bool(const Particle &, const Particle &)>;
    const std::vector<Cut> cuts = {
        [](const Particle &a, const Particle &b) { return a.charge() + b.charge() == 0; },
        [](const Particle &a, const Particle &b) { return std::abs(a.angle() - b.angle()) < 1; },
        [](const Particle &a, const Particle &b) { return a.momentum() + b.momentum() > 1; }};

    void execute(Event &event) override
    {
        const Particles &all = event.particles;
        for (size_t i = 0; i < all.size(); i++) {
            for (size_t j = i + 1; j < std::min(all.size(), i + 12); j++) {
                auto passes = [&](const Cut &cut) { return cut(*all[i], *all[j]); };
                if (std::all_of(cuts.begin(), cuts.end(), passes))
                    event.results["pairs"]++;
            }
        }
    }
};

class Monitoring : public Algorithm
{
    std::map<std::string, long> counters;

    void execute(Event &event) override
    {
        for (const auto &particle : event.particles) {
            std::ostringstream name;
            name << "particles of charge " << particle->charge();
            if (particle->momentum() > 1)
                event.results["monitored"] = static_cast<double>(++counters[name.str()]);
        }
    }
};

static std::unique_ptr<Algorithm> make_algorithm(int index)
{
    switch (index % 4) {
    case 0:
        return std::make_unique<Calibration>();
    case 1:
        return std::make_unique<Binning>();
    case 2:
        return std::make_unique<Pairing>();
    default:
        return std::make_unique<Monitoring>();
    }
}

static Event generate(int particles, std::uint32_t &seed)
{
    auto uniform = [&seed] {
        seed = seed * 1664525 + 1013904223;
        return (seed + 0.5) / 2147483648.0 - 1;
    };
    Event event;
    for (int i = 0; i < particles; i++) {
        double x = uniform();
        double y = uniform();
        double kind = uniform();
        if (kind < -0.3)
            event.particles.push_back(std::make_unique<Species<-1>>(x, y));
        else if (kind < 0.3)
            event.particles.push_back(std::make_unique<Species<0>>(x, y));
        else
            event.particles.push_back(std::make_unique<Species<1>>(x, y));
    }
    return event;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        std::cerr << "usage: events EVENTS COMPONENTS PARTICLES\n";
        return 2;
    }
    std::vector<std::pair<std::string, std::unique_ptr<Algorithm>>> components;
    for (int i = 0, count = std::stoi(argv[2]); i < count; i++)
        components.emplace_back("Alg_" + std::to_string(i), make_algorithm(i));

    std::uint32_t seed = 1;
    double checksum = 0;
    for (int remaining = std::stoi(argv[1]); remaining > 0; remaining--) {
        HOOK(algprof_incident("BeginEvent"));
        Event event = generate(std::stoi(argv[3]), seed);
        for (auto &[name, algorithm] : components) {
            HOOK(algprof_before(name.c_str(), "execute"));
            algorithm->execute(event);
            HOOK(algprof_after(name.c_str(), "execute"));
        }
        for (const auto &result : event.results)
            checksum += result.second;
        HOOK(algprof_incident("EndEvent"));
    }
    std::cout << checksum << '\n';
}
