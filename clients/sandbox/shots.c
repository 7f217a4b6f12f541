#include "sandbox/shots.h"

#define FIRST_ID 0x40000000u /* above every other entity's */
#define NOISE_CELLS 14.f
#define LONGEST_PIECE 0.3f

void shots_fire(shots *all, sandbox *s, shot it) {
    it.id = FIRST_ID + all->fired++ % FIRST_ID;
    s->out_of_memory |= !array_push(&all->flying, it);
    s->scores[it.owner].shots++;
    understudy_noise(s->client, sandbox_out(s, it.pos), NOISE_CELLS * s->unit, it.owner + 1);
}

void shots_step(shots *all, sandbox *s, bool (*strike)(sandbox *s, const shot *it, vec3 from)) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all->flying.count; i++) {
        shot it = all->flying.items[i];
        int pieces = 1 + (int)(v3_length(it.vel) * s->dt / (LONGEST_PIECE * s->unit));
        it.seconds_left -= s->dt;
        for (int piece = 0; piece < pieces; piece++) {
            vec3 from = it.pos;
            it.pos = v3_mad(from, it.vel, s->dt / (float)pieces);
            if (strike(s, &it, from)) {
                it.seconds_left = 0;
                break;
            }
        }
        if (it.seconds_left > 0)
            all->flying.items[kept++] = it;
    }
    all->flying.count = kept;
}

void shots_describe(const shots *all, sandbox *s) {
    for (uint32_t i = 0; i < all->flying.count; i++) {
        const shot *it = &all->flying.items[i];
        sandbox_add(s, (understudy_entity){it->id, "projectile", sandbox_out(s, it->pos),
                                           sandbox_out(s, it->vel), .radius = SHOT_RADIUS * s->unit,
                                           .team = it->team});
    }
}
