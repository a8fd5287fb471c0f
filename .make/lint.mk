# Linters and type checks. `make lint-c FILES="src/a.c src/a.h"` checks only those files.

FILES ?= $(shell find include samples src tests -name '*.[ch]' -o -name '*.cc' 2>/dev/null | sort)
SHELL_FILES = $(shell find .ci .make samples tests -name '*.sh' -o -name '*.sbatch') .ci/run
PYTHON_FOLDERS := $(sort $(dir $(wildcard src/python/*.py src/python/*/*.py samples/*.py \
	samples/*/*.py)))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))

.PHONY: lint lint-c lint-format lint-layers lint-manual lint-types lint-python lint-shell format \
	$(TIDY_TARGETS)
lint: lint-layers lint-manual lint-shell lint-python lint-c lint-types

lint-c: lint-format $(TIDY_TARGETS)

# clang-format leaves a long initialiser as it finds it.
lint-format:
	@clang-format --dry-run --Werror $(FILES)
	@awk 'length > 100 { print FILENAME ":" FNR ": over 100 columns"; failed = 1 } \
		END { exit failed }' $(FILES)

tidy/src/kernels/x86/%: TIDY_FLAGS := --target=x86_64-linux-gnu $(AVX2_FLAGS) $(AVX512_FLAGS)
tidy/src/kernels/arm/%: TIDY_FLAGS := --target=aarch64-linux-gnu -nostdlibinc \
	-isystem /usr/aarch64-linux-gnu/include
$(TIDY_TARGETS): tidy/%:
	@sh .make/tidy.sh $(CACHE)/tidy $* -std=c11 -fopenmp-simd $(WARNINGS) $(TIDY_FLAGS) \
		$(ALL_CPPFLAGS) -fno-caret-diagnostics

lint-layers:
	sh .make/layers.sh src

# Whether other projects' pages are installed here says nothing about ours. A heading's word that
# is also a macro, such as In or An, is swallowed without a warning.
lint-manual:
	cd man && mandoc -Tlint $(MAN_PAGES) 2>&1 | awk ' \
		/outdated mandoc.db/ || /referenced manual not found/ && !/Xr (lib)?imgpre/ { next } \
		{ print; failed = 1 } END { exit failed }'
	@cd man && for page in $(MAN_PAGES); do \
		sed -n 's/^\.Ss //p' $$page | while read -r heading; do \
			mandoc -Tmarkdown $$page | grep -qxF "## $$heading" || \
			{ echo "$$page: '$$heading' does not render as written"; exit 1; }; done || exit; done

# clang-tidy reports clang's warnings. Many of gcc's come from its optimiser, so it must build.
lint-types:
	$(MAKE) all BUILD=$(BUILD)/gcc CC=gcc CFLAGS="$(STRICT_CFLAGS)"
	$(MAKE) all BUILD=$(BUILD)/minimal CC=gcc CFLAGS="$(STRICT_CFLAGS)" OPTIONAL=

# mypy takes one folder at a time, or samples/tensorflow would pass for TensorFlow itself.
lint-python: peers
	$(PEERS)/bin/ruff check .
	$(PEERS)/bin/ruff format --check .
	set -e; for folder in $(PYTHON_FOLDERS); do \
		MYPYPATH=src/python $(PEERS)/bin/mypy --strict --ignore-missing-imports \
			--cache-dir $(BUILD)/mypy $$folder*.py; done

lint-shell:
	shellcheck $(SHELL_FILES)

format:
	clang-format -i $(FILES)
