#include "tests/support/route_check.h"

typedef struct {
    double x, y;
} point;

static double side(point a, point b, point p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

static double point_to_segment(point p, point a, point b) {
    double dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy;
    double t = squared > 0 ? ((p.x - a.x) * dx + (p.y - a.y) * dy) / squared : 0;
    t = t < 0 ? 0 : t > 1 ? 1 : t;
    dx = a.x + t * dx - p.x;
    dy = a.y + t * dy - p.y;
    return sqrt(dx * dx + dy * dy);
}

static double least(double a, double b) {
    return a < b ? a : b;
}

static double segment_to_rectangle(point a, point b, point low, point high) {
    if (a.x >= low.x && a.x <= high.x && a.y >= low.y && a.y <= high.y)
        return 0;
    const point corners[5] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    double best = INFINITY;
    for (int i = 0; i < 4; i++) {
        point c = corners[i], d = corners[i + 1];
        if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0)
            return 0;
        best = least(least(best, point_to_segment(c, a, b)),
                     least(point_to_segment(a, c, d), point_to_segment(b, c, d)));
    }
    return best;
}

/* Looks at every cell in the box around a short piece of the segment. */
static double piece_clearance(const level_grid *grid, point a, point b, double most) {
    double w = grid->cell_size.x, h = grid->cell_size.y, x0 = grid->origin.x, y0 = grid->origin.y,
           best = most;
    int left = (int)floor((least(a.x, b.x) - most - x0) / w),
        right = (int)floor((most - least(-a.x, -b.x) - x0) / w);
    int top = (int)floor((least(a.y, b.y) - most - y0) / h),
        bottom = (int)floor((most - least(-a.y, -b.y) - y0) / h);
    for (int row = top; row <= bottom; row++)
        for (int column = left; column <= right; column++)
            if (grid_tile(grid, column, row) & (TILE_SOLID | TILE_HAZARD))
                best = least(best, segment_to_rectangle(a, b, (point){x0 + column * w, y0 + row * h},
                                                        (point){x0 + (column + 1) * w, y0 + (row + 1) * h}));
    return best;
}

double segment_clearance(const level_grid *grid, const nav_overlay *overlay, vec3 from, vec3 to,
                         double most) {
    point a = {from.x, from.y}, b = {to.x, to.y};
    double best = most;
    for (uint32_t i = 0; overlay && i < overlay->obstacles.count; i++) {
        const nav_obstacle *o = &overlay->obstacles.items[i];
        if (o->flags & OBSTACLE_BLOCKS)
            best = least(
                best, segment_to_rectangle(a, b, (point){o->low.x, o->low.y}, (point){o->high.x, o->high.y}));
    }
    int pieces =
        grid->width ? 1 + (int)(fabs(b.x - a.x) / grid->cell_size.x + fabs(b.y - a.y) / grid->cell_size.y) / 3
                    : 0;
    for (int i = 0; i < pieces && best > 0; i++) {
        point p = {a.x + (b.x - a.x) * i / pieces, a.y + (b.y - a.y) * i / pieces};
        point q = {a.x + (b.x - a.x) * (i + 1) / pieces, a.y + (b.y - a.y) * (i + 1) / pieces};
        best = piece_clearance(grid, p, q, best);
    }
    return best;
}

double route_clearance(const level_grid *grid, const nav_overlay *overlay, const route *r, double most) {
    for (uint32_t i = 1; i < r->count; i++)
        if (r->items[i].link == NO_LINK)
            most = segment_clearance(grid, overlay, r->items[i - 1].pos, r->items[i].pos, most);
    return most;
}

bool flood_reaches(const level_grid *grid, const nav_overlay *overlay, double radius, double step, vec3 from,
                   vec3 to) {
    int width = (int)((double)grid->width * grid->cell_size.x / step) + 5;
    int height = (int)((double)grid->height * grid->cell_size.y / step) + 5;
    int start_x = (int)((from.x - grid->origin.x) / step) + 2,
        start_y = (int)((from.y - grid->origin.y) / step) + 2;
    bool *seen = calloc((size_t)width * (size_t)height, sizeof *seen), reached = false;
    int *queue = malloc((size_t)width * (size_t)height * sizeof *queue), count = 0;
    if (!seen || !queue)
        abort();
    queue[count++] = start_y * width + start_x;
    seen[queue[0]] = true;
    for (int i = 0; i < count && !reached; i++) {
        int x = queue[i] % width - start_x, y = queue[i] / width - start_y;
        vec3 here = v3((float)(from.x + x * step), (float)(from.y + y * step), 0);
        reached =
            v3_distance(here, to) < 2 * step && segment_clearance(grid, overlay, here, to, radius) >= radius;
        const int moves[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
        for (int m = 0; m < 4; m++) {
            int next = queue[i] + moves[m][1] * width + moves[m][0];
            vec3 there =
                v3((float)(from.x + (x + moves[m][0]) * step), (float)(from.y + (y + moves[m][1]) * step), 0);
            if (!seen[next] && segment_clearance(grid, overlay, here, there, radius) >= radius) {
                seen[next] = true;
                queue[count++] = next;
            }
        }
    }
    free(seen);
    free(queue);
    return reached;
}
