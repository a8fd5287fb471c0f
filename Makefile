# make            builds build/imgpre and the libraries; installs nothing
# make setup GOAL installs the system packages that GOAL needs and that are missing, then makes it
# make demo       runs the main job on the samples, or on IMAGES=dir
# make test       and: lint, sanitize, parity, bench, fuzz (see tests/README.md)
# make install    honours PREFIX and DESTDIR; and: uninstall, dist, deb
# make wheel      packs the Python package, with the library inside

BUILD ?= build

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# Libraries are looked up while make reads this file, so the other goals need a fresh make.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 1))
.PHONY: $(MAKECMDGOALS)
setup:
	@sh .make/setup.sh $(LATER_GOALS)
	@set -e; for goal in $(LATER_GOALS); do $(MAKE) --no-print-directory $(JOBS) $$goal; done
$(LATER_GOALS): setup
	@:

else

.DELETE_ON_ERROR:
.SUFFIXES:
# The others use the variables of these.
FIRST := .make/build.mk .make/test.mk .make/manual.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard .make/*.mk)))

endif
