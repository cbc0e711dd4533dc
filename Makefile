# The project's entry points; `make help` lists them. CMake does the building.
# Each target first installs the Debian packages that it lacks.

PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

export ALLOT_BUILD := $(CURDIR)/build/$(PRESET)

# Debian's interpreter, which has Debian's pytest. Another python3 may come first on PATH.
PYTEST := /usr/bin/python3 -m pytest

# $(call configure,ON or OFF): with the unit tests or without. Switching recompiles nothing.
configure = cmake --preset $(PRESET) --log-level=WARNING -DALLOT_TESTS=$(1) $(CMAKE_FLAGS) >/dev/null
compile = cmake --build --preset $(PRESET) --parallel $(JOBS)
lint = scripts/lint --jobs $(JOBS)
# lintian's complaints about a maintainer who has not set DEBEMAIL.
about_the_builder := bogus-mail-host,bogus-mail-host-in-debian-changelog,root-in-contact

.PHONY: help demo install package test-packages test-fresh test lint format test-slurm test-slurm-newest test-clients test-cgroup2 test-systemd test-asan test-tsan \
	fuzz test-limits soak record-slurm bench bench-large bench-core bench-answers bench-why bench-rules bench-dashboard bench-history clean programs everything suites
.PHONY: test-simulation test-planted simulation
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile
	@echo "Variables: PRESET=$(PRESET) JOBS=$(JOBS) PREFIX=$(PREFIX) DESTDIR CMAKE_FLAGS"

demo: programs ## Build, and run a few jobs on a throw-away cluster
	@scripts/demo

install: programs ## Build, and install into PREFIX/bin, libexec, share and lib/systemd
	@cmake --install "$$ALLOT_BUILD" --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: programs ## Build Debian packages and a relocatable tarball, into build/release/packages
	@scripts/install-packages package
	@packaging/deb
	@packaging/tarball

# The tests mostly wait, so the linters use that time, at the lowest priority.
test: ## Build, and run the unit, end-to-end and differential tests, the formatter and the linters
	@scripts/install-packages build test slurm format lint
	@$(MAKE) everything
	@nice -n 19 $(lint) >"$$ALLOT_BUILD/lint.log" 2>&1 & linters=$$!; \
	  trap 'kill $$linters; exit 1' INT TERM; \
	  $(MAKE) suites; tests=$$?; \
	  echo "Waiting for the formatter and the linters."; wait $$linters; style=$$?; \
	  cat "$$ALLOT_BUILD/lint.log"; [ $$tests = 0 ] && [ $$style = 0 ]

lint: ## Check the format and style of every file
	@scripts/install-packages build test format lint
	@$(call configure,ON)
	@$(lint)

format: ## Reformat every C++, Python and TypeScript file
	@scripts/install-packages format
	@scripts/lint --format

test-slurm: programs ## Run the answers, the export and the import on a private, real Slurm (needs root)
	@scripts/install-packages test slurm
	@$(PYTEST) -q tests/slurm

test-slurm-newest: programs ## The same on the Slurm of Debian testing, in a chroot (needs root)
	@scripts/install-packages chroot
	@tests/slurm/in-debian testing

test-clients: programs ## Run submitit, Dask, Snakemake, GNU parallel and MPI on allot
	@tests/clients/setup
	@tests/clients/run

test-limits: everything ## Try every stated limit, also those that are too dear for `make test` (needs 8 GiB)
	@for part in core mpi; do ALLOT_TEST_DEAR_LIMITS=1 prlimit --data=$$((7 << 30)) --cpu=600 \
	  "$$ALLOT_BUILD/tests/unit/$${part}_test" --gtest_filter='*Limit*' || exit; done
	@ALLOT_TEST_DEAR_LIMITS=1 $(PYTEST) -q tests/faults/test_limits.py

soak: programs ## Run a week of work on a stepped clock, and check that nothing grows
	@scripts/install-packages test
	@$(PYTEST) -qs tests/faults/soak.py

