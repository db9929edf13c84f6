"""Writes the module that declares weft to cffi, from the C headers themselves. Usage: declare.py OUTPUT COMPILER"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

INCLUDE = Path(__file__).resolve().parent.parent / "include"


def preprocess(compiler: str) -> str:
    """cffi knows the standard types, and cannot read the system's headers, so empty files stand in for those."""
    with tempfile.TemporaryDirectory() as stand_ins:
        for header in INCLUDE.glob("weft/*.h"):
            for name in re.findall(r"#include <(\w+\.h)>", header.read_text()):
                Path(stand_ins, name).touch()
        flags = ["-E", "-P", "-dD", "-nostdinc", f"-I{stand_ins}", f"-I{INCLUDE}", "-D__attribute__(x)="]
        return subprocess.check_output([compiler, *flags, "-xc", INCLUDE / "weft/llm.h"], text=True)


def main() -> None:
    output, compiler = sys.argv[1:]
    source = preprocess(compiler)
    constants = re.findall(r"^#define (WEFT_\w+) \(?(-?\d+)\)?$", source, re.MULTILINE)
    without_bodies = re.sub(r"^#[^\n]*$|^static inline .*?^}", "", source, flags=re.MULTILINE | re.DOTALL)
    ffi = cffi.FFI()
    ffi.cdef(without_bodies + "".join(f"#define {name} {value}\n" for name, value in constants))
    ffi.set_source("weft._declarations", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main()
