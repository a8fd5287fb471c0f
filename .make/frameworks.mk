# The TensorFlow ops. PyTorch's adapter needs no build, and `make parity` tests it.

TENSORFLOW ?= $(CACHE)/tensorflow
TENSORFLOW_PYTHON ?= $(TENSORFLOW)/bin/python
TENSORFLOW_OPS := $(BUILD)/tensorflow/imgpre_ops.so

.PHONY: tensorflow-ops test-tensorflow tensorflow-environment
tensorflow-ops: $(TENSORFLOW_OPS)

test-tensorflow: $(TENSORFLOW_OPS)
	$(call PYTEST,$(TENSORFLOW_PYTHON)) tests/frameworks

tensorflow-environment:
	@sh .make/conda-env.sh $(TENSORFLOW) tests/frameworks/tensorflow.txt

# Rewritten only when the TensorFlow in use changes.
$(BUILD)/tensorflow/flags: always \
		$(if $(filter $(TENSORFLOW)/%,$(TENSORFLOW_PYTHON)),tensorflow-environment)
	@mkdir -p $(@D)
	@TF_CPP_MIN_LOG_LEVEL=2 $(TENSORFLOW_PYTHON) samples/tensorflow/build_flags.py > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(TENSORFLOW_OPS): samples/tensorflow/imgpre_ops.cc $(wildcard include/*.h) \
		$(BUILD)/tensorflow/flags | $(BUILD)/libimgpre.so
	$(CXX) -O2 -Wall -fPIC -shared -Iinclude -o $@ $< @$(BUILD)/tensorflow/flags \
		-L$(BUILD) -limgpre -Wl,-rpath,'$$ORIGIN/..'
