"""Presses Tab in bash, zsh and fish, each on a terminal, and looks at the words that the command would get."""

import os
import pty
import re
import select
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["WEFT_BUILD_DIR"])
SCRIPTS = Path(__file__).parents[2] / "src/cli/completion"

# What is typed after "weft ", and the last word then.
CASES = [
    ("quan\t", "quantize"),
    ("help perp\t", "perplexity"),
    ("--vers\t", "--version"),
    ("run --repeat-p\t", "--repeat-penalty"),
    ("tokenize --id\t", "--ids"),
    ("run --id\t", "--id"),
    ("run -ctk q8\t", "q8_0"),
    ("run --cache-type-v=bf\t", "--cache-type-v=bf16"),
    ("run -ngl au\t", "auto"),
    ("run --rpc host:1 -dev none,cp\t", "none,cpu"),
    ("chat --chat-template zep\t", "zephyr"),
    ("bench -o js\t", "json"),
    ("quantize -t 2 'my model.gguf' out.gguf IQ4_X\t", "IQ4_XS"),
    ("quantize -o out.gguf my\\ model.gguf Q6\t", "Q6_K"),
    ("run -m my\t", "my model.gguf"),
    ("run -m my\\ mo\t", "my model.gguf"),
    ("run -m 'my mo\t", "my model.gguf"),
    ("run --model=my\t", "--model=my model.gguf"),
    ("inspect mod\tit\t", "models here/it's $here.weft"),
    ("inspect ~/my\t", "HOME/my model.gguf"),
    ("eval --input x=arr\t", "x=array.npy"),
    ("worker --cache m\tend", "models here/end"),
    ("run -p my\t", "my"),
    ("run -p -m my\t", "my"),
]


class Completion(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # Without the last two, fish would start to read every manual page.
        for folder in "models here", ".local/share/fish/generated_completions", ".cache/fish/generated_completions":
            (self.home / folder).mkdir(parents=True)
        for name in "my model.gguf", "array.npy", "models here/it's $here.weft":
            (self.home / name).touch()

    def read_until(self, terminal, pattern):
        shown = b""
        while not (found := re.search(pattern, shown, re.DOTALL)):
            self.assertTrue(select.select([terminal], [], [], 120)[0], shown)
            shown += os.read(terminal, 65536)
        return found

    def last_word(self, terminal, keys):
        """Ctrl-A and Ctrl-E go to the line's ends. Keys before the next prompt would miss the shell's editor."""
        os.write(terminal, f"{keys}\x01printf '<%s\\076' \x05 last\r".encode())
        return self.read_until(terminal, rb"<([^<>]*)><last>.*ready:")[1].decode()

    def check(self, command, set_up):
        program = shutil.which(command[0])
        if not program:
            self.skipTest(f"there is no {command[0]}")
        (self.home / ".start").write_text(set_up)
        process, terminal = pty.fork()
        if not process:
            os.chdir(self.home)
            variables = {"HOME": str(self.home), "PATH": f"{BUILD}:/usr/bin:/bin", "TERM": "vt100", "LANG": "C.UTF-8"}
            os.execve(program, command, variables)
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.waitpid, process, 0)
        self.addCleanup(os.kill, process, signal.SIGKILL)
        os.write(terminal, b"source ./.start\r")
        self.read_until(terminal, b"ready:")
        for keys, expected in CASES:
            with self.subTest(keys):
                self.assertEqual(self.last_word(terminal, f"weft {keys}"), expected.replace("HOME", str(self.home)))

    def test_bash(self):
        self.check(["bash", "--norc", "--noprofile"], f"source '{SCRIPTS}/weft.bash'; PS1=ready:")

    def test_zsh(self):
        self.check(["zsh", "-f"], f"fpath+=('{SCRIPTS}'); autoload compinit; compinit -u -D; bindkey -e; PS1=ready:")

    def test_fish(self):
        set_up = f"set fish_complete_path '{SCRIPTS}'; set fish_autosuggestion_enabled 0"
        self.check(["fish", "--private"], f"{set_up}; function fish_prompt; printf ready:; end")
