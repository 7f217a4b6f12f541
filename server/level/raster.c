/* Paints a level's shapes into a grid. A cell is painted if a shape reaches into it at all, so a body that
 * clears the cells clears the shapes. That costs a gap up to a cell's diagonal on each side, which is why a
 * cell is an eighth of the body's radius, unless every edge lies on the lines of a coarser grid. */
#include <string.h>

#include "level/build.h"

enum {
    CELLS_PER_RADIUS = 8,
    CROSSED = 0x80, /* a spare bit, set while a polygon is filled: an edge passes just left of this centre */
};
#define FEW_CELLS 65536.0
#define MOST_CELL_RADII 8 /* beyond this, ON_LINE would be a distance that matters */
#define MOST_PAINTED (16.0 * LIMIT_LEVEL_CELLS)
/* In cells: an edge this near a grid line is on it. */
#define ON_LINE 2e-3

typedef struct {
    double x, y;
} place; /* in cells */

typedef struct {
    int first, last;
} span;

static place in_cells(const level_grid *grid, vec2 p) {
    return (place){((double)p.x - grid->origin.x) / grid->cell_size.x,
                   ((double)p.y - grid->origin.y) / grid->cell_size.y};
}

/* The cells of a row or column of `count` that hold low to high. */
static span cells_over(double low, double high, int count) {
    return (span){(int)fmin(fmax(floor(low), 0), count), (int)fmax(fmin(floor(high), count - 1), -1)};
}

static uint8_t *row_of(const level_grid *grid, int row) {
    return grid->tiles + (size_t)row * (size_t)grid->width;
}

static void paint_span(const level_grid *grid, int row, span columns, uint8_t tile) {
    uint8_t *tiles = row_of(grid, row);
    for (int column = columns.first; column <= columns.last; column++)
        tiles[column] |= tile;
}

static double x_at(place a, place b, double y) {
    return a.x + (b.x - a.x) * fmin(fmax((y - a.y) / (b.y - a.y), 0), 1);
}

/* A polygon's edge on a grid line paints nothing, as the inside is filled anyway. A bare line there paints
 * the cells after it, so that a platform's top stays where it was drawn. */
static void paint_edge(const level_grid *grid, place a, place b, bool bare, uint8_t tile) {
    bool flat = fabs(a.y - b.y) <= 2 * ON_LINE, upright = fabs(a.x - b.x) <= 2 * ON_LINE;
    double top = fmin(a.y, b.y) + ON_LINE, bottom = bare && flat ? top : fmax(a.y, b.y) - ON_LINE;
    span rows = cells_over(top, bottom, grid->height);
    for (int row = rows.first; row <= rows.last; row++) {
        double from = flat ? a.x : x_at(a, b, row), to = flat ? b.x : x_at(a, b, row + 1);
        double left = fmin(from, to) + ON_LINE, right = fmax(from, to) - ON_LINE;
        if (bare) /* a slanted line takes the cells at its corners too, so that no ray slips between */
            right = upright ? left : flat ? right : right + 2 * ON_LINE;
        paint_span(grid, row, cells_over(left, right, grid->width), tile);
    }
}

static void mark_crossings(const level_grid *grid, place a, place b) {
    span rows = cells_over(fmin(a.y, b.y) - 1, fmax(a.y, b.y), grid->height);
    for (int row = rows.first; row <= rows.last; row++) {
        double y = row + 0.5;
        if ((a.y <= y) == (b.y <= y))
            continue;
        double column = fmax(floor(x_at(a, b, y) + 0.5), 0);
        if (column < grid->width)
            row_of(grid, row)[(int)column] ^= CROSSED;
    }
}

static void fill_between_crossings(const level_grid *grid, span rows, span columns, uint8_t tile) {
    for (int row = rows.first; row <= rows.last; row++) {
        uint8_t *tiles = row_of(grid, row), inside = 0;
        for (int column = columns.first; column <= columns.last; column++) {
            inside ^= tiles[column] & CROSSED ? tile : 0;
            tiles[column] = (uint8_t)((tiles[column] & ~CROSSED) | inside);
        }
    }
}

