"""Runs the commands of the README and of the first page of the manual, in order, as a reader would type them."""

import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


def commands_of(page):
    """Each command, with what the page says that it prints, or None. There, "..." stands for any text."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
        if kind == "sh":
            yield from ((re.sub(r"\s+#.*", "", line), None) for line in block.splitlines())
        else:
            yield from (tuple(entry.split("\n", 1)) for entry in re.split(r"^\$ ", block, flags=re.M)[1:])


class Commands(unittest.TestCase):
    def setUp(self):
        fetched = subprocess.run([BUILD / "weft", "inspect", MODEL], capture_output=True, text=True)
        if fetched.returncode == 1 and fetched.stderr.splitlines()[-1].startswith(f"weft: {MODEL}"):
            self.skipTest(f"the hub does not serve the pages' model here: {fetched.stderr.strip()}")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "build").symlink_to(BUILD)
        (self.folder / "examples").symlink_to(ROOT / "examples")
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        self.environment = {**os.environ, "HOME": str(self.folder), "XDG_CACHE_HOME": str(cache)}
        self.exports = ""

    def start(self, command, folder, environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["sh", "-c", self.exports + command], cwd=folder, env=environment, text=True, **pipes)

    def output_of(self, command):
        if command.startswith("export "):
            self.exports += command + "\n"
            return ""
        if command.startswith("build/weft worker"):
            with self.start(f"exec {command}", self.folder, self.environment) as worker:
                line = worker.stdout.readline()
                worker.send_signal(signal.SIGTERM)
                self.assertRegex(line, "^listening on ", worker.stderr.read())
            return line
        place = (ROOT, os.environ) if command.startswith("make") else (self.folder, self.environment)
        with self.start(command, *place) as process:
            output, errors = process.communicate("Name one colour.\n")
        self.assertEqual(process.returncode, 0, f"{command}\n{errors}")
        self.assertTrue(output.strip(), f"{command} printed nothing")
        return output

    def run_page(self, page, left_out=()):
        commands = list(commands_of(page))
        self.assertGreater(len(commands), 5)
        self.assertLessEqual(set(left_out), {command for command, _ in commands})
        for command, expected in commands:
            output = None if command in left_out else self.output_of(command)
            if expected:
                pattern = ".*".join(map(re.escape, expected.rstrip("\n").split("...")))
                self.assertTrue(re.match(pattern, output, re.S), f"{command}\nprinted:\n{output}\nnot:\n{expected}")

    def test_the_readme(self):
        if BUILD.resolve() != (ROOT / "build").resolve():
            self.skipTest("`make run` would build another tree than the one under test")
        self.run_page("README.md", left_out=["make test"])  # It is what runs this.

    def test_getting_started(self):
        self.run_page("docs/getting-started.md")
