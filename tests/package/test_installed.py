"""CPack's packages, unpacked outside the checkout, and used where neither it nor the build tree can be seen."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from commands import BUILD, GRAPH_OUTPUT, LIBRARIES, SOURCE, needs_plain_build, run
from safetensors.numpy import load_file

MODELS = SOURCE / "tests/reference/models"
VERSION = re.search(r"project\(weft VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]

# Other tests are using both trees, so they are covered only for the command that follows these words.
HIDE = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c"]
HIDE += ['mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && cd / && exec "$@"', "sh", BUILD, SOURCE]
CAN_HIDE = shutil.which("unshare") and subprocess.run([*HIDE, "true"], capture_output=True).returncode == 0
if not CAN_HIDE:
    HIDE = []

# It is a plugin too, and has names that weft's inner parts also have.
SERVE = r"""
#include <stdio.h>
#include <weft/driver.h>
#include <weft/remote.h>
#include <weft/worker.h>

int gpu_text_common, weft_remote_driver;
static const weft_driver mine = {.size = sizeof mine};
WEFT_PLUGIN(mine)

int main(void)
{
    weft_error error;
    weft_remote_info info = {.size = sizeof info};
    weft_worker *worker = weft_worker_start(WEFT_OPTIONS(weft_worker_options, .devices = "cpu"), &error);
    bool ok = worker && weft_remote_connect(weft_worker_endpoint(worker), NULL, &error) == WEFT_OK &&
              weft_remote_describe(0, &info, &error) == WEFT_OK;
    ok ? printf("%s is %s", info.name, info.served) : puts(error.message);
    weft_worker_free(worker);
    return !ok;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(weft 0.1 REQUIRED COMPONENTS llm remote safetensors-static)
foreach(kind "" -static)
    foreach(pair graph:weft stream:llm serve:remote)
        string(REGEX MATCH "(.*):(.*)" _ ${pair})
        add_executable(${CMAKE_MATCH_1}${kind} ${CMAKE_MATCH_1}.c)
        target_link_libraries(${CMAKE_MATCH_1}${kind} weft::${CMAKE_MATCH_2}${kind})
    endforeach()
endforeach()
"""

PROGRAMS = {"graph": "weft", "stream": "weft-llm", "serve": "weft-remote"}


def outside(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("LD_", "WEFT_"))}
    return run(*HIDE, *command, environment=environment | {name: str(value) for name, value in variables.items()})


def pack(generator, folder, pattern):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder / "packed")
    (package,) = (folder / "packed").glob(pattern)
    return package


@needs_plain_build
class Tarball(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        run("tar", "-C", cls.folder, "-xf", pack("TGZ", cls.folder, "*.tar.gz"))
        shutil.rmtree(cls.folder / "packed")
        (unpacked,) = cls.folder.glob(f"weft-{VERSION}-*")
        cls.prefix = unpacked.rename(cls.folder / "moved here")
        cls.weft = cls.prefix / "bin/weft"
        cls.libraries = next(cls.prefix.rglob("libweft.so")).parent
        cls.model = shutil.copytree(MODELS / "llama", cls.folder / "llama")
        cls.sources = cls.folder / "user"
        cls.sources.mkdir()
        for name in ("graph.c", "stream.c"):
            shutil.copy(SOURCE / "examples" / name, cls.sources)
        (cls.sources / "serve.c").write_text(SERVE)
        cls.continuation = outside(cls.weft, "run", "-m", cls.model, "-p", "one two", "-n", "64", "--temp", "0")

    def check_logits(self, *flags, launcher=()):
        expected, output = load_file(MODELS / "llama.expected.safetensors"), self.folder / "logits.npy"
        tokens = ",".join(map(str, expected["tokens"]))
        flags = ["-m", self.model, "--tokens", tokens, "-o", output, "-ctk", "f32", "-ctv", "f32", *flags]
        outside(*launcher, self.weft, "logits", *flags)
        np.testing.assert_allclose(np.load(output)[expected["rows"]], expected["logits"], rtol=0, atol=2e-4)
        output.unlink()

    def check_program(self, name, program, shared):
        arguments, expected = {
            "graph": ([], GRAPH_OUTPUT),
            "stream": ([self.model, "one two"], self.continuation),
            "serve": ([], "rpc:0 is cpu"),
        }[name]
        self.assertTrue(expected.strip())
        self.assertEqual(outside(program, *arguments).rstrip("\n"), expected.rstrip("\n"))
        self.assertEqual(f"lib{PROGRAMS[name]}.so.0" in run("objdump", "-p", program), shared)

    def build_with_pkg_config(self, name, query, *flags):
        found = outside("pkg-config", "--cflags", "--libs", *query, PKG_CONFIG_PATH=self.libraries / "pkgconfig")
        outside("cc", self.sources / f"{name}.c", "-o", self.folder / name, *shlex.split(found), *flags)
        return self.folder / name

    def configure(self, text):
        """Gives what CMake says of a project that only looks for packages."""
        project = Path(tempfile.mkdtemp(dir=self.folder))
        (project / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.16)\nproject(user C)\n{text}")
        return outside("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_the_checkout_and_the_build_tree_are_hidden(self):
        if not CAN_HIDE:
            self.skipTest("this user may not make a mount namespace, so the other tests ran with both trees in sight")
        self.assertEqual(outside("ls", "-A", SOURCE), "")
        outside("test", "!", "-e", BUILD / "weft")

    def test_no_file_names_the_checkout_or_the_build_tree(self):
        trees = [os.fsencode(tree) for tree in (SOURCE, BUILD)]
        files = [file for file in self.prefix.rglob("*") if file.is_file() and file.suffix != ".a"]
        self.assertEqual([file for file in files if any(tree + b"/" in file.read_bytes() for tree in trees)], [])

    def test_it_has_sonames_a_manual_and_completion(self):
        for name in LIBRARIES:
            self.assertRegex(run("objdump", "-p", self.libraries / f"lib{name}.so.0"), rf"SONAME +lib{name}\.so\.0\n")
        for path in ("man/man1/weft.1", "bash-completion/completions/weft", "doc/weft/LICENSE"):
            self.assertIn("weft", (self.prefix / "share" / path).read_text())

    def test_the_program_runs_a_model_as_transformers_does(self):
        self.check_logits()

    def test_the_program_runs_a_model_on_its_worker(self):
        command = [*HIDE, self.weft, "worker", "-H", "127.0.0.1", "-p", "0", "-t", "1"]
        worker = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(worker.terminate)
        endpoint = worker.stdout.readline().removeprefix("listening on ").strip()
        self.check_logits("--rpc", endpoint, "-dev", "rpc:0", "-ngl", "all")

    def test_the_program_finds_the_mpi_plugin(self):
        if not shutil.which("mpirun") or not (BUILD / "lib/libweft-mpi.so").exists():
            self.skipTest("Open MPI is absent")
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "200"]
        launcher += ["--mca", "plm", "isolated", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
        launcher += ["--mca", "btl_vader_single_copy_mechanism", "none", "-n", "2"]
        self.check_logits("--split", "tensor", launcher=launcher)

    def test_pkg_config_links_shared_libraries(self):
        for name, module in PROGRAMS.items():
            with self.subTest(name):
                program = self.build_with_pkg_config(name, [module], f"-Wl,-rpath,{self.libraries}")
                self.check_program(name, program, shared=True)

    def test_pkg_config_links_static_libraries(self):
        for name, module in PROGRAMS.items():
            with self.subTest(name):
                self.check_program(name, self.build_with_pkg_config(name, [f"{module}-static"]), shared=False)

    def test_pkg_config_links_programs_that_are_wholly_static(self):
        for name in ("graph", "serve"):  # Debian's libcurl cannot be linked so.
            with self.subTest(name):
                program = self.build_with_pkg_config(name, ["--static", PROGRAMS[name]], "-static")
                self.check_program(name, program, shared=False)

    def test_pkg_config_static_is_enough_where_only_the_archives_are(self):
        archives = self.folder / "archives"
        archives.mkdir()
        for archive in self.libraries.glob("*.a"):
            shutil.copy(archive, archives)
        program = self.build_with_pkg_config("stream", ["--static", f"--define-variable=libdir={archives}", "weft-llm"])
        self.check_program("stream", program, shared=False)

    def test_find_package_links_shared_and_static_libraries(self):
        (self.sources / "CMakeLists.txt").write_text(PROJECT)
        outside("cmake", "-S", self.sources, "-B", self.sources / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        outside("cmake", "--build", self.sources / "build")
        for name in PROGRAMS:
            for kind in ("", "-static"):
                with self.subTest(name + kind):
                    self.check_program(name, self.sources / "build" / (name + kind), shared=not kind)

    def test_find_package_refuses_what_is_not_there(self):
        requests = {"0.0.1": "1", "0.999": "0", "99": "0", "COMPONENTS absent": "0", "OPTIONAL_COMPONENTS absent": "1"}
        text = "".join(f'find_package(weft {words} QUIET)\nmessage(STATUS "[${{weft_FOUND}}]")\n' for words in requests)
        self.assertEqual(re.findall(r"\[(.*)\]", self.configure(text)), list(requests.values()))

    def test_find_package_follows_a_link_to_the_libraries(self):
        (self.folder / "linked").mkdir()
        (self.folder / "linked/lib").symlink_to(self.libraries)
        text = f'set(CMAKE_PREFIX_PATH "{self.folder}/linked")\nfind_package(weft REQUIRED)\n'
        text += 'get_target_property(found weft::weft INTERFACE_INCLUDE_DIRECTORIES)\nmessage(STATUS "[${found}]")\n'
        self.assertIn(f"[{self.prefix}/include]", self.configure(text))

    def test_the_drop_in_is_found_only_when_it_is_asked_for(self):
        search = 'find_package(ggml QUIET {})\nmessage(STATUS "[${{ggml_DIR}}]")\nunset(ggml_DIR CACHE)\n'
        said = self.configure(search.format("") + search.format(f'HINTS "{self.libraries}/weft-ggml"'))
        self.assertEqual([str(self.prefix) in place for place in re.findall(r"\[(.*)\]", said)], [False, True])
        self.assertEqual([file.name for file in self.libraries.glob("libggml*")], ["libggml-weft.so"])
        self.assertEqual(sorted(path.name for path in (self.prefix / "include").iterdir()), ["weft", "weft-ggml"])

    def test_every_library_finds_its_sisters_in_the_tree(self):
        for library in self.libraries.rglob("*.so"):
            with self.subTest(library.name):
                found = re.findall(r"lib(?:weft|ggml)\S* => (.*)", outside("ldd", library))
                self.assertEqual([path for path in found if not path.startswith(str(self.prefix))], [])


@needs_plain_build
@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
class Debian(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.package = pack("DEB", cls.folder, "*.deb")

    def field(self, name):
        return run("dpkg-deb", "--field", self.package, name)

    def test_it_depends_on_the_owner_of_each_library_that_the_program_needs(self):
        files = [BUILD / "weft", *(BUILD / f"lib/lib{name}.so" for name in LIBRARIES)]
        needed = set(re.findall(r"NEEDED +(?!libweft)(\S+)", run("objdump", "-p", *files)))
        owners = run("dpkg-query", "--search", *(f"*-linux-*/{soname}" for soname in needed))
        depends = {entry.split()[0] for entry in self.field("Depends").split(",")}
        self.assertEqual(depends, set(re.findall(r"^[^:]+(?=:\w)", owners, re.MULTILINE)))

    def test_mpi_is_only_suggested(self):
        if not (BUILD / "lib/libweft-mpi.so").exists():
            self.skipTest("libweft-mpi was not built")
        self.assertNotIn("mpi", self.field("Depends") + self.field("Recommends"))
        self.assertIn("libopenmpi", self.field("Suggests"))

    def test_it_tells_the_system_of_its_libraries(self):
        self.assertEqual(run("dpkg-deb", "--info", self.package, "triggers"), "activate-noawait ldconfig\n")
        shlibs = run("dpkg-deb", "--info", self.package, "shlibs").splitlines()
        self.assertCountEqual(shlibs, [f"lib{name} 0 weft (>= {VERSION})" for name in LIBRARIES])

    def test_every_file_is_roots_and_readable(self):
        modes = {tuple(line.split()[:2]) for line in run("dpkg-deb", "--contents", self.package).splitlines()}
        allowed = {(mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")}
        self.assertLessEqual(modes, allowed)

    def test_dpkg_installs_and_removes_it(self):
        root = self.folder / "root"
        (root / "var/lib/dpkg").mkdir(parents=True)
        # With this machine's list of packages, dpkg checks the dependencies.
        shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
        (root / "var/lib/dpkg/info").mkdir()
        (root / "var/lib/dpkg/info/format").write_text("1\n")
        dpkg = ["dpkg", f"--root={root}", f"--log={self.folder}/log", "--force-not-root,bad-path", "--path-include=*"]
        run(*dpkg, "--install", self.package)
        self.assertIn(VERSION, outside(root / "usr/bin/weft", "--version"))
        self.assertEqual((root / "usr/share/doc/weft/copyright").read_text(), (SOURCE / "LICENSE").read_text())
        self.assertIn(".TH", run("zcat", root / "usr/share/man/man1/weft.1.gz"))
        self.assertIn("#compdef", (root / "usr/share/zsh/vendor-completions/_weft").read_text())
        run(*dpkg, "--remove", "weft")
        self.assertEqual([path.name for path in root.iterdir()], ["var"])
