PYTHON ?= python3
VENV ?= .venv
PIP = $(VENV)/bin/python -m pip --quiet
CYTHON_SOURCES = $(shell find src -name '*.pyx' -o -name '*.pxd')
EXTENSION_SOURCES = $(CYTHON_SOURCES) $(shell find src -name '*.h' -o -name 'fastonmi_formulas.hpp')
STUB_MODULES = $(subst /,.,$(patsubst src/%.pyi,%,$(shell find src -name '*.pyi')))
BENCHMARK_COMMAND = $(VENV)/bin/python -m pytest benchmarks --quiet --benchmark-quiet
BENCHMARK_PREREQUISITES = $(VENV)/has-fastonmi $(VENV)/has-bench $(VENV)/has-peers $(VENV)/has-competitors
REVISION ?= HEAD

PLATFORM_TARGETS = test-arm test-windows test-windows-cpp test-clang test-free-threaded test-thread-sanitizer test-manylinux

.PHONY: demo build test lint hooks docs bench bench-long bench-compare clean $(PLATFORM_TARGETS)
.PRECIOUS: $(VENV)/has-%

demo: $(VENV)/has-fastonmi
	$(VENV)/bin/fastonmi examples/truth.txt examples/found.txt --scores nmi_max,nmi_lfk,omega,f1

build: $(VENV)/has-fastonmi

test: $(VENV)/has-fastonmi $(VENV)/has-test $(VENV)/has-peers
	$(VENV)/bin/python -m pytest

lint: $(VENV)/has-fastonmi $(VENV)/has-lint
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	PATH="$(VENV)/bin:$$PATH" cython-lint $(CYTHON_SOURCES)
	$(VENV)/bin/mypy
	$(VENV)/bin/python -m mypy.stubtest --ignore-disjoint-bases --ignore-missing-stub $(STUB_MODULES)

hooks: $(VENV)/has-lint
	$(VENV)/bin/pre-commit install

bench: $(BENCHMARK_PREREQUISITES)
	$(BENCHMARK_COMMAND)

bench-long: $(BENCHMARK_PREREQUISITES)
	$(BENCHMARK_COMMAND) --long

bench-compare: $(BENCHMARK_PREREQUISITES)
	$(VENV)/bin/python benchmarks/compare_revisions.py $(REVISION) $(if $(CASES),-k "$(CASES)")

docs: $(VENV)/has-fastonmi $(VENV)/has-docs
	$(VENV)/bin/sphinx-build --quiet --fail-on-warning --fresh-env docs site

$(PLATFORM_TARGETS): test-%: $(VENV)/has-fastonmi
	VENV="$(abspath $(VENV))" bash ci/platforms/$*.sh

clean:
	rm -rf $(VENV) build dist site src/*.egg-info
	find src -name '*.so' -delete

$(VENV)/has-pip:
	$(PYTHON) -m venv $(VENV)
	$(PIP) install 'pip>=25.1'
	touch $@

# The installation is editable, so a change to a Python source file requires no rebuild.
$(VENV)/has-editable-install: setup.py | $(VENV)/has-build
	$(PIP) install --no-build-isolation --editable .
	touch $@

# setuptools compiles only the extensions whose sources are newer than their binaries.
$(VENV)/has-fastonmi: $(EXTENSION_SOURCES) $(VENV)/has-editable-install
	$(VENV)/bin/python setup.py --quiet build_ext --build-lib src
	touch $@

$(VENV)/has-peers: pyproject.toml | $(VENV)/has-pip
	$(PIP) install --only-binary networkit,igraph --group peers || echo "Installing group peers failed; its tests will be skipped."
	touch $@

$(VENV)/has-competitors: pyproject.toml | $(VENV)/has-pip
	$(PIP) install --group competitors || echo "Installing group competitors failed; its benchmarks will be skipped."
	touch $@

$(VENV)/has-%: pyproject.toml | $(VENV)/has-pip
	$(PIP) install --group $*
	touch $@
