# The Godot, C#, Python and JavaScript clients and the DDNet adapter. A missing engine is a named skip.
# GODOT, CHROMIUM and DOTNET name programs that are not on the PATH. ONLY=word runs the tests whose names hold it.
.PHONY: test-clients trials-clients lint-clients

# The first Python that has msgpack: a distribution's own sees its packages, and another on the PATH may not.
CLIENTS_PYTHON ?= $(shell for p in python3 /usr/bin/python3; do $$p -c 'import msgpack' 2>/dev/null && echo $$p && break; done)
CLIENTS_RUN = cd clients/tests && UNDERSTUDY_BUILD=$(abspath $(BUILD)) $(if $(findstring /,$(GODOT)),GODOT=$(abspath $(GODOT))) \
              $(or $(CLIENTS_PYTHON),$(error the clients' tests need Python 3.11 with msgpack: make deps-dev))

clients/node_modules/.package-lock.json: clients/package-lock.json
	@if command -v npm >/dev/null; then cd clients && npm ci --no-audit --no-fund; fi

test-clients: all clients/node_modules/.package-lock.json
	@$(CLIENTS_RUN) run.py $(ONLY)

trials-clients: all clients/node_modules/.package-lock.json
	@$(CLIENTS_RUN) -m unittest -v trials.Trials $(if $(ONLY),-k $(ONLY))

lint-clients: clients/node_modules/.package-lock.json
	cd clients && ruff check . && ruff format --check . && mypy python/understudy python/examples python/tests && mypy tests
	cd clients && npm run --silent lint

BENCHES += $(BUILD)/bench-clients
$(BUILD)/bench-clients: mk/clients.mk clients/node_modules/.package-lock.json
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nexec %s %s\n' '$(or $(CLIENTS_PYTHON),echo skipped, for want of Python with msgpack:)' clients/tests/bench.py >$@
	@chmod +x $@
