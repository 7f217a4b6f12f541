# One Check program for each of tests/unit, tests/system and tests/trials. ONLY=name runs one file's tests.
TEST_ENV = UNDERSTUDY_BUILD=$(abspath $(BUILD)) UNDERSTUDY_DATA=$(abspath $(DATA)) $(if $(ONLY),CK_RUN_SUITE=$(ONLY))
TEST_ENV += $(if $(filter tsan,$(VARIANT)),TSAN_OPTIONS="suppressions=$(abspath tests/tsan.supp) $$TSAN_OPTIONS")

# What tests and benchmarks link: shared helpers, the sample games, the C client and the server's code.
$(SUPPORT): $(call objects,tests/support) $(filter-out %/main.c.o,$(call objects,clients/sandbox clients/c))

$(BUILD)/test-unit: $(call objects,tests/unit)
$(BUILD)/test-system: $(call objects,tests/system)
$(BUILD)/test-trials: $(call objects,tests/trials)
$(BUILD)/test-unit $(BUILD)/test-system $(BUILD)/test-trials: $(BUILD)/obj/tests/main.c.o $(TEST_LIBS)
	@$(LINK) $(CHECK_LIBS)

test: test-unit test-system
test-unit test-system: test-%: $(BUILD)/test-% all
	@$(TEST_ENV) $<

# Long runs that measure behaviour, many of them on public levels.
trials: $(BUILD)/test-trials all
	@$(TEST_ENV) CK_TIMEOUT_MULTIPLIER=30 $<
