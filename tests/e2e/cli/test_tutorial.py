# SPDX-License-Identifier: MIT
"""The commands of docs/tutorial.md work as they stand, and do what the page says."""

import os
import re
import shlex

from harness import product
from harness.case import Case

PAGE = (product.SOURCE_DIR / "docs/tutorial.md").read_text()
# Each block of commands, and the output that the page shows under it, if any.
STEPS = re.findall(r"^```sh\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", PAGE, re.MULTILINE | re.DOTALL)

# Costs, shares and times vary with the compiler. Line numbers and numbers of calls do not.
FIGURE = re.compile(r"\b\d+ +\d+\.\d\b|\d+([,.]\d+)+%?|\d+%")


def without_figures(line):
    return " ".join(FIGURE.sub("", line).split())


def shell_setup():
    lines = ["trap 'echo \"$? $BASH_COMMAND\" >>~/failures' ERR"]
    if os.environ.get("DESTDIR"):
        # Where the install is staged, algprof.pc names directories that do not exist yet.
        staged = {"libdir": product.LIB_DIR, "includedir": product.INCLUDE_DIR,
                  "pkgdatadir": product.DATA_DIR}
        options = shlex.join(f"--define-variable={name}={path}" for name, path in staged.items())
        lines.append(f'pkg-config() {{ command pkg-config {options} "$@"; }}')
    return lines


class Tutorial(Case):
    in_both_modes = False  # the reader has the default mode

    def follow_the_page(self):
        """Types every block into one shell, and returns what each printed."""
        command = self.directory / "build/prefix/bin/algprof"  # where ./dev demo leaves it
        command.parent.mkdir(parents=True)
        command.symlink_to(product.ALGPROF)
        blocks = [f"{{\n{commands}}} >~/output{i} 2>&1" for i, (commands, _) in enumerate(STEPS)]
        self.execute("bash", self.write("steps.sh", "\n".join(shell_setup() + blocks)), status=None,
                     env={"HOME": str(self.directory), "PKG_CONFIG_PATH": product.PKG_CONFIG_PATH})
        return [(self.directory / f"output{i}").read_text() for i in range(len(STEPS))]

    def assertShows(self, shown, printed):
        """The page's lines were printed, in their order. `...` stands for what it leaves out."""
        remaining = map(without_figures, printed.splitlines())
        for line in shown.splitlines():
            if line.strip() not in ("", "..."):
                pattern = ".*".join(map(re.escape, without_figures(line).split("...")))
                self.assertTrue(any(re.fullmatch(pattern, each) for each in remaining),
                                f"the page shows\n{line}\nbut the output was\n{printed}")

    def test_a_reader_can_follow_it(self):
        self.assertEqual(len(STEPS), PAGE.count("```sh"))
        outputs = self.follow_the_page()
        for (_, shown), printed in zip(STEPS, outputs):
            self.assertShows(shown, printed)
        self.assertEqual((self.directory / "failures").read_text(),
                         "3 algprof regress --baseline after tomorrow\n")

        # The fix changes the program, but not its results.
        results = [re.findall(r"^\w+Fitter: .*", printed, re.MULTILINE)
                   for (commands, _), printed in zip(STEPS, outputs) if "\n./tracker\n" in commands]
        self.assertEqual([len(lines) for lines in results], [2, 2])
        self.assertEqual(results[0], results[1])

        everything = "".join(outputs)
        share = re.search(r"^[\d,]+ +([\d.]+) .*/tracks\.c:29$", everything, re.MULTILINE)
        self.assertIn("Line 29 takes half", PAGE)
        self.assertAlmostEqual(float(share[1]), 50, delta=10)
        saving = re.search(r"^Total: from .*\(-([\d.]+)%\)", everything, re.MULTILINE)
        claimed = re.search(r"about (\d+)% fewer instructions", PAGE)
        self.assertAlmostEqual(float(saving[1]), int(claimed[1]), delta=10)

        # The same code gives the very same count.
        totals = re.findall(r"^algprof: Total: ([\d,]+) Ir", everything, re.MULTILINE)
        before, after, today, tomorrow = totals
        self.assertEqual((today, tomorrow), (after, before))
