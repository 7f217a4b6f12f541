/* A breadth-first search over a game's physics. It keeps one real state for each small box of position and
 * velocity, so whatever it finds, a player could do. It knows nothing of the server's planner. */
#include "tests/support/side_levels.h"

typedef struct {
    uint64_t *keys;
    size_t capacity, count;
} key_set;

static bool add_key(key_set *set, uint64_t key) {
    if (2 * set->count >= set->capacity) {
        key_set larger = {.capacity = set->capacity ? 2 * set->capacity : 1 << 16};
        if (!(larger.keys = calloc(larger.capacity, sizeof *larger.keys)))
            abort();
        for (size_t i = 0; i < set->capacity; i++)
            if (set->keys[i])
                add_key(&larger, set->keys[i]);
        free(set->keys);
        *set = larger;
    }
    size_t at = (key * 0x9e3779b97f4a7c15u >> 32) & (set->capacity - 1);
    for (; set->keys[at]; at = (at + 1) & (set->capacity - 1))
        if (set->keys[at] == key)
            return false;
    set->keys[at] = key;
    set->count++;
    return true;
}

static uint64_t bin(float value, float size, int bits) {
    return (uint64_t)(int64_t)floorf(value / size + 0.5f) & (((uint64_t)1 << bits) - 1);
}

static uint64_t key_of(const jumper_rules *rules, const jumper *body, float unit) {
    bool footing = body->grounded || body->climbing;
    bool button_matters = footing || body->air_jumps > 0 ||
                          (body->vel.y < 0 && rules->release_cut + rules->release_gravity > 0);
    uint64_t key = 1;
    key = key << 16 | bin(body->feet.x, body->grounded ? unit / 16 : unit / 4, 16);
    key = key << 16 | bin(body->feet.y, unit / 4, 16);
    key = key << 6 |
          (rules->air_accel > 0 ? bin(body->vel.x, rules->speed / (body->grounded ? 8 : 2.5f), 6) : 0);
    key = key << 8 |
          bin(minf(body->vel.y, 1.2f * rules->jump_speed), rules->jump_speed / (body->vel.y < 0 ? 12 : 5), 8);
    key = key << 3 | (uint64_t)body->air_jumps;
    return key << 4 | (uint64_t)(body->grounded | body->climbing << 1 | (body->held && button_matters) << 2 |
                                 (body->coyote > 0) << 3);
}

void side_judge(const jumper_world *world, const side_game *game, const jumper *start, float spacing,
                side_spots *out) {
    const jumper_rules *rules = &game->rules;
    const level_grid *grid = &world->grid;
    float dt = 1.f / (float)game->tick_rate;
    int ticks = (game->tick_rate + 15) / 30;
    key_set seen = {0}, spots = {0};
    ARRAY(jumper) queue = {0};
    bool ok = array_push(&queue, *start);
    for (uint32_t next = 0; ok && next < queue.count; next++) {
        jumper from = queue.items[next];
        uint64_t from_key = key_of(rules, &from, spacing);
        int column = (int)floorf((from.feet.x - grid->origin.x) / grid->cell_size.x);
        bool ladder = from.climbing;
        for (int i = 0; i < 2; i++)
            ladder |= grid_tile(grid, column,
                                (int)((from.feet.y + (0.01f - 0.5f * i) * rules->height - grid->origin.y) /
                                      grid->cell_size.y)) &
                      TILE_LADDER;
        for (int move = 0; move < (ladder ? 12 : 6); move++) {
            jumper_pad pad = {move % 3 - 1, move < 6 ? 0 : move < 9 ? -1 : 1, move / 3 == 1};
            jumper body = from;
            /* A move goes on until it has left its box, or for long enough to show that it will not. */
            for (int i = 0; !body.hurt && i < 6 * ticks; i++) {
                jumper_step(world, rules, &body, pad, dt);
                if ((i + 1 >= ticks || body.grounded) && key_of(rules, &body, spacing) != from_key)
                    break;
            }
            if (body.hurt || !add_key(&seen, key_of(rules, &body, spacing)))
                continue;
            ok &= array_push(&queue, body);
            float place = (body.feet.x - grid->origin.x) / spacing,
                  middle = grid->origin.x + (floorf(place) + 0.5f) * spacing;
            jumper resting;
            if (body.grounded && fabsf(body.feet.x - middle) < 0.15f * spacing &&
                jumper_settle(world, rules, v2(middle, body.feet.y), &resting) &&
                resting.feet.y - body.feet.y < 0.2f * spacing &&
                add_key(&spots, 1 + (bin(floorf(place), 1, 20) << 20 | bin(resting.feet.y, spacing / 2, 20))))
                ok &= array_push(out, resting.feet);
        }
    }
    if (!ok)
        abort();
    free(seen.keys);
    free(spots.keys);
    array_free(&queue);
}
