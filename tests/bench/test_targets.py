"""The table of speed targets: its arithmetic on given rounds, and whole runs on a tiny model beside a stand-in."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCH = Path(__file__).resolve().parents[2] / "bench"
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
SVG = "{http://www.w3.org/2000/svg}"

# As llama-batched-bench prints it, but that every other call loses its last line.
BATCHED = """#!/bin/sh
echo '|    PP |     TG |    B |   N_KV |   T_PP s | S_PP t/s |   T_TG s | S_TG t/s |      T s |    S t/s |'
echo '|-------|--------|------|--------|----------|----------|----------|----------|----------|----------|'
echo '|     1 |     16 |    4 |     68 |    0.100 |    40.00 |    8.000 |     8.00 |    8.100 |     8.40 |'
rm "$0.lost" || exec touch "$0.lost"
echo '|     1 |     16 |   16 |    272 |    0.100 |   160.00 |    8.000 |    32.00 |    8.100 |    33.58 |'
"""


def record(rounds, failures=()):
    ceilings = [{"limit_bytes": reads, "limit_multiply_adds": 200e9} for reads in (30e9, 40e9)]
    common = {"shape": "1.1B", "threads": 2, "processor": "A <chip> & co", "versions": {"weft": "9.9"}}
    return common | {"rounds": rounds, "ceilings": ceilings, "failures": dict.fromkeys(failures, "")}


def speeds(prompts, generations):
    work = {"token_bytes": 0.5e9, "token_multiply_adds": 1e9}
    pairs = zip(prompts, generations, strict=True)
    return [{"pp512": {"speed": prompt, **work}, "tg32": {"speed": generation, **work}} for prompt, generation in pairs]


def starts(seconds, megabytes):
    return [{"start": {"seconds": seconds, "peak_bytes": megabytes * 1e6}}]


class Scripts(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.results, self.chart = self.folder / "rounds.json", self.folder / "chart.svg"

    def call(self, script, *words, code=0):
        words += ("--weft", BUILD / "weft", "--writer", BUILD / "seeded-model", "--folder", self.folder)
        done = subprocess.run([sys.executable, "-B", BENCH / script, *words], capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stderr)
        done.rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")][1:]
        return done

    def targets(self, *words, code=0):
        words += ("--results", self.results, "--chart", self.chart, "--shape", "4M")
        return self.call("targets.py", *words, code=code)

    def test_ratios_shares_and_verdicts_follow_from_the_rounds(self):
        peers = {"llama.cpp": speeds([90, 100, 500], [30] * 3), "ik_llama.cpp": speeds([80] * 3, [1, 40, 41])}
        records = {
            "1.1B-Q4_0": record({"weft": speeds([10, 150, 160], [60] * 3), **peers}),
            "1.1B-Q8_0": record({"weft": speeds([110], [70]), "llama.cpp": speeds([100], [50])}, ["ik_llama.cpp"]),
            "1.1B-Q4_0-start": record({"weft": starts(0.4, 900), "llama.cpp": starts(1, 800)}),
        }
        self.results.write_text(json.dumps(records))
        lines = self.targets("--report").stdout.splitlines()
        expected = [
            "| 1.1B Q4_0 | pp512 | 150.0 | 100.0 | 80.0 | 1.50 | 75% of multiply-adds | 1.5 | yes |",
            "| 1.1B Q8_0 | pp512 | 110.0 | 100.0 | fails | 1.10 | 55% of multiply-adds | 1.2 | no: ratio |",
            "| 1.1B Q4_0 | tg32 | 60.0 | 30.0 | 40.0 | 1.50 | 75% of reads | 1.25, 85% | no: share |",
            "| 1.1B Q8_0 | tg32 | 70.0 | 50.0 | fails | 1.40 | 88% of reads | 1.25, 85% | yes |",
            "| 1.1B Q4_0 | start | 0.40 s, 900 MB | 1.00 s, 800 MB | - | 2.50 | 2, less memory | no: memory |",
        ]
        self.assertEqual([line for line in lines if line.startswith("| 1.1B")], expected)

        chart = ElementTree.parse(self.chart)
        self.assertIn("A <chip> & co, 2 threads", [text.text for text in chart.iter(f"{SVG}text")])
        widths = [float(box.get("width")) for box in chart.iter(f"{SVG}rect") if box.get("height") == "14"]
        self.assertEqual([round(1.5 * width / widths[0], 2) for width in widths], [1.5, 1.1, 1.5, 1.4, 2.5])

    def test_a_run_reads_its_peer_outlives_its_failure_and_goes_on_from_what_is_saved(self):
        for name, text in (
            ("llama-batched-bench", BATCHED),
            ("llama-bench", "#!/bin/sh\necho no such type >&2; exit 1"),
        ):
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        done = self.targets("--llama-cpp", self.folder, "--rounds", "2", "--cases", "*sequences,*Q8_0-start")
        self.assertIn("no such type", done.stderr)
        self.assertEqual([(row[1], row[3]) for row in done.rows[:2]], [("tg16 x4", "8.0"), ("tg16 x16", "32.0")])
        self.assertAlmostEqual(float(done.rows[0][5]), float(done.rows[0][2]) / 8, delta=0.02)
        self.assertEqual(done.rows[-1][3], "fails")

        saved = json.loads(self.results.read_text())
        names = self.targets("--cases", "no-such-case", code=2).stderr.split("is none of ")[1].strip().split(", ")
        others = {name: saved["1.1B-Q4_0-sequences"] for name in names if name != "1.1B-Q4_0-start"}
        self.results.write_text(json.dumps(others))
        self.assertRegex(self.targets("--rounds", "2").stderr, r"^1\.1B-Q4_0-start: \d+ s\n$")

    def test_another_file_is_not_taken_for_saved_rounds(self):
        self.results.write_text('{"name": "mine"}')
        self.assertIn("something other than saved rounds", self.targets(code=1).stderr)
        self.assertEqual(self.results.read_text(), '{"name": "mine"}')

    @unittest.skipUnless(os.environ.get("WEFT_TEST_LONG"), "it measures the ceilings twelve times; set WEFT_TEST_LONG")
    def test_growth_is_set_beside_that_of_the_job(self):
        words = ["--shapes", "4M", "4M", "--context-shape", "4M", "--depth", "40", "--rounds", "2"]
        prompt, _, *same = self.call("scaling.py", *words).rows
        # The weights before and after attention. The last layer attends for the last token alone.
        before, after, head = 256 * 512, 256 * (256 + 3 * 768), 1024 * 256
        small, large = (4 * before * n + after * (3 * n + 1) + head + 256 * n * (3 * n + 5) for n in (40, 400))
        self.assertAlmostEqual(float(prompt[4]), large / small, delta=0.01)
        self.assertEqual([(row[4], row[7]) for row in same], [("1.00", "1.00")] * 2)
        sweep = self.call("scaling.py", *words, "--sweep", "1,2").rows
        self.assertEqual((sweep[0][0], sweep[0][2]), ("1", "1.00"))
