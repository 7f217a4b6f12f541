/* Measures a platformer's physics and lag from how it answers its controller. What the game said is only
 * where it starts: an integrator that loses a few per cent of a jump's height decides which ledges are in
 * reach. A body that was told too little makes trial jumps before it plans. */
#include "body/platformer.h"

#define NO_ANSWER_SECONDS 2.5f
#define SURE_SECONDS 0.4f /* of going against the stick, before the game is told so */
#define USUAL_COYOTE_SECONDS 0.08f
enum { MOST_RESHAPES = 8, MOST_AIR_JUMPS_TRIED = 3, MOST_TRIALS = 2 };

static void add_sample(estimate *e, float sample, float memory) {
    e->weight = minf(e->weight + 1, memory);
    e->value += (sample - e->value) / e->weight;
}

static bool differs(float a, float b, float share) {
    return fabsf(a - b) > share * maxf(a, b);
}

/* A push, a spring or a skipped tick spoils one measure, so a surprise has to happen twice, with nobody near.
 */
static bool is_confirmed(float *rumour, float sample, bool crowded) {
    if (crowded)
        return false;
    bool again = !differs(*rumour, sample, 0.03f);
    *rumour = again ? 0 : sample;
    return again;
}

static void update_model(body *b) {
    platformer *p = b->state;
    learning *k = &p->learning;
    if (k->accel[true].weight)
        k->known.accel = k->told.accel > 0
                             ? clampf(k->accel[true].value, k->told.accel / 2, 2 * k->told.accel)
                             : k->accel[true].value;
    else if (k->told.accel == 0 && k->accel[false].weight >= 2)
        k->known.accel = maxf(1.5f * k->accel[false].value, 3 * b->spec.speed);
    if (k->accel[false].weight >= 2)
        k->known.air_accel = k->told.air_accel > 0
                                 ? clampf(k->accel[false].value, k->told.air_accel / 2, 2 * k->told.air_accel)
                                 : maxf(k->accel[false].value, 0.01f * b->spec.speed);
    k->known.eased = k->easing > 1.5f;
    p->physics = side_physics_from(&k->known);
    p->physics.digital = b->spec.digital;
    p->physics.soft_cut = k->soft_cut;
    if (k->brake[true].weight)
        p->physics.brake = k->brake[true].value;
    if (k->brake[false].weight)
        p->physics.air_brake = k->brake[false].value;
}

void platformer_guess_physics(body *b) {
    platformer *p = b->state;
    learning *k = &p->learning;
    nav_physics *known = &b->spec.shape.side;
    k->told = *known;
    if (known->gravity == 0 || (known->jump_height == 0 && p->jump_button)) {
        k->trial = TRIAL_FIND_ROOM;
        k->trial_x = NAN;
        known->estimated = 1;
        b->travel.busy = true;
        if (known->jump_height == 0)
            known->jump_height = 2.5f * b->spec.shape.height;
        if (known->gravity == 0) /* a jump usually takes about 0.35 s to its top */
            known->gravity = 16 * known->jump_height;
    }
    if (!p->jump_button)
        known->jump_height = known->air_jump_height = known->air_jumps = 0;
    k->known = *known;
    update_model(b);
}

/* A snapshot's `applied` does not tell it: many engines use an input a tick after they are given it. */
static bool lag_is_told(const leap *l) {
    return l->body->spec.lag >= 0;
}

void platformer_await_answer(leap *l) {
    platformer *p = l->state;
    learning *k = &p->learning;
    if (k->probe || p->now.ledge == NO_ID || p->still == 0)
        return;
    const side_ledge *ledge = &l->terrain->ledges.items[p->now.ledge];
    bool flat =
        (ledge->previous == NO_ID && ledge->next == NO_ID) || (l->input.run == 0 && p->now.vel.x == 0);
    bool jump = l->input.jump && !platformer_sent(p, 0).jump && flat;
    bool start = fabsf(l->input.run) > 0.5f && l->body->pos.x == p->last_pos.x;
    if ((!jump && !start) || (k->lag.weight && crowd_is_near(l)))
        return;
    /* The answer must not be taken for that to an earlier control. */
    uint32_t quiet = k->lag.weight ? l->body->response.lag_ticks + 3u : RESPONSE_TICKS;
    for (uint32_t ago = 0; ago < quiet && ago < RESPONSE_TICKS; ago++)
        if (platformer_sent(p, ago).jump || platformer_sent(p, ago).climb != 0 ||
            (!jump && platformer_sent(p, ago).run != 0))
            return;
    k->probe = 1;
    k->probe_run = jump ? 0 : l->input.run;
}

