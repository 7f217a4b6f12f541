#include "viewer/playback.h"

#include "match/stored_controls.h"
#include "viewer/archive.h"
#include "viewer/hindsight.h"
#include "viewer/inspect.h"
#include "viewer/sketch.h"

/* How finely the timeline is drawn, and how far back a frame looks for the other connections' last snapshots.
 */
enum { TIMELINE_SLOTS = 2000, LOOK_BACK_FRAMES = 4096 };

struct playback {
    recording *source;
    level_store *levels;
    archive index;
    hindsight hindsight;
    json_t *notes;
    sketch sketch;
    entity_table entities[LIMIT_SEATS];
    game_events events;
    buffer warnings;
};

static json_t *add_note(json_t *notes, const char *text) {
    return *text ? view_add(notes, json_string(text)) : notes;
}

playback *playback_create(recording *source, fault *err) {
    playback *p = calloc(1, sizeof *p);
    if (!p) {
        recording_close(source);
        (void)fail_memory(err);
        return NULL;
    }
    p->hindsight.source = p->source = source;
    p->hindsight.levels = p->levels = level_store_create(NULL);
    if ((p->levels || fail_memory(err)) && archive_init(&p->index, source, p->levels, err)) {
        fault damage;
        fault_set(&damage, "", "%s. It opens up to there.", p->index.damage.message);
        p->notes = add_note(json_array(), p->index.damage.code ? damage.message : recording_ending(source));
        p->notes = add_note(p->notes, recording_origin(source));
        if (p->notes || fail_memory(err))
            return p;
    }
    playback_destroy(p);
    return NULL;
}

void playback_destroy(playback *p) {
    if (!p)
        return;
    hindsight_free(&p->hindsight);
    archive_deinit(&p->index);
    level_store_destroy(p->levels);
    recording_close(p->source);
    json_decref(p->notes);
    sketch_free(&p->sketch);
    for (int i = 0; i < LIMIT_SEATS; i++)
        entities_free(&p->entities[i]);
    array_free(&p->events.list);
    array_free(&p->events.ids);
    buffer_free(&p->events.text);
    buffer_free(&p->warnings);
    free(p);
}

const json_t *playback_notes(const playback *p) {
    return p->notes;
}

static uint32_t frame_at_time(const archive *a, double time) {
    uint32_t low = 0, high = a->frames.count - 1;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (a->frames.items[middle].time <= time + 1e-5)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Ticks may jump or restart, so this is the first of the nearest. */
static uint32_t frame_at_tick(const archive *a, double tick) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < a->frames.count; i++)
        if (fabs((double)a->frames.items[i].tick - tick) < fabs((double)a->frames.items[best].tick - tick))
            best = i;
    return best;
}

static uint32_t frame_of_event(const journal *j, uint32_t from, const view_request *request) {
    if (request->jump > 0) {
        for (uint32_t i = journal_count_through(j, from); i < j->entries.count; i++)
            if (journal_concerns(&j->entries.items[i], request->bot))
                return j->entries.items[i].when.frame;
    } else if (request->jump < 0 && from > 0) {
        for (uint32_t i = journal_count_through(j, from - 1); i-- > 0;)
            if (journal_concerns(&j->entries.items[i], request->bot))
                return j->entries.items[i].when.frame;
    }
    return from;
}

static uint32_t choose_frame(const archive *a, const view_request *request) {
    uint32_t frame = request->by == AT_TIME   ? frame_at_time(a, request->at)
                     : request->by == AT_TICK ? frame_at_tick(a, request->at)
                                              : (uint32_t)request->at;
    frame = frame_of_event(&a->journal, frame, request);
    return frame < a->frames.count ? frame : a->frames.count - 1;
}

static bool read_step(playback *p, recording_place place, recording_step *step, fault *err) {
    read_result result = recording_read(p->source, &place, step, err);
    return result == READ_END ? recording_damaged(p->source, "it has changed since it was opened", err)
                              : result == READ_STEP;
}

