/* The floor's lookup grid: which polygons reach into each cell, and how much room there is at the cell's
 * centre on each storey. A cell is a little wider than the body's radius, or wider where that would take too
 * much memory. */
#include "nav/mesh/floor.h"

#define CELL_RADII 1.5f
#define MOST_CELLS 4e6
#define MOST_ENTRIES 3e6
enum { MOST_FLOODED = 256, MOST_EDGES = 1536 };

static bool build_tree(mesh_floor *f) {
    box3 *boxes = calloc(f->polygons.count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < f->polygons.count; i++)
        boxes[i] = floor_bounds(f, i);
    bool good = boxes && bvh_init(&f->tree, boxes, f->polygons.count);
    free(boxes);
    return good;
}

static void choose_cells(mesh_floor *f) {
    box3 all = f->tree.nodes.items[0].box;
    vec2 size = v3_ground(v3_sub(all.high, all.low));
    double area = 0, rim = 0;
    for (uint32_t i = 0; i < f->polygons.count; i++) {
        box3 box = floor_bounds(f, i);
        area += floor_area(f, i);
        rim += box.high.x - box.low.x + box.high.y - box.low.y;
    }
    double cell =
        fmax(sqrt(fmax((double)size.x * size.y / MOST_CELLS, area / MOST_ENTRIES)), rim / MOST_ENTRIES);
    f->cell =
        maxf(maxf((float)cell, maxf(size.x, size.y) / 32768), maxf(CELL_RADII * f->radius, 8 * f->hair));
    f->per_cell = 1 / f->cell;
    f->origin = v2(all.low.x - f->cell / 2, all.low.y - f->cell / 2);
    f->columns = (int)(size.x * f->per_cell) + 2;
    f->rows = (int)(size.y * f->per_cell) + 2;
}

static int line_of(const mesh_floor *f, float offset, int count) {
    return (int)clampf(offset * f->per_cell, 0, (float)(count - 1));
}

/* The columns that a polygon reaches between two heights in y. False if it reaches none. */
static bool columns_between(const mesh_floor *f, uint32_t polygon, float low, float high, float *left,
                            float *right) {
    *left = INFINITY;
    *right = -INFINITY;
    for (const floor_edge *e = floor_edges(f, polygon); e < floor_edges_end(f, polygon); e++) {
        vec2 a = e->at, b = e[1].at;
        if (maxf(a.y, b.y) < low || minf(a.y, b.y) > high)
            continue;
        float x0 = a.y == b.y ? a.x : lerpf(a.x, b.x, clampf((low - a.y) / (b.y - a.y), 0, 1));
        float x1 = a.y == b.y ? b.x : lerpf(a.x, b.x, clampf((high - a.y) / (b.y - a.y), 0, 1));
        *left = minf(*left, minf(x0, x1));
        *right = maxf(*right, maxf(x0, x1));
    }
    return *left <= *right;
}

/* Counts the polygon in each of its cells; or, once there are entries, files it there from the back. */
static void visit_cells(const mesh_floor *f, uint32_t polygon) {
    box3 box = floor_bounds(f, polygon);
    int last_row = line_of(f, box.high.y + f->hair - f->origin.y, f->rows);
    for (int row = line_of(f, box.low.y - f->hair - f->origin.y, f->rows); row <= last_row; row++) {
        float y = f->origin.y + (float)row * f->cell, left, right;
        if (!columns_between(f, polygon, y - f->hair, y + f->cell + f->hair, &left, &right))
            continue;
        uint32_t *cells = f->first_entry + (size_t)row * (size_t)f->columns;
        int last = line_of(f, right + f->hair - f->origin.x, f->columns);
        for (int column = line_of(f, left - f->hair - f->origin.x, f->columns); column <= last; column++) {
            if (f->entries)
                f->entries[--cells[column]] = (floor_entry){polygon, 0, 0};
            else
                cells[column]++;
        }
    }
}

bool floor_index(mesh_floor *f) {
    if (!build_tree(f))
        return false;
    choose_cells(f);
    size_t cells = (size_t)f->columns * (size_t)f->rows;
    f->first_entry = calloc(cells + 1, sizeof *f->first_entry);
    f->likeliest = calloc(cells, sizeof *f->likeliest);
    if (!f->first_entry || !f->likeliest)
        return false;
    for (uint32_t i = 0; i < f->polygons.count; i++)
        visit_cells(f, i);
    for (size_t i = 1; i <= cells; i++)
        f->first_entry[i] += f->first_entry[i - 1];
    f->entries = calloc((size_t)f->first_entry[cells] + 1, sizeof *f->entries);
    for (uint32_t i = 0; f->entries && i < f->polygons.count; i++)
        visit_cells(f, i);
    return f->entries != NULL;
}