static void warn(leap *l, const char *code, const char *cause) {
    event_warning(l->tick->events, l->body->id, code, "bot %u %s", l->body->id, cause);
}

static void learn_lag(leap *l, vec2 moved) {
    learning *k = &l->state->learning;
    response *r = &l->body->response;
    bool jump = k->probe_run == 0;
    /* A game that rounds its positions shows the answer in the velocity first. */
    float answer = jump ? -moved.y : moved.x != 0 ? moved.x : l->body->vel.x;
    if (jump ? answer > 0.1f * l->physics->launch * l->dt || l->body->vel.y < -0.5f * l->physics->launch
             : answer != 0) {
        float late = maxf((float)(k->probe - 1 - r->told_ticks), 0);
        k->probe = 0;
        if (answer * k->probe_run < 0 && !k->mirrored)
            return; /* it was pushed */
        k->obeys |= !jump;
        k->jump_seen |= jump;
        add_sample(&k->lag, k->lag.weight ? clampf(late, k->lag.value - 3, k->lag.value + 3) : late, 3);
    } else if (++k->probe > RESPONSE_TICKS &&
               (jump ? k->jump_seen || crowd_is_near(l) || ++k->unanswered < 3 : k->obeys)) {
        k->probe = 0; /* there may have been a ceiling */
    } else if ((float)k->probe * l->dt > (jump ? 0 : NO_ANSWER_SECONDS) && k->probe > RESPONSE_TICKS) {
        warn(l, "no_response",
             jump ? "did not rise when it pressed jump. Feed that button into the code that makes it jump, "
                    "and check the world's `up`"
                  : "ignores its controller: the stick has been pushed and its entity's pos has not changed. "
                    "Feed `move` into the code that moves it, and send its new pos in each snapshot");
        k->obeys |= !jump;
        k->jump_seen |= jump;
        k->probe = 0;
    }
    if (k->lag.weight) {
        r->found_ticks = (uint8_t)(k->lag.value + 0.5f);
        r->lag_ticks = (uint8_t)minf((float)(r->told_ticks + r->found_ticks), RESPONSE_TICKS - 1);
        r->lag = (float)r->lag_ticks * l->dt;
    }
}

/* A push dies away under the stick. Only a mirrored body keeps going against it, or gathers speed. */
static void check_direction(leap *l, side_input applied) {
    const platformer *p = l->state;
    learning *k = &l->state->learning;
    if (k->mirrored || k->obeyed > SURE_SECONDS / 2)
        return;
    /* While the lag is unknown, the answer may come after the stick has been let go. */
    k->way = applied.run != 0 ? copysignf(1, applied.run) : k->way;
    float least = 0.1f * l->physics->speed, slack = (applied.run != 0 ? 0.01f : -0.01f) * least;
    float speed = l->body->vel.x * k->way, gain = speed - p->last_vel.x * k->way;
    if (speed > least && gain > -slack)
        k->obeyed += l->dt;
    else if (speed < -least && gain < slack && p->now.ledge != NO_ID && !crowd_is_near(l))
        k->defied += l->dt;
    k->mirrored = k->defied > SURE_SECONDS;
    if (k->mirrored)
        warn(l, "mirrored",
             "moves mirrored: it goes against its stick along x. Apply `move` in the same axes as the pos "
             "that snapshots give");
}

bool platformer_finds_lag(leap *l) {
    learning *k = &l->state->learning;
    if (k->lag.weight || k->obeys || lag_is_told(l) || l->state->now.ledge == NO_ID)
        return false;
    /* It waits until it is at rest, and then takes one step toward the middle of the floor. */
    side_range along = l->terrain->tracks.items[platformer_track(l, &l->state->now)].along;
    if (k->probe && k->probe_run != 0)
        l->input.run = (float)k->probe * l->dt < 0.04f ? k->probe_run : 0;
    else if (l->body->pos.x == l->state->last_pos.x && l->state->stalled == 0)
        l->input.run = l->ahead.feet.x < range_middle(along) ? 1 : -1;
    for (uint32_t ago = 0; ago < RESPONSE_TICKS && !k->probe; ago++)
        if (platformer_sent(l->state, ago).run != 0 || platformer_sent(l->state, ago).jump)
            l->input.run = 0;
    k->trial_time += k->trial == TRIAL_NOT_MADE ? l->dt : 0;
    k->obeys |= k->trial_time > 2 * NO_ANSWER_SECONDS;
    return true;
}

