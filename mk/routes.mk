# The route benchmarks. OMPL and its headers are needed by bench-routes alone.
OMPL_FLAGS = $(addprefix -isystem ,$(wildcard /usr/include/ompl-* /usr/include/eigen3))
$(BUILD)/obj/tests/bench/ompl_peer.cpp.o: CXXFLAGS += $(OMPL_FLAGS)
$(BUILD)/lint/tests/bench/ompl_peer.cpp.ok: LINT_FLAGS += $(OMPL_FLAGS)

BENCHES += $(BUILD)/bench-routes
$(BUILD)/bench-routes: $(patsubst %,$(BUILD)/obj/tests/bench/%.o,routes.c detour_grid.cpp detour_peer.cpp ompl_peer.cpp) $(SUPPORT) $(CORE)
	@$(LINK) -lompl

BENCHES += $(BUILD)/bench-space
$(BUILD)/bench-space: $(BUILD)/obj/tests/bench/space.c.o $(SUPPORT) $(CORE)
	@$(LINK)
