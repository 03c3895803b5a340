# SPDX-License-Identifier: MIT
"""The time and the messages of MPI calls, in native runs of real Open MPI jobs."""

import json
import shutil
import unittest
from collections import Counter, defaultdict

from harness import mpi, product
from harness.case import Case
from harness.profile import read_lines, record_fields

P2P, COLLECTIVE, SETUP = "mpi_p2p_ns", "mpi_collective_ns", "mpi_setup_ns"
HALF_THE_SLEEP = 100_000_000
TIMELINE = ("-s", "native.Timeline=yes")
MESSAGE_KINDS = ("send", "receive", "all-to-all", "one-to-all", "all-to-one")
LIBRARY = "libalgprof-mpi.so"
# A rank that waits then leaves its core to the others.
YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}


def shared_library(source, *flags):
    return mpi.build(source, "-shared", "-fPIC", *flags)


@mpi.needed
class MpiCase(Case):
    def setUp(self):
        super().setUp()
        self.out = self.directory / "out"

    def native(self, *command, options=(), algprof=product.ALGPROF):
        return [algprof, "run", "--native", "-o", self.out, *options, "--", *command]

    def launch(self, ranks, *command, options=(), env=None, **how):
        return self.execute(*mpi.mpirun(ranks, *self.native(*command, options=options)),
                            env={**YIELDING, **(env or {})}, **how)

    def by_rank(self, *options):
        """Each rank's costs, of all its processes."""
        report = json.loads(
            self.algprof("report", "--by", "process", "--json", *options, self.out).stdout)
        self.assertFalse(report["incomplete"], report["warnings"])
        costs = defaultdict(Counter)
        for row in report["rows"]:
            costs[row["rank"]].update(row["self"])
        return costs

    def timelines(self):
        """The records of each rank."""
        timelines = defaultdict(list)
        for path in self.out.glob("timeline.*"):
            records = [record_fields(line) for line in read_lines(path)]
            for rank in (int(record[1]) for record in records if record[0] == "rank"):
                timelines[rank] += records
        return timelines

    def messages(self):
        return {rank: [(kind, *map(int, rest)) for kind, *rest in records if kind in MESSAGE_KINDS]
                for rank, records in self.timelines().items()}


class Waiting(MpiCase):
    def test_a_wait_goes_to_its_component_and_its_metric(self):
        metrics = {"Recv": P2P, "Waitall": P2P, "Test": P2P, "Allreduce": COLLECTIVE,
                   "Ibcast": COLLECTIVE}
        done = self.launch(2, mpi.build("mpi/waits.c"), *metrics, "Glance")
        # Rank 0 adds one each time, and the reduction adds up its 4 and the other's 3.
        self.assertEqual(done.stdout, "8\n")
        for name, metric in metrics.items():
            with self.subTest(name):
                costs = self.by_rank("--component", name)
                self.assertGreater(costs[1][metric], HALF_THE_SLEEP)
                self.assertEqual(costs[1][P2P] + costs[1][COLLECTIVE] + costs[1][SETUP],
                                 costs[1][metric])
                self.assertGreater(costs[0]["wall_ns"] - costs[0][metric], HALF_THE_SLEEP)
        glance = self.by_rank("--component", "Glance")[1]
        self.assertGreater(glance["wall_ns"] - glance[P2P], HALF_THE_SLEEP)
        self.assertGreater(self.by_rank()[0][SETUP], 0)

    def test_a_spin_is_recorded_in_slices(self):
        self.launch(2, mpi.build("mpi/waits.c"), "Test", options=TIMELINE)
        waits = [int(record[2]) for record in self.timelines()[1]
                 if record[0] == "wait" and record[1] != "0"]
        # The receive begins in one wait, and completes in another.
        self.assertLessEqual(sum(wall < 100_000 for wall in waits), 2)
        self.assertGreater(sum(waits), HALF_THE_SLEEP)

    def test_mpirun_and_a_script_may_be_inside_the_run(self):
        job = mpi.mpirun(2, "sh", "-c", '"$0" Recv && true', mpi.build("mpi/waits.c"))
        done = self.execute(*self.native(*job), env=YIELDING)
        self.assertEqual(done.stdout, "1\n")
        costs = self.by_rank("--component", "Recv")
        self.assertEqual(set(costs), {0, 1})
        self.assertGreater(costs[1][P2P], HALF_THE_SLEEP)

    def test_the_copy_of_mpirun_that_a_rank_replaced_is_no_rank(self):
        self.execute(*self.native(*mpi.mpirun(2, mpi.build("mpi/waits.c"), "Recv")), env=YIELDING)
        rows = json.loads(self.algprof("report", "--by", "process", "--json", "out").stdout)["rows"]
        self.assertEqual([row["name"] for row in rows if row["rank"] is not None],
                         ["rank0", "rank1"])

    @unittest.skipUnless(shutil.which("mpifort"), "there is no mpifort")
    def test_fortran(self):
        self.execute("mpifort", "-o", "late", product.PROGRAMS_DIR / "mpi/late.f90")
        self.assertEqual(self.launch(2, "./late", options=TIMELINE).stdout, "42\n")
        costs = self.by_rank()[1]
        self.assertGreater(min(costs[P2P], costs[COLLECTIVE]), HALF_THE_SLEEP)
        self.assertEqual([(kind, peer, tag, size) for kind, peer, tag, _, size in self.messages()[1]
                          if kind == "receive"], [("receive", 0, 5, 4)])


