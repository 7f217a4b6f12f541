/* Cuts a grid into rooms and ledges, in one pass from the top down. The body's box slides down the rows. At
 * each height where its feet enter a row or its head leaves one, a new band begins, and the spans that are
 * open in that band either carry a room on or start one. Rows are split into finer lines if there are
 * slopes, which become stairs. */
#include "nav/side_terrain.h"

#define SLOPES (TILE_SLOPE_UP | TILE_SLOPE_DOWN)
/* A body exactly as large as a gap is taken to fit it. */
#define FIT 0.997f

typedef ARRAY(side_range) ranges;

/* For each material, the last line of this column that the feet have entered and that holds it. */
typedef struct {
    int solid, hazard, slope_up, slope_down;
} column;

typedef struct {
    side_terrain *t;
    const level_grid *grid;
    int parts; /* lines in a row */
    float radius;
    column *columns;
    ranges walls, hazards, open, safe, one_way, holes, scratch[2];
    ARRAY(side_room) spans;
    bool failed;
} cutter;

static float column_x(const cutter *c, float number) {
    return c->grid->origin.x + number * c->grid->cell_size.x;
}

/* Adds a run of cells, grown by the body, to a list that is built from left to right. */
static void add_grown(cutter *c, ranges *list, float from, float to) {
    float radius = list == &c->hazards ? c->t->radius / FIT : c->radius;
    side_range r = {column_x(c, from) - radius, column_x(c, to) + radius};
    if (list->count && r.low <= list->items[list->count - 1].high)
        list->items[list->count - 1].high = maxf(list->items[list->count - 1].high, r.high);
    else
        c->failed |= !array_push(list, r);
}

static void subtract(cutter *c, const side_range *from, uint32_t count, const ranges *taken, ranges *out) {
    out->count = 0;
    uint32_t k = 0;
    for (uint32_t i = 0; i < count; i++) {
        float low = from[i].low;
        for (; k < taken->count && taken->items[k].low < from[i].high; k++) {
            if (taken->items[k].low > low)
                c->failed |= !array_push(out, (side_range){low, taken->items[k].low});
            low = maxf(low, taken->items[k].high);
            if (low > from[i].high)
                break;
        }
        if (low < from[i].high)
            c->failed |= !array_push(out, (side_range){low, from[i].high});
    }
}

static void enter_line(cutter *c, int line) {
    const uint8_t *tiles = c->grid->tiles + (size_t)(line / c->parts) * (size_t)c->grid->width;
    uint8_t solid = line % c->parts == c->parts - 1 ? TILE_SOLID | SLOPES : TILE_SOLID;
    for (int i = 0; i < c->grid->width; i++) {
        if (tiles[i] & solid)
            c->columns[i].solid = line;
        else if (tiles[i] & TILE_HAZARD)
            c->columns[i].hazard = line;
        else if (tiles[i] & TILE_SLOPE_UP)
            c->columns[i].slope_up = line;
        else if (tiles[i] & TILE_SLOPE_DOWN)
            c->columns[i].slope_down = line;
    }
}

static float slope_width(const cutter *c, int line) {
    return (float)(line % c->parts + 1) / (float)c->parts;
}

/* Finds the open and the safe spans of a band whose body covers the lines from `head` down. */
static void find_spans(cutter *c, int head) {
    c->walls.count = c->hazards.count = 0;
    int width = c->grid->width;
    add_grown(c, &c->walls, -1, 0);
    for (int i = 0; i < width; i++) {
        const column *at = &c->columns[i];
        if (at->solid >= head) {
            int first = i;
            while (i + 1 < width && c->columns[i + 1].solid >= head)
                i++;
            add_grown(c, &c->walls, first, i + 1);
            continue;
        }
        if (at->slope_down >= head)
            add_grown(c, &c->walls, i, i + slope_width(c, at->slope_down));
        if (at->slope_up >= head)
            add_grown(c, &c->walls, i + 1 - slope_width(c, at->slope_up), i + 1);
        if (at->hazard >= head)
            add_grown(c, &c->hazards, i, i + 1);
    }
    add_grown(c, &c->walls, width, width + 1);
    side_range all = {column_x(c, 0), column_x(c, width)};
    subtract(c, &all, 1, &c->walls, &c->open);
    subtract(c, c->open.items, c->open.count, &c->hazards, &c->safe);
}

