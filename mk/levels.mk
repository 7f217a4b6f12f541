# The level readers' and the mesh navigation's benchmarks, and their fuzz seeds.
FUZZ_SEEDS_level_file = $(wildcard tests/levels/*.* tests/levels/world/* tests/fuzz/level_wire/*)

BENCHES += $(BUILD)/bench-levels $(BUILD)/bench-meshes
$(BUILD)/bench-levels: $(BUILD)/obj/tests/bench/levels.c.o $(TEST_LIBS)
	@$(LINK)
$(BUILD)/bench-meshes: $(patsubst %,$(BUILD)/obj/tests/bench/%.o,meshes.c detour_mesh.cpp detour_crowd.cpp detour_grid.cpp) $(TEST_LIBS)
	@$(LINK) -lDetourCrowd
