# Sources are found by wildcard. Each optional part adds its own rules in mk/*.mk.
#   make [VARIANT=asan|tsan|coverage] [DATA=folder of public levels] TARGET
VERSION := 0.1.0
PREFIX  ?= /usr/local
VARIANT ?=
DATA    ?=
BUILD   := build$(if $(VARIANT),/$(VARIANT))
OPT     ?= -O2
WERROR  ?=
-include local.mk

MAKEFLAGS += --no-builtin-rules --no-print-directory -j$(or $(JOBS),$(shell getconf _NPROCESSORS_ONLN))
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all deps deps-dev demo test test-unit test-system trials bench lint format install clean

flags_asan     := -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
flags_tsan     := -O1 -g1 -fsanitize=thread
flags_coverage := -O0 --coverage -fprofile-update=atomic

# pkg-config runs on first use, not while this file is read, so that `make deps all` works.
MSGPACK    = $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
PACKAGES   = libuv $(MSGPACK) yaml-0.1 jansson expat zlib libzstd libwebsockets libsodium libpng
PKG_CFLAGS = $(eval PKG_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES))))$(PKG_CFLAGS)
PKG_LIBS   = $(eval PKG_LIBS := $(shell pkg-config --libs $(PACKAGES)))$(PKG_LIBS)
CHECK_LIBS = $(shell pkg-config --libs check)

# Contraction stays off: a fused multiply-add would change a bot's controls from one processor to the next.
INCLUDES   = -I. -Iserver -Iclients -Iclients/c -I$(BUILD)/generated -isystem /usr/include/recastnavigation \
             $(PKG_CFLAGS) -D_GNU_SOURCE -DUNDERSTUDY_VERSION='"$(VERSION)"'
COMMON     = $(OPT) -g -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow -Wformat=2 \
             -Wno-format-nonliteral -Wno-missing-field-initializers $(WERROR) $(flags_$(VARIANT))
ALL_CFLAGS   = -std=c11 $(COMMON) -Wstrict-prototypes -Wmissing-prototypes -Wvla $(INCLUDES) $(CFLAGS)
ALL_CXXFLAGS = -std=c++17 $(COMMON) $(INCLUDES) $(CXXFLAGS)
LIBS       = -Wl,--as-needed $(PKG_LIBS) -lDetour -lRecast -lm
LINK       = $(CXX) $(COMMON) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

sources = $(sort $(shell find $(wildcard $(1)) /dev/null -name node_modules -prune -o \( -name '*.c' -o -name '*.cpp' \) -print))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(call sources,$(1)))

CORE    := $(BUILD)/libcore.a
CLIENT  := $(BUILD)/libunderstudy.a
SUPPORT := $(BUILD)/libsupport.a
SERVER  := $(BUILD)/understudy
TEST_LIBS := $(SUPPORT) $(CORE)
CLI_OBJECTS := $(call objects,server/cli)

# Files compiled into the binary: see base/embedded.h.
EMBEDDED := $(sort $(wildcard server/brains/*.yaml $(foreach d,viewer report,$(addprefix server/$(d)/*.,html css js svg))))

# Parts append to these.
PROGRAMS := $(SERVER)
LINTERS  :=
INSTALLS :=
BENCHES  :=
include $(sort $(wildcard mk/*.mk))

all: $(PROGRAMS)

deps:
	tools/install-packages tools/packages/build.txt
deps-dev:
	tools/install-packages tools/packages/*.txt
AFTER_DEPS := $(filter deps deps-dev,$(MAKECMDGOALS))

$(BUILD)/obj/%.c.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/obj/%.cpp.o: %.cpp | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) $(ALL_CXXFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/%.a:
	@mkdir -p $(@D) && rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/generated/embedded.c: tools/embed $(EMBEDDED) $(wildcard server/brains server/viewer)
	@mkdir -p $(@D)
	@tools/embed $(EMBEDDED) >$@

$(CORE): $(filter-out $(CLI_OBJECTS),$(call objects,base protocol server)) $(BUILD)/obj/$(BUILD)/generated/embedded.c.o
$(SERVER): $(CLI_OBJECTS) $(CORE)
	@$(LINK)

demo: all
	$(SERVER) demo

LINTED := $(call sources,base protocol server clients tests)
FORMATTED := $(LINTED) $(shell find base protocol server $(wildcard clients) tests -name node_modules -prune -o -name '*.h' -print)

lint: $(LINTED:%=$(BUILD)/lint/%.ok) $(LINTERS)
	@clang-format --dry-run -Werror $(FORMATTED)
	@tools/check-includes
format: $(BUILD)/formatted
$(BUILD)/formatted: $(FORMATTED)
	@clang-format -i $? && mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(INCLUDES) $(LINT_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),-std=c11,-std=c++17) $(INCLUDES) $(LINT_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

# Benchmarks run one after another, whatever -j says. ONLY=name runs one.
bench: all $(if $(ONLY),$(BUILD)/bench-$(ONLY),$(BENCHES))
	@set -e; for bench in $(filter-out all,$^); do $(TEST_ENV) $$bench; done

install: all $(INSTALLS)
	install -d $(DESTDIR)$(PREFIX)/bin
	install $(filter-out %.a %.pc %.so,$(PROGRAMS)) $(DESTDIR)$(PREFIX)/bin

clean:
	rm -rf build

-include $(shell find $(BUILD)/obj $(BUILD)/lint -name '*.d' 2>/dev/null)
