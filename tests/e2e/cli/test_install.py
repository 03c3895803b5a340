# SPDX-License-Identifier: MIT
"""From the tarball or a moved installation to a profile, as a user without root does it."""

import os
import shutil
from pathlib import Path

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


class Moved(Case):
    """A copy of the installation, at a path that no search path, preload or command line likes."""

    in_both_modes = False

    def setUp(self):
        super().setUp()
        self.prefix = self.directory / "it's a $prefix: é"
        shutil.copytree(product.ALGPROF.parent.parent, self.prefix, symlinks=True)
        self.command = self.prefix / "bin/algprof"
        self.home = {"HOME": str(self.directory)}

    def shell(self, script, *arguments, **how):
        lines = self.execute(self.command, "env", env=self.home).stdout
        return self.execute("sh", "-euc", lines + script, "sh", *arguments, env=self.home, **how)

    def assertProfiles(self, job):
        """With the library of the copy, through `run` and through Valgrind alone."""
        library = self.shell("ldd $1 | awk '/libalgprof/ { print $3 }'", job).stdout.strip()
        self.assertIn(self.prefix, Path(library).resolve().parents)
        self.write("settings.ini", "ProfiledAlgs = Selected")
        for name, command in (("a", "algprof run -c settings.ini -o a"),
                              ("b", "valgrind --tool=algprof --config=settings.ini --out-dir=b")):
            done = self.shell(f"{command} {job}")
            self.assertNotIn("ld.so", done.stderr)
            run = self.load(done, self.directory / name)
            self.assertEqual(run.arc("Selected.execute", "selected"), (2, 600_000))

    def test_pkg_config_gives_the_new_place(self):
        if "\nprefix=/usr" in (product.LIB_DIR / "pkgconfig/algprof.pc").read_text():
            self.skipTest("algprof.pc names a prefix of the system, which does not move")
        for name in ("includedir", "libdir", "pkgdatadir"):
            path = self.shell(f"pkg-config --variable={name} algprof").stdout.strip()
            self.assertIn(self.prefix, Path(path).resolve().parents)
        self.shell('gcc -O2 -fcf-protection=none "$1" -o job $(pkg-config --cflags --libs algprof)',
                   product.PROGRAMS_DIR / "minimal.c")
        self.assertProfiles("./job")

    def cmake(self, *options, **how):
        # CMake would find a package beside any directory of the PATH.
        return self.shell('PATH=/usr/bin:/bin cmake -B user "$@"', "-DCMAKE_BUILD_TYPE=Release",
                          "-DCMAKE_C_FLAGS=-fcf-protection=none", *options,
                          product.PROGRAMS_DIR / "cmake_user", **how)

    def test_cmake_finds_the_package(self):
        self.cmake()
        self.shell("cmake --build user")
        self.assertProfiles("user/job")

    def test_cmake_compares_versions(self):
        version = self.shell("pkg-config --modversion algprof").stdout.strip()
        for wanted in ("0.0.1", f"{version};EXACT", f"0.0.1...{version}"):
            self.cmake(f"-DWANTED={wanted}")
        for wanted in ("99", "0.0.1;EXACT", f"0.0.1...<{version}", "0.0.1...0.0.2"):
            said = self.cmake(f"-DWANTED={wanted}", status=1).stderr
            self.assertIn(f"algprofConfig.cmake, version: {version}", said)

    def tool_directory(self, **variables):
        """What a job has as VALGRIND_LIB."""
        done = self.execute(self.command, "run", "--", "sh", "-c", 'echo "$VALGRIND_LIB"',
                            env=variables)
        self.assertNotIn("ld.so", done.stderr)
        path = Path(done.stdout.strip())
        self.assertEqual(path.resolve(), self.prefix / "libexec/algprof")
        return path

    def test_the_link_is_in_the_cache_and_is_the_same_each_time(self):
        first = self.tool_directory(**self.home)
        self.assertEqual(first.parents[2], self.directory / ".cache")
        self.assertEqual(self.tool_directory(**self.home), first)
        chosen = self.tool_directory(XDG_CACHE_HOME=str(self.directory), **self.home)
        self.assertEqual(chosen.parents[2], self.directory)

    def test_without_a_home_only_run_makes_a_link(self):
        link = self.tool_directory().parents[1]
        self.addCleanup(link.unlink)
        self.assertEqual(link.parent, Path("/tmp"))
        done = self.execute(self.command, "env", status=1)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, "colon.*XDG_CACHE_HOME")

    def test_a_link_to_another_place_is_not_used(self):
        link = self.tool_directory(**self.home).parents[1]
        link.unlink()
        link.symlink_to(product.ALGPROF.parent.parent)
        self.addCleanup(self.tool_directory(**self.home).parents[1].unlink)

    def test_a_valgrind_beside_the_tool_comes_first(self):
        own = self.prefix / "libexec/algprof/bin"
        own.mkdir()
        shutil.copy(product.VALGRIND, own / "valgrind")
        found = self.shell("command -v valgrind").stdout.strip()
        self.assertEqual(Path(found).resolve(), own / "valgrind")
        done = self.execute(self.command, "run", "true", status=125,
                            env={"ALGPROF_VALGRIND": "/absent", **self.home})
        self.assertIn("there is no /absent", done.stderr)
