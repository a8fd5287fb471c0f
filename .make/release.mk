# Holds this build to release 1.0, which is built from git's history.

RELEASE_COMMIT := d30d9e2333f4b2fa24f4bc7fd387da83588b09df
RELEASE := $(BUILD)/release-1.0

.PHONY: test-release
ifeq ($(shell git cat-file -t $(RELEASE_COMMIT) 2>/dev/null),commit)

test-release: all $(RELEASE)/built
	IMGPRE_RELEASE=$(abspath $(RELEASE)) IMGPRE_PEERS=$(abspath $(PEERS)) \
		$(call PYTEST,$(PYTHON)) tests/release

# Its results do not depend on the optimiser, which would take most of the time.
$(RELEASE)/built:
	rm -rf $(@D)
	mkdir -p $(@D)
	git archive $(RELEASE_COMMIT) | tar -x -C $(@D)
	$(MAKE) -s -C $(@D) all BUILD=build CFLAGS=-O0 > /dev/null
	touch $@

else

test-release:
	@echo "test-release: skipped, since git's history here lacks release 1.0"

endif
