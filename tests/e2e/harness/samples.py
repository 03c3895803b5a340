# SPDX-License-Identifier: MIT
"""Profiles in other tools' formats: our own samples, and files that those tools really wrote."""

import unittest
from pathlib import Path

from . import product

OWN = product.SOURCE_DIR / "tests/data/other-tools"  # tests/data/README.md has their costs


def published(name: str = "") -> Path:
    """Skips the test where these files, which belong to others, are absent."""
    directory = product.SOURCE_DIR / "../shared/data"
    if not directory.exists():
        raise unittest.SkipTest("the profiles by other tools are not beside the sources")
    return directory / name
