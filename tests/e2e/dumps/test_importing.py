# SPDX-License-Identifier: MIT
"""Other tools' files, gzip, the readers' limits, and the figures over processes and threads."""

import csv
import gzip
import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

from harness import product
from harness.case import Case
from harness.samples import OWN, published

CALLGRIND = b"events: Ir\nfn=f\n1 5\nfn=g\n2 7\n"
ROOT = ".TAU application"


def tau(rows, metric="TIME"):
    """`rows` maps a name to its exclusive and inclusive value."""
    lines = [f'"{name}" 1 0 {own} {whole} 0 GROUP="A"' for name, (own, whole) in rows.items()]
    return "\n".join([f"{len(rows)} templated_functions_MULTI_{metric}",
                      "# Name Calls Subrs Excl Incl ProfileCalls #", *lines, "0 aggregates\n"])


def figures(ranges, metric):
    return [ranges[key][metric] for key in ("mean", "min", "max")]


class Reading(Case):
    def read(self, path, *options, view="function"):
        report = json.loads(self.algprof("report", "--by", view, "--json", *options, path).stdout)
        report["named"] = {row["name"]: row for row in report["rows"]}
        for metric, total in report["totals"].items():
            self.assertEqual(sum(row["self"][metric] for row in report["rows"]), total)
        return report

    def put(self, name, data):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def assertRefused(self, data, cause):
        done = self.algprof("report", self.put("bad", data), status=1)
        self.assertRegex(done.stderr, rf"^algprof: \S*bad:\d+: .*{cause}.*\n$")
        self.assertEqual(done.stdout, "")


class Habits(Reading):
    """Of writers that bend the format."""

    def places(self, path, view="function"):
        report = self.read(path, view=view)
        self.assertEqual(report["warnings"], [])
        return [(row["name"], row.get("file"), row["calls"], *row["self"].values())
                for row in report["rows"]]

    def test_a_file_that_is_given_by_fi(self):
        path = self.put("p", "events: Ticks\nfi=a.py\nfn=load\n10 300\n\nfi=b.py\nfn=load\n20 600\n"
                             "fi=inlined.py\n5 50\nfn=main\n1 100\ncfn=load\ncfi=a.py\n"
                             "calls=1 10\n1 300\ncfn=load\ncalls=1 20\n1 650\n")
        self.assertEqual(self.places(path), [("load", "b.py", 1, 650), ("load", "a.py", 1, 300),
                                             ("main", "b.py", 0, 100)])
        self.assertEqual(list(self.read(path, view="line")["named"]),
                         ["b.py:20", "a.py:10", "b.py:1", "inlined.py:5"])

    def test_an_object_or_a_file_without_a_name(self):
        path = self.put("p", "events: Ir\nob=(1)\nfl=(1)\nfn=(1) main\n3 100\ncob=(2)\n"
                             "cfi=(2) fit.c\ncfn=(2) fit\ncalls=1 10\n4 900\n"
                             "ob=(2)\nfl=(2)\nfn=(2)\n10 900\ntotals: 1000\n")
        self.assertEqual(self.places(path), [("fit", "fit.c", 1, 900), ("main", "???", 0, 100)])

    def test_a_callee_that_pprofile_left_out(self):
        text = "events: hits\nfl=job.py\nfn=main:2\n2 4\ncfl=lib.py\ncfn=save:4\ncalls=1 4\n3 1\n"
        self.assertEqual(self.places(self.put("p", f"creator: pprofile\n{text}"))[0],
                         ("main:2", "job.py", 0, 4))
        self.assertIn("truncated", str(self.read(self.put("q", text))["warnings"]))

    def test_openmp_regions_that_differ_only_in_their_lines(self):
        file = "/build/detector/simulation/src/heat.c"
        regions = {("for (loop body)", "20, 24"): 500, ("for (loop body)", "40, 47"): 300,
                   ("parallel (parallel fork/join)", "40, 47"): 20,
                   ("parallel (parallel begin/end)", "40, 47"): 10}
        path = self.put("profile.0.0.0", tau({
            f"{kind} [OpenMP location: file:{file} <{lines}>]": (cost, cost)
            for (kind, lines), cost in regions.items()}))
        text = self.algprof("report", "--by", "function", path).stdout
        for (kind, lines), cost in regions.items():
            self.assertRegex(text, rf" {cost} .*{re.escape(kind)}.*/heat\.c <{lines}>")
        self.assertEqual([(row[0], row[-1]) for row in self.places(path, "line")],
                         [(f"{file}:20", 500), (f"{file}:40", 330)])


