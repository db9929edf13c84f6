"""Another project builds weft through FetchContent, from a git URL, and gets its libraries and nothing else."""

import json
import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, GRAPH_OUTPUT, SOURCE, run

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(parent C)
enable_testing()

include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(weft)

add_executable(graph graph.c)
target_link_libraries(graph PRIVATE weft::weft)
add_executable(stream stream.c)
target_link_libraries(stream PRIVATE weft::llm-static)
add_library(ggml INTERFACE)
install(TARGETS stream)

function(list_targets folder)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
    message(STATUS "targets: ${targets}")
    foreach(inner IN LISTS folders)
        list_targets("${inner}")
    endforeach()
endfunction()
list_targets("${weft_SOURCE_DIR}")

foreach(part weft llm remote safetensors)
    get_target_property(_ weft::${part} TYPE)
    get_target_property(_ weft::${part}-static TYPE)
endforeach()
"""

CHEAP = ["-DCMAKE_C_FLAGS=-O0", "-DWEFT_CUDA=OFF", "-DWEFT_WITHOUT_KERNELS=avx2;avx-vnni;avx512;neon-dot;neon-i8mm"]


@unittest.skipUnless(shutil.which("git"), "git is not installed")
class Subproject(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        # The working tree as it stands, whatever is committed, and whatever this user has told git.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "CFLAGS": ""}
        repository = cls.folder / "weft.git"
        run("git", "init", "--bare", "--initial-branch=main", repository, environment=environment)
        git = ["git", "-C", SOURCE, f"--git-dir={repository}", f"--work-tree={SOURCE}"]
        run(*git, "add", "--all", environment=environment)
        run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot", environment=environment)

        parent, cls.build = cls.folder / "parent", cls.folder / "build tree"
        parent.mkdir()
        (parent / "CMakeLists.txt").write_text(PROJECT)
        for name in ("graph.c", "stream.c"):
            shutil.copy(SOURCE / "examples" / name, parent)
        flags = [f"-DURL={repository.as_uri()}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *CHEAP]
        cls.said = run("cmake", "-S", parent, "-B", cls.build, *flags, environment=environment)
        run("cmake", "--build", cls.build, "--parallel", "2")

    def flags_for(self, file):
        entries = json.loads((self.build / "compile_commands.json").read_text())
        (command,) = [entry["command"] for entry in entries if entry["file"].endswith(file)]
        return [word for word in shlex.split(command) if word.startswith("-") and word not in ("-o", "-c")]

    def test_a_program_runs_on_the_shared_library(self):
        self.assertEqual(run(self.build / "graph"), GRAPH_OUTPUT)

    def test_a_static_program_runs_a_model_and_is_all_that_is_installed(self):
        run("cmake", "--install", self.build, "--prefix", self.folder / "prefix")
        (program,) = [file for file in (self.folder / "prefix").rglob("*") if not file.is_dir()]
        arguments = [SOURCE / "tests/reference/models/llama", "one two"]
        self.assertEqual(run(program, *arguments), run(BUILD / "examples/stream", *arguments))

    def test_the_parent_gets_no_flag_but_the_headers(self):
        for file in ("parent/graph.c", "parent/stream.c"):
            self.assertEqual(self.flags_for(file), [f"-I{self.build}/_deps/weft-src/include", "-O0"])

    def test_the_parent_gets_no_tests_programs_or_packages(self):
        self.assertIn("Total Tests: 0", run("ctest", "--test-dir", self.build, "--show-only"))
        self.assertEqual([path for name in ("CPack*", "*.pc") for path in self.build.rglob(name)], [])
        self.assertFalse((self.build / "_deps/weft-build/weft").exists())

    def test_every_target_has_wefts_prefix(self):
        targets = [name for line in re.findall(r"targets: (.+)", self.said) for name in line.split(";")]
        self.assertIn("weft-llm", targets)
        self.assertEqual([name for name in targets if not name.startswith("weft")], [])

    def test_the_parent_keeps_its_build_type_and_without_one_weft_is_still_optimized(self):
        self.assertIn("\nCMAKE_BUILD_TYPE:STRING=\n", (self.build / "CMakeCache.txt").read_text())
        self.assertNotIn("-O3", self.flags_for("kernels/portable.c"))
        self.addCleanup(run, "cmake", self.build, *CHEAP)
        run("cmake", self.build, "-DCMAKE_C_FLAGS=", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON")
        self.assertIn("-O3", self.flags_for("kernels/portable.c"))
        self.assertNotIn("-O3", self.flags_for("parent/graph.c"))
