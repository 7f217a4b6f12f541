/* Turns the walls, ladders, platforms and hazards of a draft into a level's grid and shapes. Whatever lies on
 * the lines of the grid goes into the grid, so that a level gives the same one however it was drawn. */
#include <string.h>

#include "level/draft.h"

enum {
    EITHER_SLOPE = TILE_SLOPE_UP | TILE_SLOPE_DOWN, /* until its neighbours tell which */
    AS_OUTLINES = 0xff,
    FLIPS = 16,
    MOST_SIMPLE_POINTS = 8,
};
/* Collision shapes are drawn by hand: a corner this near a cell's corner, as a share of the cell, is on it.
 */
#define SNAP 0.07f
#define MOST_BOX_CELLS (16.0 * LIMIT_LEVEL_CELLS)

typedef struct {
    draft *draft;
    level_grid *grid; /* without tiles if the cells are not squares */
    ARRAY(vec2) points;
    double box_cells;
} painter;

static uint8_t tile_of(role r) {
    static const uint8_t tiles[ROLE_COUNT] = {[ROLE_WALL] = TILE_SOLID,
                                              [ROLE_SLOPE] = EITHER_SLOPE,
                                              [ROLE_LADDER] = TILE_LADDER,
                                              [ROLE_ONE_WAY] = TILE_ONE_WAY,
                                              [ROLE_HAZARD] = TILE_HAZARD};
    return tiles[r];
}

static bool has_squares(const draft *d) {
    return d->lattice.kind == LATTICE_SQUARE || d->lattice.kind == LATTICE_ISOMETRIC;
}

static bool paints_cells(const layer *l) {
    for (uint32_t i = 0; l->kind != LAYER_OBJECTS && i < l->pieces.count; i++)
        if (tile_of(l->pieces.items[i].role))
            return true;
    return false;
}

/* Whether a place is on a corner of the grid's cells, and which. */
static bool on_corner(const level_grid *grid, vec2 p, int *column, int *row) {
    double x = ((double)p.x - grid->origin.x) / grid->cell_size.x;
    double y = ((double)p.y - grid->origin.y) / grid->cell_size.y;
    *column = (int)fmin(fmax(floor(x + 0.5), -1e9), 1e9);
    *row = (int)fmin(fmax(floor(y + 0.5), -1e9), 1e9);
    return fabs(x - *column) < 2e-3 && fabs(y - *row) < 2e-3;
}

static bool paint_if_box(painter *p, const vec2 *points, uint8_t tile) {
    const level_grid *grid = p->grid;
    int x[4], y[4];
    for (int i = 0; i < 4; i++)
        if (!on_corner(grid, points[i], &x[i], &y[i]))
            return false;
    if (!(x[0] == x[1] && y[1] == y[2] && x[2] == x[3] && y[3] == y[0]) &&
        !(y[0] == y[1] && x[1] == x[2] && y[2] == y[3] && x[3] == x[0]))
        return false;
    int left = x[0] < x[2] ? x[0] : x[2], right = x[0] + x[2] - left;
    int top = y[0] < y[2] ? y[0] : y[2], bottom = y[0] + y[2] - top;
    if (left == right || top == bottom || p->box_cells > MOST_BOX_CELLS)
        return false;
    bottom = tile == TILE_ONE_WAY ? top + 1 : bottom;
    left = left < 0 ? 0 : left;
    right = right > grid->width ? grid->width : right;
    for (int row = top < 0 ? 0 : top; row < bottom && row < grid->height;
         row++, p->box_cells += right - left + 8)
        for (int column = left; column < right; column++)
            grid->tiles[(size_t)row * (size_t)grid->width + (size_t)column] |= tile;
    return true;
}

static bool paint_outline(painter *p, const level_shape *shape, const vec2 *points, uint8_t tile) {
    tile = tile & EITHER_SLOPE ? TILE_SOLID : tile;
    if (shape->form == SHAPE_POLYGON && shape->point_count == 4 && p->grid->tiles &&
        paint_if_box(p, points, tile))
        return true;
    source *s = p->draft->source;
    return source_check(s, level_add_shape(p->draft->level, shape->form, tile, points, shape->point_count,
                                           shape->radius, s->err));
}

/* From a tile's picture to the screen, counted from the top left of its cell. Pictures stand on their cell's
 * bottom left corner. */
