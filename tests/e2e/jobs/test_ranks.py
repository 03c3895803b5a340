# SPDX-License-Identifier: MIT
"""How the ranks of a job come to be one run, and how reports name them."""

import json
import re
import socket

from harness import mpi, product
from harness.case import EVERYTHING, Case
from harness.made_up_ranks import costs_of, host_of, pid_of, write_ranks

RUN = [product.ALGPROF, "run", EVERYTHING]
HOST = re.sub(r"[^A-Za-z0-9-]", "_", socket.gethostname())


class RanksCase(Case):
    def view(self, name, *paths):
        return json.loads(self.algprof("report", "--by", name, "--json", *paths).stdout)["rows"]

    def ranks(self, path):
        return [row["rank"] for row in self.view("process", path)]


@mpi.needed
class UnderValgrind(RanksCase):
    def test_ranks_make_one_run_that_no_other_job_joins(self):
        done = self.execute(*mpi.mpirun(2, *RUN, "true"))
        self.assertEqual(done.stderr.count("Next:"), 1)
        [out] = self.directory.glob("algprof.out.*")
        for view, key in (("process", "name"), ("thread", "process")):
            self.assertEqual([(row[key], row["rank"], row["host"]) for row in self.view(view, out)],
                             [("rank0", 0, HOST), ("rank1", 1, HOST)])
        files = sorted(out.iterdir())
        done = self.execute(*mpi.mpirun(3, *RUN, "-o", out, "true"), status=125)
        self.assertIn("already holds a run", done.stderr)
        self.assertEqual(sorted(out.iterdir()), files)


class Launchers(RanksCase):
    def launch(self, variables, *options, status=0):
        self.execute(*RUN, *options, "true", env=dict(v.split("=") for v in variables.split()),
                     status=status)

    def test_each_launcher_names_the_rank(self):
        slurm = "SLURM_JOB_ID=9 SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=6"
        for variables, rank in (
                (f"{slurm} SLURM_STEP_ID=0", 5),
                ("SLURM_JOB_ID=9 SLURM_PROCID=0 ENVIRONMENT=BATCH", None),
                (f"{slurm} SLURM_STEPID=0 ENVIRONMENT=BATCH", 5),
                (f"{slurm} SLURM_STEP_ID=4294967290", None),
                (f"{slurm} SLURM_STEP_ID=0 PMI_RANK=3 PMI_SIZE=4 MPI_LOCALNRANKS=2", 3),
                ("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1", 0),
                ("PMI_RANK=-1 PMI_SIZE=4", None)):
            with self.subTest(variables):
                out = self.new_path("run")
                self.launch(variables, "-o", out)
                self.assertEqual(self.ranks(out), [rank])

    def test_the_rank_alone_is_enough(self):
        for name in ("SLURM_PROCID", "PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"):
            for rank in (0, 1):
                self.algprof("run", "--native", "-o", name, "true", env={name: str(rank)})
            self.assertEqual(self.ranks(name), [0, 1])

    def test_a_rank_that_collected_nothing_has_a_row(self):
        self.algprof("run", "-o", "out", "true", env={"PMI_RANK": "1", "PMI_SIZE": "2"})
        self.assertEqual([(row["name"], row["host"], row["self"])
                          for row in self.view("process", "out")], [("rank1", HOST, {"Ir": 0})])

    def test_a_job_whose_name_recurs_gets_another_directory(self):
        job = "PMIX_NAMESPACE=7 OMPI_COMM_WORLD_SIZE={} OMPI_COMM_WORLD_RANK={}"
        self.launch(job.format(2, 0))
        self.launch(job.format(3, 2), "-o", "algprof.out.mpi-7", status=125)
        self.launch(job.format(3, 2))
        self.launch(job.format(3, 1))
        self.assertEqual(self.ranks("algprof.out.mpi-7"), [0])
        self.assertEqual(self.ranks("algprof.out.mpi-7.2"), [1, 2])

    def test_hydra_is_known_by_the_address_that_its_proxy_was_given(self):
        proxy = self.write("proxy.py", """
import os, socket, subprocess, sys
for rank in "01":
    ours, theirs = socket.socketpair()
    subprocess.run(sys.argv[3:], check=True, pass_fds=[theirs.fileno()], env={
        **os.environ, "PMI_FD": str(theirs.fileno()), "PMI_RANK": rank, "PMI_SIZE": "2"})
""")
        self.execute(product.PYTHON, proxy, "--control-port", "head:4100", *RUN, "true")
        self.assertEqual(self.ranks("algprof.out.mpi-head-4100"), [0, 1])

    def test_a_rank_reads_back_only_its_own_process(self):
        # A rank on another host has the same PID, and a journal that cannot be read.
        done = self.execute(*RUN, "-o", "out", "sh", "-c",
                            "echo damaged >out/journal.elsewhere.$(printf %07d $$).001",
                            env={"PMI_RANK": "1", "PMI_SIZE": "2"})
        [damaged] = self.directory.glob("out/journal.elsewhere.*")
        self.assertTrue(damaged.with_name(damaged.name.replace("elsewhere", HOST)).exists())
        self.assertNotIn("elsewhere", done.stderr)
        self.assertIn(damaged.name, self.algprof("report", "out", status=1).stderr)

    def test_a_later_rank_neither_lists_the_directory_nor_reads_of_others(self):
        options = ["-o", "out", "--io", "-s", "io.MaxRecords=1"]
        self.launch("PMI_RANK=0 PMI_SIZE=2", *options)
        [journal] = self.directory.glob("out/journal.*")
        log = self.directory / "log"
        self.execute("strace", "-qq", "-y", "-o", log, *RUN[:2], *options, "cat", journal,
                     "out/algprof.run", env={"PMI_RANK": "1", "PMI_SIZE": "2"})
        calls = [line for line in log.read_text().splitlines() if not line.startswith("execve")]
        self.assertTrue([call for call in calls if "/out/journal." in call])
        self.assertFalse([call for call in calls
                          if journal.name in call or re.match(r"getdents.*/out>", call)])

    def test_dxt_has_the_ranks_own_numbers(self):
        for rank in (2, 1):
            self.execute(*RUN, "-s", "io.Trace=yes", "-o", "out", "sh", "-c", f"echo >file{rank}",
                         env={"PMI_RANK": str(rank), "PMI_SIZE": "3"})
        text = self.algprof("export", "--format", "dxt", "-o", "-", "out").stdout
        self.assertCountEqual(re.findall(r"/file(\d)\n# DXT, rank: (\d)", text),
                              [("1", "1"), ("2", "2")])


