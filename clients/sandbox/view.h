/* Pictures of a match from above: live in the terminal, and its trails as a PNG. */
#pragma once
#include "sandbox/game.h"

typedef struct {
    vec2 pos;
    uint32_t rgb;
} trail_point;

/* Zeroed to start with. */
typedef struct {
    ARRAY(trail_point) trail;
    bool framed;
    vec2 low, high; /* the level's bounds, or in open space those of everything seen so far */
    double next_frame;
    int columns, rows, lines_drawn; /* of the terminal */
    buffer screen;
} sandbox_view;

/* Does what the options ask for with this tick's entities. */
void sandbox_view_tick(sandbox_view *view, sandbox *s);
/* Where the output is not a terminal, prints the last frame. */
void sandbox_view_finish(sandbox_view *view, const sandbox *s);
bool sandbox_view_save(const sandbox_view *view, const sandbox *s, const char *path, fault *err);
void sandbox_view_deinit(sandbox_view *view);

/* Whether the game draws a wall here. */
bool sandbox_view_is_wall(const sandbox *s, vec2 pos);
/* A position of the game's, on the ground. */
vec2 sandbox_view_ground(const sandbox *s, understudy_vec pos);

typedef struct {
    char symbol;
    uint32_t rgb;
} sandbox_look;
sandbox_look sandbox_view_look(const char *kind, uint32_t id, uint32_t team);
