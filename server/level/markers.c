/* Turns the marked things of a draft into a level's objects, zones and portals. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"
#include "level/draft.h"

enum { MOST_STATS = 16, NAMED_LEFT_OUT = 8 };

typedef struct {
    draft *draft;
    json_t *places;   /* "#id" or a name -> [x, y] */
    json_t *left_out; /* class or name -> count */
} marking;

typedef struct {
    char text[LIMIT_NAME_BYTES + 2];
} reference;

/* Tiled refers to an object by a number, LDtk by a map with an "entityIid", and people by its name. */
static reference reference_to(const json_t *value, bool is_id) {
    reference r = {0};
    double number;
    value = json_is_array(value) ? json_array_get(value, 0) : value;
    if (json_is_object(value))
        snprintf(r.text, sizeof r.text, "#%s", doc_text(value, "entityIid"));
    else if (doc_as_number(value, &number))
        snprintf(r.text, sizeof r.text, "#%.0f", number);
    else if (json_is_string(value))
        snprintf(r.text, sizeof r.text, "%s%s", is_id ? "#" : "", json_string_value(value));
    return r;
}

static bool remember_place(marking *m, const char *key, vec2 pos) {
    return !*key || json_object_get(m->places, key) ||
           json_object_set_new_nocheck(m->places, key, json_pack("[ff]", pos.x, pos.y)) == 0 ||
           source_fail_memory(m->draft->source);
}

static const json_t *first_property(const labels *of, const char *const *keys, size_t count) {
    const json_t *value = NULL;
    for (size_t i = 0; i < count && !value; i++)
        value = labels_property(of, keys[i], NULL);
    return value;
}

static float number_property(const labels *of, const char *name, float absent, float most) {
    double number;
    return doc_as_number(labels_property(of, name, NULL), &number) ? clampf((float)number, 0, most) : absent;
}

static bool find_ends(const marking *m, const piece *p, level_portal *portal) {
    static const char *const keys[] = {"to", "target", "destination", "dest", "exit", "link"};
    reference to = reference_to(first_property(&p->labels, keys, COUNT_OF(keys)), false);
    const json_t *place = json_object_get(m->places, to.text);
    portal->entry = v3_from(place ? p->pos : p->path_start, 0);
    portal->exit = place ? v3((float)json_number_value(json_array_get(place, 0)),
                              (float)json_number_value(json_array_get(place, 1)), 0)
                         : v3_from(p->path_end, 0);
    return (place || p->has_path) && v3_distance(portal->entry, portal->exit) > 0;
}

static bool is_lift(const labels *of) {
    return strcasestr(of->class_name, "lift") || strcasestr(of->class_name, "elevator") ||
           strcasestr(of->name, "lift") || strcasestr(of->name, "elevator");
}

static bool add_portal(marking *m, const piece *p, level_portal portal) {
    source *s = m->draft->source;
    const char *how = json_string_value(labels_property(&p->labels, "how", NULL));
    int index = how                   ? name_index(name_plain(how).text, crossing_names, CROSS_COUNT)
                : is_lift(&p->labels) ? CROSS_LIFT
                                      : CROSS_TELEPORT;
    if (index < 0)
        return source_fail(s, "the portal at %g, %g has how = \"%.40s\"; %s", p->pos.x, p->pos.y, how,
                           name_hint(how, crossing_names, CROSS_COUNT).text);
    const json_t *both = labels_property(&p->labels, "twoway", NULL);
    double entity;
    portal.how = (crossing)index;
    portal.one_way = both ? !doc_as_truth(both) : index == CROSS_TELEPORT || index == CROSS_DROP;
    portal.from = portal.to = NO_ID;
    portal.entity = doc_as_number(labels_property(&p->labels, "entity", NULL), &entity) && entity >= 0
                        ? (uint32_t)entity
                        : NO_ID;
    portal.cost = number_property(&p->labels, "cost", 0, LIMIT_COORDINATE);
    portal.hold_seconds = number_property(&p->labels, "hold", 0, 3600);
    portal.press = (char *)json_string_value(labels_property(&p->labels, "press", NULL));
    return source_check(s, level_add_portal(m->draft->level, &portal, s->err));
}

/* The properties that are numbers or booleans, by their names in lower case. NULL if there are none. */
static json_t *stats_of(source *s, const labels *of) {
    json_t *stats = NULL, *entry;
    const char *plain;
    for (size_t i = 0; i < COUNT_OF(of->properties); i++) {
        json_object_foreach((json_t *)of->properties[i], plain, entry) {
            const json_t *value = json_array_get(entry, 1);
            const char *name = json_string_value(json_array_get(entry, 0));
            bool known = strcmp(plain, "coolness") == 0 || strcmp(plain, "open") == 0;
            double number = json_is_true(value);
            if ((!json_is_boolean(value) && !doc_as_number(value, &number)) ||
                strlen(name) > LIMIT_NAME_BYTES || labels_property(of, plain, NULL) != value ||
                (json_object_size(stats) >= MOST_STATS && !known))
                continue;
            stats = stats ? stats : json_object();
            if (json_object_set_new(stats, known ? plain : name, json_real((float)number)) != 0)
                source_fail_memory(s);
        }
    }
    return stats;
}