class Commands(Reading):
    def test_timers_add_up_in_every_view(self):
        path = self.put("profile.0.0.0", tau({"f": (5, 12), "g": (7, 7)}))
        for view in ("component", "function", "inlined", "line", "object", "thread", "process"):
            self.assertEqual(self.read(path, view=view)["totals"], {"TIME": 12})

    def test_text_tells_namesakes_apart(self):
        path = self.put("twins", "events: Ir\nfl=/src/a.c\nfn=f\n1 5\nfl=/src/b.c\nfn=f\n1 3\n")
        self.assertRegex(self.algprof("report", path).stdout, r" a\.c +f\n.* b\.c +f\n")
        self.assertNotIn("File", self.algprof("report", "--top", "1", path).stdout)

    def test_a_diff_tells_namesakes_apart(self):
        long = "f(" + "int, " * 40
        old, new = (self.put(name, "events: Ir\n" + "".join(
            f"{place}\n1 {cost}\n" for place in (
                "fl=/src/a.c\nfn=f", "fl=/src/b.c\nfn=f", "fn=g", f"fn={long}int)",
                f"fn={long}char)", "ob=/lib/x.so\nfn=0x10", "ob=/lib/y.so\nfn=0x10")))
            for name, cost in (("old", 5), ("new", 8)))
        for options in ((), ("--by", "function"), ("--markdown", "--by", "function")):
            text = self.algprof("diff", "--top", "0", *options, old, new).stdout.replace("\\", "")
            rows = re.findall(r"\+3 [ |]*\+60.0%[ |]*(.*?)[ |]*$", text, re.MULTILINE)
            self.assertEqual(len(set(rows)), 7, text)
            self.assertLess({"f [a.c]", "f [b.c]", "g", "0x10 [x.so]", "0x10 [y.so]"}, set(rows))
        self.assertIn("f at a.c:1 (from 5 to 8)",
                      self.algprof("regress", "--baseline", old, new, status=3).stdout)

    def test_list_takes_options_after_paths(self):
        path = self.put("plain", CALLGRIND)
        self.assertIn("only the journals", self.algprof("list", path).stderr)
        self.assertIn("usage:", self.algprof("list", path, "--help").stdout)
        self.assertIn("--db needs a value", self.algprof("list", path, "--db", status=2).stderr)

    def test_a_flag_with_a_value_is_named(self):
        for command in ("report", "diff", "list"):
            done = self.algprof(command, "--json=1", status=2)
            self.assertIn("--json takes no value", done.stderr)

    def test_a_page_spares_the_files_of_a_run(self):
        path = self.put("plain", CALLGRIND)
        for name in ("algprof.run", "journal.host.1.1", "settings.ini"):
            kept = self.put(f"run/{name}", "kept")
            self.algprof("report", "--html", kept, path, status=1)
            self.algprof("diff", "--html", kept, path, path, status=1)
            self.assertEqual(kept.read_text(), "kept")
        self.algprof("report", "--html", self.directory / "run/callgrind.out.1", path, status=1)
        self.algprof("report", "--html", self.directory / "run/page.html", path)

    def test_a_name_cannot_reverse_its_line(self):
        path = self.put("reversed", "events: Ir\nfn=a\u202eb\n1 5\n")
        self.assertIn(r"a\xe2\x80\xaeb", self.algprof("report", path).stdout)
        self.assertIn("a\u202eb", self.read(path)["named"])


