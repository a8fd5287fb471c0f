# Tests. tests/README.md says what each kind is for.

# The first Python that has what the tests import: a version manager may hide the system's.
PYTHON ?= $(firstword $(shell for python in python3 /usr/bin/python3; do \
	$$python -c 'import pytest, numpy, PIL' 2>/dev/null && echo $$python; done) python3)
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/imgpre
PEERS ?= $(CACHE)/peers
STRICT_CFLAGS := -O2 -g -Werror

# $(call PYTEST,PYTHON,OPTIONS). With pytest-xdist, ON_ALL_CPUS spreads the tests over the CPUs.
PYTEST = IMGPRE_BUILD=$(abspath $(BUILD)) $(1) -m pytest -c tests/pytest.ini $(2) $(PYTEST_FLAGS)
ON_ALL_CPUS = $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && echo --numprocesses=auto)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
KERNEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kernel/*_test.c))

$(UNIT_TESTS): %: %.o $(JOB_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS) $(call pkg_config,--libs cmocka)

$(KERNEL_TESTS): %: %.o $(BUILD)/tests/kernel/harness.o $(KERNEL_OBJECTS)
	@$(LINK) -o $@ $^ -lm

TOOLS := $(BUILD)/tests/tools
WRAPPED := malloc calloc realloc posix_memalign free

$(TOOLS)/failing_imgpre: $(TOOLS)/failing_allocator.o $(CLI_OBJECTS) $(JOB_OBJECTS) \
		$(LIBRARY_OBJECTS)
	@$(LINK) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(DEPENDENCY_LIBS)

BARE_DECODE := $(BUILD)/tests/bench/bare_decode
EMPTY_PROGRAM := $(BUILD)/tests/bench/empty
BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(TOOLS)/peak_memory $(BENCH_PROGRAMS): %: %.o
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS)

$(filter-out $(BARE_DECODE) $(EMPTY_PROGRAM),$(BENCH_PROGRAMS)): $(JOB_OBJECTS) $(LIBRARY_OBJECTS)

.PHONY: test test-programs test-kernels test-arm sanitize sanitize-threads parity bench
test-programs: all $(UNIT_TESTS) $(KERNEL_TESTS) $(TOOLS)/failing_imgpre $(TOOLS)/peak_memory

# pytest also runs the C programs, so that one closing line counts everything.
test: test-programs
	$(call PYTEST,$(PYTHON),$(ON_ALL_CPUS)) tests/test_c_programs.py tests/cli tests/python

test-kernels: $(KERNEL_TESTS)
	@set -e; for program in $^; do $(EMULATOR) $$program; done

# The kernels need no library but libc, so a bare cross compiler is enough.
test-arm:
	$(MAKE) test-kernels BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CFLAGS="-O2 -Werror" \
		REQUIRED= OPTIONAL= EMULATOR="qemu-aarch64 -L /usr/aarch64-linux-gnu"

# With its messages, UBSan doubles the time that each of many thousand processes takes to start, so
# it traps instead, and ASan prints the stack. `make sanitize UBSAN_TRAP=` brings the messages back.
UBSAN_TRAP ?= -fsanitize-undefined-trap-on-error
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all $(UBSAN_TRAP)

# A finding must not pass for one of imgpre's own exit statuses.
sanitize:
	IMGPRE_SANITIZED=1 ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:handle_sigill=1 \
		UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		$(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS="-O1 -g $(SANITIZERS)"

# The tests that speak of threads, and those of the jobs that run the loop. Whole folders of photos
# would take minutes there, and meet no thread that the small files do not.
THREAD_TESTS := thread or parallel or layout or loader or tile or test_inputs or test_outputs or \
	test_tensorize or test_untensorize or test_pack or test_stats or test_check or test_faults or \
	jpeg_fast

# ThreadSanitizer before gcc 14 cannot start where addresses are as random as Linux now makes them.
sanitize-threads:
	IMGPRE_SANITIZED=1 \
		TSAN_OPTIONS=exitcode=99:halt_on_error=1:atexit_sleep_ms=0:allocator_may_return_null=1 \
		$(shell setarch -R true 2>/dev/null && echo setarch -R) \
		$(MAKE) test BUILD=$(BUILD)/threads CFLAGS="-O1 -g -fsanitize=thread" \
		PYTEST_FLAGS="-k '($(THREAD_TESTS)) and not real_photos and not the_photos' \
		$(PYTEST_FLAGS)"

# IMAGES=dir takes other photos, and ONLY=word only the rows that mention it.
bench: all peers $(TOOLS)/peak_memory $(BENCH_PROGRAMS)
	IMGPRE_BUILD=$(abspath $(BUILD)) IMGPRE_LIBRARY=$(abspath $(BUILD))/$(SONAME) \
		PYTHONPATH=tests:src/python:samples/pytorch $(PEERS)/bin/python tests/bench/bench.py \
		$(if $(filter file,$(origin IMAGES)),,--photos "$(IMAGES)") --only "$(ONLY)"

parity: all peers
	$(call PYTEST,$(PEERS)/bin/python) tests/parity

.PHONY: peers
peers:
	@sh .make/conda-env.sh $(PEERS) tests/parity/peers.txt
