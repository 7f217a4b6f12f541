/* What only a running match knows, for the page. Nothing here changes the match. Call it between inputs, on
 * the match's thread. Results are the caller's, and NULL when memory runs out. */
#pragma once
#include "match/state.h"
#include "viewer/view.h"

typedef struct {
    const seat *seat;
    const bot *bot; /* NULL if there is none of that id */
} found_bot;

found_bot inspect_find(const match *m, uint32_t id);

/* The bot's mind, view, trip, body and beliefs. It has the tree behind the route too, unless `known_tree` is
 * empty or is already that tree's `tree_key`. */
json_t *inspect_bot(found_bot found, const char *known_tree);
/* The zones and portals of the space that this bot moves in, or with no such bot, the first. May be slow. */
json_t *inspect_zones(const match *m, uint32_t id);
/* {version, world, level}. Takes over `level_value`. */
json_t *inspect_setting(uint64_t version, const json_t *world, json_t *level_value);
