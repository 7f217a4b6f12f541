#include "sandbox/terrain.h"

#include <string.h>

enum { MOST_BUCKETS_A_SIDE = 512 };

static int floor_int(float value) {
    int whole = (int)clampf(value, -1e9f, 1e9f);
    return whole - ((float)whole > value);
}

static int clamp_int(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

/* ---- Contact ---- */

static bool push_from_point(vec2 point, float distance, vec2 *pos, vec2 *vel) {
    vec2 away = v2_sub(*pos, point);
    float squared = v2_dot(away, away);
    if (squared >= distance * distance)
        return false;
    vec2 normal = squared > 0 ? v2_unit(away) : v2(1, 0);
    *pos = v2_mad(point, normal, distance);
    *vel = v2_mad(*vel, normal, -minf(v2_dot(*vel, normal), 0));
    return true;
}

static bool push_from_box(vec2 low, vec2 high, float radius, vec2 *pos, vec2 *vel) {
    vec2 nearest = v2(clampf(pos->x, low.x, high.x), clampf(pos->y, low.y, high.y));
    if (nearest.x != pos->x || nearest.y != pos->y)
        return push_from_point(nearest, radius, pos, vel);
    /* The centre is inside, so leave by the nearest side. */
    float dx = pos->x - low.x < high.x - pos->x ? low.x - radius - pos->x : high.x + radius - pos->x;
    float dy = pos->y - low.y < high.y - pos->y ? low.y - radius - pos->y : high.y + radius - pos->y;
    *pos = v2_add(*pos, fabsf(dx) < fabsf(dy) ? v2(dx, 0) : v2(0, dy));
    *vel = v2(0, 0);
    return true;
}

static bool push_from_wall(const wall *it, float radius, vec2 *pos, vec2 *vel) {
    if (it->box)
        return push_from_box(it->a, it->b, radius, pos, vel);
    vec2 along = v2_sub(it->b, it->a);
    float squared = v2_dot(along, along);
    float share = squared > 0 ? clampf(v2_dot(v2_sub(*pos, it->a), along) / squared, 0, 1) : 0;
    return push_from_point(v2_mad(it->a, along, share), radius + it->radius, pos, vel);
}

static bool push_from_cells(const level_grid *grid, float radius, vec2 *pos, vec2 *vel) {
    vec2 size = grid->cell_size;
    float x = (pos->x - grid->origin.x) / size.x, y = (pos->y - grid->origin.y) / size.y;
    int left = floor_int(x - radius / size.x), right = floor_int(x + radius / size.x);
    int top = floor_int(y - radius / size.y), bottom = floor_int(y + radius / size.y);
    int own_column = floor_int(x), own_row = floor_int(y);
    bool touched = false;
    /* Faces before corners, or a body would catch on the joins of a flat wall. */
    for (int corners = 0; corners < 2; corners++) {
        bool any = false;
        for (int row = top; row <= bottom; row++)
            for (int column = left; column <= right; column++) {
                if (!(grid_tile(grid, column, row) & TILE_SOLID))
                    continue;
                any = true;
                if ((column != own_column && row != own_row) != corners)
                    continue;
                vec2 low = v2(grid->origin.x + (float)column * size.x, grid->origin.y + (float)row * size.y);
                touched |= push_from_box(low, v2_add(low, size), radius, pos, vel);
            }
        if (!any)
            break;
    }
    return touched;
}

static int bucket_column(const terrain *t, float x) {
    return clamp_int(floor_int((x - t->low.x) / t->bucket_size), 0, t->columns - 1);
}

static int bucket_row(const terrain *t, float y) {
    return clamp_int(floor_int((y - t->low.y) / t->bucket_size), 0, t->rows - 1);
}

bool terrain_push_out(const terrain *t, vec2 *pos, vec2 *vel, float radius) {
    bool touched = false;
    if (t->list.count) {
        int bucket = bucket_row(t, pos->y) * t->columns + bucket_column(t, pos->x);
        for (uint32_t i = t->starts.items[bucket]; i < t->starts.items[bucket + 1]; i++) {
            const wall *it = &t->list.items[t->members.items[i]];
            touched |= !it->off && push_from_wall(it, radius, pos, vel);
        }
    }
    if (t->grid.width)
        touched |= push_from_cells(&t->grid, radius, pos, vel);
    return touched;
}

bool terrain_touch(const terrain *t, vec2 pos, float radius) {
    vec2 vel = {0};
    return terrain_push_out(t, &pos, &vel, radius);
}

bool terrain_clear(const terrain *t, vec2 from, vec2 to, float radius) {
    int steps = 1 + (int)(v2_distance(from, to) / radius);
    for (int i = 0; i <= steps; i++)
        if (terrain_touch(t, v2_mad(from, v2_sub(to, from), (float)i / (float)steps), radius))
            return false;
    return true;
}

/* ---- Building ---- */

/* Counts each bucket's walls into `starts`, or with `fill` puts them in `members`. */
static void visit_buckets(terrain *t, bool fill) {
    for (uint32_t i = t->list.count; i--;) {
        const wall *it = &t->list.items[i];
        float margin = it->radius + t->reach;
        int left = bucket_column(t, minf(it->a.x, it->b.x) - margin);
        int right = bucket_column(t, maxf(it->a.x, it->b.x) + margin);
        int bottom = bucket_row(t, maxf(it->a.y, it->b.y) + margin);
        for (int row = bucket_row(t, minf(it->a.y, it->b.y) - margin); row <= bottom; row++)
            for (int column = left; column <= right; column++) {
                uint32_t *start = &t->starts.items[row * t->columns + column];
                if (fill)
                    t->members.items[--*start] = i;
                else
                    ++*start;
            }
    }
}

static bool sort_into_buckets(terrain *t) {
    if (!t->list.count)
        return true;
    uint32_t buckets = (uint32_t)(t->columns * t->rows);
    if (!array_reserve(&t->starts, buckets + 1))
        return false;
    memset(t->starts.items, 0, (buckets + 1) * sizeof(uint32_t));
    visit_buckets(t, false);
    for (uint32_t i = 1; i <= buckets; i++)
        t->starts.items[i] += t->starts.items[i - 1];
    if (!array_reserve(&t->members, t->starts.items[buckets]))
        return false;
    visit_buckets(t, true);
    return true;
}

bool terrain_add(terrain *t, const wall *more, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!array_push(&t->list, more[i]))
            return false;
    return sort_into_buckets(t);
}

