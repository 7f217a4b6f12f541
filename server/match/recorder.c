/* Inputs and replies are kept byte for byte. Beside them goes what a viewer needs and a reply does not say:
 * the level as it was read, each new bot's body, and routes as they change. */
#include "match/recorder.h"

#include "base/embedded.h"
#include "match/state.h"
#include "protocol/frame.h"
#include "protocol/pack.h"

/* Takes over `value`, which may be NULL if memory ran out. */
static void add_value(buffer *records, record_kind kind, uint32_t number, json_t *value) {
    /* A record ends with a length and that many bytes, which is what a frame is. */
    size_t start = record_begin(records, kind, number);
    if (!records->failed) {
        records->size = start;
        wire_write_value(records, value, NULL, AXES_2D);
    }
    json_decref(value);
}

static void add_bytes(buffer *records, record_kind kind, uint32_t number, const uint8_t *bytes, size_t size) {
    size_t start = record_begin(records, kind, number);
    if (size)
        pack_raw(records, bytes, size);
    frame_end(records, start);
}

json_t *recorder_shipped_brains(void) {
    static const char folder[] = "brains/";
    json_t *files = json_object();
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, folder, strlen(folder)) == 0 &&
            json_object_set_new(files, file->path + strlen(folder), json_stringn(file->text, file->size)) !=
                0) {
            json_decref(files);
            return NULL;
        }
    }
    return files;
}

void recorder_begin(buffer *records, const char *name, int64_t started) {
    add_value(records, RECORD_HEADER, 0,
              json_pack("{ss ss si ss* sI so}", "server", "understudy " UNDERSTUDY_VERSION, "build",
                        recording_build, "protocol", WIRE_PROTOCOL, "match", name, "started",
                        (json_int_t)started, "brains", recorder_shipped_brains()));
}

void recorder_end(buffer *records, const char *stopped) {
    add_value(records, RECORD_END, 0, json_pack("{ss*}", "stopped", stopped));
}

static void add_route(buffer *out, const route *steps, axes a) {
    pack_bin(out, steps->count * (size_t)a.dims * sizeof(float));
    for (uint32_t i = 0; i < steps->count; i++) {
        float game[3];
        axes_out(a, steps->items[i].pos, game);
        pack_raw(out, game, (size_t)a.dims * sizeof(float));
    }
    _Static_assert(CROSS_JUMP == 1 && CROSS_LIFT == 4 && CROSS_ACTION == 7, "format 1 stores these numbers");
    pack_bin(out, steps->count);
    for (uint32_t i = 0; i < steps->count; i++)
        pack_raw(out, &(uint8_t){steps->items[i].how}, 1);
}

/* [time, [[id, flags, next, points?, crossings?], ...]], with the bots whose trips have changed. */
static void note_tick(recorder *r, buffer *records, const match *m, uint32_t number) {
    const seat *s = m->seats[number];
    uint32_t count = 0;
    buffer_clear(&r->changes);
    for (uint32_t i = 0; i < r->seats[number].count; i++) {
        const travel *trip = &s->bots.items[i].body.travel;
        noted_bot *noted = &r->seats[number].items[i];
        bool moving = trip->status == TRAVEL_MOVING;
        noted_bot now = {noted->id, noted->route_version, 0, trip->stuck ? TRIP_STUCK : 0, noted->goal};
        if (moving)
            now = (noted_bot){now.id, trip->route_version, trip->next, now.flags | TRIP_MOVING, trip->goal};
        bool new_route = now.route_version != noted->route_version || now.goal.x != noted->goal.x ||
                         now.goal.y != noted->goal.y || now.goal.z != noted->goal.z;
        if (!new_route && now.next == noted->next && now.flags == noted->flags)
            continue;
        pack_array(&r->changes, new_route ? 5 : 3);
        pack_uint32(&r->changes, now.id);
        pack_uint32(&r->changes, now.flags);
        pack_uint32(&r->changes, now.next);
        if (new_route)
            add_route(&r->changes, &trip->route, s->scene.axes);
        *noted = now;
        count++;
    }
    size_t start = record_begin(records, RECORD_TICK, number);
    pack_array(records, 2);
    pack_double(records, m->time);
    pack_array(records, count);
    if (count)
        pack_raw(records, r->changes.data, r->changes.size);
    frame_end(records, start);
    records->failed |= r->changes.failed;
}

/* Brings the noted bots into line with the seat's, which keep their order, and describes those that are new.
 */
static void note_roster(recorder *r, buffer *records, const seat *s, uint32_t number) {
    uint32_t kept = 0, count = s ? s->bots.count : 0;
    for (uint32_t i = 0; i < r->seats[number].count && kept < count; i++)
        if (r->seats[number].items[i].id == s->bots.items[kept].body.id)
            r->seats[number].items[kept++] = r->seats[number].items[i];
    r->seats[number].count = kept;
    if (kept == count)
        return;
    size_t start = record_begin(records, RECORD_BOTS, number);
    pack_array(records, count - kept);
    for (const bot *b = s->bots.items + kept; b < s->bots.items + count; b++) {
        records->failed |=
            !array_push(&r->seats[number], (noted_bot){b->body.id, b->body.travel.route_version});
        pack_array(records, 6);
        pack_uint32(records, b->body.id);
        pack_text(records, mind_brain_name(b->mind));
        pack_text(records, mind_state_name(b->mind));
        pack_text(records, body_moves_names[b->body.spec.moves]);
        pack_float(records, b->body.spec.radius);
        pack_float(records, b->body.spec.shape.height);
    }
    frame_end(records, start);
}

void recorder_note(recorder *r, buffer *records, const match *m, const match_input *input,
                   const uint8_t *reply, size_t reply_size) {
    static const record_kind kinds[] = {[INPUT_MESSAGE] = RECORD_MESSAGE,
                                        [INPUT_SKIPPED] = RECORD_SKIPPED,
                                        [INPUT_BRAINS] = RECORD_BRAINS,
                                        [INPUT_LEAVE] = RECORD_LEAVE};
    uint32_t number = input->seat;
    add_bytes(records, kinds[input->kind], number, input->bytes, input->size);
    if (reply_size > FRAME_HEADER_BYTES)
        add_bytes(records, RECORD_REPLY, number, reply + FRAME_HEADER_BYTES, reply_size - FRAME_HEADER_BYTES);
    const seat *s = m->seats[number];
    fault ignored;
    if (m->counts.ticks != r->counts.ticks) {
        note_tick(r, records, m, number);
    } else if (m->counts.errors == r->counts.errors && input->kind != INPUT_SKIPPED) {
        if (input->kind == INPUT_MESSAGE && wire_peek(input->bytes, input->size, &ignored) == WIRE_WORLD)
            add_value(records, RECORD_LEVEL, number,
                      level_to_wire(shared_level_data(s->level), s->scene.axes));
        note_roster(r, records, s, number);
    }
    r->counts = m->counts;
}

void recorder_free(recorder *r) {
    for (int i = 0; i < LIMIT_SEATS; i++)
        array_free(&r->seats[i]);
    buffer_free(&r->changes);
}