class Reports(RanksCase):
    RANKS = 20

    def setUp(self):
        super().setUp()
        self.out = write_ranks(self.directory / "out", self.RANKS)

    def test_rows_go_by_rank(self):
        names = [f"rank{rank}" for rank in range(self.RANKS)]
        self.assertEqual([(row["name"], row["host"], row["pid"]) for row in
                          self.view("process", self.out)],
                         [(name, host_of(n), pid_of(n)) for n, name in enumerate(names)])
        for view, times in (("thread", 1), ("dump", 1), ("event", 2)):
            self.assertEqual([row["process"] for row in self.view(view, self.out)],
                             [name for name in names for _ in range(times)])
        self.assertRegex(self.algprof("report", "--by", "process", self.out).stdout,
                         rf"rank9 +{host_of(9)} +{pid_of(9)} ")

    def test_processes_of_one_rank_are_told_apart(self):
        other = write_ranks(self.directory / "other", 1)
        for path in other.glob("*.001*"):
            path.write_text(path.read_text().replace(f"\t{pid_of(0)}\t", "\t77\t"))
        self.assertEqual([row["name"] for row in self.view("process", self.out, other)][:3],
                         ["rank0:node0:5000", "rank0:node0:77", "rank1:node0:4999"])
        self.algprof("export", "--format", "tau", "-o", "tau", "--metric", "wall_ns",
                     "--process", "rank0,rank1:node0:4999", self.out, other)
        self.assertEqual([re.findall(r"MPI Rank</name><value>(\d+)", path.read_text())
                          for path in sorted(self.directory.glob("tau/**/profile.*"))],
                         [["0"], ["0"], ["1"]])

    def test_a_rank_is_chosen_by_its_name(self):
        dump = next(self.out.glob(f"callgrind.out.{host_of(1)}.*{pid_of(1)}.*"))
        for path in (self.out, dump):
            out = self.new_path("chosen")
            self.algprof("export", "--format", "callgrind", "-o", out, "--process", "rank1", path)
            totals = json.loads(self.algprof("report", "--json", out).stdout)["totals"]
            self.assertEqual(totals["wall_ns"], 2 * (costs_of(1, 0)[0] + costs_of(1, 1)[0]))
        self.algprof("export", "--format", "callgrind", "-o", "-", "--process", "rank20", self.out,
                     status=1)

    def test_a_stored_trial_keeps_its_ranks(self):
        self.algprof("db", "add", "--db", "db", "--project", "p", "--experiment", "e", self.out)
        self.assertEqual([row["rank"] for row in self.view("process", "--db", "db", "trial:1")],
                         list(range(self.RANKS)))
