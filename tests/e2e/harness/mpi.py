# SPDX-License-Identifier: MIT
"""Builds and starts programs with the Open MPI that algprof was configured with."""

import os
import shlex
import shutil
import unittest
from pathlib import Path
from typing import List

from . import product
from .product import Word

CFLAGS = shlex.split(os.environ["ALGPROF_MPI_CFLAGS"])
LIBS = shlex.split(os.environ["ALGPROF_MPI_LIBS"])
# With two MPIs installed, Debian gives the plain name to either.
MPIRUN = shutil.which("mpirun.openmpi") or shutil.which("mpirun")
IS_USABLE = bool(LIBS and MPIRUN)
needed = unittest.skipUnless(IS_USABLE, "algprof was built without MPI, or there is no mpirun")

# One machine, as any user and on any number of cores, through shared memory and the loopback
# interface alone (mpirun also listens for daemons on every address, which no setting prevents).
# A program that starts without mpirun needs these too.
VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm",
    # A container may forbid reading another process's memory.
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    # hwloc's plug-ins look for X servers and graphics cards.
    "HWLOC_PLUGINS_PATH": "/dev/null",
}


def mpirun(ranks: object, *command: Word) -> List[Word]:
    """The command that starts `ranks` copies of another. It needs no variable set."""
    return ["env", *(f"{name}={value}" for name, value in VARIABLES.items()),
            MPIRUN or "mpirun", "-n", str(ranks), *command]


def build(source: Word, *flags: Word) -> Path:
    """As product.build, for a program that uses MPI."""
    return product.build(source, *CFLAGS, *flags, *LIBS)
