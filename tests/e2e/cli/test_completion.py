# SPDX-License-Identifier: MIT
"""The Tab key in real shells, and that each documented option is accepted and completed."""

import re
import shutil
from pathlib import Path

from harness import product
from harness.case import Case

SHARE = product.DATA_DIR.parent
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")

# What is typed before Tab, and what that adds.
LINES = [
    ("algprof anno", "tate "),
    ("algprof help anno", "tate "),
    ("algprof --vers", "ion "),
    ("algprof db acc", "ept "),
    ("algprof db accept --rea", "son "),
    ("algprof db list --proj", "ect "),
    ("algprof db --db plain.ini acc", "ept "),
    ("algprof report --comp", "onent "),
    ("algprof report --by inl", "ined "),
    ("algprof report --by=inl", "ined "),
    ("algprof report sub --by fu", "nction "),
    ("algprof report --over p", "rocess "),
    ("algprof report --top pl", ""),
    ("algprof report --raw pl", "ain.ini "),
    ("algprof report two", "\\ words.out "),
    ("algprof report two\\ w", "ords.out "),
    ("algprof report -- pl", "ain.ini "),
    ("algprof report --source-dir su", "b/"),
    ("algprof diff trial:7 --by ob", "ject "),
    ("algprof export --format spe", "edscope "),
    ("algprof regress --junit=pl", "ain.ini "),
    ("algprof run -c pl", "ain.ini "),
    ("algprof run --config=pl", "ain.ini "),
    ("algprof run -s ProfiledA", "lgs="),
    ("algprof run --set=io.Tr", "ace="),
    ("algprof run -s io.Scope=w", "indows "),
    ("algprof run -s 'ProfiledAlgs=A, B' -s Threads=o", "wn "),
    ("algprof run --cache-s", "im="),
    ("algprof run --cache-sim=y", "es "),
    ("algprof run -s Threads=all -- pkg-confi", "g "),
    ("algprof run -o sub pkg-confi", "g "),
    ("algprof run -- ./unknown -s pl", "ain.ini "),
    ("algprof diagnose --threshold sm", "all-io="),
    ("algprof diagnose --budget 1m -- pkg-confi", "g "),
    ("algprof predict su", "b/"),
    ("algprof list -- pkg-confi", "g "),
    ("algprof list pl", "ain.ini "),
    ("algprof check -s IgnoreF", "irstNEvents="),
    ("algprof control 12 st", "atus "),
    ("algprof completion z", "sh "),
    ("algprof env pl", ""),
    ("algprof nonsense pl", ""),
]
NESTED = [("algprof run -s Threads=all -- algprof report --by inl", "ined ")]


class Shells(Case):
    def assertCompletes(self, shell, start_up, lines):
        if not shutil.which(shell[0]):
            self.skipTest(f"{shell[0]} is not installed")
        for name in ("plain.ini", "two words.out", "summary"):
            self.write(name, "")
        (self.directory / "sub").mkdir()
        self.write(".bashrc", start_up)
        self.write(".zshrc", f"bindkey -e\n{start_up}")
        # X keeps a space that zsh added. Ctrl-A and Ctrl-E make the line record itself.
        keys = "".join(f'{typed}\tX\x01printf "%s\\n" >>.lines "\x05"\n' for typed, _ in lines)
        self.execute("script", "-qec", " ".join(shell), "/dev/null", stdin=keys + "exit\n",
                     env={"HOME": str(self.directory), "TERM": "vt100"})
        self.assertEqual((self.directory / ".lines").read_text().splitlines(),
                         [f"{typed}{added}X" for typed, added in lines])

    def test_bash_alone(self):
        self.assertCompletes(["bash"], 'set -u; eval "$(algprof completion bash)"', LINES)

    def test_bash_completion_finds_the_installed_script(self):
        if not BASH_COMPLETION.exists():
            self.skipTest("bash-completion is not installed")
        self.assertCompletes(["bash"], f"XDG_DATA_DIRS={SHARE}; . {BASH_COMPLETION}",
                             LINES + NESTED)

    def test_zsh_finds_the_installed_script(self):
        self.assertCompletes(["zsh", "-d"], f"fpath+=({SHARE}/zsh/site-functions)\n"
                             "autoload -U compinit; compinit -D -u", LINES + NESTED)

    def test_zsh_through_eval(self):
        self.assertCompletes(["zsh", "-d"], 'eval "$(algprof completion zsh)"', LINES[:4])


