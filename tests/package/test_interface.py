"""The libraries export what the headers declare and nothing else, and the headers serve C and C++."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, LIBRARIES, SOURCE, global_symbols, needs_plain_build, run

HEADERS = sorted((SOURCE / "include/weft").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{SOURCE}/include"]

CXX_PROGRAM = r"""
#include <weft/weft.h>

#include <cstdio>

int main()
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "rows", 1, 8), weft_fixed(2)));
    weft_output(g, "y", weft_relu(g, x));
    weft_shape vector = WEFT_SHAPE(weft_fixed(7)), scalar = WEFT_SCALAR_SHAPE;

    weft_error error;
#if __cplusplus >= 202002L
    if (weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .depth = -1), &error)) return 2;
    weft_plan *plan = weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .depth = 2, .pack = true), &error);
#else
    weft_plan_options options{};
    options.size = sizeof options;
    weft_plan *plan = weft_plan_new(g, &options, &error);
#endif
    float in[2] = {-1, 3}, out[2];
    weft_tensor input{"x", WEFT_F32, 2, {1, 2}, in, sizeof in}, output{"y", WEFT_F32, 2, {1, 2}, out, sizeof out};
    weft_session *session = weft_session_new(plan, WEFT_NO_TENSORS, &error);
    if (!session || weft_run(session, {&input, 1}, {&output, 1}, &error) != WEFT_OK) return std::puts(error.message), 1;
    std::printf("%g %g, %d of %d, %d, %u", out[0], out[1], vector.rank, int(vector.dims[0].constant), scalar.rank,
                WEFT_NO_VALUE.node);
}
"""


def declared_functions():
    """As the compiler sees them, so that one that lacks WEFT_API counts too."""
    with tempfile.NamedTemporaryFile("r") as prototypes:
        includes = "".join(f"#include <weft/{header.name}>\n" for header in HEADERS)
        run("gcc", *STRICT, "-fsyntax-only", "-aux-info", prototypes.name, "-xc", "-", text=includes)
        return re.findall(r"/include/weft/\w+\.h:\d+:NC \*/ extern [^(]*?(\w+) \(", prototypes.read())


@needs_plain_build
class Exports(unittest.TestCase):
    def test_shared_libraries_export_each_declared_function_once_and_no_other(self):
        tables = [global_symbols(BUILD / f"lib/lib{name}.so") for name in LIBRARIES]
        public = [name for table in tables for name, version in table.items() if "PRIVATE" not in version]
        self.assertIn("weft_run", public)
        self.assertCountEqual(public, declared_functions())
        self.assertEqual([name for table in tables for name in table if not name.startswith("weft_")], [])

    def test_static_libraries_define_the_same_and_no_plugin(self):
        for name in LIBRARIES:
            with self.subTest(name):
                shared = global_symbols(BUILD / f"lib/lib{name}.so").keys() - {"weft_plugin_driver"}
                self.assertCountEqual(global_symbols(BUILD / f"lib/lib{name}.a").keys(), shared)

    def test_plugins_export_only_their_entry(self):
        self.assertEqual(list(global_symbols(BUILD / "lib/libggml-weft.so")), ["ggml_backend_init"])
        if not (BUILD / "lib/libweft-mpi.so").exists():
            self.skipTest("libweft-mpi was not built")
        self.assertEqual(list(global_symbols(BUILD / "lib/libweft-mpi.so")), ["weft_mpi_transport"])

    def test_the_drop_in_exports_only_names_of_ggml(self):
        names = global_symbols(BUILD / "lib/ggml/libggml-base.so")
        self.assertIn("ggml_init", names)
        self.assertEqual([name for name in names if not name.startswith(("ggml_", "gguf_"))], [])

    def test_nothing_looks_for_libraries_in_the_working_directory(self):
        for file in [BUILD / "weft", *BUILD.glob("lib/*.so"), *BUILD.glob("lib/ggml/*.so")]:
            with self.subTest(file.name):
                (path,) = re.findall(r"R(?:UN)?PATH +(.*)", run("objdump", "-p", file))
                self.assertEqual([entry for entry in path.split(":") if not entry.startswith(("$ORIGIN", "/"))], [])


class Headers(unittest.TestCase):
    def compiler(self, name):
        found = shutil.which(name) or shutil.which(f"{name}-14")
        if not found:
            self.skipTest(f"{name} is not installed")
        return found

    def test_each_compiles_alone_and_twice(self):
        with tempfile.TemporaryDirectory() as folder:
            sources = [Path(folder, f"{header.stem}.c") for header in HEADERS]
            for source in sources:
                source.write_text(f"#include <weft/{source.stem}.h>\n" * 2)
            for name in ("gcc", "clang"):
                for language, standard in [("c", "c11"), ("c++", "c++11"), ("c++", "c++20")]:
                    with self.subTest(compiler=name, standard=standard):
                        run(
                            self.compiler(name), *STRICT, "-fsyntax-only", f"-x{language}", f"-std={standard}", *sources
                        )

    def test_every_function_has_c_linkage(self):
        source = "".join(f"#include <weft/{header.name}>\n" for header in HEADERS)
        source += "".join(f"auto *use_{name} = {name};\n" for name in declared_functions())
        with tempfile.NamedTemporaryFile() as output:
            run(self.compiler("g++"), *STRICT, "-c", "-o", output.name, "-xc++", "-", text=source)
            self.assertCountEqual(run("nm", "--undefined-only", "-j", output.name).split(), declared_functions())

    @needs_plain_build
    def test_a_cxx_program_uses_the_macros(self):
        link = [f"-L{BUILD}/lib", "-lweft", f"-Wl,-rpath,{BUILD}/lib"]
        for name in ("g++", "clang++"):
            for standard in ("c++11", "c++20"):
                with self.subTest(compiler=name, standard=standard), tempfile.TemporaryDirectory() as folder:
                    flags = [*STRICT, "-Wno-missing-field-initializers", f"-std={standard}", "-O2"]
                    run(self.compiler(name), *flags, "-o", f"{folder}/user", "-xc++", "-", *link, text=CXX_PROGRAM)
                    self.assertEqual(run(f"{folder}/user"), "0 3, 1 of 7, 0, 0")
