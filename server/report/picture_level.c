/* Draws a level's geometry and what the designer marked in it. */
#include <string.h>

#include "report/picture.h"

enum { MOST_SIDE = 4096 };
#define WALL 0x3b4252ffu

static uint32_t tile_colour(uint8_t tile) {
    if (tile & TILE_HAZARD)
        return 0xe5534bffu;
    if (tile & (TILE_SOLID | TILE_SLOPE_UP | TILE_SLOPE_DOWN))
        return WALL;
    return tile & TILE_ONE_WAY ? 0x4c8fd6ffu : 0xe0b96affu;
}

static void draw_tiles(picture *p, uint8_t tile, vec2 low, vec2 high) {
    if (tile & (TILE_SLOPE_UP | TILE_SLOPE_DOWN)) {
        const vec2 corners[3] = {{low.x, high.y}, high, {tile & TILE_SLOPE_UP ? high.x : low.x, low.y}};
        picture_polygon(p, corners, 3, WALL);
        return;
    }
    if (tile & ~TILE_ONE_WAY)
        picture_box(p, low, high, tile_colour(tile & ~TILE_ONE_WAY));
    if (tile & TILE_ONE_WAY)
        picture_box(p, low, v2(high.x, low.y + maxf((high.y - low.y) / 4, 1 / p->scale.x)),
                    tile_colour(TILE_ONE_WAY));
}

static void draw_grid(picture *p, const level_grid *grid) {
    for (int row = 0; row < grid->height; row++)
        for (int column = 0, end; column < grid->width; column = end) {
            uint8_t tile = grid_tile(grid, column, row);
            bool slope = tile & (TILE_SLOPE_UP | TILE_SLOPE_DOWN);
            for (end = column + 1; !slope && end < grid->width && grid_tile(grid, end, row) == tile;)
                end++;
            vec2 low = v2((float)column * grid->cell_size.x, (float)row * grid->cell_size.y);
            vec2 high = v2((float)end * grid->cell_size.x, (float)(row + 1) * grid->cell_size.y);
            draw_tiles(p, tile, v2_add(grid->origin, low), v2_add(grid->origin, high));
        }
}

static void draw_shape(picture *p, const level_shape *shape, const vec2 *points) {
    uint32_t colour = tile_colour(shape->tile);
    if (shape->form == SHAPE_CIRCLE)
        picture_dot(p, points[0], 2 * shape->radius * p->scale.x, colour);
    if (shape->form == SHAPE_POLYGON)
        picture_polygon(p, points, shape->point_count, colour);
    for (uint32_t i = 1; shape->form == SHAPE_POLYLINE && i < shape->point_count; i++)
        picture_line(p, points[i - 1], points[i], 2, colour);
}

static uint32_t object_colour(const char *kind) {
    static const struct {
        const char *kind;
        uint32_t colour;
    } known[] = {{"spawn", 0x2da44effu}, {"exit", 0x8250dfffu},   {"key", 0xf2c200ffu}, {"door", 0x9a6700ffu},
                 {"poi", 0x00a3bfffu},   {"hazard", 0xe5534bffu}, {"loot", 0xfb8f44ffu}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(kind, known[i].kind) == 0)
            return known[i].colour;
    return 0x8c959fffu;
}

static void draw_extent(picture *p, vec3 pos, vec3 size, uint32_t colour) {
    picture_frame(p, v3_ground(v3_mad(pos, size, -0.5f)), v3_ground(v3_mad(pos, size, 0.5f)), 1.5f, colour);
}

static void draw_marks(picture *p, const level *l) {
    for (uint32_t i = 0; i < l->zones.count; i++)
        draw_extent(p, l->zones.items[i].pos, l->zones.items[i].size, picture_colour(i));
    for (uint32_t i = 0; i < l->portals.count; i++) {
        const level_portal *portal = &l->portals.items[i];
        picture_arrow(p, v3_ground(portal->entry), v3_ground(portal->exit), 2,
                      picture_crossing_colour(portal->how));
        if (!portal->one_way)
            picture_arrow(p, v3_ground(portal->exit), v3_ground(portal->entry), 2,
                          picture_crossing_colour(portal->how));
    }
    for (uint32_t i = 0; i < l->objects.count; i++) {
        const level_object *object = &l->objects.items[i];
        draw_extent(p, object->pos, object->size, object_colour(object->kind));
        picture_dot(p, v3_ground(object->pos), 11, 0xffffffffu);
        picture_dot(p, v3_ground(object->pos), 8, object_colour(object->kind));
    }
}

bool picture_init_level(picture *p, const level *l, int longest_side) {
    int cells = l->grid.width > l->grid.height ? l->grid.width : l->grid.height;
    if (cells) /* whole pixels to a cell */
        longest_side = cells > MOST_SIDE      ? MOST_SIDE
                       : cells > longest_side ? cells
                                              : longest_side / cells * cells;
    if (!picture_init(p, v3_ground(l->low), v3_ground(l->high), longest_side, l->mesh.vertices.count))
        return false;
    draw_grid(p, &l->grid);
    for (uint32_t i = 0; i < l->shapes.count; i++)
        draw_shape(p, &l->shapes.items[i], l->points.items + l->shapes.items[i].first_point);
    bool ok = picture_mesh(p, l);
    draw_marks(p, l);
    return ok;
}
