/* Levels with two storeys, drawn as text, so that one test of a brain runs on a grid and on a mesh.
 *
 *     "#########|#########\n"     Left of the bar is the upper storey, and right of it the ground.
 *     "#    ..a#|#.>>>..b#\n"     A space upstairs is open air. Arrows are a ramp, and point uphill.
 *     "#    ...#|#.......#\n"     `b` is right under `a`.
 *     "#########|#########\n"
 *
 * A test gives every place as a point of the drawing. The left half is what one sees from above, whichever
 * storey that is, and the right half is what the upper floor covers. So places on different storeys are never
 * near each other. A drawing with no bar is flat, and then the conversions below change nothing.
 *
 * With PLAN_PICTURES=DIR, each match on two storeys leaves its trails there as a PNG. A mistake aborts. */
#pragma once
#include "sandbox/mesh_physics.h"
#include "sandbox/physics.h"
#include "understudy.h"

#define PLAN_BODY_HEIGHT 1.4f
#define PLAN_WORLD "{\"up\": \"z\"}"

/* Where the running test plays. The last two are on two storeys, with `stick` and `first_person` bodies. */
typedef enum { ON_GRID, ON_STOREYS, IN_FIRST_PERSON, PLAN_SETTINGS } plan_setting;
extern plan_setting test_setting;

/* As TEST_EACH, in each setting. */
#define TEST_SETTINGS(name, repeats) \
    static void name##_played(int); \
    TEST_EACH(name, (repeats)*PLAN_SETTINGS) { \
        test_setting = (plan_setting)(_i % PLAN_SETTINGS); \
        name##_played(_i / PLAN_SETTINGS); \
        test_setting = ON_GRID; \
    } \
    static void name##_played(int _i __attribute__((unused)))
#define FLAT_OR_STOREYS(flat, storeys) (test_setting == ON_GRID ? (flat) : (storeys))

typedef struct {
    level *level; /* NULL if the drawing is flat */
    const char *rows;
    int width, height; /* of one storey */
    mesh_physics physics;
    struct plan_trails *trails;
} floor_plan;

/* Borrows `rows`, which may be NULL. Letters and digits mark open cells. */
void plan_init(floor_plan *p, const char *rows, float radius);
void plan_deinit(floor_plan *p);
/* The `level` of the `world` message, as JSON. The caller frees it. */
char *plan_wire(const floor_plan *p);
/* Adds what a mesh needs to know of a body. */
understudy_body plan_body(const floor_plan *p, understudy_body body);

/* The centre of a body that stands at a place of the drawing, and back again. */
vec3 plan_centre(const floor_plan *p, vec2 place);
vec2 plan_place(const floor_plan *p, vec3 centre);
/* The same for one of plan_step()'s bodies, which may be in the air. */
vec3 plan_body_centre(const floor_plan *p, uint32_t index, vec2 place);

/* The stick that a `first_person` controller amounts to, after turning the view by up to `radians`. */
vec2 plan_look_and_move(understudy_controller pad, float radians, vec2 *facing, float *pitch);
/* In place of physics_step(), on two storeys. `flat`'s bodies and boxes are at places of the drawing. */
void plan_step(floor_plan *p, physics *flat, float dt);

static inline understudy_vec plan_vec(vec3 v) {
    return (understudy_vec){v.x, v.y, v.z};
}
understudy_vec plan_facing(vec2 facing, float pitch);