class Writers(Reading):
    def test_cachegrind(self):
        for simulates in ("yes", "no"):
            path = self.new_path("out")
            self.execute(product.VALGRIND, "--tool=cachegrind", f"--cache-sim={simulates}",
                         "--branch-sim=yes", f"--cachegrind-out-file={path}", "true")
            lines = path.read_text().splitlines(keepends=True)
            events = next(line for line in lines if line.startswith("events:"))
            self.assertEqual(self.read(path)["totals"],
                             dict(zip(events.split()[1:], map(int, lines[-1].split()[1:]))))
            # Newer versions describe the caches only if they simulate them.
            for kept in (lines, [line for line in lines if not line.startswith("desc:")]):
                for count in (kept.index(events) + 1, len(kept) // 2, len(kept) - 1):
                    self.assertRefused("".join(kept[:count]), "truncated")

    def test_a_command_does_not_make_a_file_cachegrinds(self):
        plain = self.read(self.put("plain", b"cmd: ./job\n" + CALLGRIND))
        self.assertEqual((plain["totals"], plain["warnings"]), ({"Ir": 12}, []))
        either = self.read(self.put("either", "cmd: ./job\nevents: Ir\nfl=a.c\nfn=f\n1 5\n"))
        self.assertEqual(either["totals"], {"Ir": 5})
        self.assertRegex(either["warnings"][0], "either:5: .*if cachegrind wrote this file")

    def test_python_profilers(self):
        if subprocess.run([product.PYTHON, "-c", "import yappi, pyprof2calltree"],
                          stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("yappi or pyprof2calltree is not installed")
        self.execute(product.PYTHON, self.write("job.py", """
import cProfile, pyprof2calltree, yappi
def leaf(): return sum(range(1000))
def job(): return [leaf() for _ in range(7)]
yappi.start(); job(); yappi.stop()
yappi.get_func_stats().save("yappi.out", type="callgrind")
profile = cProfile.Profile(); profile.runcall(job)
pyprof2calltree.convert(profile.getstats(), "calltree.out")
"""))
        for name in ("yappi.out", "calltree.out"):
            report = self.read(self.directory / name)
            self.assertEqual(report["warnings"], [])
            rows = report["rows"]
            self.assertEqual([row["calls"] for row in rows if row["name"].startswith("leaf")], [7])

    def test_mean_root_of_published_tau_profiles(self):
        for name, files, mean in (
                ("cpi-mpi-callpath", 4, 53511.75), ("xmain-userevents", 8, 62511434),
                ("matmult-threads", 4, 7819501.5), ("matmult-sampled", 1, 1860725),
                ("matmult-scaling/ranks1", 1, 4453569), ("matmult-scaling/ranks2", 2, 4434717.5),
                ("matmult-scaling/ranks4", 4, 5225033.75),
                ("matmult-scaling/ranks8", 8, 9529362.625)):
            report = self.read(published(f"tau/{name}"), "--over", "thread")
            self.assertEqual(report["workers"]["count"], files)
            self.assertEqual(report["named"][ROOT]["per_worker"]["inclusive"]["mean"]["TIME"], mean)
            self.assertEqual(report["totals"]["TIME"], mean * files)
            self.assertEqual(report["warnings"], [])

    def test_tau_metadata_and_user_events(self):
        report = self.read(published("tau/cpi-mpi-callpath"), view="process")
        row = report["named"]["0"]
        self.assertEqual((row["host"], row["pid"], row["command"]),
                         ("nid01045", 17214, "./cpi-mpi"))
        self.assertIn({"name": "Message size for reduce", "count": 4, "mean": 8, "min": 8,
                       "max": 8}, report["user_events"])

    def test_published_xml_agrees_with_its_own_summaries(self):
        path = published("tau/perfdbf-xml/pprof.xml")
        report, tree = self.read(path), ElementTree.parse(path)
        self.assertEqual((report["workers"]["count"], len(report["rows"])), (2, 39))
        self.assertEqual(len(report["user_events"]), 3)
        exact = [float(row.findtext("exclutime")) for row in tree.iter("instrumentedobj")]
        self.assertEqual(len(exact), 78)
        self.assertAlmostEqual(report["totals"]["time"], sum(exact), delta=1)
        summaries = list(zip(tree.iter("totalfunction"), tree.iter("meanfunction")))
        self.assertEqual(len(summaries), 39)
        for total, mean in summaries:
            row = report["named"][total.findtext("funname").strip()]
            self.assertEqual(row["calls"], float(total.findtext("call")))
            for key, tag in (("self", "exclutime"), ("inclusive", "inclutime")):
                self.assertAlmostEqual(row[key]["time"], float(total.findtext(tag)), delta=2)
                self.assertAlmostEqual(row["per_worker"][key]["mean"]["time"],
                                       float(mean.findtext(tag)), delta=1)

    def test_tau_metrics_in_their_directories(self):
        for rank in range(2):
            self.put(f"MULTI__TIME/profile.{rank}.0.0", tau({"f": (5, 5)}))
            last = self.put(f"MULTI__PAPI_FP_OPS/profile.{rank}.0.0",
                            tau({"f": (rank, rank)}, "PAPI_FP_OPS"))
        report = self.read(self.directory)
        self.assertEqual(report["totals"], {"TIME": 10, "PAPI_FP_OPS": 1})
        self.assertEqual((report["workers"]["count"], report["named"]["f"]["calls"]), (2, 2))
        self.assertFalse(report["incomplete"])
        last.unlink()
        self.assertTrue(self.read(self.directory)["incomplete"])

    def test_taus_build_paths_make_no_difference(self):
        old, new = (self.put(f"{side}/profile.0.0.0", tau({f"f [{{/{side}/a.c}} {{3,1}}]": (n, n)}))
                    for side, n in (("old", 5), ("new", 7)))
        diff = json.loads(self.algprof("diff", "--by", "function", "--json", old, new).stdout)
        self.assertEqual([row["delta"] for row in diff["rows"]], [{"TIME": 2}])


class Cuts(Reading):
    def assertEveryCutIsRefused(self, path):
        lines = path.read_text().splitlines(keepends=True)
        self.assertGreater(len(lines), 20)
        # The last line is blank, and the first may be.
        for count in range(2, len(lines) - 1):
            self.assertRefused("".join(lines[:count]), "truncated")

    def test_every_cut_of_xdebugs_files_is_an_error(self):
        for name in ("xdebug-2.out", "xdebug-3.out", "xdebug-appended.out"):
            self.assertEveryCutIsRefused(OWN / "callgrind" / name)

    def test_every_cut_of_xdebugs_published_files_is_an_error(self):
        for name in ("xdebug-2.6.out", "xdebug-old-appended.out"):
            self.assertEveryCutIsRefused(published(f"callgrind/{name}"))

    def test_a_published_profile_that_did_not_end_is_a_warning(self):
        report = self.read(published("callgrind/xdebug-old-appended.out"))
        self.assertEqual(list(report["totals"].values()), [1227, 624, 0, 0])
        self.assertRegex("".join(report["warnings"]), "out:39: .*before this line has no summary:$")

    def assertLastLineMayBeMissing(self, path):
        self.assertEqual(self.read(self.put("p", path.read_text()[:-1]))["warnings"], [])

    def test_xdebugs_last_blank_line_may_be_missing(self):
        for name in ("xdebug-2.out", "xdebug-3.out"):
            self.assertLastLineMayBeMissing(OWN / "callgrind" / name)

    def test_xdebugs_published_file_may_lack_its_last_blank_line(self):
        self.assertLastLineMayBeMissing(published("callgrind/xdebug-2.6.out"))

    def test_a_summary_above_the_sum(self):
        def text(summary, end=""):
            return f"events: ns\nsummary: {summary}\nfn=f\n1 600\nfn=g\n1 400\n{end}"

        for whole in (text(900), text(1002), text(2000, "totals: 1000\n")):
            self.assertEqual(self.read(self.put("p", whole))["warnings"], [])
        self.assertRegex(self.read(self.put("p", text(1003)))["warnings"][0],
                         "p:6: .*add up to 1000, but summary: says 1003")
        self.assertRefused(text(1013), "truncated: the costs add up to 1000")

    def test_loose_ends_are_warnings_in_every_view(self):
        call = "events: ns\nfn=(1) f\n1 5\ncfn=(2) g\ncalls=1 1\n1 7\n"
        for view in ("component", "function"):
            self.assertRegex(self.read(self.put("p", call), view=view)["warnings"][0],
                             "p:6: the file may be truncated: .* 'g', but has no costs")
            self.assertEqual(self.read(self.put("p", call + "fn=g\n1 7\n"), view=view)["warnings"],
                             [])
        self.assertIn("it has no costs", self.read(self.put("p", "events: ns\n"))["warnings"][0])

    def test_callgrinds_combined_dumps_end_with_the_program(self):
        path = self.new_path("out")
        self.execute(product.VALGRIND, "--tool=callgrind", "--combine-dumps=yes",
                     "--dump-before=__libc_start_main*", "--dump-before=exit",
                     f"--callgrind-out-file={path}", "true")
        self.assertEqual(self.read(path)["warnings"], [])
        cut = self.put("cut", path.read_text().rpartition("\npart:")[0])
        self.assertIn("not that of the program's end", self.read(cut)["warnings"][0])

    def assertMayNotEndWithABlankLine(self, path):
        self.assertEqual(self.read(path)["warnings"], [])
        self.assertRefused(path.read_text().rpartition("ob=")[0], "truncated")

    def test_pprof_does_not_end_with_a_blank_line(self):
        self.assertMayNotEndWithABlankLine(OWN / "callgrind/pprof-cpu.out")

    def test_pprofs_published_file_does_not_end_with_a_blank_line(self):
        self.assertMayNotEndWithABlankLine(published("callgrind/pprof-cpu.out"))


class Gzip(Reading):
    def assertSameWhenPacked(self, path):
        packed = self.put("in/data.bin", gzip.compress(path.read_bytes()))
        report = self.read(packed.parent)
        report["warnings"] = [text.replace(str(packed), str(path)) for text in report["warnings"]]
        self.assertEqual(report, self.read(path))

    def test_each_format_under_another_name(self):
        for path in (*(OWN / "callgrind").iterdir(), *(OWN / "cachegrind").iterdir(),
                     OWN / "tau/perfdbf.xml", OWN / "tau/sampled/profile.0.0.0"):
            self.assertSameWhenPacked(path)

    def test_published_files_under_other_names(self):
        for path in (*published("callgrind").iterdir(), published("tau/perfdbf-xml/pprof.xml"),
                     published("tau/matmult-sampled/profile.0.0.0")):
            self.assertSameWhenPacked(path)

    def test_a_run_directory(self):
        original = product.SOURCE_DIR / "tests/data/run-v1"
        copy = shutil.copytree(original, self.directory / "run", copy_function=shutil.copyfile)
        copy.chmod(0o700)
        self.execute("gzip", *copy.iterdir())
        self.assertEqual(self.read(copy, view="event"), self.read(original, view="event"))
        dump = "callgrind.out.node1.0009225.001.00000002"
        self.assertEqual(self.read(copy / f"{dump}.gz", view="event"),
                         self.read(original / dump, view="event"))

    def test_members_through_a_pipe(self):
        self.put("p", gzip.compress(CALLGRIND[:18]) + gzip.compress(CALLGRIND[18:]))
        done = self.execute("sh", "-c", "cat p | algprof report --json /dev/stdin")
        self.assertEqual(json.loads(done.stdout)["totals"], {"Ir": 12})

    def test_damage(self):
        packed = gzip.compress(CALLGRIND)
        for size in (2, 11, len(packed) - 8, len(packed) - 1):
            self.assertRefused(packed[:size], "truncated")
        self.assertRefused(packed[:-8] + bytes(4) + packed[-4:], "corrupt")
        self.assertRefused(packed + b"?" + packed[1:], "corrupt")


class Limits(Reading):
    def test_a_gzip_bomb(self):
        comments = gzip.compress((b"#" * 1023 + b"\n") * 1024)
        self.assertRefused(gzip.compress(CALLGRIND) + comments * 2000, "200 times its size")

    def test_long_lines_and_texts(self):
        long = "x" * (17 << 20)
        self.assertRefused(f"events: Ir\nfn={long}\n", "longer than 16 MiB")
        self.assertRefused(f"<Trials>{long}</Trials>", "longer than 16 MiB")
        self.assertRefused("<Trials " + " ".join(f"a{i}=''" for i in range(10**5)) + "/>",
                           "longer than 256 KiB")

    def test_nesting(self):
        self.assertRefused("<Trials>" + "<a>" * 10**5, "nested more than 64 deep")

    def test_a_zero_byte_has_its_line(self):
        self.assertIn("p:6: a zero byte",
                      self.algprof("report", self.put("p", CALLGRIND + b"\0"), status=1).stderr)

    def test_xml_opens_no_other_file(self):
        # Opening this would wait for a writer until the test times out.
        self.execute("mkfifo", "other")
        trial = "<Trials><Onetrial>{}</Onetrial></Trials>"
        self.assertRefused("<!DOCTYPE Trials [<!ENTITY e SYSTEM 'other'>]>" + trial.format("&e;"),
                           "entity 'e' is refused")
        self.assertRefused("<!DOCTYPE Trials [<!ENTITY % e SYSTEM 'other'> %e;]>" + trial,
                           "entity 'e' is refused")
        self.read(self.put("p", "<!DOCTYPE Trials SYSTEM 'other'>" + trial))


class Workers(Reading):
    def ranks(self):
        self.put("profile.0.0.0", tau({"main": (10, 30), "f": (20, 20)}))
        self.put("profile.0.0.1", tau({"f": (5, 5)}))
        self.put("profile.1.0.0", tau({"main": (1, 9), "f": (8, 8)}))
        return self.directory

    def test_threads_and_processes(self):
        report = self.read(self.ranks())
        self.assertEqual((report["workers"]["kind"], report["workers"]["count"]), ("thread", 3))
        self.assertEqual(figures(report["named"]["f"]["per_worker"]["self"], "TIME"), [11, 5, 20])
        self.assertEqual(figures(report["named"]["main"]["per_worker"]["inclusive"], "TIME"),
                         [13, 0, 30])
        report = self.read(self.directory, "--over", "process")
        self.assertEqual(figures(report["workers"]["totals"], "TIME"), [22, 9, 35])
        self.assertEqual(figures(report["named"]["f"]["per_worker"]["self"], "TIME"), [16.5, 8, 25])
        self.algprof("report", "--over", "rank", self.directory, status=2)

    def test_text_and_csv(self):
        text = self.algprof("report", self.ranks()).stdout
        self.assertIn("TIME for each thread, of 3:", text)
        self.assertIn("4 0 10 13 0 30 main", re.sub(" +", " ", text))
        text = self.algprof("report", "--by", "function", "--csv", self.directory).stdout
        row = list(csv.DictReader(io.StringIO(text)))[1]
        self.assertEqual([row[key] for key in ("name", "workers", "self_max_TIME",
                                               "inclusive_mean_TIME", "inclusive_min_TIME")],
                         ["main", "3", "10", "13", "0"])

    def test_one_worker_has_no_figures(self):
        self.assertNotIn("workers", self.read(self.put("p", CALLGRIND)))

    def test_components(self):
        def dump(pid, *sections):
            text = f"events: Ir\n#algprof\tformat\t1\n#algprof\tprocess\tr\th\t{pid}\t1\n"
            for name, inclusive, threads in sections:
                text += f"#algprof\tcomponent\t{name}\texecute\t1\t{inclusive}\n"
                text += "".join(f"#algprof\tthread\t{n}\t{cost}\n" for n, cost in threads.items())
                text += f"fn=f\n1 {sum(threads.values())}\n"
            total = sum(sum(threads.values()) for _, _, threads in sections)
            self.put(f"callgrind.out.{pid}", text + f"totals: {total}\n")

        dump(1, ("Seq", 39, {1: 1, 2: 8}), ("Fit", 30, {1: 10, 2: 20}))
        dump(2, ("Fit", 60, {1: 60}))
        rows = self.read(self.directory, view="component")["named"]
        self.assertEqual(figures(rows["Fit.execute"]["per_worker"]["inclusive"], "Ir"),
                         [30, 10, 60])
        self.assertEqual(figures(rows["Seq.execute"]["per_worker"]["self"], "Ir"), [3, 0, 8])
        self.assertIsNone(rows["Seq.execute"]["per_worker"]["inclusive"])
        rows = self.read(self.directory, "--over", "process", view="component")["named"]
        self.assertEqual(figures(rows["Seq.execute"]["per_worker"]["inclusive"], "Ir"),
                         [19.5, 0, 39])
        report = self.read(self.directory, "--component", "Fit")
        self.assertEqual(report["workers"]["kind"], "process")
        self.assertEqual(figures(report["named"]["f"]["per_worker"]["self"], "Ir"), [45, 30, 60])

    def test_many_ranks_need_asking(self):
        body = "".join(f"fn=f{i}\n1 1\n" for i in range(501))
        for rank in range(1000):
            self.put(f"callgrind.out.{rank}", f"pid: {rank + 1}\nevents: Ir\n{body}1 {rank}\n")
        report = self.read(self.directory)
        self.assertNotIn("workers", report)
        self.assertIn("--over", report["warnings"][0])
        rows = self.read(self.directory, "--over", "process")["named"]
        self.assertEqual(figures(rows["f500"]["per_worker"]["self"], "Ir"), [500.5, 1, 1000])
