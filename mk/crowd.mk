# Benchmarks of whole bots: beside DetourCrowd, and as a match grows.
BENCHES += $(BUILD)/bench-crowd $(BUILD)/bench-scale
$(BUILD)/bench-crowd: $(patsubst %,$(BUILD)/obj/tests/bench/%.o,crowd.c detour_crowd.cpp detour_grid.cpp) $(TEST_LIBS)
	@$(LINK) -lDetourCrowd
$(BUILD)/bench-scale: $(BUILD)/obj/tests/bench/scale.c.o $(TEST_LIBS)
	@$(LINK)
