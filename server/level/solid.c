/* Decides what each piece of a draft is, and above all whether it is solid. --solid decides alone. Without it
 * a piece is judged by its properties, then its own name, then its layer's name, then its collision shapes.
 * The rules that were used are written into the level, in words. */
#include <string.h>
#include <strings.h>

#include "level/draft.h"

typedef enum { BY_NOTHING, BY_PROPERTY, BY_OWN_NAME, BY_LAYER_NAME, BY_SHAPES, EVIDENCE_COUNT } evidence;

/* 1 if a property says solid, -1 if one says open, and 0 if none speaks. */
static int solid_by_property(const labels *of, const char **spelt) {
    static const char *const blocks[] = {"collides",   "collide",    "collision",    "collisions",
                                         "collidable", "collider",   "solid",        "wall",
                                         "blocked",    "blocking",   "blocks",       "obstacle",
                                         "impassable", "unwalkable", "hascollision", "gecollide"};
    static const char *const lets_by[] = {"walkable", "passable"};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        const json_t *value = labels_property(of, blocks[i], spelt);
        if (value)
            return doc_as_truth(value) ? 1 : -1;
    }
    for (size_t i = 0; i < COUNT_OF(lets_by); i++) {
        const json_t *value = labels_property(of, lets_by[i], spelt);
        if (value)
            return doc_as_truth(value) ? -1 : 1;
    }
    const char *body = json_string_value(labels_property(of, "bodytype", spelt));
    return !body ? 0 : strcasecmp(body, "static") == 0 ? 1 : -1;
}

