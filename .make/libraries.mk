# Builds against the oldest and the newest libraries that imgpre supports, which come from
# conda-forge. Each must be free of warnings, and pass the tests of what those libraries do.

ENVIRONMENTS := oldest-jpeg oldest newest newest-avif
LIBRARY_TESTS := $(wildcard $(patsubst %,tests/cli/test_*%*.py,jpeg png tiff webp gif avif jxl srgb \
	odd_files archive text_files annotations))

# $(call test_against,NAME,ENVIRONMENT...,MAKE ARGUMENTS). The first environment has precedence.
define test_against
+$(MAKE) test-against BUILD=$(BUILD)/$(1) CFLAGS="$(STRICT_CFLAGS)" $(3) \
	PKG_CONFIG_PATH=$(subst $() ,:,$(2:%=$(CACHE)/%/lib/pkgconfig)) \
	LDFLAGS="$(foreach name,$(2),-Wl,-rpath,$(CACHE)/$(name)/lib) $(SYSTEM_LIBRARIES)"
endef

.PHONY: test-oldest test-newest test-against library-environments
test-install: test-oldest test-newest

# This libtiff decodes JPEG with IJG's library, which rounds YCbCr otherwise than Pillow's does.
test-oldest: library-environments
	$(call test_against,oldest,oldest-jpeg oldest,LEFT_OUT="-k 'not YCbCr-jpeg'")

# conda-forge has no cJSON or KISS FFT, and its compiler does not look for the system's.
test-newest: SYSTEM_LIBRARIES = -L$(CACHE)/newest/lib -L$(call pkg_config,--variable=libdir libcjson)
test-newest: NEWEST_CC = $(shell command -v ccache) $(CACHE)/newest/bin/$(MACHINE)-conda-linux-gnu-gcc
test-newest: library-environments
	$(call test_against,newest,newest newest-avif,CC="$(strip $(NEWEST_CC))")

test-against: all $(TOOLS)/peak_memory
	$(BUILD)/imgpre --version | grep -F "libjpeg-turbo $(call pkg_config,--modversion libjpeg)" | \
		grep -F "libtiff $(call pkg_config,--modversion libtiff-4)"
	$(call PYTEST,$(PYTHON),$(LEFT_OUT)) $(LIBRARY_TESTS)

library-environments:
	@set -e; for name in $(ENVIRONMENTS); do \
		sh .make/conda-env.sh $(CACHE)/$$name tests/install/libraries/$$name.txt; done
