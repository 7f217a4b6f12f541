/* Notices when a body makes no headway along its route. It wriggles to one side and then the other, then
 * supposes an obstacle that it was not told of and plans round that, and at last gives up. Waiting in a crowd
 * is not being stuck until it has gone on for much longer. */
#include "body/walker.h"

#define STUCK_SECONDS 0.7f
#define QUEUE_SECONDS 15.f
#define HOPELESS_SECONDS 40.f
enum { WRIGGLES_BEFORE_GUESSING = 2, MOST_WRIGGLES = 24 };

void unstick_new_leg(stride *s) {
    s->state->nearest = v2_distance(s->state->end, s->ahead.pos);
}

static void report(const stride *s, const char *type) {
    event_begin(s->tick->events, type, s->body->id);
    event_point(s->tick->events, "pos", s->body->pos);
}

static void start_wriggle(stride *s, vec2 way) {
    body *b = s->body;
    walker *w = s->state;
    vec2 side = v2_scale(v2_perp(way), w->wriggles % 2 ? -1 : 1);
    nav_hit hit;
    /* A body that is wider than it said catches on corners, so the first try is away from any wall. */
    if (w->wriggles == 0 && nav_feel(b->space, &s->want->beliefs, b->pos, v2_unit(v2_add(way, side)),
                                     2.5f * b->spec.radius, &hit))
        side = v2_scale(side, -1);
    else if (w->wriggles == 1)
        side = v2_dot(side, w->wriggle) > 0 ? v2_scale(side, -1) : side;
    float back = w->wriggles < WRIGGLES_BEFORE_GUESSING ? 0.15f : rng_range(&b->random, 0.3f, 1.2f);
    float distance = (w->wriggles == 0 ? 1.2f : 2.4f) * b->spec.radius;
    w->wriggle = v2_unit(v2_mad(side, way, -back));
    w->wriggle_left = maxf(distance / b->spec.speed, sqrtf(2 * distance / b->response.accel));
}

static void try_something(stride *s, vec2 way) {
    body *b = s->body;
    walker *w = s->state;
    travel *t = &b->travel;
    if (!t->stuck) {
        t->stuck = true;
        w->stuck_at = v3_ground(b->pos);
        report(s, "stuck");
        event_word(s->tick->events, "why",
                   w->avoid.among_bots     ? "a crowd is in the way"
                   : w->avoid.path_blocked ? "another body is in the way"
                                           : "it is pushing toward its route and getting no further");
    }
    w->stalled_alone = 0;
    bool guess = w->wriggles >= WRIGGLES_BEFORE_GUESSING && !w->avoid.among_bots && w->wriggles % 4 != 3;
    float half = b->spec.radius * (0.8f + 0.15f * (float)t->guesses);
    vec2 square = v2_scale(way, 1 / maxf(maxf(fabsf(way.x), fabsf(way.y)), 0.1f));
    vec3 centre = v3_mad(b->pos, v3_from(square, 0), half + 1.05f * b->spec.radius);
    if (w->wriggles == MOST_WRIGGLES || (guess && !travel_guess_obstacle(b, s->want, centre, half)))
        travel_give_up(b, "it is stuck on something that is not in the level");
    else if (!guess)
        start_wriggle(s, way);
    w->wriggles++;
}

vec2 unstick(stride *s, vec2 wanted, float distance_left) {
    body *b = s->body;
    walker *w = s->state;
    float radius = b->spec.radius;
    if (distance_left < w->nearest - minf(0.5f * radius, 0.1f * s->speed) || s->speed == 0) {
        w->nearest = distance_left;
        w->stalled = w->stalled_alone = 0;
        if (b->travel.stuck && v2_distance(w->stuck_at, v3_ground(b->pos)) > 4 * radius) {
            b->travel.stuck = false;
            w->wriggles = b->travel.guesses ? w->wriggles : 0;
            report(s, "freed");
        }
    } else {
        bool waiting = w->avoid.wait_left > 0 || w->avoid.yield_left > 0 || w->avoid.squeezed > 0;
        w->stalled += waiting && w->stalled > 1 ? s->dt / 4 : s->dt;
        /* Time spent moving, as when turning round or carried off by a blast, counts for little. */
        bool slow = v3_dot(b->vel, b->vel) < 0.1f * s->speed * s->speed;
        w->stalled_alone += s->dt * (w->avoid.among_bots || waiting ? STUCK_SECONDS / QUEUE_SECONDS
                                     : slow                         ? 1
                                                                    : 0.3f);
    }
    if (w->wriggle_left > 0) {
        w->wriggle_left -= s->dt;
        return v2_scale(w->wriggle, b->spec.speed);
    }
    if (w->stalled < 0.4f)
        return wanted;
    float patience =
        (b->travel.stuck ? 0.6f : 1) * STUCK_SECONDS + b->response.lag + sqrtf(radius / b->response.accel);
    if (b->spec.moves == MOVES_THRUST)
        patience += 3 / b->response.turn_rate;
    if (w->stalled > HOPELESS_SECONDS)
        travel_give_up(b, "it has made no headway for 40 s");
    else if (w->stalled_alone > patience)
        try_something(s, v2_unit(wanted));
    return wanted;
}