/* The page draws centres. */
static void lift_feet(const archive *a, uint32_t frame, entity_table *table, int dims) {
    const archive_change *any = a->bots.count ? a->bots.items[0].changes.items : NULL;
    if (!any || (dims == 2 && any->moves != MOVES_PLATFORMER))
        return;
    for (uint32_t row = 0; row < table->count; row++) {
        const archive_change *own = archive_bot_at(a, table->id[row], frame);
        float given = dims == 3 ? table->size[row].z : table->size[row].y;
        if (own || table->kind[row] == KIND_PLAYER)
            table->pos[row] = v3_mad(table->pos[row], dims == 3 ? v3(0, 0, 1) : v3(0, -1, 0),
                                     (given > 0 ? given : (own ? own : any)->height) / 2);
    }
}

static bool read_entities(playback *p, uint32_t frame, entity_table *table, fault *err) {
    const archive *a = &p->index;
    const archive_world *world = &a->worlds.items[a->frames.items[frame].world];
    recording_step step;
    wire_snapshot header = {0};
    p->events.list.count = p->events.ids.count = 0;
    buffer_clear(&p->events.text);
    buffer_clear(&p->warnings);
    if (!read_step(p, a->frames.items[frame].place, &step, err))
        return false;
    if (!wire_read_snapshot(a->reader->reader, step.input.bytes, step.input.size, &world->dialect, &header,
                            table, &p->events, &p->warnings, err))
        return recording_damaged(p->source, "a snapshot cannot be read", err);
    if (world->feet)
        lift_feet(a, frame, table, world->dialect.axes.dims);
    return true;
}

static bool add_bots(playback *p, uint32_t frame, const view_request *request, fault *err) {
    archive *a = &p->index;
    recording_step step;
    msgpack_object reply;
    if (!read_step(p, a->frames.items[frame].place, &step, err) ||
        !unpack(&a->memory, step.reply.data, step.reply.size, &reply, err))
        return false;
    for (uint32_t i = 0, count = stored_control_count(&reply); i < count; i++) {
        stored_control sent = stored_control_at(&reply, i);
        const archive_change *b = archive_bot_at(a, sent.id, frame);
        if (!b)
            continue;
        bool with_route = (request->routes || sent.id == request->bot) && b->flags & TRIP_MOVING &&
                          b->dims == p->sketch.axes.dims;
        const uint8_t *points = a->pool.data + b->route;
        size_t each = b->dims * sizeof(float);
        for (uint32_t k = b->next; with_route && k < b->steps; k++)
            sketch_add_step(&p->sketch, points + k * each, points[b->steps * each + k]);
        sketch_add_bot(&p->sketch, &(sketch_bot){sent.id, sent.buttons, archive_text(a, b->brain),
                                                 archive_text(a, b->state), b->moves, b->flags & TRIP_STUCK,
                                                 b->radius, b->height, sent.move, sent.aim});
    }
    return true;
}

/* The last frame of each connection that is in the match at this one, in the order that they joined. */
static uint32_t latest_frames(const archive *a, uint32_t frame, uint32_t latest[LIMIT_SEATS]) {
    uint32_t count = 0;
    for (uint32_t back = 0;
         back <= frame && back < LOOK_BACK_FRAMES && count < LIMIT_SEATS && count < a->worlds.count; back++) {
        uint32_t world = a->frames.items[frame - back].world, at = 0;
        while (at < count && a->frames.items[latest[at]].world < world)
            at++;
        if (a->worlds.items[world].end <= frame || (at < count && a->frames.items[latest[at]].world == world))
            continue;
        memmove(latest + at + 1, latest + at, (count++ - at) * sizeof *latest);
        latest[at] = frame - back;
    }
    return count;
}

static bool answer_frame(playback *p, uint32_t frame, const view_request *request, view_answer *answer,
                         fault *err) {
    const archive *a = &p->index;
    const archive_frame *now = &a->frames.items[frame];
    const archive_world *world = &a->worlds.items[now->world];
    uint32_t latest[LIMIT_SEATS], count = latest_frames(a, frame, latest), entities = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_entities(p, latest[i], &p->entities[i], err))
            return false;
        entities += p->entities[i].count;
    }
    sketch_begin(&p->sketch, world->dialect.axes, entities);
    for (uint32_t i = 0; i < count; i++) {
        sketch_add_entities(&p->sketch, &p->entities[i]);
        if (!add_bots(p, latest[i], request, err))
            return false;
    }
    json_t *head =
        journal_put_feed(&a->journal, request, frame, json_pack("{sI}", "level", (json_int_t)world->version));
    const archive_change *picked = archive_bot_at(a, request->bot, frame);
    if (picked)
        head = hindsight_put_detail(&p->hindsight, request, frame,
                                    view_put(head, "why", json_string(archive_text(a, picked->why))));
    sketch_finish(&p->sketch, (moment){frame, now->tick, now->time}, &a->reader->words, head, answer);
    return true;
}