static void paint_circle(const level_grid *grid, place centre, place radii, uint8_t tile) {
    span rows = cells_over(centre.y - radii.y + ON_LINE, centre.y + radii.y - ON_LINE, grid->height);
    for (int row = rows.first; row <= rows.last; row++) {
        double away = (fmin(fmax(centre.y, row), row + 1) - centre.y) / radii.y;
        double half = radii.x * sqrt(fmax(1 - away * away, 0)) - ON_LINE;
        paint_span(grid, row, cells_over(centre.x - half, centre.x + half, grid->width), tile);
    }
}

static double edge_work(const level_grid *grid, place a, place b) {
    return fmin(fabs(a.x - b.x), grid->width) + 16 * fmin(fabs(a.y - b.y), grid->height);
}

/* A one-way platform is only its upper side, however thick it was drawn. */
static double paint_top(const level_grid *grid, const level_shape *shape, const vec2 *points) {
    double area = 0, visited = 0;
    for (uint32_t i = 1; i + 1 < shape->point_count; i++)
        area += v2_cross(v2_sub(points[i], points[0]), v2_sub(points[i + 1], points[0]));
    for (uint32_t i = 0; i < shape->point_count && visited <= MOST_PAINTED; i++) {
        place a = in_cells(grid, points[i]), b = in_cells(grid, points[(i + 1) % shape->point_count]);
        if ((b.x - a.x) * area > 0)
            paint_edge(grid, a, b, true, shape->tile);
        visited += edge_work(grid, a, b);
    }
    return visited;
}

/* Returns about how many cells were visited. */
static double paint_shape(const level_grid *grid, const level_shape *shape, const vec2 *points) {
    place low = in_cells(grid, points[0]), high = low;
    if (shape->form == SHAPE_CIRCLE) {
        place radii = {(double)shape->radius / grid->cell_size.x, (double)shape->radius / grid->cell_size.y};
        paint_circle(grid, low, radii, shape->tile);
        return fmin(2 * radii.x, grid->width) * fmin(2 * radii.y, grid->height);
    }
    bool closed = shape->form == SHAPE_POLYGON;
    double visited = 0;
    if (closed && shape->tile == TILE_ONE_WAY)
        return paint_top(grid, shape, points);
    for (uint32_t i = 0; i + !closed < shape->point_count && visited <= MOST_PAINTED; i++) {
        place a = in_cells(grid, points[i]), b = in_cells(grid, points[(i + 1) % shape->point_count]);
        low = (place){fmin(low.x, b.x), fmin(low.y, b.y)};
        high = (place){fmax(high.x, b.x), fmax(high.y, b.y)};
        paint_edge(grid, a, b, !closed, shape->tile);
        if (closed)
            mark_crossings(grid, a, b);
        visited += edge_work(grid, a, b);
    }
    if (!closed)
        return visited;
    span rows = cells_over(low.y, high.y, grid->height);
    span columns = cells_over(low.x, fmax(high.x + 1, 0), grid->width);
    fill_between_crossings(grid, rows, columns, shape->tile);
    return visited + (double)(rows.last - rows.first + 1) * (columns.last - columns.first + 1);
}

static bool on_line(double cells) {
    return fabs(cells - floor(cells + 0.5)) < ON_LINE;
}

/* Whether cells of this size hold every shape exactly. */
static bool fits_exactly(const level *l, const level_grid *grid) {
    place far = in_cells(grid, v3_ground(l->high));
    if (!grid->tiles && !(on_line(far.x) && on_line(far.y)))
        return false;
    for (uint32_t i = 0; i < l->shapes.count; i++) {
        const level_shape *shape = &l->shapes.items[i];
        const vec2 *points = l->points.items + shape->first_point;
        if (shape->form != SHAPE_POLYGON)
            return false;
        for (uint32_t k = 0; k < shape->point_count; k++) {
            place a = in_cells(grid, points[k]), b = in_cells(grid, points[(k + 1) % shape->point_count]);
            if (!on_line(a.x) || !on_line(a.y) || fmin(fabs(a.x - b.x), fabs(a.y - b.y)) > 2 * ON_LINE)
                return false;
        }
    }
    return true;
}

