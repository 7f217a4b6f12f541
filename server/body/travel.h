/* Keeps a route to the intent's goal: asks the planner for one, mends it when the goal or the bot's beliefs
 * change, and tells the brain how the trip is going. Following the route is the mover's job. */
#pragma once
#include "body/intent.h"
#include "nav/nav.h"

struct body;

typedef enum {
    TRAVEL_IDLE,
    TRAVEL_PLANNING, /* no route yet */
    TRAVEL_MOVING,
    TRAVEL_ARRIVED,
    TRAVEL_UNREACHABLE, /* no route, on what the bot believes; tried again if its beliefs change */
    TRAVEL_GAVE_UP,     /* stuck for good, or out of memory */
} travel_status;

typedef struct {
    travel_status status;
    uint32_t trip;          /* the intent's trip that `status` speaks of */
    route route;            /* good while MOVING; its last step is the goal, moved to where the body fits */
    uint32_t next;          /* the step being walked to, from 1; the mover advances it */
    uint32_t route_version; /* goes up with every new or mended route */
    bool wants_route;       /* waiting for the planner; any old route is followed meanwhile */
    bool stuck;
    bool busy; /* the mover sets this in mid-jump or on a lift, to put off planning */
    uint32_t beliefs_version;
    vec3 goal;           /* the intent's goal when the route was last made or mended */
    float patience;      /* seconds until a moving goal may be planned for again */
    nav_query query;     /* the last search, without its overlay: enough to draw its tree again */
    const char *why_not; /* a static text, once UNREACHABLE or GAVE_UP */
} travel;

/* For movers. */
void travel_replan(struct body *b);
void travel_arrive(struct body *b);
void travel_give_up(struct body *b, const char *why);

/* The distance left along the route. */
float travel_remaining(const struct body *b);
