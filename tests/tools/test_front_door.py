"""`make run` and the package installer, in a copy of their scripts, with stand-ins for the programs that they call."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEFAULT = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"

# Prints its arguments, and exits with the status that the environment gives for its subcommand.
WEFT = f"""#!{sys.executable}
import json, os, sys
print(json.dumps(sys.argv[1:]))
sys.exit(int(os.environ.get("STATUS_OF_" + sys.argv[1], 0)))
"""


class FrontDoor(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with space ")))
        shutil.copy(ROOT / "Makefile", self.root)
        shutil.copytree(ROOT / "tools", self.root / "tools")
        self.write("tools/packages.txt", "# comment\nbuild here\ntest here absent\ncross absent:arm64\n")
        self.write("build/weft", WEFT)
        for name, body in {
            "cmake": "echo building",
            "id": 'echo "${USER_ID:-0}"',
            "sudo": "exit 1",
            "apt-get": 'echo "apt-get $*" >>calls',
            "dpkg": 'case $1 in --print-arch*) echo amd64 ;; --add*) echo "dpkg $*" >>calls ;; esac',
            "dpkg-query": "echo installed here:amd64; echo config-files absent:amd64",
        }.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def call(self, *command, **environment):
        environment["PATH"] = f"{self.root / 'bin'}:{os.environ['PATH']}"
        return subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True, check=False)

    def flags(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        arguments = json.loads(result.stdout)
        self.assertEqual(arguments[0], "run")
        return dict(zip(arguments[1::2], arguments[2::2], strict=True))

    def test_any_text_reaches_the_program_as_it_is(self):
        for text in [
            'it\'s "quoted"',
            "$5 $$ $HOME ${PATH} $(shell touch ran) `touch ran`; touch ran",
            "unbalanced $( and ${",
            "two\nlines\n",
            "# 100% * a=b \\n \\",
            "-n 日本語",
        ]:
            with self.subTest(text=text):
                for result in (
                    self.call("make", "run", f"PROMPT={text}", f"MODEL={text}"),
                    self.call("make", "run", PROMPT=text, MODEL=text),
                ):
                    self.assertEqual((self.flags(result)["-p"], self.flags(result)["-m"]), (text, text))
                self.assertFalse((self.root / "ran").exists())

    def test_the_default_model_runs_when_the_hub_gives_it(self):
        self.assertEqual(self.flags(self.call("make", "run"))["-m"], DEFAULT)

    def test_a_refusal_is_told_and_gpt2_runs(self):
        result = self.call("make", "run", STATUS_OF_inspect="1")
        self.assertEqual(self.flags(result)["-m"], "hf:openai-community/gpt2")
        self.assertIn(f"did not give {DEFAULT}", result.stderr)

    def test_no_other_failure_changes_the_model(self):
        for result in (
            self.call("make", "run", STATUS_OF_run="1"),
            self.call("make", "run", STATUS_OF_inspect="130"),
            self.call("make", "run", "MODEL=hf:my/own", STATUS_OF_inspect="1", STATUS_OF_run="1"),
        ):
            self.assertNotEqual(result.returncode, 0)
            self.assertNotIn("gpt2", result.stdout + result.stderr)

    def test_present_packages_cause_no_call(self):
        result = self.call("tools/install-packages", "build")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertFalse((self.root / "calls").exists())

    def test_setup_names_and_installs_what_every_group_lacks(self):
        result = self.call("make", "setup")
        self.assertEqual(result.returncode, 0)
        self.assertIn("packages: absent absent:arm64\n", result.stderr)
        calls = (self.root / "calls").read_text().splitlines()
        self.assertEqual(calls[0], "dpkg --add-architecture arm64")
        self.assertRegex(calls[-1], "^apt-get install .* absent absent:arm64$")

    def test_without_the_right_one_command_is_printed(self):
        result = self.call("tools/install-packages", "test", USER_ID="1000")
        self.assertEqual(result.returncode, 1)
        self.assertFalse((self.root / "calls").exists())
        self.call("sh", "-c", result.stderr.split("sudo ")[1])
        self.assertRegex((self.root / "calls").read_text(), "apt-get install .* absent\n$")
