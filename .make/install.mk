# Installing and packaging.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install
LDCONFIG ?= ldconfig

HEADERS := $(notdir $(wildcard include/*.h))
MAN_PAGES := $(notdir $(wildcard man/*.[1357]))
SHARED_FILE := libimgpre.so.$(VERSION)
PC_FILE = "$(DESTDIR)$(PKGCONFIGDIR)/imgpre.pc"

# The completions come from a program of the build, which a cross compiler's cannot run here.
IS_CROSS := $(and $(MAKE_HOST),$(if $(filter $(MACHINE)-%,$(MAKE_HOST)),,yes))

# $(call put,MODE,FILE,DESTINATION)
put = $(INSTALL) -D -m $(1) $(2) "$(DESTDIR)$(3)"
# For a file in $(MAN_PAGES) that the shell holds in $page.
PAGE_DESTINATION = $(MANDIR)/man$${page\#\#*.}/$$page
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then $(LDCONFIG) || true; fi

.PHONY: install uninstall dist deb

# After `make` or `make demo`, `sudo make install` must find nothing left to build as root.
all: $(if $(IS_CROSS),,$(COMPLETIONS))
demo: all

LINKED_LIBS = $(if $(IS_LINKED),$(DEPENDENCY_LIBS),$(call pkg_config,--libs $(REQUIRED)) $(ICONV) -lm -ldl)

# imgpre.pc names the libraries that this build linked. With Requires.private, pkg-config would
# demand their development files from everyone, and for --static those of their dependencies too.
# For wholly static programs, build with PKG_CONFIG="pkg-config --static".
install: all
	$(call put,755,$(BUILD)/imgpre,$(BINDIR)/imgpre)
	$(call put,644,$(BUILD)/libimgpre.a,$(LIBDIR)/libimgpre.a)
	$(call put,755,$(BUILD)/$(SONAME),$(LIBDIR)/$(SHARED_FILE))
	ln -sf $(SHARED_FILE) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libimgpre.so"
	set -e; for header in $(HEADERS); do \
		$(call put,644,include/$$header,$(INCLUDEDIR)/$$header); done
	set -e; for page in $(MAN_PAGES); do $(call put,644,man/$$page,$(PAGE_DESTINATION)); done
ifeq ($(IS_CROSS),)
	$(call put,644,$(BUILD)/completions/imgpre.bash,$(BASHDIR)/imgpre)
	$(call put,644,$(BUILD)/completions/imgpre.zsh,$(ZSHDIR)/_imgpre)
	$(call put,644,$(BUILD)/completions/imgpre.fish,$(FISHDIR)/imgpre.fish)
else
	@echo "note: a cross build installs no shell completions"
endif
	$(call put,644,/dev/null,$(PKGCONFIGDIR)/imgpre.pc)
	@printf '%s\n' > $(PC_FILE) \
		'prefix=$(PREFIX)' \
		'libdir=$(subst $(PREFIX)/,$${prefix}/,$(LIBDIR))' \
		'includedir=$(subst $(PREFIX)/,$${prefix}/,$(INCLUDEDIR))' \
		'' \
		'Name: imgpre' \
		'Description: Image preprocessing and tensor operators' \
		'Version: $(VERSION)' \
		'Cflags: -I$${includedir}' \
		'Libs: -L$${libdir} -limgpre' \
		'Libs.private: $(LINKED_LIBS) $(LDLIBS) -pthread'
	@$(REFRESH_LOADER)

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/imgpre" $(PC_FILE)
	for file in libimgpre.a libimgpre.so $(SONAME) $(SHARED_FILE); do \
		rm -f "$(DESTDIR)$(LIBDIR)/$$file" || exit; done
	for header in $(HEADERS); do rm -f "$(DESTDIR)$(INCLUDEDIR)/$$header" || exit; done
	for page in $(MAN_PAGES); do rm -f "$(DESTDIR)$(PAGE_DESTINATION)" || exit; done
	rm -f "$(DESTDIR)$(BASHDIR)/imgpre" "$(DESTDIR)$(ZSHDIR)/_imgpre" \
		"$(DESTDIR)$(FISHDIR)/imgpre.fish"
	@$(REFRESH_LOADER)

TARBALL := $(BUILD)/imgpre-$(VERSION).tar.gz
SOURCE_DATE = $(or $(SOURCE_DATE_EPOCH),$(shell \
	test -e .git && git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s))

dist:
	@mkdir -p $(BUILD)
	SOURCE_DATE_EPOCH=$(SOURCE_DATE) sh .make/dist.sh $(TARBALL)

DEB_ROOT := $(abspath $(BUILD))/deb/debian/imgpre

deb: all
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) install DESTDIR="$(DEB_ROOT)" PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	$(CC) -shared -nostdlib -Wl,--no-as-needed $(LDFLAGS) -o $(BUILD)/deb/loaded.so $(DEPENDENCY_LIBS)
	SOURCE_DATE_EPOCH=$(SOURCE_DATE) sh .make/deb.sh $(BUILD)/deb $(VERSION)

.PHONY: test-install test-bare
test-install:
	$(call PYTEST,$(PYTHON)) tests/install

# Needs root. Each of BARE_GOALS gets a fresh system, in which it runs `make setup GOAL`.
BARE_GOALS ?= demo test
BARE_SYSTEM ?= $(BUILD)/bare-system.tar

$(BARE_SYSTEM):
	@mkdir -p $(@D)
	sh tests/install/bare-system.sh $@

test-bare: dist $(BARE_SYSTEM)
	set -e; for goal in $(BARE_GOALS); do sh tests/install/bare-run.sh $(BARE_SYSTEM) $(TARBALL) \
		make setup $$goal $(if $(PYTEST_FLAGS),PYTEST_FLAGS=$(call quote,$(PYTEST_FLAGS))); done
