# The load generator, and the benchmarks of the wire and the daemon.
LOAD := $(BUILD)/understudy-load
PROGRAMS += $(LOAD)
INSTALLS += install-spread
.PHONY: install-spread

$(LOAD): $(call objects,clients/load clients/c) $(CORE)
	@$(LINK)
$(SUPPORT): $(BUILD)/obj/clients/load/load.c.o

install-spread: install-client
	install -m 644 clients/c/understudy_spread.h $(DESTDIR)$(PREFIX)/include

NET_BENCHES := $(addprefix $(BUILD)/bench-,wire round_trip capacity fairness)
BENCHES += $(NET_BENCHES)
$(NET_BENCHES): $(BUILD)/bench-%: $(BUILD)/obj/tests/bench/%.c.o $(SUPPORT) $(CORE)
	@$(LINK)

# Failing allocations needs a program with its own malloc, which takes glibc, and does not mix with TSan.
.PHONY: test-memory
ifeq ($(shell uname)$(filter tsan,$(VARIANT)),Linux)
test: test-memory
endif
$(BUILD)/test-memory: $(call objects,tests/memory) $(BUILD)/obj/tests/main.c.o $(SUPPORT) $(CORE)
	@$(LINK) $(CHECK_LIBS)
test-memory: $(BUILD)/test-memory $(SERVER)
	@$(TEST_ENV) CK_TIMEOUT_MULTIPLIER=30 $<
