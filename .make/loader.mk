# The programs that test the loader from C, and the peer that only its benchmark needs.

$(TOOLS)/run_loader: %: %.o $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS)

$(TOOLS)/failing_loader: $(TOOLS)/run_loader.o $(TOOLS)/failing_allocator.o $(LIBRARY_OBJECTS)
	@$(LINK) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(DEPENDENCY_LIBS)

test-programs: $(TOOLS)/run_loader $(TOOLS)/failing_loader

# DALI has an environment of its own, as it needs other libraries than the peers do. With `DALI=`
# its rows are left out, as they are where conda-forge has no build of it.
DALI ?= $(if $(filter x86_64,$(MACHINE)),$(CACHE)/dali)

.PHONY: dali-environment
dali-environment:
	@sh .make/conda-env.sh $(DALI) tests/bench/dali.txt

bench: export IMGPRE_DALI := $(DALI)
bench: $(if $(DALI),dali-environment)
