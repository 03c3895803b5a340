// SPDX-License-Identifier: MIT
// Gaudi components whose cost is known: so many units of a million instructions.
#include <GaudiKernel/Algorithm.h>
#include <GaudiKernel/IIncidentListener.h>
#include <GaudiKernel/IIncidentSvc.h>
#include <GaudiKernel/Incident.h>

#include <stdexcept>

#include "../work.h"

LEAF(unit, 1000000)

static void work(int units)
{
    for (int i = 0; i < units; i++)
        unit();
}

class Worker : public extends<Algorithm, IIncidentListener>
{
  public:
    using extends::extends;

    StatusCode initialize() override
    {
        work(initialize_units_);
        incidents_ = service("IncidentSvc");
        if (!listens_to_.empty())
            incidents_->addListener(this, listens_to_);
        return StatusCode::SUCCESS;
    }

    StatusCode execute() override
    {
        work(units_);
        if (!fires_.empty())
            incidents_->fireIncident(Incident(name(), fires_));
        if (throws_)
            throw std::runtime_error("as configured");
        return StatusCode::SUCCESS;
    }

    void handle(const Incident & /*incident*/) override
    {
        work(1);
    }

  private:
    Gaudi::Property<int> units_{this, "Units", 1};
    Gaudi::Property<int> initialize_units_{this, "InitializeUnits", 0};
    Gaudi::Property<std::string> fires_{this, "Fires", ""};
    Gaudi::Property<std::string> listens_to_{this, "ListensTo", ""};
    Gaudi::Property<bool> throws_{this, "Throws", false};
    SmartIF<IIncidentSvc> incidents_;
};

DECLARE_COMPONENT(Worker)
