#include "sandbox/dungeon_plan.h"

#include <stdio.h>
#include <string.h>

#include "base/rng.h"

const char *const dungeon_fault_names[PLANT_COUNT] = {
    "none", "sealed_exit", "key_behind_door", "invisible_wall", "hole", "crash", "hang", "check"};

/* Each room lies in a slot of its own and covers that slot's middle, so a straight corridor joins neighbours.
 */
enum {
    SLOTS_ACROSS = 5,
    SLOTS_DOWN = 4,
    SLOTS = SLOTS_ACROSS * SLOTS_DOWN,
    SLOT_WIDTH = 13,
    SLOT_HEIGHT = 11
};
enum { WIDTH = SLOTS_ACROSS * SLOT_WIDTH, HEIGHT = SLOTS_DOWN * SLOT_HEIGHT, CORRIDOR_WIDTH = 2 };

/* In cells; `right` and `bottom` are just outside. */
typedef struct {
    int left, top, right, bottom;
} area;

typedef struct {
    int slot, stage; /* a stage is all that lies behind the same number of locked doors */
    int parent;
    area floor;
    area gate; /* a slice across the corridor from its parent */
    bool has_door;
} room;

typedef struct {
    rng rng;
    char rows[HEIGHT][WIDTH + 1];
    room rooms[SLOTS];
    int room_count, room_in_slot[SLOTS];
    json_t *objects;
    bool taken[HEIGHT][WIDTH]; /* by an object */
} plan;

static int draw(plan *p, int low, int high) {
    return low + (int)rng_below(&p->rng, (uint32_t)(high - low + 1));
}

static void fill(plan *p, area a, char symbol) {
    for (int y = a.top; y < a.bottom; y++)
        memset(&p->rows[y][a.left], symbol, (size_t)(a.right - a.left));
}

static dungeon_site site_of(area a) {
    return (dungeon_site){v2((float)a.left, (float)a.top), v2((float)a.right, (float)a.bottom)};
}

/* ---- Rooms ---- */