static vec2 place_in_cell(const lattice *cells, const piece *tile, uint32_t flags, vec2 cell, vec2 point) {
    vec2 size = tile->size;
    if (flags & CELL_TRANSPOSE && !cells->hexagons) {
        point = v2(point.y, point.x);
        size = v2(size.y, size.x);
    }
    point = v2(flags & CELL_FLIP_X ? size.x - point.x : point.x,
               flags & CELL_FLIP_Y ? size.y - point.y : point.y);
    if (cells->hexagons) {
        vec2 centre = v2_scale(size, 0.5f);
        float degrees = (flags & CELL_TRANSPOSE ? 60.f : 0) + (flags & CELL_TURN_120 ? 120.f : 0);
        point = v2_add(centre, v2_rotate(v2_sub(point, centre), draft_turn(degrees)));
    }
    return v2_add(v2_add(point, tile->pos), v2(0, cell.y - size.y));
}

static vec2 cell_on_screen(const draft *d, const layer *l) {
    return d->lattice.kind == LATTICE_SQUARE ? l->cell : d->lattice.tile;
}

/* What fills a cell of this tile: one of the grid's own materials if its collision shape is the whole cell
 * or the half below a diagonal, and AS_OUTLINES otherwise. */
static uint8_t look_of(const draft *d, const layer *l, const piece *tile, uint32_t flags) {
    enum { TOP_LEFT = 1, TOP_RIGHT = 2, BOTTOM = 12 };
    if (tile->outline_count == 0 || (tile->role != ROLE_WALL && tile->role != ROLE_SLOPE))
        return tile_of(tile->role);
    const level_shape *shape = &d->outlines.items[tile->first_outline];
    if (tile->outline_count > 1 || shape->form != SHAPE_POLYGON || shape->point_count > MOST_SIMPLE_POINTS ||
        !has_squares(d))
        return AS_OUTLINES;
    unsigned corners = 0;
    vec2 cell = cell_on_screen(d, l), corner = lattice_cell_corner(&d->lattice, cell, 0, 0);
    for (uint32_t i = 0; i < shape->point_count; i++) {
        vec2 at = place_in_cell(&d->lattice, tile, flags, cell, d->points.items[shape->first_point + i]);
        at = lattice_from_screen(&d->lattice, v2_add(at, corner));
        bool right = fabsf(at.x / l->cell.x - 1) <= SNAP, low = fabsf(at.y / l->cell.y - 1) <= SNAP;
        if ((!right && fabsf(at.x / l->cell.x) > SNAP) || (!low && fabsf(at.y / l->cell.y) > SNAP))
            return AS_OUTLINES;
        corners |= 1u << (right + 2 * low);
    }
    return corners == (BOTTOM | TOP_LEFT | TOP_RIGHT) ? TILE_SOLID
           : corners == (BOTTOM | TOP_RIGHT)          ? TILE_SLOPE_UP
           : corners == (BOTTOM | TOP_LEFT)           ? TILE_SLOPE_DOWN
                                                      : AS_OUTLINES;
}

static bool paint_tile_outlines(painter *p, const layer *l, uint32_t cell, int column, int row) {
    const draft *d = p->draft;
    const piece *tile = &l->pieces.items[(cell & CELL_NUMBER) - 1];
    vec2 size = cell_on_screen(d, l), corner = lattice_cell_corner(&d->lattice, size, column, row);
    for (uint32_t i = 0; i < tile->outline_count; i++) {
        const level_shape *shape = &d->outlines.items[tile->first_outline + i];
        if (!array_reserve(&p->points, shape->point_count))
            return source_fail_memory(d->source);
        for (uint32_t k = 0; k < shape->point_count; k++) {
            vec2 at = v2_add(corner, place_in_cell(&d->lattice, tile, cell, size,
                                                   d->points.items[shape->first_point + k]));
            p->points.items[k] = v2_add(lattice_from_screen(&d->lattice, at), l->offset);
        }
        if (!paint_outline(p, shape, p->points.items, TILE_SOLID))
            return false;
    }
    return true;
}