/* A change that ends at its target shows only that the rate is at least so much. */
static void add_rate(estimate *e, float assumed, float change, float gap, const leap *l) {
    bool reached = change > 0.97f * gap;
    float rate = change / l->dt * (l->physics->eased && !reached ? l->physics->speed / (2 * gap) : 1);
    if (reached && change > 0.9f * l->physics->speed)
        rate = 1000 * l->physics->speed;
    if (!reached || rate > (e->weight ? e->value : assumed))
        add_sample(e, rate, 12);
    if (!reached && e->value > 8 * rate && e->weight < 4) /* one early mistake is not averaged away */
        e->value = rate;
}

/* Two ticks of one push show whether the change of speed shrinks along with the gap that is left. */
static void learn_easing(leap *l, float change, float gap, bool same_push) {
    learning *k = &l->state->learning;
    if (same_push && k->last_rate > 0 && change > 0 && change < 0.97f * gap && gap < 0.99f * k->last_gap) {
        float ratio = change / k->last_rate, shrunk = gap / k->last_gap;
        bool was = k->easing > 1.5f;
        k->easing = clampf(k->easing + (fabsf(ratio - shrunk) < 0.3f * (1 - shrunk) ? 1 : -1), -6, 6);
        for (int grounded = 0; grounded < 2 && was != (k->easing > 1.5f); grounded++)
            k->accel[grounded].weight = k->brake[grounded].weight = 0;
        l->state->physics.eased = k->easing > 1.5f;
    }
    k->last_rate = change;
    k->last_gap = gap;
}

static void learn_running(leap *l, const side_state *before, side_input applied) {
    platformer *p = l->state;
    learning *k = &p->learning;
    const side_state *s = &p->now;
    const side_room *room = &l->terrain->rooms.items[s->room];
    bool grounded = s->ledge != NO_ID;
    float speed = l->physics->speed, margin = 0.2f * l->terrain->radius + l->terrain->blur;
    side_input earlier = platformer_sent(p, l->body->response.lag_ticks + 1u);
    if (s->climbing || before->climbing || grounded != (before->ledge != NO_ID) ||
        (grounded && p->still == 0 && k->accel[true].weight > 5) ||
        !range_holds(range_grown(room->x, -margin), s->feet.x) || (!k->lag.weight && !lag_is_told(l)))
        return;
    float way = applied.run != 0 ? copysignf(1, applied.run) : copysignf(1, p->last_vel.x);
    float from = p->last_vel.x * way, to = s->vel.x * way, target = fabsf(applied.run) * speed;
    estimate *rate = applied.run == 0 ? &k->brake[grounded] : &k->accel[grounded];
    bool telling = applied.run == 0 ? from > 0.25f * speed
                                    : target > 0.7f * speed && from >= 0 && from < target - 0.2f * speed;
    if (!telling || (rate->weight > 3 && crowd_is_near(l))) {
        k->coasting = 0;
        return;
    }
    if (applied.run == 0) {
        /* Lag may be a tick out, so a stick that has only just been let go counts only if it told at once. */
        if (to <= from && to >= 0 && (earlier.run == 0 || to == 0))
            add_rate(&k->brake[grounded], grounded ? l->physics->brake : l->physics->air_brake, from - to,
                     from, l);
    } else {
        bool steady = earlier.run * way > 0.7f;
        if (!grounded && from > 0.2f * speed && fabsf(to - from) < 1e-3f * speed && steady) {
            k->coasting += l->dt;
            if (k->coasting > 0.1f && k->known.air_speed == 0 && k->accel[false].value > speed) {
                k->known.air_speed = is_confirmed(&k->rumours.air_speed, from, crowd_is_near(l)) ? from : 0;
                k->coasting = 0;
                k->changed = true;
            }
            return;
        }
        float most = grounded ? target : minf(target, l->physics->air_speed);
        learn_easing(l, to - from, most - from, earlier.run == applied.run);
        if (from < most &&
            (to > from || (to == from && steady && !grounded && k->accel[false].value < speed)))
            add_rate(&k->accel[grounded], grounded ? l->physics->accel : l->physics->air_accel, to - from,
                     most - from, l);
    }
    k->coasting = 0;
    k->changed = true;
}