static role role_by_property(const labels *of) {
    static const struct {
        const char *name;
        role role;
    } flags[] = {{"ladder", ROLE_LADDER},       {"climbable", ROLE_LADDER},
                 {"oneway", ROLE_ONE_WAY},      {"onewayplatform", ROLE_ONE_WAY},
                 {"jumpthrough", ROLE_ONE_WAY}, {"semisolid", ROLE_ONE_WAY},
                 {"hazard", ROLE_HAZARD},       {"spike", ROLE_HAZARD},
                 {"spikes", ROLE_HAZARD},       {"lava", ROLE_HAZARD},
                 {"deadly", ROLE_HAZARD},       {"kills", ROLE_HAZARD},
                 {"slope", ROLE_SLOPE},         {"water", ROLE_OPEN}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (doc_as_truth(labels_property(of, flags[i].name, NULL)))
            return flags[i].role;
    static const char *const naming[] = {"kind", "type", "collision", "collisiontype"};
    for (size_t i = 0; i < COUNT_OF(naming); i++) {
        const char *text = json_string_value(labels_property(of, naming[i], NULL));
        role named = text ? role_of_name(text, NAME_OF_CLASS) : ROLE_NONE;
        if (named)
            return named;
    }
    return ROLE_NONE;
}

static role own_role(const piece *p, const layer *in) {
    role r = role_by_property(&p->labels);
    if (!r && in->kind != LAYER_OBJECTS)
        r = role_of_name(p->labels.name, NAME_OF_CLASS);
    if (!r)
        r = role_of_name(p->labels.class_name, NAME_OF_CLASS);
    if (r == ROLE_PLATFORM)
        return ROLE_ONE_WAY;
    if (!r)
        r = role_of_name(p->labels.name, NAME_OF_OBJECT);
    return !r && labels_property(&p->labels, "coolness", NULL) ? ROLE_POI : r;
}

static void name_layers(draft *d) {
    for (uint32_t i = 0; i < d->layers.count; i++) {
        layer *l = &d->layers.items[i];
        l->role = role_by_property(&l->labels);
        l->role = l->role ? l->role : role_of_name(l->labels.class_name, NAME_OF_LAYER);
        l->role = l->role ? l->role : role_of_name(l->labels.name, NAME_OF_LAYER);
        role above = l->parent == NO_ID ? ROLE_NONE : d->layers.items[l->parent].role;
        /* In a group called Collision, "Ground" and "Walls" are both collision. */
        if (above && above != ROLE_GROUND &&
            (!l->role || (above == ROLE_COLLISION && l->role <= ROLE_GROUND)))
            l->role = above;
        if (l->kind == LAYER_GENERATED)
            l->role = ROLE_SCENERY;
        for (uint32_t k = 0; k < l->pieces.count; k++)
            l->pieces.items[k].role = own_role(&l->pieces.items[k], l);
    }
}

role piece_open_role(const piece *p, const layer *in) {
    if (p->role >= ROLE_OPEN)
        return in->role == ROLE_SCENERY && p->role >= ROLE_ONE_WAY && p->role <= ROLE_HAZARD ? ROLE_NONE
                                                                                             : p->role;
    return in->role >= ROLE_OPEN && p->role != ROLE_ACTOR ? in->role : ROLE_NONE;
}

role piece_solid_role(const piece *p, const layer *in) {
    return p->role == ROLE_SLOPE || in->role == ROLE_SLOPE ? ROLE_SLOPE : ROLE_WALL;
}

typedef struct {
    bool has_collision_layer; /* then layers called Walls are only pictures */
    bool take_scenery;        /* because nothing else is solid */
    char last_reason[80];
} rules;

static int says_solid(const draft *d, const piece *p, const layer *in, const char **spelt) {
    int says = solid_by_property(&p->labels, spelt);
    for (; !says && in; in = in->parent == NO_ID ? NULL : &d->layers.items[in->parent])
        says = solid_by_property(&in->labels, spelt);
    return says;
}

static bool name_is_solid(role r, const rules *with) {
    return r == ROLE_COLLISION || r == ROLE_SLOPE ||
           (!with->has_collision_layer && (r == ROLE_WALL || r == ROLE_PLATFORM));
}

/* Where some tiles of a layer say that they collide, the others do not, whatever the layer is called. */
static bool counts_by_name(const layer *l, const rules *with) {
    if (!name_is_solid(l->role, with))
        return false;
    for (uint32_t i = 0; l->kind != LAYER_OBJECTS && i < l->pieces.count; i++)
        if (solid_by_property(&l->pieces.items[i].labels, NULL) > 0)
            return false;
    return true;
}

static evidence judge(const draft *d, const piece *p, const layer *in, bool by_layer, const rules *with,
                      const char **spelt) {
    role open = piece_open_role(p, in);
    int says = says_solid(d, p, in, spelt);
    if (open > ROLE_OPEN || says < 0)
        return BY_NOTHING;
    if (in->role == ROLE_SCENERY && !with->take_scenery && solid_by_property(&in->labels, NULL) <= 0 &&
        !(in->kind == LAYER_OBJECTS && says > 0))
        return BY_NOTHING;
    if (says > 0)
        return BY_PROPERTY;
    if (open == ROLE_OPEN || in->role == ROLE_ACTOR)
        return BY_NOTHING;
    if (by_layer)
        return BY_LAYER_NAME;
    if (name_is_solid(p->role, with) || (p->role == ROLE_WALL && in->kind != LAYER_TILES))
        return BY_OWN_NAME;
    return p->has_collision_shapes && p->role != ROLE_ACTOR ? BY_SHAPES : BY_NOTHING;
}

/* Adds to the rule. Layers in a row that are solid for the same reason share it. */
static void tell_rule(level *out, rules *with, evidence by, const layer *l, const piece *p,
                      const char *property) {
    char reason[sizeof with->last_reason] = "";
    const char *name = role_of_name(p->labels.name, NAME_OF_CLASS) ? p->labels.name : p->labels.class_name;
    if (by == BY_PROPERTY)
        text_append(reason, sizeof reason, "the property \"%.40s\" in", property);
    else if (by == BY_OWN_NAME && *name)
        text_append(reason, sizeof reason, "the name \"%.40s\" in", name);
    else
        text_append(reason, sizeof reason, "%s",
                    by == BY_SHAPES     ? "tile collision shapes in"
                    : by == BY_OWN_NAME ? "tile properties in"
                                        : "the name of");
    if (strcmp(reason, with->last_reason) == 0)
        text_append(out->rule, sizeof out->rule, ", \"%.40s\"", l->labels.name);
    else
        text_append(out->rule, sizeof out->rule, "%s%s layer \"%.40s\"", *out->rule ? "; " : "", reason,
                    l->labels.name);
    memcpy(with->last_reason, reason, sizeof reason);
}

static bool finds_walls(const draft *d, const layer *l, const rules *with) {
    bool by_layer = counts_by_name(l, with);
    for (uint32_t i = 0; i < l->pieces.count; i++)
        if (judge(d, &l->pieces.items[i], l, by_layer, with, NULL))
            return true;
    return false;
}

/* Values in a layer of walls whose names leave it open which of them are walls. */
static bool ask_about_values(draft *d, const layer *l) {
    uint32_t unnamed = 0, grounds = 0, walls = 0;
    for (uint32_t i = 0; i < l->pieces.count; i++) {
        const piece *p = &l->pieces.items[i];
        if (says_solid(d, p, l, NULL))
            continue;
        unnamed += !*p->labels.name && !*p->labels.class_name;
        grounds += p->role == ROLE_GROUND && role_of_name(p->labels.class_name, NAME_OF_CLASS) != ROLE_WALL;
        walls += p->role == ROLE_WALL || p->role == ROLE_COLLISION;
    }
    if (l->kind == LAYER_VALUES && unnamed && unnamed + walls > 1)
        return !draft_ask(
            d, l, "layer \"%.40s\" has several values, and not all have a name that says what they are",
            l->labels.name);
    if (l->kind != LAYER_OBJECTS && grounds && walls)
        return !draft_ask(d, l,
                          "layer \"%.40s\" has both walls and ground, which is solid from the side but open "
                          "from above",
                          l->labels.name);
    return false;
}

/* "Platforms" says that the level is seen from the side, where a "Ground" may well be solid too. */
static bool ask_about_ground(draft *d, const rules *with) {
    const layer *platforms = NULL, *ground = NULL;
    for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count; l++) {
        if (l->role == ROLE_PLATFORM && l->pieces.count && counts_by_name(l, with))
            platforms = l;
        if (l->role == ROLE_GROUND && l->pieces.count && layer_coverage(d, l) < 0.9 &&
            !finds_walls(d, l, with))
            ground = l;
    }
    return platforms && ground &&
           !draft_ask(d, platforms, "layer \"%.40s\" looks solid, and \"%.40s\" may be too",
                      platforms->labels.name, ground->labels.name);
}