/* A cell that does not coincide with one of the grid's: of another size or offset, a diamond or a hexagon. */
static bool paint_loose_cell(painter *p, const layer *l, uint8_t tile, int column, int row) {
    const lattice *cells = &p->draft->lattice;
    vec2 points[6];
    level_shape shape = {.form = SHAPE_POLYGON};
    if (has_squares(p->draft)) {
        vec2 low = v2_add(l->offset, v2((float)column * l->cell.x, (float)row * l->cell.y));
        vec2 high = v2_add(low, l->cell);
        if (tile != TILE_SLOPE_UP)
            points[shape.point_count++] = low;
        if (tile != TILE_SLOPE_DOWN)
            points[shape.point_count++] = v2(high.x, low.y);
        points[shape.point_count++] = high;
        points[shape.point_count++] = v2(low.x, high.y);
    } else {
        vec2 half = v2_scale(cells->tile, 0.5f);
        vec2 centre = v2_add(v2_add(l->offset, half), lattice_cell_corner(cells, cells->tile, column, row));
        vec2 tip = cells->shift_columns ? v2(half.x, 0) : v2(0, half.y);
        vec2 flank = v2_sub(half, tip), side = v2_scale(v2_unit(tip), cells->side / 2);
        vec2 around[] = {tip, v2_add(flank, side), v2_sub(flank, side)};
        for (int i = 0; i < 6; i++)
            points[shape.point_count++] = v2_mad(centre, around[i % 3], i < 3 ? 1 : -1);
    }
    return paint_outline(p, &shape, points, tile);
}

static bool paint_patch(painter *p, const layer *l, const patch *from, const uint8_t *looks) {
    level_grid *grid = p->grid;
    int shift_x = 0, shift_y = 0;
    bool coincides = grid->tiles && l->cell.x == grid->cell_size.x && l->cell.y == grid->cell_size.y &&
                     on_corner(grid, l->offset, &shift_x, &shift_y);
    const uint32_t *cell = from->cells;
    for (int row = from->y; row < from->y + from->height; row++) {
        for (int column = from->x; column < from->x + from->width; column++, cell++) {
            uint8_t look = looks[(size_t)(*cell & CELL_NUMBER) * FLIPS + (*cell >> CELL_FLAG_SHIFT)];
            unsigned x = (unsigned)(column + shift_x), y = (unsigned)(row + shift_y);
            if (look == AS_OUTLINES) {
                if (!paint_tile_outlines(p, l, *cell, column, row))
                    return false;
            } else if (coincides) {
                if (x < (unsigned)grid->width && y < (unsigned)grid->height)
                    grid->tiles[(size_t)y * (size_t)grid->width + x] |= look;
            } else if (look && !paint_loose_cell(p, l, look, column, row)) {
                return false;
            }
        }
    }
    return true;
}

static void paint_cells(painter *p, const layer *l) {
    uint8_t *looks = calloc(l->pieces.count + 1, FLIPS);
    if (!looks) {
        source_fail_memory(p->draft->source);
        return;
    }
    for (uint32_t i = 0; i < l->pieces.count * FLIPS; i++)
        looks[FLIPS + i] = look_of(p->draft, l, &l->pieces.items[i / FLIPS], (i % FLIPS) << CELL_FLAG_SHIFT);
    for (uint32_t i = 0; i < l->patches.count && paint_patch(p, l, &l->patches.items[i], looks);)
        i++;
    free(looks);
}

static void paint_objects(painter *p, const layer *l) {
    const draft *d = p->draft;
    for (uint32_t i = 0; i < l->pieces.count; i++) {
        const piece *object = &l->pieces.items[i];
        for (uint32_t k = 0; tile_of(object->role) && k < object->outline_count && !d->source->failed; k++) {
            const level_shape *shape = &d->outlines.items[object->first_outline + k];
            paint_outline(p, shape, d->points.items + shape->first_point, tile_of(object->role));
        }
    }
}

typedef struct {
    vec2 low, high;
} extent;

static void include(extent *e, vec2 low, vec2 high) {
    e->low = v2(minf(e->low.x, low.x), minf(e->low.y, low.y));
    e->high = v2(maxf(e->high.x, high.x), maxf(e->high.y, high.y));
}

static void include_cells(extent *e, const draft *d, const layer *l, int column, int row, int end_column,
                          int end_row) {
    if (has_squares(d)) {
        include(e, v2_add(l->offset, v2((float)column * l->cell.x, (float)row * l->cell.y)),
                v2_add(l->offset, v2((float)end_column * l->cell.x, (float)end_row * l->cell.y)));
        return;
    }
    /* The outermost cell of a staggered map may be the second of its row. */
    int columns[] = {column, column + 1 < end_column ? column + 1 : column, end_column - 1};
    int rows[] = {row, row + 1 < end_row ? row + 1 : row, end_row - 1};
    for (int i = 0; i < 9; i++) {
        vec2 low = v2_add(l->offset, lattice_cell_corner(&d->lattice, l->cell, columns[i % 3], rows[i / 3]));
        include(e, low, v2_add(low, d->lattice.tile));
    }
}

