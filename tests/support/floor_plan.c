#include "tests/support/floor_plan.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

#include "base/trig.h"
#include "level/build.h"
#include "report/picture.h"
#include "tests/support/mesh_levels.h"

#define STOREY 2.f
#define SLAB 0.2f
#define STEP 0.35f
#define SLOPE 45.f

plan_setting test_setting;

struct plan_trails {
    picture canvas;
    char path[512];
    int steps;
};

static fault problem;

static void require(bool good) {
    if (good)
        return;
    fprintf(stderr, "the floor plan failed: %s\n", problem.message);
    abort();
}

static char cell_at(const floor_plan *p, bool upstairs, int x, int y) {
    if (x < 0 || y < 0 || x >= p->width || y >= p->height)
        return upstairs ? ' ' : '.';
    return p->rows[y * (2 * p->width + 2) + (upstairs ? 0 : p->width + 1) + x];
}

static bool is_ramp(char cell) {
    return strchr("<>^v", cell);
}

/* A mark upstairs that is over a ramp is on that ramp. */
static bool is_covered(const floor_plan *p, int x, int y) {
    return cell_at(p, true, x, y) != ' ' && !is_ramp(cell_at(p, false, x, y));
}

/* The height at a point of the ground storey's cell (x, y). */
static float ground_height(const floor_plan *p, int x, int y, vec2 at) {
    char arrow = cell_at(p, false, x, y);
    if (!is_ramp(arrow))
        return 0;
    int dx = (arrow == '>') - (arrow == '<'), dy = (arrow == 'v') - (arrow == '^'), before = 0, after = 0;
    while (cell_at(p, false, x - (before + 1) * dx, y - (before + 1) * dy) == arrow)
        before++;
    while (cell_at(p, false, x + (after + 1) * dx, y + (after + 1) * dy) == arrow)
        after++;
    float along = 0.5f + (at.x - (float)x - 0.5f) * (float)dx + (at.y - (float)y - 0.5f) * (float)dy;
    return STOREY * ((float)before + along) / (float)(before + after + 1);
}

/* The solid part of a cell on one storey, from `x` to `y` in height; both 0 for none. */
static vec2 solid_at(const floor_plan *p, bool upstairs, int x, int y) {
    bool is_wall = cell_at(p, upstairs, x, y) == '#', covered = is_covered(p, x, y);
    if (upstairs)
        return covered ? v2(STOREY - SLAB, is_wall ? 2 * STOREY : STOREY) : v2(0, 0);
    return v2(0, !is_wall ? 0 : covered ? STOREY - SLAB : 2 * STOREY);
}

static void add_box(level *l, vec3 low, vec3 high) {
    mesh_add_block(l, low, v3_ground(high), (float[]){high.z, high.z, high.z, high.z});
}

static void build_row(floor_plan *p, bool upstairs, int y) {
    for (int x = 0, end; x < p->width; x = end) {
        vec2 solid = solid_at(p, upstairs, x, y), low = v2((float)x, (float)y), high = v2_add(low, v2(1, 1));
        for (end = x + 1; solid.y > 0 && v2_distance(solid_at(p, upstairs, end, y), solid) == 0;)
            end++;
        if (solid.y > 0)
            add_box(p->level, v3_from(low, solid.x), v3((float)end, high.y, solid.y));
        else if (!upstairs && is_ramp(cell_at(p, false, x, y)))
            mesh_add_block(p->level, v3_from(low, -SLAB), high,
                           (float[]){ground_height(p, x, y, low), ground_height(p, x, y, v2(high.x, low.y)),
                                     ground_height(p, x, y, high),
                                     ground_height(p, x, y, v2(low.x, high.y))});
    }
}

static void start_trails(floor_plan *p, const char *folder) {
    static int count;
    int across = 2 * p->width + 1;
    require((p->trails = malloc(sizeof *p->trails)) &&
            picture_init(&p->trails->canvas, v2(0, 0), v2((float)across, (float)p->height), 900, false));
    snprintf(p->trails->path, sizeof p->trails->path, "%s/%d-%d.png", folder, (int)uv_os_getpid(), count++);
    for (int y = 0; y < p->height; y++) {
        for (int x = 0; x < across; x++) {
            char cell = p->rows[y * (across + 1) + x];
            vec2 low = v2((float)x, (float)y);
            picture_box(&p->trails->canvas, low, v2_add(low, v2(1, 1)),
                        cell == '#' || cell == '|' ? 0x444444ffu
                        : cell == ' '              ? 0xcfe3f5ffu
                        : is_ramp(cell)            ? 0xe8d9a8ffu
                        : cell == '.'              ? 0xffffffffu
                                                   : 0xb5e2b5ffu);
        }
    }
}

void plan_init(floor_plan *p, const char *rows, float radius) {
    *p = (floor_plan){.rows = rows};
    if (!rows || !strchr(rows, '|'))
        return;
    p->width = (int)strcspn(rows, "|");
    p->height = (int)strlen(rows) / (2 * p->width + 2);
    require((p->level = level_create(&problem)) && (int)strlen(rows) % (2 * p->width + 2) == 0);
    add_box(p->level, v3(0, 0, -SLAB), v3((float)p->width, (float)p->height, 0));
    for (int i = 0; i < 2 * p->height; i++)
        build_row(p, i % 2, i / 2);
    require(level_finish(p->level, &problem) &&
            mesh_physics_init(&p->physics, p->level, (mesh_shape){radius, PLAN_BODY_HEIGHT, STEP, SLOPE, 20},
                              &problem));
    const char *folder = getenv("PLAN_PICTURES");
    if (folder)
        start_trails(p, folder);
}