test-packages: package ## Install each package in a minimal Debian 12, and run jobs there (needs root)
	@scripts/install-packages chroot lintian
	@tests/packages/run
	@lintian --allow-root --fail-on error,warning --suppress-tags $(about_the_builder) "$$ALLOT_BUILD"/packages/*.deb

test-fresh: ## Run make demo and make test from a clone of HEAD in a minimal Debian 12 (needs root)
	@scripts/install-packages chroot
	@tests/packages/fresh $(FRESH_FLAGS)

test-cgroup2: everything ## Run the cgroup tests on real cgroup v2, in QEMU
	@scripts/install-packages qemu
	@tests/qemu/run

test-systemd: everything ## Run the systemd units under real systemd, in QEMU
	@scripts/install-packages qemu
	@tests/qemu/run --systemd

test-simulation: simulation ## Simulate faults with 10,000 seeds, or SEEDS of them
	@"$$ALLOT_BUILD/bench/simulation" --seeds $(or $(SEEDS),10000) --sweeps 20 --jobs $(JOBS)

test-planted: simulation ## Show that the simulation catches bugs that are planted in a copy of the source
	@tests/simulation/plant --jobs $(JOBS)

test-asan: ## Run the tests under the address and undefined-behaviour sanitizers
	@scripts/install-packages sanitizers
	@scripts/with-sanitizer-reports build/asan $(MAKE) PRESET=asan everything suites

test-tsan: ## Run the tests under the thread sanitizer
	@scripts/install-packages sanitizers
	@scripts/with-sanitizer-reports build/tsan $(MAKE) PRESET=tsan everything suites

fuzz: ## Fuzz each parser, or the TARGETS, for SECONDS
	@scripts/install-packages build test sanitizers
	@cmake --preset asan --log-level=WARNING >/dev/null && cmake --build --preset asan --parallel $(JOBS) --target fuzzer
	@ALLOT_BUILD=build/asan tests/fuzz/run --jobs $(JOBS) $(if $(SECONDS),--seconds $(SECONDS)) $(TARGETS)

record-slurm: ## Record Slurm's answers to the differential cases again (needs root)
	@scripts/install-packages slurm
	@tests/differential/record

bench: programs ## Measure allot against tuned Slurm (needs root and an idle machine)
	@scripts/install-packages slurm
	@$(compile) --target stand-in-agents
	@bench/compare $(BENCH_FLAGS); compared=$$?; $(if $(BENCH_FLAGS),,bench/load &&) exit $$compared

bench-large: programs ## The same with ten times the jobs: 10,000 in the array, and 100,000 in the queue
	@scripts/install-packages slurm
	@bench/compare --scale 10 --seconds 900 array sacct queue

bench-core: programs ## Measure the core alone, with up to a million waiting jobs (needs 4 GiB)
	@$(compile) --target core-scale
	@"$$ALLOT_BUILD/bench/core-scale" $(BENCH_FLAGS)

bench-answers: programs ## Time why and doctor; with TRACE=FILE, also replay fit on that log
	@bench/answers $(BENCH_FLAGS)
	@$(if $(TRACE),$(compile) --target fit-replay && "$$ALLOT_BUILD/bench/fit-replay" "$(TRACE)")

bench-why: programs ## Time why on a real Slurm with 10,000 jobs (needs root)
	@scripts/install-packages slurm
	@bench/why-on-slurm $(BENCH_FLAGS)

bench-rules: programs ## Measure what a private /tmp and the login guard cost (needs root)
	@bench/private-tmp; tmp=$$?; bench/guard && exit $$tmp

bench-dashboard: programs ## Time the dashboard's pages with 1,000 nodes and 100,000 jobs, and what ten dashboards cost
	@$(compile) --target submit-many
	@bench/dashboard $(BENCH_FLAGS)

bench-history: programs ## Time sacct, a restart and the job rate with a million jobs in the history (needs 4 GiB of disk)
	@$(compile) --target fill-history
	@bench/history $(BENCH_FLAGS)

clean: ## Remove every build
	rm -rf build

# Steps of the targets above

programs:
	@scripts/install-packages build
	@$(call configure,OFF)
	@$(compile)

everything:
	@scripts/install-packages build test
	@$(call configure,ON)
	@$(compile)

simulation:
	@scripts/install-packages build test
	@$(call configure,ON)
	@$(compile) --target simulation

# A failed test must not hide what the others have to say. Those on Slurm mostly wait, and so run alongside.
suites:
	@$(PYTEST) -q tests/slurm >"$$ALLOT_BUILD/slurm.log" 2>&1 & on_slurm=$$!; \
	  ctest --preset $(PRESET) --no-tests=error; unit=$$?; $(PYTEST) -q; own=$$?; \
	  wait $$on_slurm; slurm=$$?; cat "$$ALLOT_BUILD/slurm.log"; [ $$unit$$own$$slurm = 000 ]
