# A recording names the build that made it by a checksum of the sources that can change a reply.
DECIDING := $(sort $(wildcard server/brains/*.yaml $(foreach d,base protocol $(addprefix server/,match brain team body nav level),$(addprefix $(d)/*.,c h cpp))))
$(BUILD)/obj/server/match/recording.c.o: $(DECIDING)
$(BUILD)/obj/server/match/recording.c.o: ALL_CFLAGS += -DBUILD_CHECKSUM='"$(shell printf %08x $$(cat $(DECIDING) | cksum | cut -d' ' -f1))"'

# The page's checks need Node.js 20 and Chromium (CHROMIUM names it, if it is not /usr/bin/chromium).
.PHONY: lint-page format-page test-browser picture bench-page
BROWSER_TOOLS := tests/browser/node_modules/.package-lock.json
BROWSER_BIN   := tests/browser/node_modules/.bin
PAGE_SCRIPTS  := $(wildcard server/viewer/*.js server/report/*.js server/viewer/*.ts tests/browser/*.js)
PRETTIER      := $(BROWSER_BIN)/prettier --log-level warn --tab-width 4 --print-width 120

$(BROWSER_TOOLS): tests/browser/package-lock.json
	cd tests/browser && npm ci --no-audit --no-fund

lint-page: $(BROWSER_TOOLS)
	@$(PRETTIER) --check $(PAGE_SCRIPTS)
	@$(BROWSER_BIN)/eslint -c tests/browser/eslint.config.js $(filter %.js,$(PAGE_SCRIPTS))
	@$(BROWSER_BIN)/tsc -p tests/browser
format-page: $(BROWSER_TOOLS)
	@$(PRETTIER) --write $(PAGE_SCRIPTS)

test-browser: all $(BROWSER_TOOLS)
	@$(TEST_ENV) node --test --test-concurrency=1 --test-reporter=spec $(if $(ONLY),--test-name-pattern=$(ONLY)) tests/browser/*.test.js

bench-page: all $(BROWSER_TOOLS)
	@$(TEST_ENV) node tests/browser/bench.js

# Takes docs/viewer.png again.
picture: all $(BROWSER_TOOLS)
	@$(TEST_ENV) node tests/browser/picture.js docs/viewer.png

BENCHES += $(BUILD)/bench-recording
$(BUILD)/bench-recording: $(BUILD)/obj/tests/bench/recording.c.o $(TEST_LIBS)
	@$(LINK)