static void apply_rules(draft *d, layer *l, rules *with) {
    bool by_layer = counts_by_name(l, with), told[EVIDENCE_COUNT] = {true};
    if (by_layer && ask_about_values(d, l))
        return;
    rules wider = {.take_scenery = true};
    if (l->kind != LAYER_GENERATED && !finds_walls(d, l, with) && finds_walls(d, l, &wider))
        level_note(d->level, "layer \"%.40s\" is taken as only a picture; add it to --solid if it blocks\n",
                   l->labels.name);
    for (piece *p = l->pieces.items; p && p < l->pieces.items + l->pieces.count; p++) {
        const char *property = "";
        evidence by = judge(d, p, l, by_layer, with, &property);
        if (!told[by])
            tell_rule(d->level, with, by, l, p, property);
        told[by] = true;
        p->role = by ? piece_solid_role(p, l) : piece_open_role(p, l);
    }
}

static bool assign_by_rules(draft *d) {
    rules with = {0};
    layer *first = d->layers.items, *end = first + d->layers.count;
    for (const layer *l = first; l < end; l++)
        with.has_collision_layer |= l->role == ROLE_COLLISION && finds_walls(d, l, &with);
    with.take_scenery = true;
    for (const layer *l = first; l < end; l++)
        with.take_scenery &= !finds_walls(d, l, &(rules){with.has_collision_layer, false});
    if (ask_about_ground(d, &with))
        return false;
    for (layer *l = first; l < end && !d->source->failed; l++)
        apply_rules(d, l, &with);
    return !d->source->failed && (*d->level->rule || draft_ask(d, NULL, "nothing says what is solid"));
}

bool draft_assign_roles(draft *d) {
    if (d->layers.count == 0)
        return source_fail(d->source, "the level has no layers of tiles or objects");
    name_layers(d);
    const char *solid = d->source->options.solid;
    return solid ? draft_assign_chosen(d, solid) : assign_by_rules(d);
}
