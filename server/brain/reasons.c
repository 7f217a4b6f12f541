/* Puts decisions into words. None of this runs unless something has changed. */
#include <string.h>

#include "brain/thought.h"

void reason_add(reason *r, const char *format, ...) {
    va_list args;
    va_start(args, format);
    r->length += text_vformat(r->text + r->length, sizeof r->text - r->length, format, args);
    va_end(args);
}

void reason_add_word(reason *r, const char *word) {
    size_t length = strlen(word);
    if (r->length + length >= sizeof r->text) {
        reason_add(r, "%s", word);
        return;
    }
    memcpy(r->text + r->length, word, length + 1);
    r->length += length;
}

static const char *landmark_name(const thought *t, const thing *it) {
    const level *l = nav_level(t->body->space);
    return it->id < l->objects.count && l->objects.items[it->id].name ? l->objects.items[it->id].name : "";
}

void reason_add_thing(reason *r, const thought *t, const thing *it) {
    if (!it)
        reason_add_word(r, "nothing");
    else if (it->flags & THING_PLACE)
        reason_add_word(r, axes_text(t->mind->axes, it->pos).text);
    else if (!(it->flags & THING_LANDMARK))
        reason_add(r, "%s %u", mind_kind_name(t->mind, it->kind), it->id);
    else if (landmark_name(t, it)[0])
        reason_add(r, "%s \"%s\"", mind_kind_name(t->mind, it->kind), landmark_name(t, it));
    else
        reason_add(r, "%s at %s", mind_kind_name(t->mind, it->kind), axes_text(t->mind->axes, it->pos).text);
}

void event_about_thing(const thought *t, const thing *it) {
    event_point(t->events, "pos", it->pos);
    if (it->flags & THING_PLACE)
        return;
    event_text(t->events, "kind", "%s", mind_kind_name(t->mind, it->kind));
    if (!(it->flags & THING_LANDMARK))
        event_id(t->events, "id", it->id);
    else if (landmark_name(t, it)[0])
        event_text(t->events, "name", "%s", landmark_name(t, it));
}

static void add_value(reason *r, float value) {
    if (isnan(value))
        reason_add_word(r, "unknown");
    else if (value >= FOREVER)
        reason_add_word(r, "forever");
    else
        reason_add(r, fabsf(value) < 1000 ? "%.3g" : "%.0f", value);
}

static void add_amount(reason *r, thought *t, uint32_t node) {
    const expression *e = &t->brain->expressions.items[node];
    reason_add_word(r, e->text);
    if (e->op == OP_NUMBER && e->left == PARAM_ONE)
        return;
    reason_add_word(r, " (");
    add_value(r, expression_value(t, node, &t->self));
    reason_add_word(r, ")");
}

static void add_test(reason *r, thought *t, const expression *e, bool holds) {
    static const char *const opposites[] = {[OP_LESS] = ">=",    [OP_AT_MOST] = ">", [OP_MORE] = "<=",
                                            [OP_AT_LEAST] = "<", [OP_EQUAL] = "!=",  [OP_UNEQUAL] = "=="};
    if (e->op >= OP_LESS) {
        add_amount(r, t, e->left);
        reason_add(r, " %s ", holds ? e->text : opposites[e->op]);
        add_amount(r, t, e->right);
        return;
    }
    reason_add_word(r, holds ? "" : "not ");
    reason_add_word(r, e->text);
    if (holds && e->op == OP_MEASURE && !e->measure->of_thing && e->measure->takes == TAKES_QUERY) {
        reason_add_word(r, " (");
        reason_add_thing(r, t, query_find(t, e->right));
        reason_add_word(r, ")");
    }
}

/* A true `and` or a false `or` needs both sides. Otherwise the first side that settles it is enough. */
static void add_expression(reason *r, thought *t, uint32_t node, bool holds) {
    const expression *e = &t->brain->expressions.items[node];
    if (e->op == OP_NOT) {
        add_expression(r, t, e->left, !holds);
    } else if (e->op != OP_AND && e->op != OP_OR) {
        add_test(r, t, e, holds);
    } else if (holds == (e->op == OP_AND)) {
        add_expression(r, t, e->left, holds);
        reason_add_word(r, " and ");
        add_expression(r, t, e->right, holds);
    } else {
        add_expression(r, t, expression_holds(t, e->left, &t->self) == holds ? e->left : e->right, holds);
    }
}

void reason_add_condition(reason *r, thought *t, uint32_t bit) {
    const condition *c = &t->brain->conditions.items[bit];
    bool holds = facts_have(&t->mind->facts, bit);
    if (c->named) {
        reason_add_word(r, holds ? "" : "not ");
        reason_add_word(r, c->name);
        reason_add_word(r, ": ");
    }
    add_expression(r, t, c->expression, holds);
}

void reason_add_text(reason *r, thought *t, setting text) {
    for (uint32_t i = 0; i < text.count; i++) {
        const text_piece *piece = &t->brain->pieces.items[text.index + i];
        reason_add_word(r, piece->words);
        if (piece->query != UNSET)
            reason_add_thing(r, t, query_find(t, piece->query));
        else if (piece->expression != UNSET)
            add_value(r, expression_value(t, piece->expression, &t->self));
    }
}
