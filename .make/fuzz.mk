# libFuzzer targets, under ASan and UBSan. `make fuzz` runs each for FUZZ_SECONDS, and
# `make fuzz-png` one. Each keeps its corpus, log and failing inputs in $(BUILD)/fuzz/NAME.

FUZZ_SECONDS ?= 3
# 0 picks a new one each time.
FUZZ_SEED ?= 0
FUZZ_BUILD := $(abspath $(BUILD))/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all
FUZZ_FLAGS ?= -max_len=16384 -timeout=25

# Targets that share a driver in tests/fuzz differ only in their seeds.
FUZZ_IMAGES := avif bmp gif heic jpeg jxl npy-image png pnm tiff webp
FUZZ_TENSORS := npy safetensors
FUZZ_ANNOTATIONS := coco voc yolo
FUZZ_TARGETS := $(addprefix fuzz-,archive chain exif fast-jpeg labels mask_map stored stream tables \
	$(FUZZ_IMAGES) $(FUZZ_TENSORS) $(FUZZ_ANNOTATIONS))
fuzz_driver = $(or $(if $(filter $(1),$(FUZZ_IMAGES)),image),$(if $(filter $(1),$(FUZZ_TENSORS)),tensor),$(if \
	$(filter $(1),$(FUZZ_ANNOTATIONS)),annotations),$(1))

FUZZ_DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))

$(FUZZ_DRIVERS): %: %.o $(BUILD)/tests/fuzz/fuzz.o $(JOB_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(DEPENDENCY_LIBS)

.PHONY: fuzz fuzz-drivers fuzz-setup $(FUZZ_TARGETS)
fuzz: $(FUZZ_TARGETS)

fuzz-drivers: $(FUZZ_DRIVERS)

fuzz-setup: $(BUILD)/imgpre
	$(MAKE) fuzz-drivers BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ_CFLAGS)"
	IMGPRE_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) tests/fuzz/seeds.py $(FUZZ_BUILD)

$(FUZZ_TARGETS): export FUZZ_FORMATS = $(if $(filter pnm,$*),pnm pam pfm,$*)
$(FUZZ_TARGETS): fuzz-%: fuzz-setup
	@mkdir -p $(FUZZ_BUILD)/$*/corpus $(FUZZ_BUILD)/$*/scratch
	@cd $(FUZZ_BUILD)/$*/scratch && $(FUZZ_BUILD)/tests/fuzz/$(call fuzz_driver,$*)_fuzz \
		-max_total_time=$(FUZZ_SECONDS) -seed=$(FUZZ_SEED) \
		-artifact_prefix=$(FUZZ_BUILD)/$*/ $(FUZZ_FLAGS) \
		$(FUZZ_BUILD)/$*/corpus $(FUZZ_BUILD)/$*/seeds < /dev/null 2> ../log || \
		{ tail -n 80 ../log >&2; exit 1; }
	@echo "  FUZZ  $*: $$(tail -n 1 $(FUZZ_BUILD)/$*/log)"

# No target runs a median, whose unrolled sorting networks take minutes to instrument.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(patsubst %.c,$(BUILD)/%.o,$(wildcard src/kernels/median*.c src/kernels/*/median*.c)): \
	ALL_CFLAGS += -fno-sanitize=all
endif
