/* Physics for games that are seen from the side: a box or a ball that runs, jumps and climbs among a grid's
 * walls, slopes, one-way platforms, ladders and hazards, and on decks that move. The rules cover the usual
 * ways in which such games differ. y points down. */
#pragma once
#include "level/level.h"

typedef enum { EULER_SEMI_IMPLICIT, EULER_EXPLICIT, EULER_MIDPOINT } jumper_integrator;

/* Distances are in the level's units, and times in seconds. Zero turns a rule off. */
typedef struct {
    float half_width, height;
    bool round; /* a ball, of diameter `height` */
    float speed, air_speed, climb_speed;
    float accel, friction;         /* on the ground, with and without the stick; zero is at once */
    float air_accel, air_friction; /* the same in the air */
    bool eased;                    /* speed closes on its target by a share each second, not a fixed amount */
    float gravity, fall_gravity, max_fall_speed;
    float jump_speed, air_jump_speed;
    float release_cut;     /* the share of upward speed that is left when the button is let go */
    float release_gravity; /* or the gravity from then on */
    int air_jumps;
    float coyote_time, jump_buffer;
    float dead_zone;
    bool digital;
    jumper_integrator integrator;
} jumper_rules;

/* A moving platform, which a body passes through from below. */
typedef struct {
    vec2 top;   /* the middle of its upper side */
    vec2 moved; /* on this tick */
    float half_width;
} jumper_deck;

typedef struct {
    level_grid grid;
    float stair; /* the highest step that a body walks up */
    ARRAY(jumper_deck) decks;
} jumper_world;

typedef struct {
    vec2 feet, vel;
    float coyote, buffered;
    int air_jumps;
    uint32_t deck; /* the one that it stands on, plus one */
    bool grounded, climbing, held, jumping;
    bool hurt; /* it touches a hazard */
} jumper;

typedef struct {
    float run, climb;
    bool jump;
} jumper_pad;

/* Shapes are drawn into a fine grid, on which a slope is a stair. */
bool jumper_world_init(jumper_world *world, const level *l, const jumper_rules *rules, fault *err);
void jumper_world_deinit(jumper_world *world);

/* Move the decks first. */
void jumper_step(const jumper_world *world, const jumper_rules *rules, jumper *body, jumper_pad pad,
                 float dt);
bool jumper_fits(const jumper_world *world, const jumper_rules *rules, vec2 feet);
/* Lets a body fall from `feet`. False if it does not fit there, or does not come safely to rest. */
bool jumper_settle(const jumper_world *world, const jumper_rules *rules, vec2 feet, jumper *out);
/* Whether no wall lies between two points. */
bool jumper_sees(const jumper_world *world, vec2 from, vec2 to);

static inline vec2 jumper_centre(const jumper_rules *rules, const jumper *body) {
    return v2(body->feet.x, body->feet.y - rules->height / 2);
}
