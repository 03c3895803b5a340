# SPDX-License-Identifier: MIT
"""From the tarball to a profile, as a user without root does it."""

import os
import shutil

from harness import product
from harness.case import Case


class Tarball(Case):
    in_both_modes = False  # the build takes minutes

    def test_it_installs_and_runs_with_the_sources_deleted(self):
        tools = {"PATH": os.environ["PATH"], "PKG_CONFIG_PATH": product.PKG_CONFIG_PATH}
        prefix, sources = self.directory / "prefix", self.directory / "algprof"
        self.execute("make", "-C", product.BUILD_DIR, "dist", "distdir=algprof-under-test",
                     env=tools)
        tarball = shutil.move(product.BUILD_DIR / "algprof-under-test.tar.gz", self.directory)
        sources.mkdir()
        self.execute("tar", "-xf", tarball, "--strip-components=1", "-C", sources)
        self.execute("./configure", f"--prefix={prefix}", "CFLAGS=-O0", "--disable-static",
                     "--disable-dependency-tracking", cwd=sources, env=tools)
        self.execute("make", "-j2", cwd=sources, env=tools)
        self.execute("make", "install", cwd=sources, env=tools)
        shutil.rmtree(sources)

        self.write("settings.ini", "ProfiledAlgs = Selected")
        self.write("use.sh", f"""
            eval "$({prefix}/bin/algprof env)"
            export PKG_CONFIG_PATH={prefix}/lib/pkgconfig:$PKG_CONFIG_PATH
            gcc -O2 -fcf-protection=none {product.PROGRAMS_DIR}/minimal.c -o job \\
                $(pkg-config --cflags --libs algprof) -Wl,-rpath,{prefix}/lib
            {prefix}/bin/algprof run -c settings.ini -o by-run -- ./job
            valgrind --tool=algprof --config=settings.ini --out-dir=by-valgrind ./job
            valgrind --tool=none ./job
        """)
        done = self.execute("sh", "-e", "use.sh")
        self.assertIn("algprof_error", (prefix / "share/man/man3/algprof_before.3").read_text())
        self.assertIn("  kcachegrind by-run/\n", done.stderr)
        for name in ("by-run", "by-valgrind"):
            run = self.load(done, self.directory / name)
            self.assertEqual(run.arc("Selected.execute", "selected"), (2, 600_000))