static void list_spans(cutter *c) {
    c->spans.count = 0;
    for (uint32_t i = 0, k = 0; i < c->open.count; i++) {
        side_range open = c->open.items[i];
        float low = open.low;
        for (; k < c->safe.count && c->safe.items[k].high <= open.high; k++) {
            side_range safe = c->safe.items[k];
            if (safe.low > low)
                c->failed |= !array_push(&c->spans, (side_room){.x = {low, safe.low}, .hurts = true});
            c->failed |= !array_push(&c->spans, (side_room){.x = safe,
                                                            .hurts_left = safe.low > open.low,
                                                            .hurts_right = safe.high < open.high});
            low = safe.high;
        }
        if (low < open.high)
            c->failed |= !array_push(&c->spans, (side_room){.x = {low, open.high}, .hurts = true});
    }
}

static void one_way_cells(cutter *c, int row, ranges *out) {
    out->count = 0;
    for (int i = 0; row >= 0 && i < c->grid->width; i++)
        if (grid_tile(c->grid, i, row) & TILE_ONE_WAY)
            add_grown(c, out, i, i + 1);
}

/* In a fine grid only the upper surface of a thick or slanted one-way platform is a floor. */
static void find_one_way(cutter *c, int row) {
    if (c->grid->cell_size.y >= c->radius) {
        one_way_cells(c, row, &c->one_way);
        return;
    }
    one_way_cells(c, row, &c->scratch[0]);
    one_way_cells(c, c->scratch[0].count ? row - 1 : -1, &c->scratch[1]);
    subtract(c, c->scratch[0].items, c->scratch[0].count, &c->scratch[1], &c->one_way);
}

static bool same_span(const side_room *a, const side_room *b) {
    return a->x.low == b->x.low && a->x.high == b->x.high && a->hurts == b->hurts &&
           a->hurts_left == b->hurts_left && a->hurts_right == b->hurts_right;
}

static void end_room(cutter *c, uint32_t number, float y, const ranges *floors) {
    side_terrain *t = c->t;
    side_room *room = &t->rooms.items[number];
    room->bottom = y;
    room->ledges = (side_slice){t->ledges.count, room->hurts ? 0 : floors->count};
    for (uint32_t i = 0; i < room->ledges.count; i++)
        c->failed |= !array_push(&t->ledges, (side_ledge){floors->items[i], y, number, NO_ID, NO_ID, NO_ID});
    c->failed |= !array_push(&t->rooms_by_bottom, number);
}

static void extend(side_slice *slice, uint32_t index) {
    slice->first = slice->count++ ? slice->first : index;
}

/* Joins the rooms that have just ended to those that have just begun. */
static void join_rooms(side_terrain *t, uint32_t ended, uint32_t begun) {
    while (ended < t->rooms_by_bottom.count && begun < t->rooms.count) {
        side_room *upper = &t->rooms.items[t->rooms_by_bottom.items[ended]], *lower = &t->rooms.items[begun];
        if (range_width(range_meet(upper->x, lower->x)) > 0) {
            extend(&upper->below, begun);
            extend(&lower->above, ended);
        }
        if (upper->x.high < lower->x.high)
            ended++;
        else
            begun++;
    }
}

