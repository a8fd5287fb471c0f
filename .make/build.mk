# The binary and the libraries.

VERSION := $(shell sed -n 's/.*define IMGPRE_VERSION "\(.*\)"/\1/p' include/imgpre.h)
SONAME := libimgpre.so.$(firstword $(subst ., ,$(VERSION)))

# `make install` installs what was built: a setting that it is not given is the last build's.
SETTINGS := CC CFLAGS CPPFLAGS LDFLAGS LDLIBS WITHOUT PKG_CONFIG PKG_CONFIG_PATH
ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(wildcard $(BUILD)/settings)),)
$(foreach name,$(SETTINGS),$(if $(filter default undefined,$(origin $(name))), \
	$(eval $(name) := $$(shell cat $(BUILD)/settings/$(name)))))
endif

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
OBJDUMP ?= $(shell $(CC) -print-prog-name=objdump)

quote = '$(subst ','\'',$(1))'

# giflib has a pkg-config file on few systems. Ours serves wherever its header is found.
GIFLIB_PATH := $(shell $(CC) $(CPPFLAGS) -E -include gif_lib.h -x c /dev/null > /dev/null 2>&1 && \
	echo .make/pkgconfig)
SEARCH_PATH = $(PKG_CONFIG_PATH)$(and $(PKG_CONFIG_PATH),$(GIFLIB_PATH),:)$(GIFLIB_PATH)
pkg_config = $(shell PKG_CONFIG_PATH=$(call quote,$(SEARCH_PATH)) $(PKG_CONFIG) $(1))

# pkg-config names. `make WITHOUT="libtiff-4 libisal"` leaves optional ones out.
REQUIRED := libjpeg libpng zlib libcjson
OPTIONAL := libisal libwebp libwebpmux libwebpdemux libtiff-4 libarchive kissfft-float \
	libutf8proc yajl expat libgif libavif libheif libjxl lcms2
FOUND := $(strip $(foreach name,$(REQUIRED) $(filter-out $(WITHOUT),$(OPTIONAL)), \
	$(call pkg_config,--exists $(name) 2>/dev/null && echo $(name))))

# $(call feature,MACRO,LIBRARIES) defines the macro if all the libraries were found.
feature = $(if $(filter-out $(FOUND),$(2)),,-D$(1))
FEATURES := $(call feature,HAVE_ISAL,libisal) \
	$(call feature,HAVE_WEBP,libwebp libwebpmux libwebpdemux) \
	$(call feature,HAVE_TIFF,libtiff-4) \
	$(call feature,HAVE_GIF,libgif) \
	$(call feature,HAVE_AVIF,libavif) \
	$(call feature,HAVE_HEIF,libheif) \
	$(call feature,HAVE_JXL,libjxl) \
	$(call feature,HAVE_LCMS,lcms2) \
	$(call feature,HAVE_ARCHIVE,libarchive) \
	$(call feature,HAVE_KISSFFT,kissfft-float) \
	$(call feature,HAVE_UTF8PROC,libutf8proc) \
	$(call feature,HAVE_YAJL,yajl) \
	$(call feature,HAVE_EXPAT,expat)

# Optional libraries are loaded at first use (src/base/library.h), by the soname that linking would
# have recorded. They are linked instead if the build is static, or one of them has no soname.
soname = $(shell sh .make/soname.sh $(OBJDUMP) $(CC) -Wl,--no-as-needed \
	$(call pkg_config,--libs $(1)) $(filter -L% -m% --sysroot%,$(CFLAGS) $(LDFLAGS)))
SONAMES := $(foreach name,$(filter $(OPTIONAL),$(FOUND)), \
	-DSONAME_$(subst -,_,$(name))=$(call soname,$(name)))
IS_LINKED := $(filter %= --static -static -static-pie,$(SONAMES) $(PKG_CONFIG) $(LDFLAGS))
FEATURES += $(if $(IS_LINKED),-DLINK_LIBRARIES,$(SONAMES))

DEPENDENCY_CFLAGS := $(patsubst -I%,-isystem %,$(if $(FOUND),$(call pkg_config,--cflags $(FOUND))))
ICONV := $(shell sh .make/iconv.sh $(CC) $(DEPENDENCY_CFLAGS) $(CPPFLAGS) $(LDFLAGS))
DEPENDENCY_LIBS := $(if $(FOUND),$(call pkg_config,--libs $(FOUND))) $(ICONV) -lm -ldl

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers
ALL_CPPFLAGS := -Iinclude -Isrc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64 \
	$(FEATURES) $(DEPENDENCY_CFLAGS) $(CPPFLAGS)
