#include "viewer/live.h"

#include "base/sys.h"
#include "protocol/frame.h"
#include "viewer/inspect.h"
#include "viewer/sketch.h"

#define WATCH_LAPSE_NS 30000000000u
enum { KEPT_EVENTS = 16384, MOST_JOURNAL_BYTES = 16 << 20 };

struct watch {
    uint64_t asked_ns;
    uint64_t level_version; /* differs from any that an earlier watch gave for another level */
    journal journal;
    sketch sketch;
    unpacker memory;
};

void live_end(watch **w) {
    if (!*w)
        return;
    journal_free(&(*w)->journal);
    sketch_free(&(*w)->sketch);
    unpacker_free(&(*w)->memory);
    free(*w);
    *w = NULL;
}

static moment moment_of(const match *m, const seat *s) {
    return (moment){m->counts.ticks ? (uint32_t)(m->counts.ticks - 1) : 0, s ? s->scene.tick : 0, m->time};
}

void live_note(watch **w, const match *m, const match_input *input, const uint8_t *reply, size_t reply_size) {
    watch *own = *w;
    if (clock_ns() - own->asked_ns > WATCH_LAPSE_NS || own->journal.bytes.failed) {
        live_end(w);
        return;
    }
    const seat *s = m->seats[input->seat];
    fault ignored;
    wire_type type =
        input->kind == INPUT_LEAVE ? WIRE_UNKNOWN : wire_peek(input->bytes, input->size, &ignored);
    own->level_version += type == WIRE_WORLD || input->kind == INPUT_LEAVE;
    msgpack_object message;
    if (type == WIRE_SNAPSHOT && unpack(&own->memory, input->bytes, input->size, &message, &ignored))
        journal_add(&own->journal, &message, true, moment_of(m, s));
    if (reply_size > FRAME_HEADER_BYTES &&
        unpack(&own->memory, reply + FRAME_HEADER_BYTES, reply_size - FRAME_HEADER_BYTES, &message, &ignored))
        journal_add(&own->journal, &message, false, moment_of(m, s));
    if (own->journal.entries.count > 2 * KEPT_EVENTS)
        journal_trim(&own->journal, KEPT_EVENTS);
    while (own->journal.bytes.size > MOST_JOURNAL_BYTES)
        journal_trim(&own->journal, own->journal.entries.count / 2);
}

static void add_bot(sketch *p, const seat *s, uint32_t i, bool with_route) {
    static const float neutral[3];
    const bot *b = &s->bots.items[i];
    const travel *t = &b->body.travel;
    for (uint32_t step = t->next; with_route && t->status == TRAVEL_MOVING && step < t->route.count; step++) {
        float game[3];
        axes_out(p->axes, t->route.items[step].pos, game);
        sketch_add_step(p, game, t->route.items[step].how);
    }
    /* After a spawn, the last controls no longer line up with the bots. */
    bool sent = !s->bots_changed && s->scene.axes.dims == p->axes.dims;
    sketch_add_bot(p, &(sketch_bot){.id = b->body.id,
                                    .buttons = sent ? s->out_buttons.items[i] : 0,
                                    .brain = mind_brain_name(b->mind),
                                    .state = mind_state_name(b->mind),
                                    .moves = b->body.spec.moves,
                                    .stuck = t->stuck,
                                    .radius = b->body.spec.radius,
                                    .height = b->body.spec.shape.height,
                                    .move = sent ? &s->out_move.items[2 * i] : neutral,
                                    .aim = sent ? &s->out_aim.items[(uint32_t)p->axes.dims * i] : neutral});
}

static void answer_frame(watch *w, const match *m, const seat *first, const view_request *request,
                         view_answer *answer) {
    uint32_t entities = 0;
    for (int i = 0; i < LIMIT_SEATS; i++)
        entities += m->seats[i] ? m->seats[i]->scene.entities.count : 0;
    sketch *p = &w->sketch;
    sketch_begin(p, first->scene.axes, entities);
    /* The picked bot's own connection has the first say on where things are. */
    found_bot picked = inspect_find(m, request->bot);
    if (picked.bot)
        sketch_add_entities(p, &picked.seat->scene.entities);
    for (int i = 0; i < LIMIT_SEATS; i++) {
        const seat *s = m->seats[i];
        if (s && s != picked.seat)
            sketch_add_entities(p, &s->scene.entities);
        for (uint32_t k = 0; s && k < s->bots.count; k++)
            add_bot(p, s, k, request->routes || &s->bots.items[k] == picked.bot);
    }
    moment now = moment_of(m, picked.bot ? picked.seat : first);
    json_t *head = journal_put_feed(&w->journal, request, now.frame,
                                    json_pack("{sI}", "level", (json_int_t)w->level_version));
    if (picked.bot)
        head = view_put(head, "detail", inspect_bot(picked, request->tree));
    sketch_finish(p, now, &m->words, head, answer);
}

void live_answer(watch **w, const match *m, const view_request *request, view_answer *answer) {
    if (!*w && (*w = calloc(1, sizeof **w)))
        (*w)->level_version = m->counts.ticks << 16;
    if (!*w) {
        answer->body.failed = true;
        return;
    }
    (*w)->asked_ns = clock_ns();
    const seat *first = NULL;
    for (int i = 0; i < LIMIT_SEATS && !first; i++)
        first = m->seats[i];
    if (!first)
        view_answer_text(answer, 409, "The game has not sent its world yet.");
    else if (request->call == VIEW_FRAME)
        answer_frame(*w, m, first, request, answer);
    else if (request->call == VIEW_LEVEL)
        view_answer_json(answer,
                         inspect_setting((*w)->level_version, first->world,
                                         level_to_wire(shared_level_data(first->level), first->scene.axes)));
    else if (request->call == VIEW_ZONES)
        view_answer_json(answer, inspect_zones(m, request->bot));
    else
        view_answer_text(answer, 404, "Only a recording has a timeline.");
}
