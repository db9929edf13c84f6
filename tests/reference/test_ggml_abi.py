"""The drop-in's headers and symbols against those of ggml 0.12.0, which comes with llama.cpp; and its CMake package."""

import re
import tempfile
import unittest
from pathlib import Path

from ggml_libraries import BUILD, OURS, functions, run, stock, symbols, without_comments

HEADERS = sorted(path.name for path in OURS.headers.glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]

PROGRAM = """
#include <ggml.h>
#include <gguf.h>

int main(void)
{
    struct ggml_init_params params = {ggml_tensor_overhead(), NULL, true};
    struct ggml_context *context = ggml_init(params);
    printf("%s %zu", ggml_commit(), ggml_nbytes(ggml_new_tensor_2d(context, GGML_TYPE_Q4_0, 64, 3)));
    ggml_free(context);
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(ggml 0.12 REQUIRED)
add_executable(user user.c)
target_link_libraries(user ggml::ggml ggml::ggml-cpu)
"""


def shared_headers():
    """The C headers that both have."""
    return [name for name in HEADERS if name != "ggml-cpp.h" and (stock().headers / name).exists()]


def including(names):
    return "".join(f'#include "{name}"\n' for name in names)


def facts(text):
    """An expression for each enumerator, numeric macro, size of a struct and place and size of a member."""
    for body in re.findall(r"\benum\s+\w+\s*{(.*?)}", text, flags=re.DOTALL):
        yield from re.findall(r"(?:^|,)\s*(\w+)", body)
    yield from re.findall(r"#\s*define\s+(GG\w+)[ \t]+\(?-?\d", text)
    for name, body in re.findall(r"\bstruct\s+(\w+)\s*{((?:[^{}]|{[^{}]*})*)}", text):
        yield f"sizeof(struct {name})"
        for member in re.findall(r"(\w+)\s*(?:\[[^;]*\])?\s*;", re.sub(r"{[^{}]*}", "", body)):
            yield f"offsetof(struct {name}, {member})"
            yield f"sizeof(((struct {name} *)0)->{member})"


class Headers(unittest.TestCase):
    def test_each_compiles_alone_as_c_and_as_cpp(self):
        for name in HEADERS:
            with self.subTest(name):
                source = f"{including([name])}int something;\n"
                if name != "ggml-cpp.h":
                    run("cc", "-std=c11", *STRICT, "-I", OURS.headers, "-xc", "-", source=source)
                run("c++", "-std=c++11", *STRICT, "-I", OURS.headers, "-xc++", "-", source=source)

    def test_every_enumerator_constant_and_layout_is_ggmls(self):
        names = shared_headers()
        expressions = [fact for name in names for fact in facts(without_comments(stock().headers / name))]
        self.assertGreater(len(expressions), 400)
        lines = "".join(f'printf("{fact} = %lld\\n", (long long)({fact}));\n' for fact in expressions)
        source = f"{including(names)}int main(void) {{\n{lines}}}\n"
        with tempfile.TemporaryDirectory() as folder:
            values = []
            for ggml in (stock(), OURS):
                run("cc", "-I", ggml.headers, "-xc", "-", "-o", Path(folder, "facts"), source=source)
                values.append(run(Path(folder, "facts")).splitlines())
        self.assertEqual(*values)

    def test_every_function_is_declared_with_ggmls_signature(self):
        names = shared_headers()
        theirs = {key: value for name in names for key, value in functions(stock().headers / name).items()}
        self.assertGreater(len(theirs), 450)
        uses = "".join(f"(void){name};\n" for name in theirs)
        # A second declaration that differs is an error.
        again = "".join(f"{declaration};\n" for declaration in theirs.values())
        source = f"{including(names)}void use(void) {{\n{uses}}}\n{again}"
        run("cc", "-fsyntax-only", "-I", OURS.headers, "-xc", "-", source=source)

    def test_llama_h_compiles_over_them(self):
        source = (stock().headers / "llama.h").read_text()
        run("c++", "-fsyntax-only", "-I", OURS.headers, "-xc++", "-", source=source)


class Symbols(unittest.TestCase):
    def test_every_declared_function_is_exported(self):
        declared = {function for name in HEADERS for function in functions(OURS.headers / name)}
        self.assertEqual(declared - symbols(OURS.base, "--defined-only"), set())

    def test_every_symbol_that_llama_cpp_imports_is_exported(self):
        libraries = stock().libraries
        binaries = [*libraries.parent.glob("bin/llama-*"), *libraries.glob("libllama*.so"), libraries / "libmtmd.so"]
        needed = set().union(*(symbols(binary, "--undefined-only") for binary in binaries))
        self.assertGreater(len(needed), 300)
        self.assertEqual(needed - symbols(OURS.base, "--defined-only"), set())


class Package(unittest.TestCase):
    def build_and_run_against(self, package, folder):
        (folder / "user.c").write_text(PROGRAM)
        (folder / "CMakeLists.txt").write_text(PROJECT)
        run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={package}")
        run("cmake", "--build", folder / "build")
        self.assertRegex(run(folder / "build/user"), r"^weft-[\d.]+ 108$")

    def test_the_build_tree_is_a_package(self):
        with tempfile.TemporaryDirectory() as folder:
            self.build_and_run_against(OURS.libraries, Path(folder))

    def test_an_installed_tree_works_when_moved(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run("cmake", "--install", BUILD, "--component", "ggml", "--prefix", folder / "first")
            moved = (folder / "first").rename(folder / "moved here")
            self.assertEqual([path.name for path in (moved / "include").iterdir()], ["weft-ggml"])
            self.build_and_run_against(next(moved.glob("lib*/**/weft-ggml")), folder)
            self.assertNotIn(str(BUILD), run("ldd", folder / "build/user"))
