# A recording names the build that made it by a checksum of the sources that can change a reply.
DECIDING := $(sort $(wildcard server/brains/*.yaml $(foreach d,base protocol $(addprefix server/,match brain team body nav level),$(addprefix $(d)/*.,c h cpp))))
$(BUILD)/obj/server/match/recording.c.o: $(DECIDING)
$(BUILD)/obj/server/match/recording.c.o: ALL_CFLAGS += -DBUILD_CHECKSUM='"$(shell printf %08x $$(cat $(DECIDING) | cksum | cut -d' ' -f1))"'
