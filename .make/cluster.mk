# The scripts of samples/cluster on real schedulers. Slurm needs root.

.PHONY: test-cluster
test-cluster: all
	$(call PYTEST,$(PYTHON)) tests/cluster
