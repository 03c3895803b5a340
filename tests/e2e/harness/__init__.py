# SPDX-License-Identifier: MIT
"""What the end-to-end tests and the benchmarks share. Start reading at case.py."""
