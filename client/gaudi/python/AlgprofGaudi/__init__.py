# SPDX-License-Identifier: MIT
"""Adds algprof's auditor to a job, with no change to the job's own files."""

from importlib import import_module
from typing import Any, List

_SWITCHES = ("AuditAlgorithms", "AuditTools", "AuditServices")


def enable() -> List[Any]:
    """For `gaudirun.py job.py AlgprofGaudi:enable`."""
    def add() -> None:
        configurables = import_module("Configurables")
        service = configurables.AuditorSvc()
        if not any("AlgprofAuditor" in str(auditor) for auditor in service.Auditors):
            service.Auditors += ["AlgprofAuditor"]
        configurables.ApplicationMgr(**dict.fromkeys(_SWITCHES, True))

    # The job's own options may still replace the list of auditors.
    import_module("Gaudi.Configuration").appendPostConfigAction(add)
    return []


def add_auditor(flags: Any, cfg: Any, **properties: Any) -> None:
    """For Athena's `--postInclude AlgprofGaudi.add_auditor`. `cfg` is a ComponentAccumulator."""
    factory = import_module("AthenaConfiguration.ComponentFactory").CompFactory
    cfg.addAuditor(factory.AlgprofAuditor(**properties))
    for switch in _SWITCHES:
        cfg.setAppProperty(switch, True, overwrite=True)
