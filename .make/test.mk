# Tests. tests/README.md says what each kind is for.

# The first Python that has what the tests import: a version manager may hide the system's.
PYTHON ?= $(firstword $(shell for python in python3 /usr/bin/python3; do \
	$$python -c 'import pytest, numpy, PIL' 2>/dev/null && echo $$python; done) python3)
PEERS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/imgpre/peers
PYTEST = IMGPRE_BUILD=$(abspath $(BUILD)) $(1) -m pytest -c tests/pytest.ini $(PYTEST_FLAGS)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
KERNEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kernel/*_test.c))

$(UNIT_TESTS): %: %.o $(BATCH_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(KERNEL_TESTS): %: %.o $(BUILD)/tests/kernel/harness.o $(KERNEL_OBJECTS)
	@$(LINK) -o $@ $^ -lm

.PHONY: test test-programs test-kernels test-arm parity
test-programs: all $(UNIT_TESTS) $(KERNEL_TESTS)

# pytest also runs the C programs, so that one closing line counts everything.
test: test-programs
	$(call PYTEST,$(PYTHON)) tests/test_c_programs.py tests/cli

test-kernels: $(KERNEL_TESTS)
	@set -e; for program in $^; do $(EMULATOR) $$program; done

# The kernels need no library but libc, so a bare cross compiler is enough.
test-arm:
	$(MAKE) test-kernels BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CFLAGS="-O2 -Werror" \
		REQUIRED= OPTIONAL= EMULATOR="qemu-aarch64 -L /usr/aarch64-linux-gnu"

parity: all peers
	$(call PYTEST,$(PEERS)/bin/python) tests/parity

.PHONY: peers
peers:
	@sh .make/conda-env.sh $(PEERS) tests/parity/peers.txt
