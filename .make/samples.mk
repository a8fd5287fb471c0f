# The demo, and the pictures in samples/.

IMAGES ?= samples/images/photos
DEMO := $(BUILD)/demo

.PHONY: demo sample-images gallery

# Folders of the user's own need not be sorted into classes, and may hold bad files (status 3).
demo: $(BUILD)/imgpre
	$(BUILD)/imgpre tensorize --preset imagenet $(if $(filter file,$(origin IMAGES)),--labels dirs )"$(IMAGES)" -o $(DEMO)/val.npy || test $$? = 3
	$(BUILD)/imgpre untensorize --numbered --sample 20 $(DEMO)/val.npy -o $(DEMO)/crops/
	$(BUILD)/imgpre info $(DEMO)/val.npy
	@echo "Load $(DEMO)/val.npy with numpy.load; $(DEMO)/crops shows what a model would see."

sample-images: peers
	$(PEERS)/bin/python samples/make_images.py

gallery: $(BUILD)/imgpre peers
	$(PEERS)/bin/python samples/gallery.py $(BUILD)/imgpre samples/gallery.jpg
