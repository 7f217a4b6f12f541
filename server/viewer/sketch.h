/* Builds one frame for the page, from a live match or from a recording: a JSON head, then flat columns in the
 * game's axes. Columns keep a frame of a thousand bots to a few copies on the match's thread.
 * Add each connection's entities, then its bots. An entity that two connections see is drawn once. */
#pragma once
#include "base/axes.h"
#include "base/entities.h"
#include "base/id_map.h"
#include "viewer/journal.h"

enum { SKETCH_COLUMNS = 23 };

/* Zeroed at first. It keeps its memory from one frame to the next. */
typedef struct {
    axes axes;
    bool side, failed;
    id_map rows;
    uint32_t row_count, route_steps;
    uint64_t stats_given;
    buffer columns[SKETCH_COLUMNS], stats[LIMIT_STATS];
    names labels;
} sketch;

typedef struct {
    uint32_t id, buttons;
    const char *brain, *state;
    uint32_t moves; /* a body_moves */
    bool stuck;
    float radius, height;
    const float *move, *aim; /* as sent */
} sketch_bot;

/* `entities` is at least as many as will be added. */
void sketch_begin(sketch *p, axes a, uint32_t entities);
void sketch_add_entities(sketch *p, const entity_table *table);
/* A step of the route of the bot that is added next. `pos` is in the game's axes, and need not be aligned. */
void sketch_add_step(sketch *p, const void *pos, uint32_t how);
void sketch_add_bot(sketch *p, const sketch_bot *b);
/* Takes over `head`, and adds the keys that every frame has. */
void sketch_finish(sketch *p, moment when, const vocabulary *words, json_t *head, view_answer *answer);
void sketch_free(sketch *p);