# The flags after CFLAGS keep the pixels exact, whatever the user's own flags say.
ALL_CFLAGS := -std=c11 $(WARNINGS) -fopenmp-simd -pthread -fPIC -fvisibility=hidden $(CFLAGS) \
	-fno-fast-math -ffp-contract=off -fno-math-errno
LINK = $(CC) $(ALL_CFLAGS) -Wl,--as-needed $(LDFLAGS)

MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
SIMD_FOLDER_x86_64 := kernels/x86
SIMD_FOLDER_aarch64 := kernels/arm
SIMD_FOLDER_arm64 := kernels/arm
AVX2_FLAGS := -mavx2 -mf16c
AVX512_FLAGS := -mavx512bw -mavx512vl -mavx512vbmi -mavx512vnni

objects_in = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $(patsubst %,src/%/*.c,$(1)))))
KERNEL_OBJECTS := $(call objects_in,base kernels $(SIMD_FOLDER_$(MACHINE)))
objects_below = $(call objects_in,$(1) $(addsuffix /*,$(1)) $(addsuffix /*/*,$(1)))
LIBRARY_OBJECTS := $(KERNEL_OBJECTS) \
	$(call objects_below,io tensor codecs engine steps chain items batch api)
JOB_OBJECTS := $(call objects_below,jobs)
CLI_OBJECTS := $(call objects_in,cli cli/commands)

.PHONY: all clean
all: $(BUILD)/imgpre $(BUILD)/libimgpre.a $(BUILD)/libimgpre.so

$(BUILD)/imgpre: $(CLI_OBJECTS) $(JOB_OBJECTS) $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS) $(LDLIBS)

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME) -o $@ $^ $(DEPENDENCY_LIBS) $(LDLIBS)

$(BUILD)/libimgpre.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# Link-time optimisation must end in machine code here, which gcc has to be told.
LTO_FLAGS = $(if $(filter -flto%,$(CFLAGS)), \
	-fPIC $(filter -flto% -fuse-ld=% -O% -m%,$(CFLAGS) $(LDFLAGS)) \
	$(if $(findstring clang,$(shell $(CC) --version)),,-flinker-output=nolto-rel))

# One object with its internal names made local, so that they cannot clash with a program's.
$(BUILD)/libimgpre.a: $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(CC) $(LTO_FLAGS) -r -nostdlib -o $(BUILD)/libimgpre.o $^
	@$(OBJCOPY) --localize-hidden $(BUILD)/libimgpre.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/libimgpre.o

# Portable kernels are plain loops, written for the vectoriser. Builds for debugging do without:
# under sanitizers, the unrolled median networks would take minutes to compile.
VECTORISE := $(if $(filter -O0 -Og -fsanitize=%,$(CFLAGS)),,-O3)
$(BUILD)/src/kernels/%.o: FOLDER_FLAGS := $(VECTORISE)
$(BUILD)/src/kernels/x86/%.o: FOLDER_FLAGS := $(VECTORISE) $(AVX2_FLAGS)
$(BUILD)/src/kernels/x86/%_avx512.o: FOLDER_FLAGS := $(VECTORISE) $(AVX2_FLAGS) $(AVX512_FLAGS)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(FOLDER_FLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when the compiler, its flags or the libraries change, which rebuilds everything.
FLAGS := $(call quote,$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) $(DEPENDENCY_LIBS) $(LDLIBS))
MISSING := $(strip $(if $(MACHINE),,$(CC)) $(if $(call pkg_config,--version 2>/dev/null),,$(PKG_CONFIG)) \
	$(filter-out $(FOUND),$(REQUIRED)))
.PHONY: always
$(BUILD)/flags: always
	@test -z "$(MISSING)" || { \
		echo "To build imgpre, this machine lacks: $(MISSING)."; \
		echo "'make setup' installs what is missing."; exit 1; } >&2
	@printf '%s\n' $(FLAGS) | cmp -s - $@ || { set -e; mkdir -p $(BUILD)/settings; \
		$(foreach name,$(SETTINGS),printf '%s\n' $(call quote,$($(name))) > $(BUILD)/settings/$(name);) \
		printf '%s\n' $(FLAGS) > $@; \
		for name in $(filter-out $(FOUND),$(OPTIONAL)); do \
			echo "note: building without the optional $$name"; done; }

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)
