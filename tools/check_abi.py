"""Fails if the libraries in a build tree would break a program that was built against the baseline.

The libraries need no debug information. The public headers are compiled into a stub with an empty body for each
function that they export. abidiff compares that with the baseline, once the additions that break nothing are taken out.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ROOT = Path(__file__).resolve().parent.parent
LIBRARIES = ["weft", "weft-safetensors", "weft-remote", "weft-llm"]

DECLARATION = re.compile(r'__attribute__\(\(visibility\("default"\)\)\)\s*([^;(]*\b(\w+)\([^;]*);')
FORMAT_ATTRIBUTE = re.compile(r"__attribute__\(\(format\([^)]*\)\)\)")
TYPE = re.compile(r"\b((?:struct|union|enum) weft_\w+) {")
NUMBER = re.compile(r"^#define (WEFT_\w+) (?:\(?-?\d\w*\)?|U?INT\d+_M[AI][XN])$", re.MULTILINE)
MAY_RISE = re.compile(r"_COUNT$|^WEFT_MAX_|VERSION")


def run(*command: str | Path) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is missing. `make setup` installs every package.")
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def exported_functions(folder: Path) -> dict[str, list[str]]:
    """The public functions under a name for their soname and symbol version, so that leaving either is a removal."""
    homes: dict[str, list[str]] = {}
    for library in (folder / f"lib{name}.so" for name in LIBRARIES):
        soname = run("objdump", "-p", library).partition("SONAME")[2].split()[0]
        for name, version in re.findall(r" (\w+)@@(\S+)$", run("nm", "-D", "--defined-only", library), re.MULTILINE):
            if not version.startswith("WEFT_PRIVATE"):
                homes.setdefault(f"{soname}.{version}".replace("-", "_"), []).append(name)
    return homes


def stub_source(includes: str, text: str, functions: list[str]) -> str:
    """`text` is the preprocessed headers. A function for each type and number shows those that no real one mentions."""
    declarations = {name: FORMAT_ATTRIBUTE.sub("", words) for words, name in DECLARATION.findall(text)}
    if undeclared := [name for name in functions if name not in declarations]:
        sys.exit(
            f"exported, but neither in a public header nor private in cmake/exports.map.in: {' '.join(undeclared)}"
        )
    lines = [includes, *(f"{declarations[name]} {{}}" for name in functions)]
    lines += [f"void type_{name.split()[1]}({name} *value) {{}}" for name in TYPE.findall(text)]
    for name in sorted(NUMBER.findall(text)):
        if not MAY_RISE.search(name):
            lines.append(f"enum macro_{name} {{ value_{name} = {name} }}; void macro_{name}(enum macro_{name} x) {{}}")
    return "\n".join(lines)


def describe(headers: Path, libraries: Path, work: Path) -> Element:
    source, script, stub = work / "stub.c", work / "stub.map", work / "stub.so"
    homes = exported_functions(libraries)
    script.write_text("".join(f"{home} {{ {'; '.join(names)}; }};\n" for home, names in homes.items()))
    includes = "".join(f"#include <weft/{header.name}>\n" for header in sorted(headers.glob("weft/*.h")))
    source.write_text(includes)
    compiler = ["gcc", "-std=c11", "-w", f"-I{headers}", str(source)]
    text = run(*compiler, "-E", "-P", "-dD")
    source.write_text(stub_source(includes, text, sorted(name for names in homes.values() for name in names)))
    run(*compiler, "-g", "-shared", "-fPIC", "-nostdlib", "-Xlinker", f"--version-script={script}", "-o", stub)

    left_out = ["architecture", "corpus-path", "comp-dir-path", "elf-needed", "parameter-names", "show-locs"]
    corpus = ElementTree.fromstring(run("abidw", "--type-id-style", "hash", *(f"--no-{x}" for x in left_out), stub))
    for unit in corpus.iter("abi-instr"):
        unit.set("path", source.name)
    for enumeration in corpus.iter("enum-decl"):
        for enumerator in enumeration.findall("enumerator"):
            if MAY_RISE.search(enumerator.attrib["name"]):
                enumeration.remove(enumerator)
    return corpus


def name_of(member: Element) -> str:
    return member.get("name") or member[0].get("name", "")


def offset_of(field: Element) -> int:
    return int(field.attrib["layout-offset-in-bits"])


def take_out_reserve(new: Element, old: Element) -> None:
    """A last field named `reserved` is room for new ones. The struct's size is still compared."""
    fields = old.findall("data-member")
    if fields and name_of(fields[-1]) == "reserved":
        for struct in (new, old):
            for field in struct.findall("data-member"):
                if offset_of(field) >= offset_of(fields[-1]):
                    struct.remove(field)


def take_out_appended_fields(new: Element, old: Element) -> None:
    old_fields, size = old.findall("data-member"), old.get("size-in-bits", "")
    added = new.findall("data-member")[len(old_fields) :]
    if not old_fields or name_of(old_fields[0]) != "size" or not added:
        return
    if offset_of(added[0]) < int(size):
        print(f"{name_of(new)}.{name_of(added[0])} lies in what was padding, which old programs do not clear.")
        return
    for field in added:
        new.remove(field)
    new.set("size-in-bits", size)


def take_out_additions(corpus: Element, baseline: Element) -> None:
    """abidiff's suppressions would do this by hiding the whole type, with any break in it or beneath it."""
    for tag, member_tag in [("class-decl", None), ("union-decl", "data-member"), ("enum-decl", "enumerator")]:
        known = {name_of(old): old for old in baseline.iter(tag) if old.get("is-anonymous") != "yes"}
        for new in corpus.iter(tag):
            old = known.get(name_of(new))
            if old is None:
                continue
            if member_tag is None:
                take_out_reserve(new, old)
                take_out_appended_fields(new, old)
                continue
            names = {name_of(member) for member in old.findall(member_tag)}
            for member in new.findall(member_tag):
                if name_of(member) not in names:
                    new.remove(member)


def write(corpus: Element, path: Path) -> None:
    ElementTree.indent(corpus, "")
    path.write_text(ElementTree.tostring(corpus, encoding="unicode") + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree, or an installed one")
    parser.add_argument("--update", action="store_true", help="rewrite the baseline instead, as a release does")
    parser.add_argument("--headers", type=Path, default=ROOT / "include")
    parser.add_argument("--baseline", type=Path, default=ROOT / "abi/weft.xml")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        corpus = describe(arguments.headers, arguments.build / "lib", Path(work))
        if arguments.update:
            write(corpus, arguments.baseline)
            return 0
        try:
            baseline = ElementTree.parse(arguments.baseline).getroot()
        except (OSError, ElementTree.ParseError) as error:
            sys.exit(f"cannot read {arguments.baseline}: {error}")
        take_out_additions(corpus, baseline)
        old, new = Path(work, "old.xml"), Path(work, "new.xml")
        write(baseline, old)
        write(corpus, new)
        # What abidiff calls harmless, such as a renamed field, still breaks a program's source.
        flags = ["--no-default-suppression", "--no-added-syms", "--harmless"]
        result = subprocess.run(["abidiff", *flags, old, new], capture_output=True, check=False)
    if result.returncode != 0:
        print((result.stdout + result.stderr).decode(errors="replace"), flush=True)
        sys.exit(f"This breaks the interface that {arguments.baseline} records.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
