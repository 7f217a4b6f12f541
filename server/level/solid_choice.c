/* The --solid option: a list of layers, values and properties that are walls, and nothing else is. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "level/draft.h"

enum { MOST_CHOICES = 256 };

/* One part of --solid: a layer, a value or a property, or a layer and one of the other two. */
typedef struct {
    char layer[LIMIT_NAME_BYTES + 1], value[LIMIT_NAME_BYTES + 1];
    bool used;
} choice;

typedef enum { NOT_CHOSEN, CHOSEN_WITH_OTHERS, CHOSEN_BY_PROPERTY, CHOSEN_ITSELF } chosen;

/* `name` may be a path such as "Level/Walls", a group above the layer, or a class. */
static bool layer_is_called(const draft *d, const layer *l, const char *name, size_t length) {
    for (; l; l = l->parent == NO_ID ? NULL : &d->layers.items[l->parent]) {
        size_t own = strlen(l->labels.name);
        if (length && strlen(l->labels.class_name) == length &&
            strncasecmp(l->labels.class_name, name, length) == 0)
            return true;
        if (own == 0 || own > length || strncasecmp(name + length - own, l->labels.name, own) != 0)
            continue;
        if (own == length || (name[length - own - 1] == '/' && l->parent != NO_ID &&
                              layer_is_called(d, &d->layers.items[l->parent], name, length - own - 1)))
            return true;
    }
    return false;
}

static bool names_a_layer(const draft *d, const char *name, size_t length) {
    for (uint32_t i = 0; i < d->layers.count; i++)
        if (layer_is_called(d, &d->layers.items[i], name, length))
            return true;
    return false;
}

static bool in_range(const char *range, const char *value) {
    char *dash, *end, *value_end;
    long low = strtol(range, &dash, 10), number = strtol(value, &value_end, 10);
    if (dash == range || *dash != '-' || value_end == value || *value_end)
        return false;
    long high = strtol(dash + 1, &end, 10);
    return !*end && number >= low && number <= high;
}

static bool has_property(const labels *of, const char *test) {
    char name[LIMIT_NAME_BYTES + 1];
    size_t length = strcspn(test, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, test);
    const json_t *value = labels_property(of, name_plain(name).text, NULL);
    if (!value || !test[length])
        return doc_as_truth(value);
    const char *wanted = test + length + 1;
    char *end;
    double number, wanted_number = strtod(wanted, &end);
    if (json_is_boolean(value) || strcasecmp(wanted, "true") == 0 || strcasecmp(wanted, "false") == 0)
        return doc_as_truth(value) == (strcasecmp(wanted, "true") == 0 || wanted_number != 0);
    if (end != wanted && !*end && doc_as_number(value, &number))
        return number == wanted_number;
    return json_is_string(value) && strcasecmp(json_string_value(value), wanted) == 0;
}

static chosen is_chosen(const choice *c, const piece *p, const layer *in) {
    if (!*c->value)
        return CHOSEN_WITH_OTHERS;
    if (strcmp(c->value, p->value) == 0 || in_range(c->value, p->value) ||
        strcasecmp(c->value, p->labels.name) == 0 || strcasecmp(c->value, p->labels.class_name) == 0)
        return CHOSEN_ITSELF;
    if (has_property(&p->labels, c->value))
        return CHOSEN_BY_PROPERTY;
    return has_property(&in->labels, c->value) ? CHOSEN_WITH_OTHERS : NOT_CHOSEN;
}

/* A value that follows LAYER:VALUE stays in that layer, as in "walls:2,3". */
static choice read_choice(const draft *d, const char *text, size_t length, const choice *previous) {
    choice c = {0};
    size_t split = length;
    while (split > 0 && !((split == length || strchr(":=", text[split])) && names_a_layer(d, text, split)))
        split--;
    if (split)
        snprintf(c.layer, sizeof c.layer, "%.*s", (int)split, text);
    else if (previous && *previous->value)
        memcpy(c.layer, previous->layer, sizeof c.layer);
    size_t start = split ? split + (split < length) : 0;
    snprintf(c.value, sizeof c.value, "%.*s", (int)(length - start), text + start);
    return c;
}

static size_t read_choices(draft *d, const char *text, choice *out) {
    size_t count = 0;
    bool single = names_a_layer(d, text, strlen(text)); /* a layer's name may hold a comma */
    for (text += strspn(text, ", "); *text; text += strspn(text, ", "), count++) {
        size_t length = single ? strlen(text) : strcspn(text, ","), trimmed = length;
        while (!single && isspace((uint8_t)text[trimmed - 1]) && trimmed > 1)
            trimmed--;
        if (count == MOST_CHOICES || length > 2 * (size_t)LIMIT_NAME_BYTES)
            return source_fail(d->source,
                               "--solid has more than %d parts, or one of over %d bytes; use ranges "
                               "such as 1-40",
                               MOST_CHOICES, 2 * LIMIT_NAME_BYTES);
        out[count] = read_choice(d, text, trimmed, count ? &out[count - 1] : NULL);
        text += length;
    }
    return count;
}

static void apply_choices(const draft *d, layer *l, choice *choices, size_t count) {
    bool here[MOST_CHOICES];
    for (size_t i = 0; i < count; i++)
        here[i] = !*choices[i].layer || layer_is_called(d, l, choices[i].layer, strlen(choices[i].layer));
    for (piece *p = l->pieces.items; p && p < l->pieces.items + l->pieces.count; p++) {
        chosen best = NOT_CHOSEN;
        for (size_t i = 0; i < count; i++) {
            chosen how = here[i] ? is_chosen(&choices[i], p, l) : NOT_CHOSEN;
            choices[i].used |= how != NOT_CHOSEN;
            best = how > best ? how : best;
        }
        /* A ladder in a chosen layer stays a ladder, unless it is chosen itself. */
        bool stays = best == CHOSEN_WITH_OTHERS   ? p->role >= ROLE_OPEN && p->role != l->role
                     : best == CHOSEN_BY_PROPERTY ? p->role >= ROLE_LADDER && p->role <= ROLE_HAZARD
                                                  : best == NOT_CHOSEN;
        p->role = stays ? piece_open_role(p, l) : piece_solid_role(p, l);
    }
}

bool draft_assign_chosen(draft *d, const char *text) {
    choice *choices = calloc(MOST_CHOICES, sizeof *choices);
    if (!choices)
        return source_fail_memory(d->source);
    bool nothing = strcasecmp(text, "none") == 0 && !names_a_layer(d, text, strlen(text));
    size_t count = nothing ? 0 : read_choices(d, text, choices);
    for (uint32_t i = 0; i < d->layers.count; i++)
        apply_choices(d, &d->layers.items[i], choices, count);
    if (count == 0 && !nothing)
        draft_ask(d, NULL, "--solid names nothing");
    for (const choice *c = choices; c < choices + count && !d->source->failed; c++) {
        if (!c->used && !*c->value)
            draft_ask(d, NULL, "--solid names the layer \"%s\", which is empty", c->layer);
        else if (!c->used)
            draft_ask(d, NULL, "--solid names \"%s\", but no %s has that name%s%s", c->value,
                      *c->layer ? "value or property" : "layer, value or property", *c->layer ? " in " : "",
                      c->layer);
    }
    free(choices);
    text_append(d->level->rule, sizeof d->level->rule, "--solid %s", text);
    return !d->source->failed;
}
