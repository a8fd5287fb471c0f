# The Python package, with the library inside.

.PHONY: wheel
wheel: $(BUILD)/$(SONAME)
	@rm -f $(BUILD)/*.whl
	@mkdir -p $(BUILD)/wheel
	@$(OBJCOPY) --strip-debug $< $(BUILD)/wheel/$(SONAME)
	@$(PYTHON) src/python/build_backend.py $(BUILD)/wheel/$(SONAME) $(VERSION) $(BUILD)
