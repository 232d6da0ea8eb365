# make          builds build/emotopic
# make demo     installs missing Debian packages, builds, and audits the sample corpus
# make test     installs missing Debian packages, builds, and runs the tests
# make lint     checks the layout of all code, and lints it
# make fuzz     fuzzes each parser for SECONDS of CPU time, under sanitizers
# make bench    times every feature beside its peers; BENCH='--only audit' passes options
# make options  writes docs/options.md anew from the table of options
# make install  builds, and installs under PREFIX
# make deb      makes a Debian package in dist/
# make wheel    makes a self-contained Python wheel in dist/

SECONDS ?= 600
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

configure = cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
compile = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all demo test lint fuzz bench options install deb wheel packages clean

all:
	$(configure)
	$(compile) --target product

packages:
	@scripts/install-packages

demo: packages
	$(configure)
	$(compile) --target cli
	$(BUILD)/emotopic audit examples/events.csv -o out/demo

test: packages
	$(configure)
	$(compile)
	OMP_WAIT_POLICY=passive ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure \
	    --no-tests=error --timeout 300 $(CTEST_FLAGS)

lint:
	@scripts/install-packages git clang-format clang-tidy libomp-dev python3-venv
	$(configure)
	scripts/lint $(BUILD)

fuzz:
	@scripts/install-packages clang libclang-rt-dev libomp-dev llvm
	tests/fuzz/run $(SECONDS)

options: all
	$(BUILD)/cli/manual markdown >docs/options.md

bench: packages
	@scripts/install-packages python3-venv
	$(configure)
	$(compile) --target product bench_call bench_tokenize
	EMOTOPIC_BUILD=$(BUILD) "$$(scripts/python-env bench bench/requirements.txt)/bin/python" \
	    bench/speed.py $(BENCH)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb:
	@scripts/install-packages dpkg-dev file
	$(MAKE) all
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/package
	mkdir -p dist && mv $(BUILD)/package/*.deb dist

wheel:
	@scripts/install-packages python3-venv fonts-liberation2 liblapack3 libblas3
	"$$(scripts/python-env wheel scripts/wheel-requirements.txt)/bin/python" \
	    scripts/build_wheel.py dist

clean:
	rm -rf $(BUILD)