static void learn_from_rise(leap *l, bool bumped) {
    learning *k = &l->state->learning;
    nav_physics *known = &k->known;
    const arc *a = &k->arc;
    float height = a->start_y - a->top;
    if (a->release_speed > 0) {
        float left = a->release_speed * a->release_speed / (2 * known->gravity);
        float least = known->jump_height * clampf((a->release_y - a->top) / left, 0.005f, 1);
        if (!bumped && !a->in_air && left > 0.5f * known->jump_height &&
            (k->trial == TRIAL_TAPPED || is_confirmed(&k->rumours.min_jump_height, least, a->crowded)))
            known->min_jump_height = least;
        return;
    }
    if (((!bumped || a->in_air) && a->seconds < 1.5f * l->dt) ||
        (bumped && (k->height_seen || k->told.jump_height > 0) && !a->in_air))
        return;
    float gravity = a->seconds > 0 ? (a->first_speed - a->last_speed) / a->seconds : l->physics->fall_gravity;
    if (bumped) {
        if (!(gravity > 0) || k->trial == TRIAL_NOT_MADE || k->trial == TRIAL_DONE)
            return;
        height =
            a->start_y - a->release_y + a->last_speed * maxf(a->last_speed / (2 * gravity) - l->dt / 2, 0);
    } else if (!(gravity > 0) || fabsf(sqrtf(2 * height / gravity) - a->seconds - l->dt) > 2 * l->dt) {
        gravity = 2 * height / ((a->seconds + l->dt) * (a->seconds + l->dt)); /* the rise is no parabola */
    }
    /* An integrator gains or loses half a tick's rise, which is no surprise. */
    float believed = a->in_air ? l->physics->air_launch * l->physics->air_launch / (2 * known->gravity)
                               : known->jump_height;
    bool guessed = a->in_air ? k->told.air_jump_height == 0 && !k->air_height_seen
                             : k->told.jump_height == 0 && !k->height_seen;
    bool near = fabsf(height - believed) < 0.6f * a->first_speed * l->dt + 0.01f * height;
    bool *seen = a->in_air ? &k->air_height_seen : &k->height_seen;
    if (!guessed && (near ? *seen || bumped
                          : !is_confirmed(a->in_air ? &k->rumours.air_jump_height : &k->rumours.jump_height,
                                          height, a->crowded || bumped)))
        return;
    *seen = !bumped && (near || !a->crowded);
    if (a->in_air) {
        known->air_jump_height = height;
        return;
    }

    if (known->air_jumps > 0 && known->air_jump_height == 0)
        known->air_jump_height = minf(height, known->jump_height);
    known->min_jump_height *= height / known->jump_height;
    known->jump_height = height;
    if (k->told.gravity == 0 || (!a->crowded && fabsf(gravity - known->gravity) > 0.08f * gravity))
        known->gravity = gravity;
}

static void learn_from_fall(leap *l) {
    learning *k = &l->state->learning;
    const arc *a = &k->arc;
    if (a->seconds < maxf(0.12f, 3.5f * l->dt))
        return;
    float gravity = (a->release_speed - a->first_speed) / (a->seconds - l->dt);
    float assumed = l->physics->fall_gravity;
    bool first = k->known.fall_gravity == 0 && (k->trial == TRIAL_HELD || !a->crowded) && gravity > assumed;
    if (gravity > 0 && differs(gravity, assumed, 0.08f) &&
        (first || is_confirmed(&k->rumours.fall_gravity, gravity, a->crowded)))
        k->known.fall_gravity = gravity;
    if (a->steady > maxf(0.1f, 2.5f * l->dt) && a->last_speed > 0.3f * l->physics->launch &&
        k->told.max_fall_speed == 0 && is_confirmed(&k->rumours.max_fall_speed, a->last_speed, a->crowded))
        k->known.max_fall_speed = a->last_speed;
}

