# libFuzzer targets, one for each tests/fuzz/NAME.c, built by clang under ASan and UBSan.
#   make fuzz [ONLY=NAME] [FUZZ_SECONDS=600]   runs long, and keeps its corpus in build/fuzz/corpus
#   make fuzz-quick [ONLY=NAME]                a short run from a fixed seed, for CI
# A target starts from the files in tests/fuzz/NAME/ (put each finding there too) and those that a variable
# FUZZ_SEEDS_NAME lists. It uses tests/fuzz/NAME.dict if there is one. Findings land in build/fuzz/found.
FUZZ_SECONDS ?= 600
FUZZ_RUNS    ?= 1000
# Compared addresses and a clock would each make one quick run differ from the next.
REPEATABLE    = -seed=1 -runs=$(FUZZ_RUNS) -use_cmp=0 -use_memmem=0 -reload=0
FUZZ_TARGETS := $(or $(ONLY),$(basename $(notdir $(wildcard tests/fuzz/*.c))))
flags_fuzz    = $(flags_asan) -fsanitize=fuzzer-no-link -Wno-bitwise-instead-of-logical
.PHONY: fuzz fuzz-quick

ifneq ($(VARIANT),fuzz)
fuzz fuzz-quick:
	@$(MAKE) VARIANT=fuzz WERROR= CC='$(subst gcc,clang,$(patsubst cc,clang,$(CC)))' \
	    CXX='$(patsubst g++,clang++,$(CXX))' $@
else
$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.c.o $(SUPPORT) $(CORE)
	@$(LINK) -fsanitize=fuzzer

# $(1) is the target, $(2) its corpus folder and $(3) how long it runs.
define run_fuzzer
	@rm -rf $(BUILD)/seeds/$(1) && mkdir -p $(2) $(BUILD)/found $(BUILD)/seeds/$(1)
	@n=0; for seed in $(FUZZ_SEEDS_$(1)) $(wildcard tests/fuzz/$(1)/*); do \
	    n=$$((n + 1)); cp "$$seed" $(BUILD)/seeds/$(1)/$$n; done
	@FUZZ_SEED_FOLDER=$(BUILD)/seeds/$(1) $(BUILD)/fuzz-$(1) $(3) -timeout=30 -rss_limit_mb=4096 \
	    -artifact_prefix=$(BUILD)/found/$(1)- $(addprefix -dict=,$(wildcard tests/fuzz/$(1).dict)) \
	    $(2) $(BUILD)/seeds/$(1) >$(BUILD)/$(1).log 2>&1 || { tail -n 60 $(BUILD)/$(1).log; exit 1; }
	@echo "fuzz $(1): $$(grep -a '^#[0-9]*.DONE' $(BUILD)/$(1).log); $$(tail -n 1 $(BUILD)/$(1).log)"

endef

fuzz: $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%)
	$(foreach t,$(FUZZ_TARGETS),$(call run_fuzzer,$(t),$(BUILD)/corpus/$(t),-max_total_time=$(FUZZ_SECONDS)))
fuzz-quick: $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%)
	@rm -rf $(BUILD)/quick
	$(foreach t,$(FUZZ_TARGETS),$(call run_fuzzer,$(t),$(BUILD)/quick/$(t),$(REPEATABLE)))
endif