class EveryCommand(Case):
    def offered(self, *words):
        kind, *rows = self.algprof("completion", "--offer", *words).stdout.splitlines()
        self.assertEqual(kind, "words 0")
        return {row.split("\t")[0].rstrip("=") for row in rows}

    def commands(self):
        found = [[name] for name in self.offered("")] + [["db", a] for a in self.offered("db", "")]
        self.assertIn(["db", "trend"], found)
        return found

    def manual(self, name):
        text = (SHARE / f"man/man1/{name}.1").read_text()
        return re.sub(r"\\f[BIRP]", "", text).replace("\\-", "-")

    def test_each_has_help_and_a_man_page(self):
        for command in self.commands():
            with self.subTest(command):
                self.assertRegex(self.algprof(*command, "--help").stdout,
                                 f"^usage: .*algprof {' '.join(command)}")
                self.assertIn(".BR algprof (1)", self.manual(f"algprof-{command[0]}"))
                self.assertIn(f".BR algprof-{command[0]} (1)", self.manual("algprof"))

    def documented(self, *command):
        """The labels of the options in the help, such as "-o, --out-dir DIR"."""
        return re.findall(r"^  (-\S+(?: \S+)*?)(?:  |$)", self.algprof(*command, "--help").stdout,
                          re.MULTILINE)

    def test_each_option_in_the_help_is_completed_and_in_the_man_page(self):
        self.assertIn("-o, --out-dir DIR", self.documented("run"))
        for command in self.commands():
            with self.subTest(command):
                labels = self.documented(*command)
                names = re.findall(r"(?<!\S)--?[\w-]+", " ".join(labels))
                self.assertEqual(self.offered(*command, "-"), {*names, "--help"})
                page = self.manual(f"algprof-{command[0]}")
                if len(command) > 1:
                    page = page.split(f".SS algprof db {command[1]}\n")[1].split("\n.S")[0]
                for label in labels:
                    self.assertIn(f"\n.TP\n{label}\n", page)

    def test_each_option_in_the_help_is_accepted(self):
        """With --help after it, an option can fail only for its value, and nothing is run."""
        of_run = self.documented("run")
        for command in self.commands():
            for label in self.documented(*command) if command not in (["run"], ["db"]) else []:
                if command == ["list"] and label in of_run:
                    continue
                value = ["1"] if re.search(" [A-Z]", label) else []
                for name in re.findall(r"(?<!\S)--?[\w-]+", label):
                    with self.subTest([*command, name]):
                        done = self.execute("sh", "-c", '"$@" 2>&1 || :', "sh", product.ALGPROF,
                                            *command, name, *value, "--help")
                        self.assertRegex(done.stdout, "^usage: |'1'|--source-dir 1")

    def test_run_takes_its_own_options_and_passes_the_others_on(self):
        own = ["-c", self.write("s.ini", ""), "-s", "Threads=all", "-o", "out", "-f", "main",
               "--io", "--no-progress", "--no-summary"]
        others = [label for label in self.documented("run") if re.match(r"--[\w-]+=", label)]
        others.remove("--fast-forward=no")  # The harness gives that one in its second pass.
        self.algprof("run", *own, *others, "true")
        # Valgrind gets what is only an abbreviation of an option of `run`.
        self.assertIn("--nativ", self.algprof("run", "--nativ", "true", status=125).stderr)

    def test_the_man_pages_print_special_characters_as_they_are_typed(self):
        page = (SHARE / "man/man1/algprof-scale.1").read_text()
        self.assertIn(r"\(aqmpirun \-n {cores}\(aq", page)
