"""The manual page and docs/cli.md keep up with the program, and two formatters take the page."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

BUILD = Path(os.environ["WEFT_BUILD_DIR"])
ROOT = Path(__file__).parents[2]
PAGE = BUILD / "weft.1"


def weft(*words):
    return subprocess.run([BUILD / "weft", *words], check=True, capture_output=True, text=True).stdout


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", text))


COMMANDS = re.findall(r"^  (\w+) ", weft("--help"), re.MULTILINE)


class Manual(unittest.TestCase):
    def run_tool(self, *words):
        if not shutil.which(words[0]):
            self.skipTest(f"there is no {words[0]}")
        done = subprocess.run([*words, PAGE], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def test_the_page_has_what_the_program_prints(self):
        stale = "it is stale: build/weft --manual > src/cli/manual/commands.man"
        self.assertTrue(weft("--manual") in PAGE.read_text(), stale)
        self.assertIn(weft("--version").strip(), PAGE.read_text())

    def test_no_formatter_warns(self):
        self.assertEqual(self.run_tool("mandoc", "-Tlint", "-Wwarning"), "")
        self.run_tool("groff", "-man", "-ww", "-z", "-Tutf8")

    def test_a_reader_finds_each_flag_of_help_under_its_command_or_its_heading(self):
        text = re.sub(".\b", "", self.run_tool("mandoc", "-Tascii"))
        parts = re.split(r"^(?: {3})?(\w[\w ]*)\n", text, flags=re.MULTILINE)
        sections = dict(zip(parts[1::2], parts[2::2], strict=True))
        self.assertGreater(len(COMMANDS), 10)
        for command in COMMANDS:
            parts = [command, *re.split(r"^(\w+ flags):\n", weft(command, "--help"), flags=re.MULTILINE)]
            for title, listed in zip(parts[::2], parts[1::2], strict=True):
                section = sections[title if title == command else title.upper()]
                self.assertLessEqual(flags_in(listed), flags_in(section), (command, title))

    def test_the_prose_names_every_command_and_only_flags_that_exist(self):
        known = flags_in("".join(weft(command, "--help") for command in COMMANDS))
        known |= {"--version", "--manual", "--complete"}
        docs = (ROOT / "docs/cli.md").read_text()
        for command in COMMANDS:
            self.assertIn(f"| `weft {command} ", docs)
        spans = " ".join(re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", docs, flags=re.DOTALL)))
        self.assertLessEqual(flags_in(spans), known)
        prose = (ROOT / "src/cli/manual/weft.1.in").read_text()
        self.assertLessEqual(flags_in(prose.replace("\\-", "-")), known)