/* A map with a size is as large as its layers of walls. An endless one is as large as all that is in it. */
static extent measure(const draft *d) {
    extent e = {v2(INFINITY, INFINITY), v2(-INFINITY, -INFINITY)};
    bool endless = d->size.x == 0;
    for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count; l++) {
        const patch *all = l->patches.items;
        if (endless && l->patches.count && l->pieces.count)
            include_cells(&e, d, l, l->first_column, l->first_row, l->end_column, l->end_row);
        else if (paints_cells(l))
            include_cells(&e, d, l, all->x, all->y, all->x + all->width, all->y + all->height);
        for (uint32_t i = 0; endless && l->kind == LAYER_OBJECTS && i < l->pieces.count; i++) {
            const piece *p = &l->pieces.items[i];
            if (p->role)
                include(&e, v2_mad(p->pos, p->size, -0.5f), v2_mad(p->pos, p->size, 0.5f));
        }
    }
    if (e.low.x > e.high.x && has_squares(d))
        return (extent){v2(0, 0), d->size};
    if (e.low.x > e.high.x)
        include_cells(&e, d, &(layer){0}, 0, 0, (int)(d->size.x / d->cell.x + 0.5f),
                      (int)(d->size.y / d->cell.y + 0.5f));
    return e;
}

/* The grid follows the finest layer that paints cells. */
static bool lay_grid(draft *d, extent e) {
    const layer *finest = NULL;
    for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count; l++)
        if (paints_cells(l) && (!finest || l->cell.x * l->cell.y < finest->cell.x * finest->cell.y))
            finest = l;
    vec2 cell = finest ? finest->cell : d->cell, offset = finest ? finest->offset : v2(0, 0);
    double left = floor(((double)e.low.x - offset.x) / cell.x + 1e-3);
    double top = floor(((double)e.low.y - offset.y) / cell.y + 1e-3);
    double right = ceil(((double)e.high.x - offset.x) / cell.x - 1e-3);
    double bottom = ceil(((double)e.high.y - offset.y) / cell.y - 1e-3);
    level_grid *grid = &d->level->grid;
    grid->cell_size = cell;
    grid->origin = v2((float)(offset.x + left * cell.x), (float)(offset.y + top * cell.y));
    return source_check(d->source, grid_allocate(grid, (int64_t)fmin(right - left, 1e15),
                                                 (int64_t)fmin(bottom - top, 1e15), d->source->err));
}

/* On screen an isometric map is a diamond, and the corners of the box around it are outside. */
static void fill_corners(painter *p, extent e) {
    const draft *d = p->draft;
    vec2 tips[] = {v2(0, 0), v2(d->size.x, 0), d->size, v2(0, d->size.y), v2(0, 0)};
    vec2 corners[] = {v2(e.high.x, e.low.y), e.high, v2(e.low.x, e.high.y), e.low};
    for (int i = 0; i < 4; i++) {
        vec2 triangle[] = {lattice_to_screen(&d->lattice, tips[i]), corners[i],
                           lattice_to_screen(&d->lattice, tips[i + 1])};
        paint_outline(p, &(level_shape){.form = SHAPE_POLYGON, .point_count = 3}, triangle, TILE_SOLID);
    }
}

/* A slope that is known only by its name leans on the wall beside it. */
static void settle(level_grid *grid) {
    uint8_t *tile = grid->tiles;
    for (int row = 0; row < grid->height; row++) {
        for (int column = 0; column < grid->width; column++, tile++) {
            if ((*tile & EITHER_SLOPE) == EITHER_SLOPE) {
                int left = grid_tile(grid, column - 1, row) & TILE_SOLID;
                int right = grid_tile(grid, column + 1, row) & TILE_SOLID;
                *tile |= left == right ? TILE_SOLID : 0;
                *tile &= left ? ~TILE_SLOPE_UP : ~TILE_SLOPE_DOWN;
            }
            *tile = tile_settle(*tile);
        }
    }
}

bool draft_paint(draft *d) {
    painter p = {.draft = d, .grid = &d->level->grid};
    extent e = measure(d);
    if (!has_squares(d)) {
        d->level->low = v3_from(e.low, 0);
        d->level->high = v3_from(e.high, 0);
    } else if (!lay_grid(d, e)) {
        return false;
    }
    if (d->lattice.kind == LATTICE_DIAMOND && d->size.x > 0)
        fill_corners(&p, e);
    for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count && !d->source->failed; l++) {
        if (l->kind == LAYER_OBJECTS)
            paint_objects(&p, l);
        else if (paints_cells(l))
            paint_cells(&p, l);
    }
    array_free(&p.points);
    settle(p.grid);
    return !d->source->failed;
}
