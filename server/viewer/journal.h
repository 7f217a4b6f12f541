/* What has happened in a match: the events of its messages, both ways, and its errors. They are kept as they
 * went over the wire, so the viewer shows event types that it has never heard of. */
#pragma once
#include "protocol/unpack.h"
#include "viewer/view.h"

typedef struct {
    uint32_t frame;
    int64_t tick;
    double time;
} moment;

enum { JOURNAL_FROM_GAME = 1, JOURNAL_ROUTINE = 2 /* shown only in its own bot's history */ };

typedef struct {
    moment when;
    size_t start; /* in journal.bytes */
    uint32_t size, bot;
    uint8_t flags;
    const char *mark; /* its type, if that is one that the timeline marks; static */
} journal_entry;

/* Zeroed means empty. */
typedef struct {
    ARRAY(journal_entry) entries;
    buffer bytes; /* its `failed` covers the whole journal */
    uint64_t dropped;
} journal;

/* Adds a message's `events`, or the message itself if it is an error. */
void journal_add(journal *j, const msgpack_object *message, bool from_game, moment when);
/* Forgets all but the newest entries. */
void journal_trim(journal *j, uint32_t keep);
void journal_free(journal *j);

/* Whether the entry belongs in this bot's history, or with NO_ENTITY in the match's. */
bool journal_concerns(const journal_entry *entry, uint32_t id);
/* How many entries there are up to and including this frame. */
uint32_t journal_count_through(const journal *j, uint32_t frame);
/* Adds `feed_key` to a frame's head, and `feed` unless the page has that one: the latest entries up to
 * `frame` that concern the picked bot. Takes over `head`, and gives NULL if memory runs out. */
json_t *journal_put_feed(const journal *j, const view_request *request, uint32_t frame, json_t *head);