static void follow_arc(leap *l, const side_state *before, side_input applied) {
    platformer *p = l->state;
    learning *k = &p->learning;
    arc *a = &k->arc;
    const side_state *s = &p->now;
    float y = l->body->pos.y, speed = -l->body->vel.y;
    bool pressed = applied.jump || platformer_sent(p, l->body->response.lag_ticks + 1u).jump ||
                   platformer_sent(p, l->body->response.lag_ticks - (l->body->response.lag_ticks > 0)).jump;
    if (a->phase != ARC_RISING && speed <= 0) /* a low ceiling may have stopped it within the tick */
        speed = y < p->last_pos.y && p->last_vel.y >= 0 ? (p->last_pos.y - y) / l->dt : speed;
    bool kicked =
        speed > 0 && speed + p->last_vel.y > 0.3f * l->physics->launch && pressed && !has_footing(s);
    if (a->phase == ARC_RISING && (speed <= 0 || has_footing(s))) {
        a->top = minf(a->top, y);
        const side_room *room = &l->terrain->rooms.items[s->room];
        bool ceiling = s->feet.y - room->top < 0.15f * l->terrain->height + l->terrain->blur &&
                       side_room_above(l->terrain, room, s->feet.x) == NO_ID;
        learn_from_rise(l, ceiling || has_footing(s) ||
                               (a->release_speed == 0 &&
                                a->last_speed > 0.15f * a->first_speed + 2 * l->physics->gravity * l->dt));
        a->phase = ARC_NONE;
        k->changed = true;
    } else if (a->phase == ARC_FALLING &&
               (kicked || has_footing(s) || -speed < 0.8f * a->last_speed || p->ladder != NO_ID)) {
        learn_from_fall(l);
        a->phase = ARC_NONE;
        k->changed = true;
    }
    if (a->phase == ARC_NONE && kicked) {
        bool in_air =
            !has_footing(before) && (p->off_ground > 0.2f || (k->trial == TRIAL_HELD && k->trial_jumps > 1));
        k->air_jumps_seen += in_air;
        if (in_air || (before->ledge != NO_ID && k->was_still))
            *a = (arc){ARC_RISING, in_air, p->last_pos.y, y, speed, speed, .release_y = y};
    } else if (a->phase == ARC_RISING) {
        a->top = minf(a->top, y);
        if (a->release_speed == 0 && !applied.jump && a->last_speed > 0.2f * a->first_speed) {
            a->release_speed = a->last_speed;
            if (a->last_speed > 0.6f * a->first_speed)
                k->soft_cut =
                    speed > (1 + l->physics->cut) / 2 * a->last_speed - 2 * l->physics->gravity * l->dt;
        } else if (a->release_speed == 0) {
            a->release_y = y;
            a->last_speed = speed;
            a->seconds += l->dt;
        }
    } else if (a->phase == ARC_NONE && speed < 0 && !has_footing(s) && p->ladder == NO_ID &&
               p->crossing.phase != LIFT_RIDING) {
        *a = (arc){ARC_FALLING, .first_speed = -speed, .last_speed = -speed, .release_speed = -speed};
    } else if (a->phase == ARC_FALLING) {
        /* The last quickening may be cut short by the top speed, so `release_speed` keeps the one before. */
        if (-speed > a->last_speed * 1.001f) {
            a->release_speed = a->last_speed;
            a->last_speed = -speed;
            a->seconds += a->steady + l->dt;
            a->steady = 0;
        } else {
            a->steady += l->dt;
        }
    }
}

void platformer_learn(leap *l, const side_state *before) {
    platformer *p = l->state;
    learning *k = &p->learning;
    if (k->probe)
        learn_lag(l, v2_sub(v3_ground(l->body->pos), p->last_pos));
    side_input applied = platformer_sent(p, l->body->response.lag_ticks);
    check_direction(l, applied);
    learn_running(l, before, applied);
    follow_arc(l, before, applied);
    if (k->arc.phase != ARC_NONE && l->tick->scene->step % 2)
        k->arc.crowded = k->arc.crowded || crowd_is_near(l);
    k->arc.crowded |= differs(k->last_dt, l->dt, 0.25f);
    k->last_dt = l->dt;
    k->was_still = p->still > 0;
    if (k->changed)
        update_model(l->body);
    k->unsettled |= k->changed;
    k->changed = false;
}

