/* A mind as JSON, for the viewer. */
#include "brain/thought.h"
#include "team/parts.h"

static json_t *number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *point_json(axes a, vec3 pos) {
    float game[3] = {0};
    axes_out(a, pos, game);
    return a.dims == 2 ? json_pack("[oo]", number_json(game[0]), number_json(game[1]))
                       : json_pack("[ooo]", number_json(game[0]), number_json(game[1]), number_json(game[2]));
}

static bool add_things(const mind *m, axes a, double time, json_t *memories, json_t *places) {
    int failed = 0;
    for (uint32_t i = 0; i < m->memories.count; i++) {
        const thing *it = thing_at(&m->memories, i);
        const char *kind = mind_kind_name(m, it->kind);
        if (it->flags & THING_FORGOTTEN)
            continue;
        if (it->flags & THING_LANDMARK || it->kind == KIND_POI || it->kind == KIND_EXIT)
            failed |= json_array_append_new(places,
                                            json_pack("{sssosb}", "name", kind, "pos", point_json(a, it->pos),
                                                      "visited", it->flags & THING_VISITED));
        else
            failed |= json_array_append_new(
                memories, json_pack("{sIsssososb}", "id", (json_int_t)it->id, "kind", kind, "pos",
                                    point_json(a, it->pos), "age",
                                    number_json(it->flags & THING_SEEN ? 0 : time - it->time), "seen",
                                    it->flags & (THING_SEEN | THING_MINE)));
    }
    return !failed;
}

static bool add_values(const mind *m, json_t *out) {
    const brain *b = m->brain;
    json_t *conditions = json_object_get(out, "conditions"), *weights = json_object_get(out, "weights");
    int failed = 0;
    for (uint32_t i = 0; i < b->conditions.count; i++)
        if (b->expressions.items[b->conditions.items[i].expression].op != OP_NUMBER ||
            b->conditions.items[i].named)
            failed |= json_object_set_new(conditions, b->conditions.items[i].name,
                                          json_boolean(facts_have(&m->facts, i)));
    for (uint32_t i = 0; i < b->states.count; i++) {
        const brain_state *s = &b->states.items[i];
        uint32_t when = s->set[STATE_WHEN].index;
        float weight = when == UNSET || facts_have(&m->facts, when)
                           ? floorf(maxf(conditions_weigh(m, s->set[STATE_WEIGHT]), 0) + 0.5f)
                           : 0;
        if (s->set[STATE_WEIGHT].index != UNSET)
            failed |= json_object_set_new(weights, s->name, number_json(weight));
    }
    for (uint32_t i = PARAM_BUILT_IN; i < b->params.count; i++)
        if (b->params.items[i].name && !b->params.items[i].places)
            failed |= json_object_set_new(json_object_get(out, "params"), b->params.items[i].name,
                                          number_json(m->kit.values[i]));
    for (uint32_t i = 0; i < b->meters.count; i++)
        failed |= json_object_set_new(json_object_get(out, "meters"), b->meters.items[i].name,
                                      number_json(m->kit.meters[i]));
    return !failed;
}

json_t *mind_inspect(const mind *m, axes a, double time) {
    json_t *out =
        json_pack("{sssssss{}s{}s{}s{}s[]s[]}", "brain", m->brain->name, "state", mind_state_name(m), "why",
                  m->why, "conditions", "weights", "params", "meters", "memories", "places");
    if (out && add_values(m, out) &&
        (!m->member || json_object_set_new(out, "squad", team_inspect(m, a, point_json)) == 0) &&
        add_things(m, a, time, json_object_get(out, "memories"), json_object_get(out, "places")))
        return out;
    json_decref(out);
    return NULL;
}