typedef struct {
    floor_flood flood;
    ARRAY(const floor_edge *) walls;
    uint32_t polygon;
    float reach; /* every wall this near the polygon is among them */
} surroundings;

static bool find_walls(const mesh_floor *f, uint32_t polygon, surroundings *near) {
    near->polygon = polygon;
    near->walls.count = 0;
    box3 box;
    for (near->reach = FLOOR_ROOM_RADII * f->radius;; near->reach /= 2) {
        near->reach = near->reach < f->radius / 4 ? 0 : near->reach;
        box = box3_grown(floor_bounds(f, polygon), v3(near->reach, near->reach, 0));
        if (!flood_within(f, &near->flood, polygon, box, MOST_FLOODED))
            return false;
        uint32_t edges = 0;
        for (uint32_t i = 0; i < near->flood.found.count; i++)
            edges += f->polygons.items[near->flood.found.items[i]].edge_count;
        if (near->reach == 0)
            return true;
        if (near->flood.found.count <= MOST_FLOODED && edges <= MOST_EDGES)
            break;
    }
    for (uint32_t i = 0; i < near->flood.found.count; i++) {
        uint32_t here = near->flood.found.items[i];
        for (const floor_edge *e = floor_edges(f, here); e < floor_edges_end(f, here); e++) {
            box3 edge =
                box3_with(box3_with(EMPTY_BOX, v3_from(e->at, box.low.z)), v3_from(e[1].at, box.low.z));
            if (e->across == NO_ID && box3_meets(edge, box) && !array_push(&near->walls, e))
                return false;
        }
    }
    return true;
}

static void measure_cell(const mesh_floor *f, const surroundings *near, size_t cell, vec2 centre) {
    float squared = near->reach * near->reach;
    for (uint32_t i = 0; i < near->walls.count; i++) {
        vec2 off = v2_sub(edge_nearest(near->walls.items[i], centre), centre);
        squared = minf(squared, v2_dot(off, off));
    }
    /* Its entry goes first, since most places in the cell are in the same polygon as its centre. */
    floor_entry *first = f->entries + f->first_entry[cell];
    for (floor_entry *e = first; e < f->entries + f->first_entry[cell + 1]; e++) {
        if (e->polygon == near->polygon) {
            *e = *first;
            *first = (floor_entry){near->polygon, sqrtf(squared), floor_height(f, near->polygon, centre)};
            return;
        }
    }
}

static bool measure_polygon(const mesh_floor *f, uint32_t polygon, surroundings *near) {
    box3 box = floor_bounds(f, polygon);
    int last_row = line_of(f, box.high.y - f->origin.y, f->rows);
    for (int row = line_of(f, box.low.y - f->origin.y, f->rows); row <= last_row; row++) {
        float y = f->origin.y + ((float)row + 0.5f) * f->cell, left, right;
        if (!columns_between(f, polygon, y, y, &left, &right))
            continue;
        int last = line_of(f, right - f->origin.x, f->columns);
        for (int column = line_of(f, left - f->origin.x, f->columns); column <= last; column++) {
            float x = f->origin.x + ((float)column + 0.5f) * f->cell;
            if (x < left || x > right)
                continue;
            if (near->polygon != polygon && !find_walls(f, polygon, near))
                return false;
            measure_cell(f, near, (size_t)row * (size_t)f->columns + (size_t)column, v2(x, y));
        }
    }
    return true;
}

static void choose_likeliest(const mesh_floor *f, size_t cell) {
    float lowest = INFINITY;
    for (const floor_entry *e = f->entries + f->first_entry[cell]; e < f->entries + f->first_entry[cell + 1];
         e++) {
        if (e->room > 0 && e->z < lowest) {
            lowest = e->z;
            f->likeliest[cell] = e->polygon;
        }
    }
}

bool floor_measure_room(mesh_floor *f) {
    surroundings near = {.polygon = NO_ID};
    bool good = true;
    for (uint32_t i = 0; good && i < f->polygons.count; i++)
        good = measure_polygon(f, i, &near);
    for (size_t cell = 0; cell < (size_t)f->columns * (size_t)f->rows; cell++)
        choose_likeliest(f, cell);
    flood_deinit(&near.flood);
    array_free(&near.walls);
    return good;
}
