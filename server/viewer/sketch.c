#include "viewer/sketch.h"

#include <stdio.h>

#include "body/spec.h"
#include "protocol/pack.h"

enum {
    ID,
    KIND,
    TEAM,
    HOLDER,
    POS,
    VEL,
    FACING,
    SIZE,
    RADIUS,
    BOT_ID,
    BOT_ROW,
    BOT_BRAIN,
    BOT_STATE,
    BOT_MOVES,
    BOT_STUCK,
    BOT_BUTTONS,
    BOT_ROUTE_END,
    BOT_RADIUS,
    BOT_HEIGHT,
    BOT_MOVE,
    BOT_AIM,
    ROUTE_POS,
    ROUTE_HOW,
};
enum { MOST_LABELS = 4096 };

static const char *const column_names[SKETCH_COLUMNS] = {
    "id",         "kind",      "team",      "holder",      "pos",           "vel",
    "facing",     "size",      "radius",    "bot.id",      "bot.row",       "bot.brain",
    "bot.state",  "bot.moves", "bot.stuck", "bot.buttons", "bot.route_end", "bot.radius",
    "bot.height", "bot.move",  "bot.aim",   "route.pos",   "route.how"};

static bool holds_floats(int column) {
    return (column >= POS && column <= RADIUS) || (column >= BOT_RADIUS && column <= ROUTE_POS);
}

static void put_number(sketch *p, int column, uint32_t number) {
    pack_raw(&p->columns[column], &number, sizeof number);
}

static void put_floats(sketch *p, int column, const void *values, int count) {
    pack_raw(&p->columns[column], values, (size_t)count * sizeof(float));
}

static void put_vector(sketch *p, int column, axes a, vec3 ours) {
    float game[3];
    axes_out(a, ours, game);
    put_floats(p, column, game, a.dims);
}

static void pad_stat(buffer *column, uint32_t rows) {
    while (column->size < rows * sizeof(float) && !column->failed)
        pack_raw(column, &(float){NAN}, sizeof(float));
}

void sketch_begin(sketch *p, axes a, uint32_t entities) {
    p->axes = a;
    p->side = false;
    p->row_count = p->route_steps = 0;
    p->stats_given = 0;
    p->failed = !id_map_reset(&p->rows, entities);
    for (int i = 0; i < SKETCH_COLUMNS; i++)
        buffer_clear(&p->columns[i]);
    for (int i = 0; i < LIMIT_STATS; i++)
        buffer_clear(&p->stats[i]);
    names_free(&p->labels);
}

void sketch_add_entities(sketch *p, const entity_table *table) {
    p->stats_given |= table->stats_given;
    for (uint32_t row = 0; row < table->count && !p->failed; row++) {
        if (!id_map_add(&p->rows, table->id[row], p->row_count))
            continue;
        put_number(p, ID, table->id[row]);
        put_number(p, KIND, table->kind[row]);
        put_number(p, TEAM, table->team[row]);
        put_number(p, HOLDER, table->holder[row]);
        put_vector(p, POS, p->axes, table->pos[row]);
        put_vector(p, VEL, p->axes, table->vel[row]);
        put_vector(p, FACING, p->axes, table->facing[row]);
        put_vector(p, SIZE, (axes){p->axes.dims, p->axes.y_up, 1}, table->size[row]);
        put_floats(p, RADIUS, &table->radius[row], 1);
        for (uint32_t stat = 0; stat < LIMIT_STATS && table->stats_given >> stat; stat++) {
            if (table->stats_given >> stat & 1) {
                pad_stat(&p->stats[stat], p->row_count);
                pack_raw(&p->stats[stat], &table->stats[stat][row], sizeof(float));
            }
        }
        p->row_count++;
    }
}

void sketch_add_step(sketch *p, const void *pos, uint32_t how) {
    put_floats(p, ROUTE_POS, pos, p->axes.dims);
    put_number(p, ROUTE_HOW, how);
    p->route_steps++;
}

static uint32_t label(sketch *p, const char *text) {
    uint32_t number = names_add(&p->labels, text, strlen(text), MOST_LABELS);
    return number == NO_NAME ? 0 : number;
}

void sketch_add_bot(sketch *p, const sketch_bot *b) {
    p->side |= b->moves == MOVES_PLATFORMER;
    put_number(p, BOT_ID, b->id);
    put_number(p, BOT_ROW, id_map_get(&p->rows, b->id));
    put_number(p, BOT_BRAIN, label(p, b->brain));
    put_number(p, BOT_STATE, label(p, b->state));
    put_number(p, BOT_MOVES, b->moves);
    put_number(p, BOT_STUCK, b->stuck);
    put_number(p, BOT_BUTTONS, b->buttons);
    put_number(p, BOT_ROUTE_END, p->route_steps);
    put_floats(p, BOT_RADIUS, &b->radius, 1);
    put_floats(p, BOT_HEIGHT, &b->height, 1);
    put_floats(p, BOT_MOVE, b->move, 2);
    put_floats(p, BOT_AIM, b->aim, p->axes.dims);
}

static json_t *list_names(const names *table) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < names_count(table); i++)
        list = view_add(list, json_string(names_text(table, i)));
    return list;
}

void sketch_finish(sketch *p, moment when, const vocabulary *words, json_t *head, view_answer *answer) {
    const buffer *sent[SKETCH_COLUMNS + LIMIT_STATS];
    size_t count = 0;
    json_t *columns = json_array();
    for (int i = 0; i < SKETCH_COLUMNS; i++) {
        sent[count++] = &p->columns[i];
        columns = view_add(columns, json_pack("[ssI]", column_names[i], holds_floats(i) ? "f32" : "u32",
                                              (json_int_t)(p->columns[i].size / 4)));
    }
    for (uint32_t stat = 0; stat < LIMIT_STATS; stat++) {
        if (!(p->stats_given >> stat & 1))
            continue;
        pad_stat(&p->stats[stat], p->row_count);
        sent[count++] = &p->stats[stat];
        columns = view_add(columns, json_pack("[s+sI]", "stat.", names_text(&words->stats, stat), "f32",
                                              (json_int_t)p->row_count));
    }
    head = view_put(head, "frame", json_integer(when.frame));
    head = view_put(head, "tick", json_integer(when.tick));
    head = view_put(head, "time", view_number(when.time));
    head = view_put(head, "side", json_boolean(p->side));
    head = view_put(head, "kinds", list_names(&words->kinds));
    head = view_put(head, "labels", list_names(&p->labels));

    buffer *out = &answer->body;
    uint32_t head_size = 0;
    buffer_append(out, &head_size, sizeof head_size);
    view_answer_json(answer, view_put(head, "columns", columns));
    buffer_append(out, "   ", -out->size % 4);
    head_size = (uint32_t)(out->size - sizeof head_size);
    if (!out->failed)
        memcpy(out->data, &head_size, sizeof head_size);
    for (size_t i = 0; i < count; i++) {
        buffer_append(out, sent[i]->data, sent[i]->size);
        out->failed |= sent[i]->failed;
    }
    out->failed |= p->failed;
    answer->type = "application/octet-stream";
}

void sketch_free(sketch *p) {
    array_free(&p->rows.slots);
    for (int i = 0; i < SKETCH_COLUMNS; i++)
        buffer_free(&p->columns[i]);
    for (int i = 0; i < LIMIT_STATS; i++)
        buffer_free(&p->stats[i]);
    names_free(&p->labels);
}
