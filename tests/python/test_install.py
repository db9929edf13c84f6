"""pip installs the package from a git URL into a fresh environment, where it works with nothing else at hand."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
CHEAP_BUILD = {
    "cmake.build-type": "None",
    "cmake.define.WEFT_CUDA": "OFF",
    "cmake.define.WEFT_WITHOUT_KERNELS": "avx2;avx-vnni;avx512;neon-dot;neon-i8mm",
}
USE = """
import importlib.metadata, pathlib, sys
import numpy as np
import weft

np.save("logits.npy", weft.Model("llama", cache_type="f32", devices="cpu").logits(np.load("tokens.npy")))
package = pathlib.Path(weft.__file__).parent
assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
assert weft.__version__ == importlib.metadata.version("weft")
mapped = {pathlib.Path(line.split()[-1]) for line in open("/proc/self/maps") if "libweft" in line}
assert {path.parent for path in mapped} == {package / "lib"}, mapped
assert {file.parts[0] for file in importlib.metadata.files("weft")} == {"weft", f"weft-{weft.__version__}.dist-info"}
print(*sorted(path.name for path in (package / "lib").iterdir()))
"""


class Install(unittest.TestCase):
    def run_in(self, folder, *command):
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "PYTHON", "LD_"))}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def commit_working_tree(self, repository):
        def left_out(folder, names):
            return [name for name in names if Path(folder) == ROOT and name.startswith(("build", "."))]

        shutil.copytree(ROOT, repository, ignore=left_out)
        shutil.copy(ROOT / ".gitignore", repository)
        identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
        for words in ("init",), ("add", "--all"), (*identity, "commit", "--message=The working tree"):
            self.run_in(repository, "git", *words)

    def test_from_a_git_url(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.commit_working_tree(folder / "repository")
        self.run_in(folder, sys.executable, "-m", "venv", "venv")
        python = folder / "venv/bin/python"
        settings = [f"--config-settings={key}={value}" for key, value in CHEAP_BUILD.items()]
        url = f"git+{(folder / 'repository').as_uri()}"
        self.run_in(folder, python, "-m", "pip", "install", "--no-compile", *settings, url)
        shutil.rmtree(folder / "repository")

        shutil.copy(ROOT / "examples/graph.py", folder)
        self.assertEqual(self.run_in(folder, python, "graph.py"), "[[14.5  1. ]\n [10.5  0. ]]\n")
        expected = load_file(ROOT / "tests/reference/models/llama.expected.safetensors")
        shutil.copytree(ROOT / "tests/reference/models/llama", folder / "llama")
        np.save(folder / "tokens.npy", expected["tokens"])
        libraries = self.run_in(folder, python, "-c", USE).split()
        self.assertEqual(libraries, [f"libweft{part}.so.0" for part in ("-llm", "-remote", "-safetensors", "")])
        logits = np.load(folder / "logits.npy")[expected["rows"]]
        np.testing.assert_allclose(logits, expected["logits"], rtol=0, atol=2e-4)