static bool add_object(marking *m, const piece *p, const char *kind, vec2 pos, vec2 size) {
    source *s = m->draft->source;
    json_t *stats = stats_of(s, &p->labels);
    const char *name = *p->labels.name ? p->labels.name : p->labels.class_name;
    if (!s->failed)
        source_check(s, level_add_object(m->draft->level, kind, name, v3_from(pos, 0), v3_from(size, 0),
                                         stats, s->err));
    json_decref(stats);
    return !s->failed;
}

static void count_left_out(marking *m, const piece *p) {
    const char *name = *p->labels.class_name ? p->labels.class_name : p->labels.name;
    const json_t *count = json_object_get(m->left_out, name);
    if (*name && (count || json_object_size(m->left_out) < NAMED_LEFT_OUT) &&
        json_object_set_new_nocheck(m->left_out, name, json_integer(json_integer_value(count) + 1)) != 0)
        source_fail_memory(m->draft->source);
}

static void mark_object(marking *m, const piece *p) {
    source *s = m->draft->source;
    const char *name = json_string_value(labels_property(&p->labels, "name", NULL));
    level_portal portal = {0};
    if (p->role == ROLE_PORTAL && find_ends(m, p, &portal))
        add_portal(m, p, portal);
    else if (p->role == ROLE_PORTAL && !is_lift(&p->labels)) /* it leads out of this level */
        add_object(m, p, "exit", p->pos, p->size);
    else if (p->role == ROLE_ZONE && p->size.x > 0 && p->size.y > 0)
        source_check(s, level_add_zone(m->draft->level, name ? name : p->labels.name, v3_from(p->pos, 0),
                                       v3_from(p->size, 0), s->err));
    else if (role_kind(p->role) && !(p->role == ROLE_HAZARD && p->outline_count))
        add_object(m, p, role_kind(p->role), p->pos, p->size);
    else if (p->role == ROLE_NONE || p->role == ROLE_ZONE || p->role == ROLE_PORTAL)
        count_left_out(m, p);
}

static bool marks_cells(const layer *l) {
    for (uint32_t i = 0; i < l->pieces.count; i++)
        if (l->pieces.items[i].role >= ROLE_SPAWN)
            return true;
    return false;
}

static void mark_cells(marking *m, const layer *l, const patch *from) {
    const lattice *cells = &m->draft->lattice;
    vec2 size = cells->kind == LATTICE_SQUARE ? l->cell : cells->tile;
    for (int i = 0; i < from->width * from->height && !m->draft->source->failed; i++) {
        const piece *p = from->cells[i] ? &l->pieces.items[(from->cells[i] & CELL_NUMBER) - 1] : NULL;
        if (!p || p->role < ROLE_SPAWN)
            continue;
        vec2 corner = lattice_cell_corner(cells, size, from->x + i % from->width, from->y + i / from->width);
        vec2 centre = v2_add(lattice_from_screen(cells, v2_mad(corner, size, 0.5f)), l->offset);
        add_object(m, p, role_kind(p->role), centre, l->cell);
    }
}

static void note_left_out(const marking *m) {
    const char *name, *lead = "objects with no meaning to bots: ";
    json_t *count;
    json_object_foreach(m->left_out, name, count) {
        level_note(m->draft->level, "%s%.24s (%lld)", lead, name, (long long)json_integer_value(count));
        lead = ", ";
    }
    if (json_object_size(m->left_out))
        level_note(m->draft->level, "%s\n", json_object_size(m->left_out) == NAMED_LEFT_OUT ? ", ..." : "");
}

bool draft_add_markers(draft *d) {
    marking m = {d, json_object(), json_object()};
    const layer *first = d->layers.items, *end = first + d->layers.count;
    for (const layer *l = first; l < end; l++) {
        for (uint32_t i = 0; l->kind == LAYER_OBJECTS && i < l->pieces.count; i++) {
            const piece *p = &l->pieces.items[i];
            remember_place(&m, reference_to(p->id, true).text, p->pos);
            remember_place(&m, p->labels.name, p->pos);
        }
    }
    for (const layer *l = first; l < end; l++) {
        for (uint32_t i = 0; l->kind == LAYER_OBJECTS && i < l->pieces.count && !d->source->failed; i++)
            mark_object(&m, &l->pieces.items[i]);
        for (uint32_t i = 0, count = marks_cells(l) ? l->patches.count : 0; i < count; i++)
            mark_cells(&m, l, &l->patches.items[i]);
    }
    note_left_out(&m);
    json_decref(m.places);
    json_decref(m.left_out);
    return !d->source->failed;
}
