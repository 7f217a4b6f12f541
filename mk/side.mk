# The side-view benchmark: preparing, routes and a platformer's tick.
BENCHES += $(BUILD)/bench-side
$(BUILD)/bench-side: $(BUILD)/obj/tests/bench/side.c.o $(TEST_LIBS)
	@$(LINK)