class Messages(MpiCase):
    def test_every_kind_of_call(self):
        self.launch(3, mpi.build("mpi/messages.c"), options=TIMELINE)
        sent, received, collectives = Counter(), Counter(), defaultdict(lambda: defaultdict(list))
        for rank, messages in self.messages().items():
            for kind, peer, tag, communicator, size in messages:
                if kind == "send":
                    sent[rank, peer, tag, size, communicator] += 1
                elif kind == "receive":
                    received[peer, rank, tag, size, communicator] += 1
                else:
                    collectives[communicator][rank].append((kind, peer, tag, size))
        self.assertEqual(sent, received)
        ring = [(rank, (rank + 1) % 3) for rank in range(3)]
        self.assertCountEqual(
            [message[:4] for message in sent.elements()],
            [*((2, 0, tag, tag) for tag in (*range(1, 16), 14)), (0, 2, 30, 30),
             *((*pair, 20, 20) for pair in ring), *((*pair, 40, 40) for pair in ring * 60)])
        # The world, its reverse, the bridge, and a duplicate for each of three threads.
        self.assertEqual(len({message[4] for message in sent}), 6)

        for by_rank in collectives.values():
            self.assertEqual(list(by_rank.values()), [by_rank[0]] * 3)
        sequences = [by_rank[0] for by_rank in collectives.values()]
        self.assertIn([("one-to-all", 2, 3, 1), ("all-to-one", 2, 3, 2), ("all-to-one", 2, 3, 3),
                       ("one-to-all", 2, 3, 4), ("all-to-all", 0, 3, 5), ("all-to-all", 0, 3, 6)],
                      sequences)
        self.assertIn([("one-to-all", 2, 3, 7)], sequences)
        self.assertIn([("all-to-all", 0, 3, 4)], sequences)


class Harmlessness(MpiCase):
    def test_a_shell_loads_no_mpi_and_keeps_its_own_preloads(self):
        done = self.execute(*self.native("sh", "-c", "cat /proc/$$/maps"),
                            env={"LD_PRELOAD": "libz.so.1"})
        self.assertIn(LIBRARY, done.stdout)
        self.assertIn("libz.so", done.stdout)
        self.assertNotIn("libmpi.so", done.stdout)

    def test_mpirun_gets_the_status_of_a_sole_rank(self):
        self.launch(1, "sh", "-c", "exit 3", status=3)
        self.assertEqual(set(self.by_rank()), {0})

    def test_the_library_can_be_left_out(self):
        done = self.execute(*self.native("env"), env={"ALGPROF_MPI": "no"})
        self.assertIn("ALGPROF_SIDECAR=", done.stdout)
        self.assertNotRegex(done.stdout, "LD_PRELOAD|ASAN_OPTIONS")

    def test_each_plug_in_of_a_singleton_reaches_its_own_mpi(self):
        script = "import ctypes, sys; print([ctypes.CDLL(path).work() for path in sys.argv[1:]])"
        plugins = shared_library("mpi/plugin.c", "-DSERIAL", "-O0"), shared_library("mpi/plugin.c")
        done = self.execute(*self.native(product.PYTHON, "-c", script, *plugins, plugins[0]),
                            env=mpi.VARIABLES)
        self.assertEqual(done.stdout, "[77, 1, 77]\n")
        costs = self.by_rank()[0]
        self.assertGreater(costs[COLLECTIVE], 3 * HALF_THE_SLEEP)
        self.assertGreater(costs[SETUP], 0)

    def test_a_sanitized_program_with_another_tool(self):
        program = mpi.build("mpi/waits.c", "-fsanitize=address", "-Wl,--no-as-needed",
                            shared_library("mpi/tool.c"))
        # Open MPI has leaks.
        done = self.launch(2, program, "Allreduce", options=TIMELINE,
                           env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual((done.stdout, done.stderr.count("the other tool")), ("1\n", 2))
        self.assertGreater(self.by_rank("--component", "Allreduce")[1][COLLECTIVE], HALF_THE_SLEEP)
        self.assertEqual([message[-1] for message in self.messages()[1]
                          if message[0] == "all-to-all"], [0, 4, 0])

    def test_algprof_opens_no_network_socket(self):
        log = self.directory / "log"
        self.execute("strace", "-f", "-qq", "-e", "trace=socket", "-o", log, *self.native("true"),
                     env={"PMIX_NAMESPACE": "job", "PMIX_RANK": "1"})
        sockets = [line for line in log.read_text().splitlines() if "socket(" in line]
        self.assertEqual({line.split("(")[1].split(",")[0] for line in sockets}, {"AF_UNIX"})


class Installation(MpiCase):
    def test_a_tree_may_move_to_any_path(self):
        top = self.directory / "a b:c$LIB"
        (top / "bin").mkdir(parents=True)
        (top / "lib").mkdir()
        algprof = shutil.copy(product.ALGPROF, top / "bin")
        for name in (LIBRARY, "libalgprof.so.0"):
            shutil.copy(product.LIB_DIR / name, top / "lib")
        done = self.execute(*self.native("cat", "/proc/self/maps", algprof=algprof))
        self.assertIn(f"{top}/lib/{LIBRARY}", done.stdout)
        self.assertNotIn("ld.so", done.stderr)
