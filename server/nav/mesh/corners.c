/* Finds the corners that routes bend round, and puts waypoints just off them. An engine's navmesh may run
 * right up to the walls, and nothing in it says so. There each corner also gets a post, which walks keep
 * clear of, and waypoints outside that. A post shrinks where the floor is narrow, and the near waypoints stay
 * as a dearer way, so no passage is ever closed. */
#include "nav/mesh/mesh_space.h"

#define NEAR_RADII 0.03f
#define SHARPEST_COSINE (-0.2f) /* a sharper corner takes two waypoints */
#define POST_SHARE 0.88f        /* of the distance to the outer waypoints' outline */
enum { MOST_POST_POLYGONS = 64 };

waypoint waypoint_at_corner(spot at, vec2 in, vec2 out) {
    /* Neighbours on an outline lie at slightly different distances from the wall. */
    static const vec2 slack = {0.985f, 0.174f};
    vec2 away = v2_unit(v2_perp(v2_add(in, out)));
    return (waypoint){.spot = at,
                      .kind = WAYPOINT_CORNER,
                      .coming = {v2_rotate(out, v2(slack.x, -slack.y)), away},
                      .going = {v2_scale(away, -1), v2_rotate(in, slack)}};
}

bool mesh_add_waypoint(mesh_space *m, waypoint added) {
    added.next = m->first_waypoint[added.spot.polygon];
    if (!array_push(&m->waypoints, added))
        return false;
    m->first_waypoint[added.spot.polygon] = m->waypoints.count - 1;
    return true;
}

/* The wall that starts where this one ends, found by turning about that vertex; or NULL. */
static const floor_edge *next_wall(const mesh_floor *f, uint32_t polygon, const floor_edge *wall) {
    const floor_edge *e = floor_edge_after(f, polygon, wall);
    for (uint32_t turns = 0; e->across != NO_ID; turns++) {
        if (turns > f->polygons.count)
            return NULL;
        e = floor_edge_after(f, e->across, &f->edges.items[e->twin]);
    }
    return e;
}

typedef struct {
    vec2 in, out;
    vec2 mitre; /* from the corner to the outline that lies one unit from the walls */
    spot near;
} bend;

static bool place_near(const mesh_floor *f, vec3 corner, bend *b) {
    b->mitre = v2_scale(v2_perp(v2_add(b->in, b->out)), 1 / (1 + v2_dot(b->in, b->out)));
    float offset = maxf(NEAR_RADII * f->radius, 4 * f->hair);
    for (int attempt = 0; attempt < 4; attempt++, offset /= 3)
        if (floor_find(f, v2_mad(v3_ground(corner), b->mitre, offset), corner.z, &b->near) &&
            fabsf(b->near.z - corner.z) < f->height / 2)
            return true;
    return false;
}

/* How far out the outline can go while it leaves the middle of a passage free. */
static float room_for_outline(const mesh_space *m, const bend *b) {
    const vec2 ways[] = {b->mitre, v2_perp(b->in), v2_perp(b->out)};
    float room = 1.15f * m->margin;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        float reach = 2.3f * room;
        floor_ray ray = ray_begin(b->near, v2_mad(b->near.at, ways[i], reach));
        if (!ray_finish(&m->floor, &ray))
            room = minf(room, 0.47f * reach * ray_share(&ray));
    }
    return room;
}

static bool add_post(mesh_space *m, floor_flood *flood, uint32_t polygon, vec3 corner, float clearance) {
    box3 box = box3_grown((box3){corner, corner}, v3(clearance, clearance, 0));
    if (!flood_within(&m->floor, flood, polygon, box, MOST_POST_POLYGONS))
        return false;
    for (uint32_t i = 0; i < flood->found.count; i++) {
        uint32_t *first = &m->first_post[flood->found.items[i]];
        if (!array_push(&m->posts, (post){v3_ground(corner), clearance, *first}))
            return false;
        *first = m->posts.count - 1;
    }
    return true;
}

static bool add_corner(mesh_space *m, floor_flood *flood, uint32_t polygon, vec2 at, vec2 in, vec2 out) {
    const mesh_floor *f = &m->floor;
    vec3 corner = v3_from(at, floor_height(f, polygon, at));
    vec2 cap = v2_unit(v2_perp(v2_sub(out, in)));
    bool sharp = v2_dot(in, out) < SHARPEST_COSINE;
    bend bends[] = {{in, sharp ? cap : out}, {cap, out}};
    bool placed[2] = {false, false};
    float room = INFINITY;
    for (int i = 0; i <= sharp; i++) {
        placed[i] = place_near(f, corner, &bends[i]);
        room = !placed[i] || !m->first_post ? 0 : minf(room, room_for_outline(m, &bends[i]));
    }
    bool has_post = room > 4 * NEAR_RADII * f->radius;
    for (int i = 0; i <= sharp; i++) {
        waypoint near = waypoint_at_corner(bends[i].near, bends[i].in, bends[i].out);
        near.squeezed = has_post;
        if (placed[i] && !mesh_add_waypoint(m, near))
            return false;
        floor_ray ray = ray_begin(bends[i].near, v2_mad(at, bends[i].mitre, room));
        if (has_post && ray_finish(f, &ray) &&
            !mesh_add_waypoint(
                m, waypoint_at_corner(floor_spot(f, ray.polygon, ray.to), bends[i].in, bends[i].out)))
            return false;
    }
    return !has_post || add_post(m, flood, polygon, corner, POST_SHARE * room);
}

bool mesh_place_corners(mesh_space *m) {
    const mesh_floor *f = &m->floor;
    m->first_waypoint = no_ids(f->polygons.count);
    m->first_post = m->margin > 0 ? no_ids(f->polygons.count) : NULL;
    floor_flood flood = {0};
    bool good = m->first_waypoint && (m->first_post || m->margin <= 0);
    for (uint32_t polygon = 0; good && polygon < f->polygons.count; polygon++) {
        for (const floor_edge *e = floor_edges(f, polygon); good && e < floor_edges_end(f, polygon); e++) {
            const floor_edge *next = e->across == NO_ID ? next_wall(f, polygon, e) : NULL;
            if (!next)
                continue;
            vec2 in = v2_unit(v2_sub(e[1].at, e->at)), out = v2_unit(v2_sub(next[1].at, next->at));
            float turn = v2_cross(in, out);
            /* The end of a wall with no thickness turns right round, which rounding may tip either way. */
            bool tip = v2_dot(in, out) < 0 && turn < 1e-3f && next != floor_edge_after(f, polygon, e);
            if (turn < -1e-6f || tip)
                good = add_corner(m, &flood, polygon, next->at, in, out);
        }
    }
    flood_deinit(&flood);
    return good;
}