/* Starts a band at `y` with the spans that have been found. */
static void begin_band(cutter *c, float y) {
    side_terrain *t = c->t;
    list_spans(c);
    subtract(c, c->open.items, c->open.count, &c->one_way, &c->holes);
    side_slice before = t->bands.count ? t->bands.items[t->bands.count - 1].rooms : (side_slice){0};
    side_slice now = {t->band_rooms.count, c->spans.count};
    uint32_t first_ended = t->rooms_by_bottom.count, first_begun = t->rooms.count,
             first_ledge = t->ledges.count;
    c->failed |= !array_reserve(&t->band_rooms, (size_t)now.first + now.count) ||
                 !array_reserve(&t->rooms, (size_t)first_begun + now.count);
    if (c->failed)
        return;
    for (uint32_t k = 0; k < now.count; k++)
        t->band_rooms.items[t->band_rooms.count++] = NO_ID;
    ranges holes = c->holes; /* those that are not wholly to the left of the room */
    for (uint32_t i = 0, k = 0; i < before.count; i++) {
        uint32_t number = t->band_rooms.items[before.first + i];
        const side_room *room = &t->rooms.items[number];
        while (k < now.count && c->spans.items[k].x.low < room->x.low)
            k++;
        for (; holes.count && holes.items->high <= room->x.low; holes.count--)
            holes.items++;
        subtract(c, &room->x, 1, &holes, &c->scratch[0]);
        if (k < now.count && same_span(room, &c->spans.items[k]) && !c->scratch[0].count)
            t->band_rooms.items[now.first + k] = number;
        else
            end_room(c, number, y, &c->scratch[0]);
    }
    for (uint32_t k = 0; k < now.count; k++)
        if (t->band_rooms.items[now.first + k] == NO_ID) {
            t->band_rooms.items[now.first + k] = t->rooms.count;
            c->spans.items[k].top = y;
            t->rooms.items[t->rooms.count++] = c->spans.items[k];
        }
    if (t->bands.count && first_ended == t->rooms_by_bottom.count && first_begun == t->rooms.count) {
        t->band_rooms.count = now.first; /* nothing has changed, so the last band goes on */
        return;
    }
    join_rooms(t, first_ended, first_begun);
    if (t->bands.count)
        t->bands.items[t->bands.count - 1].ledges = (side_slice){first_ledge, t->ledges.count - first_ledge};
    c->failed |= !array_push(&t->bands, (side_band){.top = y, .rooms = now});
}

static void cut(cutter *c) {
    const level_grid *grid = c->grid;
    int lines = grid->height * c->parts, feet = 0, head = 0;
    double line_height = (double)grid->cell_size.y / c->parts;
    double tall = c->t->height * FIT / line_height; /* in lines, as is `y` */
    if (tall - floor(tall) < 1e-3 || tall - floor(tall) > 1 - 1e-3)
        tall = fmax(floor(tall + 0.5) - 2e-3, 1e-3);
    for (double y = tall; y < lines && !c->failed; y = fmin(feet, head + 1 + tall)) {
        c->one_way.count = 0;
        if (feet == y && feet % c->parts == 0)
            find_one_way(c, feet / c->parts);
        for (; feet <= y; feet++)
            enter_line(c, feet);
        while (head + 1 + tall <= y)
            head++;
        find_spans(c, head);
        begin_band(c, (float)(grid->origin.y + y * line_height));
    }
    c->open.count = c->safe.count = c->one_way.count = 0;
    c->t->bottom = (float)(grid->origin.y + lines * line_height);
    begin_band(c, c->t->bottom);
}

bool side_terrain_init(side_terrain *t, const level_grid *grid, const nav_body *shape, bool from_shapes) {
    *t = (side_terrain){.radius = shape->radius, .height = shape->height};
    cutter c = {.t = t, .grid = grid, .parts = 1, .radius = shape->radius * FIT};
    uint8_t present = 0;
    for (size_t i = 0; i < (size_t)grid->width * (size_t)grid->height; i++)
        present |= grid->tiles[i];
    if (present & SLOPES) {
        c.parts = (int)minf(ceilf(2 * grid->cell_size.y / shape->radius), 8);
        t->step = grid->cell_size.y / (float)c.parts;
    }
    if (from_shapes && grid->cell_size.y < shape->radius / 5)
        t->step = t->blur = grid->cell_size.y;
    c.columns = malloc((size_t)grid->width * sizeof *c.columns);
    if (!c.columns)
        return false;
    for (int i = 0; i < grid->width; i++)
        c.columns[i] = (column){-1, -1, -1, -1};
    cut(&c);
    ranges *lists[] = {&c.walls,   &c.hazards, &c.open,   &c.safe,
                       &c.one_way, &c.holes,   c.scratch, c.scratch + 1};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_free(lists[i]);
    array_free(&c.spans);
    free(c.columns);
    return !c.failed && side_terrain_find_tracks(t, grid);
}

void side_terrain_deinit(side_terrain *t) {
    array_free(&t->bands);
    array_free(&t->rooms);
    array_free(&t->ledges);
    array_free(&t->tracks);
    array_free(&t->band_rooms);
    array_free(&t->rooms_by_bottom);
    array_free(&t->track_ledges);
    array_free(&t->room_ladders);
}
