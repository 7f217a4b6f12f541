# The C client library, and the sample games on it.
SANDBOX := $(BUILD)/understudy-sandbox
PROGRAMS += $(CLIENT) $(SANDBOX)
INSTALLS += install-client
.PHONY: install-client

CLIENT_SHARED := base/array.c base/fault.c base/id_map.c base/limits.c base/names.c protocol/unpack.c protocol/write.c
CLIENT_OBJECTS := $(call objects,clients/c) $(CLIENT_SHARED:%=$(BUILD)/obj/%.o)
OBJCOPY ?= objcopy

# Position-independent, so that a game can link the library into a plug-in.
$(CLIENT_OBJECTS): ALL_CFLAGS += -fPIC -fno-semantic-interposition

# One object in which only understudy_* is visible, so that the files shared with the server cannot clash
# with a game's own names.
$(BUILD)/obj/understudy.o: $(CLIENT_OBJECTS)
ifeq ($(shell uname),Darwin)
	@$(LD) -r -exported_symbol '_understudy_*' -o $@ $^
else
	@$(LD) -r -o $@ $^ && $(OBJCOPY) --wildcard --keep-global-symbol='understudy_*' $@
endif
$(CLIENT): $(BUILD)/obj/understudy.o

$(SANDBOX): $(call objects,clients/sandbox) $(CLIENT) $(CORE)
	@$(LINK)

install-client: $(CLIENT)
	install -d $(DESTDIR)$(PREFIX)/include $(DESTDIR)$(PREFIX)/lib/pkgconfig
	install -m 644 clients/c/understudy.h $(DESTDIR)$(PREFIX)/include
	install -m 644 $(CLIENT) $(DESTDIR)$(PREFIX)/lib
	sed -e 's|@PREFIX@|$(abspath $(PREFIX))|' -e 's|@VERSION@|$(VERSION)|' -e 's|@MSGPACK@|$(MSGPACK)|' \
	    clients/c/understudy.pc.in >$(DESTDIR)$(PREFIX)/lib/pkgconfig/understudy.pc

BENCHES += $(BUILD)/bench-playtest $(BUILD)/bench-c_client
$(BUILD)/bench-playtest $(BUILD)/bench-c_client: $(BUILD)/bench-%: $(BUILD)/obj/tests/bench/%.c.o $(SUPPORT) $(CORE)
	@$(LINK)