static int slot_beside(int slot, int side) {
    int x = slot % SLOTS_ACROSS + (side == 0) - (side == 1),
        y = slot / SLOTS_ACROSS + (side == 2) - (side == 3);
    return x < 0 || y < 0 || x >= SLOTS_ACROSS || y >= SLOTS_DOWN ? -1 : y * SLOTS_ACROSS + x;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

/* Returns the slice across its middle. */
static area dig_corridor(plan *p, area a, area b) {
    area way = {smaller(a.right, b.right), smaller(a.bottom, b.bottom), larger(a.left, b.left),
                larger(a.top, b.top)};
    area gate;
    if (way.left < way.right) {
        way.top = draw(p, way.bottom, way.top - CORRIDOR_WIDTH);
        way.bottom = way.top + CORRIDOR_WIDTH;
        gate = (area){(way.left + way.right) / 2, way.top, (way.left + way.right) / 2 + 1, way.bottom};
    } else {
        way.left = draw(p, way.right, way.left - CORRIDOR_WIDTH);
        way.right = way.left + CORRIDOR_WIDTH;
        gate = (area){way.left, (way.top + way.bottom) / 2, way.right, (way.top + way.bottom) / 2 + 1};
    }
    fill(p, way, '.');
    return gate;
}

static void dig_room(plan *p, int slot, int stage, int parent) {
    room *it = &p->rooms[p->room_count];
    int x = slot % SLOTS_ACROSS * SLOT_WIDTH, y = slot / SLOTS_ACROSS * SLOT_HEIGHT;
    *it = (room){slot, stage, parent};
    it->floor.left = x + draw(p, 1, 4);
    it->floor.top = y + draw(p, 1, 3);
    it->floor.right = x + SLOT_WIDTH - draw(p, 1, 4);
    it->floor.bottom = y + SLOT_HEIGHT - draw(p, 1, 3);
    fill(p, it->floor, '.');
    if (parent >= 0)
        it->gate = dig_corridor(p, it->floor, p->rooms[parent].floor);
    p->room_in_slot[slot] = p->room_count++;
}

/* Adds a room beside one of stage `from` or, if those are hemmed in and `anywhere`, beside any. */
static bool grow(plan *p, int from, int stage, bool anywhere) {
    int choices[SLOTS * 4], count = 0;
    for (int pass = 0; pass <= anywhere && !count; pass++)
        for (int i = 0; i < p->room_count * 4; i++) {
            int slot = slot_beside(p->rooms[i / 4].slot, i % 4);
            if (slot >= 0 && p->room_in_slot[slot] < 0 && (pass || p->rooms[i / 4].stage == from))
                choices[count++] = i;
        }
    if (!count)
        return false;
    int choice = choices[draw(p, 0, count - 1)];
    dig_room(p, slot_beside(p->rooms[choice / 4].slot, choice % 4), stage, choice / 4);
    return true;
}

/* The last room, which has the exit, has only one way in. */
static void dig_loops(plan *p) {
    for (int i = 0; i < (p->room_count - 1) * 4; i++) {
        const room *it = &p->rooms[i / 4];
        int slot = slot_beside(it->slot, i % 4), other = slot < 0 ? -1 : p->room_in_slot[slot];
        if (other >= 0 && other < i / 4 && other != it->parent && p->rooms[other].stage == it->stage &&
            draw(p, 0, 1))
            dig_corridor(p, it->floor, p->rooms[other].floor);
    }
}

static void dig_rooms(plan *p, int chain) {
    memset(p->room_in_slot, 0xff, sizeof p->room_in_slot);
    dig_room(p, draw(p, 0, SLOTS - 1), 0, -1);
    int rooms = draw(p, 11, 15);
    for (int stage = 0; stage <= chain; stage++) {
        if (stage)
            grow(p, stage - 1, stage, true);
        while (p->room_count < rooms * (stage + 1) / (chain + 1) && grow(p, stage, stage, false))
            continue;
    }
    dig_loops(p);
}

/* A pillar or a patch of spikes, two cells clear of the walls so that nothing is shut off. */
static void furnish(plan *p, area floor) {
    if (floor.right - floor.left < 8 || floor.bottom - floor.top < 6)
        return;
    int x = draw(p, floor.left + 2, floor.right - 4), y = draw(p, floor.top + 2, floor.bottom - 4);
    fill(p, (area){x, y, x + 2, y + draw(p, 1, 2)}, draw(p, 0, 2) ? '#' : '^');
}

/* ---- Objects ---- */

/* Takes over `stats`. */
static void mark(plan *p, const char *kind, const char *name, area a, json_t *stats) {
    json_t *object =
        json_pack("{ss ss s[ff] s[ii] so*}", "kind", kind, "name", name, "pos", 0.5 * (a.left + a.right),
                  0.5 * (a.top + a.bottom), "size", a.right - a.left, a.bottom - a.top, "stats", stats);
    if (json_array_append_new(p->objects, object) != 0) {
        json_decref(p->objects);
        p->objects = NULL;
    }
}

/* Off the walls, and free if the room has such a cell. */
static area free_cell(plan *p, const room *in) {
    for (int tries = 0;; tries++) {
        int x = draw(p, in->floor.left + 1, in->floor.right - 2),
            y = draw(p, in->floor.top + 1, in->floor.bottom - 2);
        if (p->rows[y][x] == '.' && (!p->taken[y][x] || tries > 200)) {
            p->taken[y][x] = true;
            return (area){x, y, x + 1, y + 1};
        }
    }
}

static const room *room_of_stage(plan *p, int stage) {
    for (;;) {
        const room *it = &p->rooms[draw(p, 0, p->room_count - 1)];
        if (it->stage == stage)
            return it;
    }
}

/* Returns the gate of lock `misplaced`, whose key is put behind it. */
static area add_locks(plan *p, int misplaced) {
    static const char *const colours[DUNGEON_LONGEST_CHAIN] = {"red", "blue", "green", "gold"};
    area gate = {0};
    for (int i = 1; i < p->room_count; i++) {
        room *it = &p->rooms[i];
        int lock = it->stage;
        if (lock == p->rooms[it->parent].stage)
            continue;
        char name[32];
        const char *opener = draw(p, 0, 3) ? "key" : "switch";
        it->has_door = true;
        snprintf(name, sizeof name, "%s door", colours[lock - 1]);
        mark(p, "door", name, it->gate, json_pack("{si si}", "lock", lock, "locked", 1));
        snprintf(name, sizeof name, "%s %s", colours[lock - 1], opener);
        area cell = free_cell(p, room_of_stage(p, lock == misplaced ? lock : lock - 1));
        mark(p, opener, name, cell, json_pack("{si}", "lock", lock));
        gate = lock == misplaced ? it->gate : gate;
    }
    return gate;
}

/* Returns the room's point of interest. */
static area stock_room(plan *p, int number, bool may_have_door) {
    room *it = &p->rooms[number];
    char name[32];
    snprintf(name, sizeof name, "room %d", number);
    area point = free_cell(p, it);
    mark(p, "poi", name, point, json_pack("{si}", "coolness", draw(p, 1, 10)));
    for (int loot = draw(p, -1, 3); loot > 0; loot--)
        mark(p, "loot", "", free_cell(p, it), NULL);
    if (!draw(p, 0, 2))
        mark(p, "enemy", "", free_cell(p, it), NULL);
    if (!draw(p, 0, 3) && may_have_door && !it->has_door) {
        it->has_door = true;
        mark(p, "door", "", it->gate, NULL);
    }
    return point;
}

/* ---- Faults ---- */

/* One or two cells of a room's top or bottom wall, with solid rock to either side. */
static area choose_hole(plan *p) {
    for (;;) {
        area floor = p->rooms[draw(p, 0, p->room_count - 1)].floor;
        int width = draw(p, 1, 2), x = draw(p, floor.left, floor.right - width);
        int y = draw(p, 0, 1) ? floor.top - 1 : floor.bottom;
        if (memcmp(&p->rows[y][x - 1], "####", (size_t)width + 2) == 0)
            return y < floor.top ? (area){x, larger(y - 1, 0), x + width, y + 1}
                                 : (area){x, y, x + width, smaller(y + 2, HEIGHT)};
    }
}

static area choose_open_gate(plan *p) {
    for (;;) {
        const room *it = &p->rooms[draw(p, 1, p->room_count - 1)];
        if (!it->has_door)
            return it->gate;
    }
}

static level *to_level(plan *p, fault *err) {
    json_t *rows = json_array();
    for (int y = 0; y < HEIGHT; y++)
        json_array_append_new(rows, json_string(p->rows[y]));
    bool whole = json_array_size(rows) == HEIGHT;
    json_t *value = json_pack("{s{so} so}", "grid", "rows", rows, "objects", p->objects);
    level *l = (value && whole) || fail_memory(err) ? level_from_wire(value, AXES_2D, NULL, NULL, err) : NULL;
    json_decref(value);
    return l;
}

level *dungeon_plan(uint64_t seed, int chain, dungeon_fault planted, dungeon_site *site, fault *err) {
    plan p = {rng_stream(seed, 0xd0), .objects = json_array()};
    fill(&p, (area){0, 0, WIDTH, HEIGHT}, '#');
    dig_rooms(&p, chain);
    for (int i = 1; i < p.room_count; i++)
        furnish(&p, p.rooms[i].floor);
    const room *last = &p.rooms[p.room_count - 1];
    area exit = free_cell(&p, last);
    mark(&p, "spawn", "", free_cell(&p, &p.rooms[0]), NULL);
    mark(&p, "exit", "stairs", exit, NULL);
    int misplaced = draw(&p, 1, larger(chain, 1)), trigger_room = draw(&p, 1, p.room_count - 1);
    area at = add_locks(&p, planted == PLANT_KEY_BEHIND_DOOR ? misplaced : 0);
    for (int i = 1; i < p.room_count; i++) {
        area point = stock_room(&p, i, i > 1 && i < p.room_count - 1);
        if (i == trigger_room && planted >= PLANT_CRASH)
            at = point;
    }
    if (planted == PLANT_SEALED_EXIT) {
        fill(&p, last->gate, '#');
        at = exit;
    } else if (planted == PLANT_INVISIBLE_WALL) {
        at = choose_open_gate(&p);
    } else if (planted == PLANT_HOLE) {
        at = choose_hole(&p);
    }
    *site = site_of(at);
    return to_level(&p, err);
}
