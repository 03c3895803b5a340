# SPDX-License-Identifier: MIT
"""./dev and a busy package manager: a real apt-get, whose state is in the test's directory."""

import fcntl
import shutil
import subprocess
import unittest

from harness import product
from harness.case import TIMEOUT_SECONDS, Case


@unittest.skipUnless(shutil.which("apt-get"), "apt-get is not installed")
class BusyPackageManager(Case):
    def start(self, *words):
        for folder in ("etc/apt/apt.conf.d", "var/lib/apt/lists", "var/cache/apt"):
            (self.directory / folder).mkdir(parents=True, exist_ok=True)
        self.write("etc/apt/sources.list", "")
        settings = self.write("apt.conf", f'Dir "{self.directory}";\n')
        script = 'source "$0" help >/dev/null && when_unlocked apt-get -qq "$@"'
        dev = subprocess.Popen(["bash", "-c", script, product.SOURCE_DIR / "dev", *words],
                               stderr=subprocess.PIPE, encoding="utf-8",
                               env=product.environment(APT_CONFIG=str(settings)))
        self.addCleanup(dev.stderr.close)
        self.addCleanup(dev.kill)
        return dev

    def test_it_waits_until_the_lock_is_free(self):
        lists = self.directory / "var/lib/apt/lists"
        lists.mkdir(parents=True)
        with open(lists / "lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            dev = self.start("update")
            self.assertIn("waiting for the package manager", dev.stderr.readline())
            self.assertIsNone(dev.poll())
        self.assertEqual(dev.wait(TIMEOUT_SECONDS), 0)

    def test_any_other_failure_is_shown_at_once(self):
        dev = self.start("no-such-command")
        self.assertEqual(dev.wait(TIMEOUT_SECONDS), 1)
        self.assertIn("Invalid operation no-such-command", dev.stderr.read())
