/* The `shapes` event. It only reads the bot, so asking for shapes changes no controls. */
#include "match/shapes.h"

#include "base/trig.h"

enum { ARC_SEGMENTS = 16, MOST_BELIEFS = 64 };

static void add_arc(event_log *events, vec3 centre, float radius, float heading, float half_angle) {
    for (int i = 0; i <= ARC_SEGMENTS; i++) {
        vec2 direction = trig_direction(heading + half_angle * (2.f * i / ARC_SEGMENTS - 1));
        event_line_point(events, v3_mad(centre, v3_from(direction, 0), radius));
    }
}

static void add_route(const bot *b, event_log *events) {
    const travel *trip = &b->body.travel;
    if (trip->status != TRAVEL_MOVING || trip->next >= trip->route.count)
        return;
    event_line(events, "route");
    event_line_point(events, b->body.pos);
    for (uint32_t i = trip->next; i < trip->route.count; i++)
        event_line_point(events, trip->route.items[i].pos);
}

static void add_goal(const bot *b, event_log *events) {
    if (b->want.go != GO_TO)
        return;
    event_line(events, "goal");
    add_arc(events, b->want.goal, maxf(b->want.arrive_radius, b->body.spec.radius), 0, PI_F);
}

static void add_view(const bot *b, event_log *events) {
    float half_angle, range;
    mind_view(b->mind, &half_angle, &range);
    if (!(range > 0 && range < LIMIT_COORDINATE))
        return;
    bool all_round = half_angle > PI_F - 1e-3f;
    event_line(events, "view");
    if (!all_round)
        event_line_point(events, b->body.pos);
    add_arc(events, b->body.pos, range, trig_angle(v3_ground(b->body.facing)), minf(half_angle, PI_F));
    if (!all_round)
        event_line_point(events, b->body.pos);
}

static void add_target(const bot *b, event_log *events) {
    if (b->want.look == LOOK_AHEAD)
        return;
    event_line(events, "target");
    event_line_point(events, b->body.pos);
    event_line_point(events, b->want.target);
}

static void add_beliefs(const bot *b, event_log *events) {
    const nav_overlay *beliefs = &b->want.beliefs;
    for (uint32_t i = 0; i < beliefs->obstacles.count && i < MOST_BELIEFS; i++) {
        vec3 low = beliefs->obstacles.items[i].low, high = beliefs->obstacles.items[i].high;
        event_line(events, "obstacle");
        event_line_point(events, low);
        event_line_point(events, v3(high.x, low.y, low.z));
        event_line_point(events, v3(high.x, high.y, low.z));
        event_line_point(events, v3(low.x, high.y, low.z));
        event_line_point(events, low);
    }
}

void bot_shapes(const bot *b, event_log *events) {
    event_begin(events, "shapes", b->body.id);
    event_line(events, "aim");
    event_line_point(events, b->body.pos);
    event_line_point(events, v3_mad(b->body.pos, b->body.hands.aim, 3 * b->body.spec.radius));
    add_route(b, events);
    add_goal(b, events);
    add_view(b, events);
    add_target(b, events);
    add_beliefs(b, events);
}
