# make            builds build/imgpre and the libraries; installs nothing
# make setup      installs the system packages that are missing
# make demo       runs the main job on the samples, or on IMAGES=dir
# make test       and: lint, sanitize, parity, bench, fuzz (see tests/README.md)
# make install    honours PREFIX and DESTDIR

BUILD ?= build

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# Libraries are looked up while make reads this file, so the other goals need a fresh make.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
setup:
	@sh .make/setup.sh $(LATER_GOALS)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory $(LATER_GOALS))
$(LATER_GOALS): setup
	@:

else

.DELETE_ON_ERROR:
.SUFFIXES:
include .make/build.mk
include .make/test.mk
include $(filter-out .make/build.mk .make/test.mk,$(wildcard .make/*.mk))

endif
