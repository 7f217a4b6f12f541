# Benchmarks of whole bots (beside DetourCrowd, as a match grows, and through each transport) and of the commands.
PLAIN_BENCHES := $(addprefix $(BUILD)/bench-,scale transports commands)
BENCHES += $(BUILD)/bench-crowd $(PLAIN_BENCHES)
$(BUILD)/bench-crowd: $(patsubst %,$(BUILD)/obj/tests/bench/%.o,crowd.c detour_crowd.cpp detour_grid.cpp) $(TEST_LIBS)
	@$(LINK) -lDetourCrowd
$(PLAIN_BENCHES): $(BUILD)/bench-%: $(BUILD)/obj/tests/bench/%.c.o $(TEST_LIBS)
	@$(LINK)