/* Into how many parts each side of a cell of `coarse` is cut. */
static double choose_parts(const level *l, const level_grid *coarse, float radius) {
    double finest = ceil((double)maxf(coarse->cell_size.x, coarse->cell_size.y) * CELLS_PER_RADIUS / radius);
    for (int parts = 1; parts < finest && parts <= 64; parts++) {
        level_grid trial = *coarse;
        trial.cell_size = v2(coarse->cell_size.x / (float)parts, coarse->cell_size.y / (float)parts);
        if (fits_exactly(l, &trial))
            return parts;
    }
    return finest;
}

/* What stands in for the grid of a level that has only shapes: a power of two near the body's radius, on
 * whose lines round coordinates tend to lie. A large level takes a coarser one if its shapes allow. */
static level_grid plain_lattice(const level *l, float radius) {
    int exponent;
    (void)frexpf(radius, &exponent);
    float cell = ldexpf(0.5f, exponent);
    level_grid lattice = {.origin = v3_ground(l->low), .cell_size = v2(cell, cell)};
    for (double area = ((double)l->high.x - l->low.x) * ((double)l->high.y - l->low.y);
         area > FEW_CELLS * cell * cell; cell *= 2) {
        level_grid coarser = {.origin = lattice.origin, .cell_size = v2(2 * cell, 2 * cell)};
        if (cell > MOST_CELL_RADII * radius || !fits_exactly(l, &coarser))
            break;
        lattice = coarser;
    }
    return lattice;
}

static uint8_t part_of_tile(uint8_t tile, int x, int y, int parts) {
    if (tile & (TILE_SLOPE_UP | TILE_SLOPE_DOWN)) {
        int surface = tile & TILE_SLOPE_UP ? parts - 1 - x : x;
        return y < surface ? 0 : y == surface ? tile : TILE_SOLID;
    }
    return y > 0 ? tile & ~TILE_ONE_WAY : tile;
}

static void copy_subdivided(const level_grid *from, int parts, const level_grid *to) {
    for (int row = 0; row < to->height; row++) {
        const uint8_t *source = row_of(from, row / parts);
        uint8_t *out = row_of(to, row);
        for (int column = 0; column < from->width; column++)
            for (int x = 0; x < parts; x++)
                *out++ = part_of_tile(source[column], x, row % parts, parts);
    }
}

bool level_rasterize(const level *l, float radius, level_grid *out, fault *err) {
    *out = (level_grid){0};
    radius = maxf(radius, 1e-6f);
    level_grid coarse = l->grid.tiles ? l->grid : plain_lattice(l, radius);
    double parts = l->shapes.count || !coarse.tiles ? choose_parts(l, &coarse, radius) : 1;
    vec2 cell = v2((float)(coarse.cell_size.x / parts), (float)(coarse.cell_size.y / parts));
    double width = coarse.width * parts, height = coarse.height * parts;
    if (!coarse.tiles) {
        width = fmax(floor(((double)l->high.x - l->low.x) / cell.x + ON_LINE), 1);
        height = fmax(floor(((double)l->high.y - l->low.y) / cell.y + ON_LINE), 1);
    }
    if (!grid_allocate(out, (int64_t)fmin(width, 1e15), (int64_t)fmin(height, 1e15), err)) {
        fault_prefix(err, "the level is %g by %g units, too large for a body of radius %g among shapes: ",
                     l->high.x - l->low.x, l->high.y - l->low.y, radius);
        return false;
    }
    out->origin = coarse.origin;
    out->cell_size = cell;
    if (coarse.tiles)
        copy_subdivided(&coarse, (int)parts, out);
    double painted = 0;
    for (uint32_t i = 0; i < l->shapes.count && painted <= MOST_PAINTED; i++)
        painted += paint_shape(out, &l->shapes.items[i], l->points.items + l->shapes.items[i].first_point);
    if (painted > MOST_PAINTED) {
        free(out->tiles);
        *out = (level_grid){0};
        return fail(err, "over_limit",
                    "the level's shapes overlap so much that they cover more than %.0f cells", MOST_PAINTED);
    }
    for (size_t i = 0; l->shapes.count && i < (size_t)out->width * (size_t)out->height; i++)
        out->tiles[i] = tile_settle(out->tiles[i]);
    return true;
}