void plan_deinit(floor_plan *p) {
    if (p->trails) {
        require(picture_write(&p->trails->canvas, p->trails->path, &problem));
        picture_deinit(&p->trails->canvas);
    }
    free(p->trails);
    mesh_physics_deinit(&p->physics);
    level_destroy(p->level);
}

char *plan_wire(const floor_plan *p) {
    json_t *wire = level_to_wire(p->level, axes_3d(false, true));
    char *text = json_dumps(wire, JSON_COMPACT);
    json_decref(wire);
    require(text);
    return text;
}

understudy_body plan_body(const floor_plan *p, understudy_body body) {
    if (!p->level)
        return body;
    body.moves = test_setting == IN_FIRST_PERSON ? "first_person" : body.moves;
    body.height = PLAN_BODY_HEIGHT;
    body.step = STEP;
    body.slope = SLOPE;
    return body;
}

vec3 plan_centre(const floor_plan *p, vec2 place) {
    if (!p->level)
        return v3_from(place, 0);
    bool beneath = place.x > (float)p->width + 0.5f;
    place.x -= beneath ? (float)p->width + 1 : 0;
    int x = (int)floorf(place.x), y = (int)floorf(place.y);
    float ground = !beneath && is_covered(p, x, y) ? STOREY : ground_height(p, x, y, place);
    return v3_from(place, ground + PLAN_BODY_HEIGHT / 2);
}

vec2 plan_place(const floor_plan *p, vec3 centre) {
    bool beneath =
        p->level && centre.z < STOREY - SLAB && is_covered(p, (int)floorf(centre.x), (int)floorf(centre.y));
    return v2(centre.x + (beneath ? (float)p->width + 1 : 0), centre.y);
}

vec3 plan_body_centre(const floor_plan *p, uint32_t index, vec2 place) {
    if (index < p->physics.bodies.count) {
        vec3 centre = v3_add(p->physics.bodies.items[index].feet, v3(0, 0, PLAN_BODY_HEIGHT / 2));
        if (v2_distance(plan_place(p, centre), place) == 0) /* the test has not moved it */
            return centre;
    }
    return plan_centre(p, place);
}

vec2 plan_look_and_move(understudy_controller pad, float radians, vec2 *facing, float *pitch) {
    *facing = v2_unit(v2_rotate(*facing, trig_direction(-clampf(pad.aim.x, -1, 1) * radians)));
    *pitch = clampf(*pitch + clampf(pad.aim.y, -1, 1) * radians, -80 * DEGREES, 80 * DEGREES);
    return v2_mad(v2_scale(*facing, pad.move.y), v2_perp(*facing), -pad.move.x);
}

understudy_vec plan_facing(vec2 facing, float pitch) {
    vec2 tilt = pitch == 0 ? v2(1, 0) : trig_direction(pitch);
    return plan_vec(v3_from(v2_scale(facing, tilt.x), tilt.y));
}

void plan_step(floor_plan *p, physics *flat, float dt) {
    mesh_physics *solid = &p->physics;
    solid->blocks.count = 0;
    for (uint32_t i = 0; i < flat->terrain.list.count; i++) {
        const wall *box = &flat->terrain.list.items[i];
        vec3 centre = plan_centre(p, v2_scale(v2_add(box->a, box->b), 0.5f)),
             size = v3_from(v2_sub(box->b, box->a), PLAN_BODY_HEIGHT);
        require(array_push(&solid->blocks,
                           (mesh_block){v3_mad(centre, size, -0.5f), v3_mad(centre, size, 0.5f), box->off}));
    }
    while (solid->bodies.count < flat->bodies.count)
        require(array_push(&solid->bodies, (mesh_body){.feet = {-1e6f, 0, 0}, .grounded = true}));
    for (uint32_t i = 0; i < flat->bodies.count; i++) {
        const physics_body *from = &flat->bodies.items[i];
        mesh_body *to = &solid->bodies.items[i];
        to->absent = from->absent;
        if (!from->absent)
            *to = (mesh_body){v3_sub(plan_body_centre(p, i, from->pos), v3(0, 0, PLAN_BODY_HEIGHT / 2)),
                              v3_from(from->vel, to->vel.z),
                              from->stick,
                              from->speed,
                              from->accel,
                              .grounded = to->grounded};
    }
    require(mesh_physics_step(solid, dt));
    for (uint32_t i = 0; i < flat->bodies.count; i++) {
        physics_body *to = &flat->bodies.items[i];
        if (to->absent)
            continue;
        to->pos = plan_place(p, v3_add(solid->bodies.items[i].feet, v3(0, 0, PLAN_BODY_HEIGHT / 2)));
        to->vel = v3_ground(solid->bodies.items[i].vel);
        if (p->trails)
            picture_dot(&p->trails->canvas, to->pos, 3, picture_colour(i + 1));
    }
    if (p->trails && ++p->trails->steps % 60 == 0) /* a test that fails never gets to plan_deinit() */
        require(picture_write(&p->trails->canvas, p->trails->path, &problem));
}
