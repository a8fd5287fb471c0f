# What is generated from the parameter tables: the manual's reference, and the completions.

DESCRIBE := $(BUILD)/describe
COMPLETIONS := $(addprefix $(BUILD)/completions/,imgpre.bash imgpre.zsh imgpre.fish)

$(DESCRIBE): $(call objects_in,cli/describe) $(filter-out %/main.o,$(CLI_OBJECTS)) $(JOB_OBJECTS) \
		$(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(DEPENDENCY_LIBS) $(LDLIBS)

$(COMPLETIONS): $(BUILD)/completions/imgpre.%: $(DESCRIBE)
	@mkdir -p $(@D)
	@$(DESCRIBE) $* > $@

$(BUILD)/imgpre.1: man/imgpre.1 $(DESCRIBE)
	@awk -v describe=$(DESCRIBE) ' \
		$$2 == "end" && $$1 == ".\\\"" { generated = 0 } \
		!generated { print } \
		$$2 == "generated" && $$1 == ".\\\"" { \
			fflush(); generated = 1; if (system(describe " " $$3)) exit 1 }' $< > $@

.PHONY: manual
manual: $(BUILD)/imgpre.1
	cp $< man/imgpre.1

test-programs: $(BUILD)/imgpre.1 $(COMPLETIONS)
