#include "viewer/journal.h"

#include <inttypes.h>
#include <msgpack/pack.h>
#include <stdio.h>

#include "protocol/wire.h"

enum { FEED_LENGTH = 60, MOST_EVENT_BYTES = 4096 };

static int append(void *out, const char *bytes, size_t size) {
    buffer_append(out, bytes, size);
    return 0;
}

static const char *among(const msgpack_object *type, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (object_is(type, words[i]))
            return words[i];
    return NULL;
}

static bool is_passed_check(const msgpack_object *event, const msgpack_object *type) {
    const msgpack_object *ok = object_get(event, "ok");
    double number;
    return object_is(type, "check") && ok &&
           (object_number(ok, &number) ? number != 0 : ok->type == MSGPACK_OBJECT_BOOLEAN && ok->via.boolean);
}

static void add_event(journal *j, const msgpack_object *event, bool from_game, moment when) {
    static const char *const unending[] = {"shapes", "sees", "noise", "debug", "meters"};
    static const char *const marked[] = {"stuck", "failed", "error", "warning", "check"};
    const msgpack_object *type = object_get(event, "type"), *bot = object_get(event, "bot");
    if (!type || type->type != MSGPACK_OBJECT_STR || among(type, unending, COUNT_OF(unending)) ||
        is_passed_check(event, type))
        return;
    journal_entry entry = {when, j->bytes.size, .bot = NO_ENTITY,
                           .mark = among(type, marked, COUNT_OF(marked))};
    int64_t id;
    bot = bot ? bot : object_get(event, "target");
    if (bot && object_integer(bot, &id) && id >= 0 && id < NO_ENTITY)
        entry.bot = (uint32_t)id;
    if (from_game)
        entry.flags = JOURNAL_FROM_GAME | (entry.bot != NO_ENTITY && !entry.mark ? JOURNAL_ROUTINE : 0);
    msgpack_pack_object(&(msgpack_packer){&j->bytes, append}, *event);
    entry.size = (uint32_t)(j->bytes.size - entry.start);
    if (entry.size > MOST_EVENT_BYTES)
        j->bytes.size = entry.start;
    else if (!j->bytes.failed && !array_push(&j->entries, entry))
        j->bytes.failed = true;
}

void journal_add(journal *j, const msgpack_object *message, bool from_game, moment when) {
    const msgpack_object *type = object_get(message, "type"), *events = object_get(message, "events");
    if (type && object_is(type, "error"))
        add_event(j, message, from_game, when);
    for (uint32_t i = 0; events && events->type == MSGPACK_OBJECT_ARRAY && i < events->via.array.size; i++)
        add_event(j, &events->via.array.ptr[i], from_game, when);
}

void journal_trim(journal *j, uint32_t keep) {
    if (j->entries.count <= keep)
        return;
    uint32_t gone = j->entries.count - keep;
    size_t shift = j->entries.items[gone].start;
    memmove(j->bytes.data, j->bytes.data + shift, j->bytes.size -= shift);
    for (uint32_t i = 0; i < keep; i++) {
        j->entries.items[i] = j->entries.items[gone + i];
        j->entries.items[i].start -= shift;
    }
    j->entries.count = keep;
    j->dropped += gone;
}

void journal_free(journal *j) {
    array_free(&j->entries);
    buffer_free(&j->bytes);
}

bool journal_concerns(const journal_entry *entry, uint32_t id) {
    return id == NO_ENTITY ? !(entry->flags & JOURNAL_ROUTINE) : entry->bot == id;
}

uint32_t journal_count_through(const journal *j, uint32_t frame) {
    uint32_t low = 0, high = j->entries.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (j->entries.items[middle].when.frame <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

json_t *journal_put_feed(const journal *j, const view_request *request, uint32_t frame, json_t *head) {
    uint32_t end = journal_count_through(j, frame);
    while (end && !journal_concerns(&j->entries.items[end - 1], request->bot))
        end--;
    char key[VIEW_KEY_BYTES];
    snprintf(key, sizeof key, "%x-%" PRIx64 "-%x", request->bot, end ? j->dropped + end : 0,
             end ? j->entries.items[end - 1].when.frame : 0);
    head = view_put(head, "feed_key", json_string(key));
    if (strcmp(key, request->feed) == 0)
        return head;
    const journal_entry *latest[FEED_LENGTH];
    size_t count = 0;
    for (uint32_t i = end; i-- > 0 && count < FEED_LENGTH;)
        if (journal_concerns(&j->entries.items[i], request->bot))
            latest[count++] = &j->entries.items[i];
    json_t *feed = json_array();
    while (count--) {
        const journal_entry *entry = latest[count];
        fault ignored; /* a game may put anything under a key that the server does not read */
        json_t *event = wire_read_value(j->bytes.data + entry->start, entry->size, &ignored);
        if (event)
            feed =
                view_add(feed, json_pack("{sI sI so sb so}", "frame", (json_int_t)entry->when.frame, "tick",
                                         (json_int_t)entry->when.tick, "time", view_number(entry->when.time),
                                         "game", entry->flags & JOURNAL_FROM_GAME, "event", event));
    }
    return view_put(head, "feed", feed);
}
