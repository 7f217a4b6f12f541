/* Every behaviour, by the file that defines it. behaviours.c lists them for the reader. */
#pragma once
#include "brain/thought.h"

/* errands.c */
extern const behaviour_type stand_behaviour, go_to_behaviour, wander_behaviour, patrol_behaviour,
    follow_behaviour, search_behaviour, fetch_behaviour, deliver_behaviour;
/* combat.c */
extern const behaviour_type chase_behaviour, keep_range_behaviour, strafe_behaviour, flee_behaviour,
    take_cover_behaviour, dodge_behaviour, turn_toward_behaviour, turn_away_behaviour, cruise_behaviour;
/* actions.c */
extern const behaviour_type look_at_behaviour, look_around_behaviour, aim_behaviour, fire_behaviour,
    press_behaviour, hold_behaviour, say_behaviour, set_behaviour, add_behaviour, mark_behaviour,
    forget_behaviour;

/* wall_test.c */
extern const behaviour_type test_walls_behaviour;
extern const measure wall_test_measures[];

/* Walks up to a thing and presses the action. DONE once it has had time to take effect. */
behaviour_result errand_touch(thought *t, const behaviour *b, const thing *it, setting action, setting pace,
                              float seconds_between_presses);

/* With `every`, true once a period, which keeps running while the `if` is false. Without, true once on
 * entering the state and again each time that the `if` comes true. For a behaviour that `keeps_time`. */
bool behaviour_is_due(thought *t, const behaviour *b, setting every);
#define EVERY_KEY \
    { \
        "every", TAKES_NUMBER, NULL, \
            "Seconds between times. If absent, once on entering the state and whenever its `if` comes true." \
    }