/* Keeps so many leading bits, so that bots which measure nearly the same share one prepared level. */
static float rounded(float value, int bits) {
    int exponent;
    float mantissa = frexpf(value, &exponent);
    return ldexpf(floorf(ldexpf(mantissa, bits) + 0.5f), exponent - bits);
}

void platformer_reshape(leap *l) {
    learning *k = &l->state->learning;
    const side_physics *was = &l->space->physics, *is = l->physics;
    float nimble = 20 * is->speed, fast = 2 * is->launch; /* beyond these, more makes no difference */
    k->unsettled = false;
    if (k->reshapes == MOST_RESHAPES ||
        !(differs(side_jump_height(was), side_jump_height(is), 0.012f) ||
          differs(was->gravity, is->gravity, 0.07f) || differs(was->fall_gravity, is->fall_gravity, 0.12f) ||
          fabsf(was->cut - is->cut) > 0.2f || was->air_jumps != is->air_jumps || was->eased != is->eased ||
          was->coyote_time != is->coyote_time ||
          (is->air_jumps && differs(was->air_launch, is->air_launch, 0.02f)) ||
          differs(minf(was->max_fall_speed, fast), minf(is->max_fall_speed, fast), 0.3f) ||
          differs(was->air_speed, is->air_speed, 0.1f) ||
          differs(minf(was->accel, nimble), minf(is->accel, nimble), 0.35f) ||
          differs(minf(was->air_accel, nimble), minf(is->air_accel, nimble), 0.3f)))
        return;
    nav_physics *shape = &l->body->spec.shape.side;
    *shape = k->known;
    shape->estimated = 1;
    shape->jump_height = rounded(shape->jump_height, 9);
    shape->air_jump_height = rounded(shape->air_jump_height, 7);
    shape->gravity = rounded(shape->gravity, 6);
    shape->fall_gravity = rounded(shape->fall_gravity, 5);
    shape->air_speed = rounded(shape->air_speed, 5);
    shape->min_jump_height = rounded(shape->min_jump_height, 3);
    shape->max_fall_speed = rounded(shape->max_fall_speed, 4);
    shape->accel = is->accel > 2 * nimble ? 0 : rounded(is->accel, 3);
    shape->air_accel = is->air_accel > 2 * nimble ? 1000 * is->speed : rounded(is->air_accel, 3);
    l->body->reshaped = true;
    k->reshapes++;
}

bool platformer_suppose_coyote(leap *l) {
    learning *k = &l->state->learning;
    if (k->coyote_tried || k->known.coyote_time > 0 || l->physics->launch == 0)
        return false;
    k->coyote_tried = true;
    k->known.coyote_time = USUAL_COYOTE_SECONDS;
    update_model(l->body);
    platformer_reshape(l);
    return l->body->reshaped;
}

void platformer_judge_coyote(leap *l) {
    platformer *p = l->state;
    bool due = p->crossing.seconds > l->lag + 0.15f && p->crossing.seconds <= l->lag + 0.15f + l->dt;
    if (due && p->now.feet.y > p->crossing.link.from.feet.y) {
        p->learning.known.coyote_time = 0;
        p->learning.changed = true;
    }
}

/* How far the feet could rise from here before meeting anything, even a platform that they would pass. */
static float head_room(const side_terrain *t, side_place place, float enough) {
    const side_room *room =
        &t->rooms.items[t->ledges.items[side_track_ledge(t, place.track, place.feet.x)].room];
    while (place.feet.y - room->top < enough) {
        uint32_t above = side_room_above(t, room, place.feet.x);
        if (above != NO_ID && t->rooms.items[above].hurts)
            return 0.01f * (place.feet.y - room->top);
        if (above == NO_ID || side_room_ledge(t, &t->rooms.items[above], place.feet.x) != NO_ID)
            return place.feet.y - room->top;
        room = &t->rooms.items[above];
    }
    return enough;
}

static float roomiest_place(const leap *l, uint32_t track) {
    enum { PLACES = 24 };
    const side_terrain *t = l->terrain;
    side_range safe = side_safe_range(t, track);
    float best = l->ahead.feet.x, most = -INFINITY;
    for (int i = -PLACES; i <= PLACES; i++) {
        float x = range_clamp(safe, l->ahead.feet.x + (float)i * t->radius), room = INFINITY;
        for (int side = -1; side <= 1; side++)
            room = minf(room,
                        head_room(t, side_track_place(t, track, x + 0.6f * side * t->radius), 8 * t->height));
        room -= 0.15f * fabsf(x - l->ahead.feet.x);
        best = room > most ? x : best;
        most = maxf(most, room);
    }
    return best;
}

