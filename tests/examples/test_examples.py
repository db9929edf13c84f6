"""The C examples, built by themselves against an installed weft, and what they print."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pictures import draw_clock, save_pictures
from PIL import ExifTags, Image, ImageOps
from safetensors.numpy import load_file

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["WEFT_BUILD_DIR"]).resolve()
LLAMA = ROOT / "tests/reference/models/llama"
RESNET = "hf:microsoft/resnet-50"


def run(*command, **environment):
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, errors="replace")


def output_of(*command, **environment):
    done = run(*command, **environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def setUpModule():
    global SCRATCH, PROGRAMS
    SCRATCH = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    PROGRAMS = SCRATCH / "build"
    for component in "runtime", "development":
        output_of("cmake", "--install", BUILD, "--prefix", SCRATCH / "prefix", "--component", component)
    shutil.copytree(ROOT / "examples", SCRATCH / "examples")
    settings = f"-DCMAKE_PREFIX_PATH={SCRATCH / 'prefix'}", "-DCMAKE_C_FLAGS=-O1 -Wall -Wextra -Wpedantic -Werror"
    output_of("cmake", "-S", SCRATCH / "examples", "-B", PROGRAMS, *settings)
    output_of("cmake", "--build", PROGRAMS)


class Graphs(unittest.TestCase):
    def test_a_first_graph(self):
        self.assertEqual(output_of(PROGRAMS / "graph"), "14.5 1\n10.5 0\n")

    def check_devices(self, name, printed):
        y = np.array([1, 2, 3])
        for _ in range(4):
            y = np.maximum(np.array([[1, 1, 0], [0, 1, 1], [1, 0, -1]]) @ y, 0)
        host, other = r"device 1 \(cpu\)", rf"device 0 \({name}\)"
        plan = rf"run \d steps on {host}\nmove 12 bytes to {other}\nrun \d steps on {other}"
        self.assertRegex(printed, rf"\A{plan}\ny = {y[0]} {y[1]} {y[2]}\n\Z")

    def test_two_devices(self):
        self.check_devices(r"\S+", output_of(PROGRAMS / "devices"))
        self.check_devices("cpu", output_of(PROGRAMS / "devices", "cpu"))
        failed = run(PROGRAMS / "devices", "abacus")
        self.assertEqual(failed.returncode, 1)
        self.assertIn("no device 'abacus'", failed.stderr)

    def test_the_plugin_as_one_of_them(self):
        self.check_devices("toy:0", output_of(PROGRAMS / "devices", "toy", WEFT_PLUGIN_PATH=str(PROGRAMS / "driver")))


class Models(unittest.TestCase):
    def test_stream(self):
        expected = output_of(BUILD / "weft", "run", "-m", LLAMA, "-p", "abc", "-n", "64", "--temp", "0")
        self.assertEqual(output_of(PROGRAMS / "stream", LLAMA, "abc"), expected + "\n")

    def test_decode(self):
        expected = load_file(LLAMA.with_suffix(".expected.safetensors"))
        output_of(BUILD / "weft", "export", "-m", LLAMA, "-o", SCRATCH / "llama.weft", "-ctk", "f32", "-ctv", "f32")
        printed = output_of(PROGRAMS / "decode", SCRATCH / "llama.weft", "32", *map(str, expected["tokens"]))
        self.assertEqual(list(map(int, printed.split())), expected["greedy"].tolist())


@functools.cache
def fetch_resnet():
    return run(BUILD / "weft", "inspect", RESNET)


class Classifier(unittest.TestCase):
    def setUp(self):
        if not (PROGRAMS / "classify").exists():
            self.skipTest("it needs libstb-dev and libexif-dev")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def require_model(self):
        """Gives its folder."""
        fetched = fetch_resnet()
        if fetched.returncode == 1 and fetched.stderr.splitlines()[-1].startswith(f"weft: {RESNET}"):
            self.skipTest(f"the hub does not serve it here: {fetched.stderr.strip()}")
        return Path(re.match(r"file: (.*)", fetched.stdout)[1])

    def classify(self, model, picture):
        printed = output_of(PROGRAMS / "classify", model, picture, self.folder / "logits.npy")
        return np.load(self.folder / "logits.npy"), printed

    def test_logits_are_those_of_transformers(self):
        """Logits span about 12. Pillow scales in fixed point, so a few pixels round the other way, and its JPEG decoder
        rounds unlike stb's; the pixels that it decodes are held to the closer bound."""
        model, expected = self.require_model(), load_file(HERE / "resnet.expected.safetensors")
        pictures = save_pictures(self.folder)
        self.assertEqual([path.name for path in pictures], sorted(expected))
        for path in pictures:
            with self.subTest(path.name):
                if path.suffix == ".jpg":
                    np.testing.assert_allclose(self.classify(model, path)[0], expected[path.name], rtol=0, atol=0.1)
                with Image.open(path) as image:
                    ImageOps.exif_transpose(image).save(self.folder / "decoded.png")
                logits, _ = self.classify(model, self.folder / "decoded.png")
                np.testing.assert_allclose(logits, expected[path.name], rtol=0, atol=5e-3)

    def test_it_names_a_clock(self):
        labels = json.loads((self.require_model() / "config.json").read_text())["id2label"]
        draw_clock(640, 427).save(self.folder / "clock.png")
        logits, printed = self.classify(RESNET, self.folder / "clock.png")
        chances = 100 * np.exp(logits) / np.exp(logits).sum()
        self.assertEqual(printed, "".join(f"{chances[i]:5.1f}%  {labels[str(i)]}\n" for i in np.argsort(-logits)[:5]))
        self.assertIn("clock", printed.splitlines()[0])

    def test_every_orientation_is_turned_as_pillow_turns_it(self):
        """JPEG loses nothing of flat grey squares of 8 by 8."""
        model = self.require_model()
        upright = draw_clock(48, 32).convert("L").resize((384, 256), Image.Resampling.NEAREST)
        upright.save(self.folder / "upright.png")
        expected, _ = self.classify(model, self.folder / "upright.png")
        turns = "FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270"
        for orientation, turn in enumerate(turns, 2):
            exif, path = Image.Exif(), self.folder / "turned.jpg"
            exif[ExifTags.Base.Orientation] = orientation
            upright.transpose(Image.Transpose[turn]).save(path, quality=100, exif=exif)
            with Image.open(path) as image:
                np.testing.assert_array_equal(ImageOps.exif_transpose(image), upright)
            np.testing.assert_array_equal(self.classify(model, path)[0], expected)

    def test_mistakes_get_a_message(self):
        Image.new("RGB", (1, 3)).save(self.folder / "dot.png")
        mistakes = {
            "absent.png: No such file": (LLAMA, self.folder / "absent.png"),
            "cannot be read as a JPEG or a PNG": (LLAMA, __file__),
            "is missing": (LLAMA, self.folder / "dot.png"),
            "Usage": (LLAMA,),
        }
        for message, arguments in mistakes.items():
            done = run(PROGRAMS / "classify", *arguments)
            self.assertEqual((done.returncode, done.stdout), (2 if message == "Usage" else 1, ""))
            self.assertIn(message, done.stderr)