static bool add_outline(terrain *t, const vec2 *points, uint32_t count, uint32_t edges, float radius) {
    for (uint32_t i = 0; i < edges; i++)
        if (!array_push(&t->list, (wall){points[i], points[(i + 1) % count], radius}))
            return false;
    return true;
}

static bool add_shapes(terrain *t, const level *l) {
    for (uint32_t i = 0; i < l->shapes.count; i++) {
        const level_shape *shape = &l->shapes.items[i];
        uint32_t edges = shape->point_count - (shape->form == SHAPE_POLYLINE);
        if (shape->tile & TILE_SOLID &&
            !add_outline(t, l->points.items + shape->first_point, shape->point_count, edges, shape->radius))
            return false;
    }
    vec2 bounds[] = {v3_ground(l->low), v2(l->high.x, l->low.y), v3_ground(l->high), v2(l->low.x, l->high.y)};
    return (l->grid.width || add_outline(t, bounds, 4, 4, 0)) && sort_into_buckets(t);
}

/* Floods each area of cells in which a body fits, and keeps the largest. */
static bool find_spots(terrain *t, float radius) {
    uint32_t width = (uint32_t)t->floor.width, cells = width * (uint32_t)t->floor.height;
    bool *fits = malloc(cells);
    if (!fits || !array_reserve(&t->spots, cells)) {
        free(fits);
        return false;
    }
    for (uint32_t i = 0; i < cells; i++)
        fits[i] = !(t->floor.tiles[i] & TILE_SOLID) && !terrain_touch(t, terrain_cell_centre(t, i), radius);
    for (uint32_t first = 0; first < cells; first++) {
        if (!fits[first])
            continue;
        uint32_t *area = t->spots.items + t->spots.count, count = 0;
        area[count++] = first;
        fits[first] = false;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t at = area[i], column = at % width;
            uint32_t next[] = {column ? at - 1 : at, column + 1 < width ? at + 1 : at, at - width,
                               at + width};
            for (int side = 0; side < 4; side++)
                if (next[side] < cells && fits[next[side]]) {
                    fits[next[side]] = false;
                    area[count++] = next[side];
                }
        }
        if (count > t->spots.count) {
            memmove(t->spots.items, area, count * sizeof *area);
            t->spots.count = count;
        }
    }
    free(fits);
    return true;
}

bool terrain_init(terrain *t, const level *l, float radius, fault *err) {
    *t = (terrain){.reach = 2 * radius, .bucket_size = 1, .columns = 1, .rows = 1};
    if (!l || (!l->grid.width && !l->shapes.count))
        return true;
    if (!level_rasterize(l, radius, &t->floor, err))
        return false;
    size_t cells = (size_t)l->grid.width * (size_t)l->grid.height;
    t->grid = l->grid;
    t->grid.tiles = malloc(cells + 1);
    if (!t->grid.tiles)
        return fail_memory(err);
    if (cells)
        memcpy(t->grid.tiles, l->grid.tiles, cells);

    vec2 extent = v3_ground(v3_sub(l->high, l->low));
    t->low = v3_ground(l->low);
    t->bucket_size = maxf(8 * radius, maxf(extent.x, extent.y) / MOST_BUCKETS_A_SIDE);
    t->columns = 1 + (int)(extent.x / t->bucket_size);
    t->rows = 1 + (int)(extent.y / t->bucket_size);
    if (!add_shapes(t, l) || !find_spots(t, radius))
        return fail_memory(err);
    return t->spots.count || fail(err, "bad_level", "the level has no room for a body of radius %g", radius);
}

void terrain_deinit(terrain *t) {
    free(t->grid.tiles);
    free(t->floor.tiles);
    array_free(&t->spots);
    array_free(&t->list);
    array_free(&t->starts);
    array_free(&t->members);
    *t = (terrain){0};
}

/* ---- Places ---- */

vec2 terrain_cell_centre(const terrain *t, uint32_t index) {
    const level_grid *grid = &t->floor;
    uint32_t column = index % (uint32_t)grid->width, row = index / (uint32_t)grid->width;
    return v2(grid->origin.x + ((float)column + 0.5f) * grid->cell_size.x,
              grid->origin.y + ((float)row + 0.5f) * grid->cell_size.y);
}

vec2 terrain_random_spot(const terrain *t, rng *r) {
    return terrain_cell_centre(t, t->spots.items[rng_below(r, t->spots.count)]);
}

vec2 terrain_nearest_spot(const terrain *t, vec2 near) {
    vec2 best = near;
    float least = INFINITY;
    for (uint32_t i = 0; i < t->spots.count; i++) {
        vec2 spot = terrain_cell_centre(t, t->spots.items[i]);
        float distance = v2_distance(spot, near);
        if (distance < least) {
            least = distance;
            best = spot;
        }
    }
    return best;
}
