/* Draws routes, random trees and zones. */
#include "nav/zone_routes.h"
#include "report/picture.h"

uint32_t picture_crossing_colour(crossing how) {
    static const uint32_t colours[CROSS_COUNT] = {
        [CROSS_WALK] = 0x1f2328ffu,     [CROSS_JUMP] = 0xfb8500ffu,  [CROSS_DROP] = 0xbf3989ffu,
        [CROSS_LADDER] = 0x9a6700ffu,   [CROSS_LIFT] = 0x00a3bfffu,  [CROSS_DOOR] = 0x2da44effu,
        [CROSS_TELEPORT] = 0x8250dfffu, [CROSS_ACTION] = 0xcf222effu};
    return colours[how];
}

void picture_route(picture *p, const route *r, float width, uint32_t colour) {
    for (uint32_t i = 1; i < r->count; i++) {
        vec2 from = v3_ground(r->items[i - 1].pos), to = v3_ground(r->items[i].pos);
        if (r->items[i].how == CROSS_WALK)
            picture_line(p, from, to, width, colour);
        else
            picture_arrow(p, from, to, width, picture_crossing_colour(r->items[i].how));
    }
}

typedef struct {
    picture *canvas;
    uint32_t colour;
} tree_pen;

static void draw_branch(void *context, vec3 from, vec3 to) {
    const tree_pen *pen = context;
    picture_line(pen->canvas, v3_ground(from), v3_ground(to), 1, pen->colour);
    picture_dot(pen->canvas, v3_ground(to), 4, pen->colour);
}

void picture_tree(picture *p, const nav_search *search, uint32_t colour) {
    nav_search_tree(search, draw_branch, &(tree_pen){p, colour});
}

static uint32_t zone_tint(const zone_routes *reached, uint32_t start, uint32_t zone, int x, int y) {
    if (start != NO_ID && !zone_routes_reach(reached, zone))
        return (x + y) % 8 < 3 ? 0xe5534bd0u : 0;
    return (picture_colour(zone) & ~255u) | 0x70;
}

/* Tints each pixel of open floor. */
static void tint_floor(picture *p, const nav_space *space, const zone_routes *reached, uint32_t start) {
    vec2 pixel = v2(1 / p->scale.x, 1 / p->scale.y);
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++) {
            vec2 low = v2(p->origin.x + (float)x * pixel.x, p->origin.y + (float)y * pixel.y);
            vec3 centre = v3_from(v2_mad(low, pixel, 0.5f), 0);
            uint32_t zone = nav_sight(space, NULL, centre, centre) ? nav_zone_at(space, centre) : NO_ID;
            if (zone != NO_ID)
                picture_box(p, low, v2_add(low, pixel), zone_tint(reached, start, zone, x, y));
        }
}

bool picture_zones(picture *p, const nav_space *space, uint32_t start) {
    const zone_map *map = nav_zones(space);
    zone_routes reached = {0};
    bool ok = map && (start == NO_ID ||
                      zone_routes_from(&reached, map, start, map->zones.items[start].centre, NULL, INFINITY));
    if (ok && !nav_level(space)->mesh.vertices.count)
        tint_floor(p, space, &reached, start);
    ok = ok && picture_floor(p, space, start == NO_ID ? NULL : &reached);
    for (uint32_t i = 0; ok && i < map->zones.count; i++) {
        bool cut_off = start != NO_ID && !zone_routes_reach(&reached, i);
        picture_dot(p, v3_ground(map->zones.items[i].centre), 6, cut_off ? 0xe5534bffu : picture_colour(i));
    }
    for (uint32_t i = 0; ok && i < map->portals.count; i++) {
        const nav_portal *portal = &map->portals.items[i];
        picture_arrow(p, v3_ground(portal->entry), v3_ground(portal->exit), 1.5f,
                      picture_crossing_colour(portal->how));
    }
    zone_routes_free(&reached);
    return ok;
}