static bool answer_level(playback *p, uint32_t frame, view_answer *answer, fault *err) {
    const archive_world *world = &p->index.worlds.items[p->index.frames.items[frame].world];
    recording_step step;
    if (!read_step(p, world->place, &step, err))
        return false;
    json_t *message = wire_read_value(step.input.bytes, step.input.size, err);
    json_t *stored = message ? wire_read_value(step.level.data, step.level.size, err) : NULL;
    /* Through the level reader, so that the page is given nothing that a game could not send. */
    level *checked = stored ? level_from_wire(stored, world->dialect.axes, NULL, NULL, err) : NULL;
    if (checked)
        view_answer_json(
            answer, inspect_setting(world->version, message, level_to_wire(checked, world->dialect.axes)));
    json_decref(message);
    json_decref(stored);
    if (!checked)
        return false;
    level_destroy(checked);
    return true;
}

/* A bot's states, and marks for its troubles or everyone's, with at most one of each in a slot. */
static json_t *draw_timeline(const archive *a, uint32_t id) {
    double slot = (a->frames.items[a->frames.count - 1].time - a->frames.items[0].time) / TIMELINE_SLOTS;
    json_t *states = json_array(), *marks = json_array();
    const archive_bot *b = archive_find(a, id);
    double last = -INFINITY;
    for (uint32_t i = 0; b && i < b->changes.count && b->changes.items[i].frame < a->frames.count; i++) {
        const archive_change *change = &b->changes.items[i];
        if (i && strcmp(archive_text(a, change->state), archive_text(a, change[-1].state)) == 0)
            continue;
        double time = a->frames.items[change->frame].time;
        if (time - last < slot)
            json_array_remove(states, json_array_size(states) - 1);
        else
            last = time;
        states = view_add(states, json_pack("[fs]", last, archive_text(a, change->state)));
    }
    last = -INFINITY;
    for (uint32_t i = 0; i < a->journal.entries.count; i++) {
        const journal_entry *entry = &a->journal.entries.items[i];
        if (entry->mark && journal_concerns(entry, id) && entry->when.time - last >= slot)
            marks = view_add(marks, json_pack("[fs]", last = entry->when.time, entry->mark));
    }
    return json_pack("{so so}", "states", states, "marks", marks);
}

static json_t *list_match(const playback *p) {
    const archive *a = &p->index;
    const char *path = recording_name(p->source),
               *name = json_string_value(json_object_get(recording_header(p->source), "match"));
    fault file; /* whose message is always valid UTF-8 */
    fault_set(&file, "", "%s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    return json_pack("{ss s[{si ss sI}] s{ss sI sf sf sO}}", "server", "understudy " UNDERSTUDY_VERSION,
                     "matches", "id", 1, "name", name ? name : "", "bots", (json_int_t)a->bots.count,
                     "replay", "file", file.message, "frames", (json_int_t)a->frames.count, "start",
                     a->frames.items[0].time, "end", a->frames.items[a->frames.count - 1].time, "notes",
                     p->notes);
}

void playback_answer(playback *p, const view_request *request, view_answer *answer) {
    uint32_t frame = choose_frame(&p->index, request);
    fault err;
    if (request->call == VIEW_MATCHES)
        view_answer_json(answer, list_match(p));
    else if (request->call == VIEW_TIMELINE)
        view_answer_json(answer, draw_timeline(&p->index, request->bot));
    else if (request->call == VIEW_ZONES)
        view_answer_json(answer, hindsight_zones(&p->hindsight, request, frame));
    else if (!(request->call == VIEW_LEVEL ? answer_level(p, frame, answer, &err)
                                           : answer_frame(p, frame, request, answer, &err)))
        view_answer_text(answer, 500, "%s", err.message);
}