static void next_trial(learning *k, trial_phase phase) {
    k->trial = phase;
    k->trial_time = 0;
    k->trial_jumps = 0;
}

void platformer_restart_trials(leap *l) {
    l->state->learning.trial_x = NAN;
    next_trial(&l->state->learning, TRIAL_FIND_ROOM);
}

bool platformer_begin_trials(leap *l) {
    learning *k = &l->state->learning;
    /* They are made again if a ceiling or a crowd spoilt them, or if what they showed has yet to be
     * confirmed. */
    bool unsure =
        !k->height_seen || k->rumours.jump_height > 0 || (k->known.air_jumps > 0 && !k->air_height_seen);
    if (!l->state->jump_button || k->trials_made == MOST_TRIALS || (k->trial != TRIAL_NOT_MADE && !unsure))
        return false;
    k->trials_made++;
    platformer_restart_trials(l);
    return true;
}

/* One jump with the button held, pressed again at each top to look for air jumps. */
static void try_held_jump(leap *l) {
    platformer *p = l->state;
    learning *k = &p->learning;
    bool held = platformer_sent(p, 0).jump, falling = !has_footing(&p->now) && l->body->vel.y > 0;
    if (!k->trial_jumps)
        k->air_jumps_seen = 0;
    bool again = falling && k->air_jumps_seen == k->trial_jumps - 1 &&
                 k->air_jumps_seen < MOST_AIR_JUMPS_TRIED && k->trial_time > l->lag + 2 * l->dt;
    l->input.jump = again || !k->trial_jumps ? !held : held;
    if (l->input.jump && !held) {
        k->trial_jumps++;
        k->trial_time = 0;
    }
}

bool platformer_try_jumps(leap *l) {
    platformer *p = l->state;
    learning *k = &p->learning;
    if (k->trial == TRIAL_NOT_MADE || k->trial == TRIAL_DONE)
        return false;
    k->trial_time += l->dt;
    bool landed = has_footing(&p->now) && p->still > 0 && k->trial_time > l->lag + 0.15f + 2 * l->dt;
    uint32_t track = platformer_track(l, &p->now);
    if (k->trial_time > 6 || !p->jump_button || (k->trial == TRIAL_TAPPED && k->trial_jumps && landed)) {
        next_trial(k, TRIAL_DONE);
    } else if (k->trial == TRIAL_FIND_ROOM) {
        if (!has_footing(&p->now) || platformer_finds_lag(l))
            return true;
        if (isnan(k->trial_x))
            k->trial_x = track < l->terrain->platform_count ? roomiest_place(l, track) : p->now.feet.x;
        bool there =
            fabsf(p->now.feet.x - k->trial_x) < 0.5f * l->terrain->radius + l->physics->speed * l->dt;
        if ((there && fabsf(p->now.vel.x) < 0.1f * l->physics->speed) || k->trial_time > 4)
            next_trial(k, TRIAL_HELD);
    } else if (k->trial == TRIAL_HELD && k->trial_jumps && landed) {
        k->known.air_jumps = maxf(k->known.air_jumps, (float)k->air_jumps_seen);
        update_model(l->body);
        next_trial(k, k->told.min_jump_height > 0 ? TRIAL_DONE : TRIAL_TAPPED);
    } else if (k->trial == TRIAL_HELD) {
        try_held_jump(l);
    } else if (k->trial_jumps) {
        l->input.jump = k->trial_time < 0.03f;
    } else if (landed) {
        l->input.jump = true;
        k->trial_jumps = 1;
        k->trial_time = 0;
    }
    if (fabsf(k->trial_x - l->ahead.feet.x) > 0.3f * l->terrain->radius + l->physics->speed * l->dt / 2 ||
        fabsf(l->ahead.vel.x) > 0.3f * l->physics->speed)
        l->input.run =
            side_stick_to(l->physics, &l->ahead, isnan(k->trial_x) ? l->ahead.feet.x : k->trial_x, l->dt);
    if (k->trial != TRIAL_DONE)
        return true;
    platformer_reshape(l);
    return l->body->reshaped;
}
