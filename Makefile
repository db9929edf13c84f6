# The front door. CMakePresets.json says how each tree is built, and docs/development.md what each target does.

JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
VENV ?= build/venv
LLAMA_CPP := $(abspath build/llama.cpp)
FUZZERS ?=
FUZZ_FLAGS ?=

# MODEL and PROMPT reach the program through the environment, so that neither make nor a shell reads them as code.
export WEFT_RUN_MODEL := $(value MODEL)
export WEFT_RUN_PROMPT := $(value PROMPT)
unexport MODEL PROMPT MAKEFLAGS MAKEOVERRIDES MAKELEVEL

export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)

# Each takes a preset. Configuring every time finds packages that were installed since the last build.
configure = cmake --preset $(1) $(CMAKE_FLAGS) $(2) >/dev/null
build = $(call configure,$(1),$(2)) && cmake --build --preset $(1) --parallel $(JOBS)
test = $(call build,$(1),$(2)) && ctest --preset $(1) --parallel $(JOBS)

.PHONY: all setup install package run test test-sanitize test-threads test-aarch64 test-long coverage cross-macos fuzz lint cuda-kernels gpu-bundle clean
.NOTPARALLEL:
.SILENT:

all:
	command -v cmake >/dev/null || { echo 'Building needs cmake. `make setup` installs every package.' >&2; exit 1; }
	$(call build,release)

setup:
	tools/install-packages

# It does not build, so that sudo leaves no files of root's in build/.
install:
	test -e build/weft || { echo 'Run `make` first.' >&2; exit 1; }
	cmake --install build --prefix "$(PREFIX)"

package:
	tools/install-packages build test
	$(call build,release)
	cpack --config build/CPackConfig.cmake

run:
	tools/install-packages build
	$(call build,release) --target weft-cli >&2
	tools/run-model build/weft

test:
	tools/install-packages build test
	tools/make-venv $(VENV)
	[ -n "$$LLAMA_CPP_BIN" ] || ! tools/install-llama-cpp $(LLAMA_CPP) || export LLAMA_CPP_BIN=$(LLAMA_CPP)/bin; \
		$(call test,release,"-DWEFT_PYTHON=$(abspath $(VENV))/bin/python")
	sed -n "/^skipped: \| \.\.\. skipped '/p" build/Testing/Temporary/LastTest.log

test-sanitize:
	tools/install-packages build test
	$(call test,sanitize)

test-threads:
	tools/install-packages build test
	$(call test,threads)

test-aarch64:
	tools/install-packages build emulate aarch64
	$(call test,aarch64)

test-long: export WEFT_TEST_LONG = 1
test-long: test test-aarch64
	$(call test,no-avx)

coverage:
	tools/install-packages build test coverage
	$(call build,coverage)
	find build-coverage -name '*.gcda' -delete
	ctest --preset coverage --parallel $(JOBS)
	python3 tools/coverage.py build-coverage

cross-macos:
	tools/install-packages build test
	tools/make-macos-toolchain build-macos/toolchain
	$(call build,macos)

fuzz:
	tools/install-packages build test fuzz
	$(call build,fuzz)
	tools/fuzz $(FUZZERS) -- $(FUZZ_FLAGS)

lint:
	tools/install-packages build test lint
	tools/make-venv $(VENV)
	$(call configure,release)
	$(VENV)/bin/python tools/lint.py

cuda-kernels:
	tools/install-packages build test
	tools/install-nvcc build/nvcc
	$(call build,release) --target weft-cuda-images
	tools/report-spills build

gpu-bundle:
	tools/install-packages build test
	$(call configure,release)
	JOBS=$(JOBS) tools/make-bundle build build-bundle

clean:
	rm -rf build build-bundle build-sanitize build-threads build-fuzz build-coverage build-aarch64 build-macos build-no-avx .mypy_cache .ruff_cache
