# The benchmark of whole bots in the sample games, and the seeds for fuzzing the brain reader.
BENCHES += $(BUILD)/bench-brains
$(BUILD)/bench-brains: $(BUILD)/obj/tests/bench/brains.c.o $(TEST_LIBS)
	@$(LINK)

FUZZ_SEEDS_brain = $(wildcard server/brains/*.yaml)
