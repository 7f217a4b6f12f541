/* A side-view level as one body finds it. Walls are grown by the body's box, so the body is a point: the
 * middle of its feet, with y pointing down. Where that point can be is cut into rectangular rooms. Floors
 * are ledges at the bottoms of rooms, and a slope is a stair of them. A track is anything to move along
 * without leaving it: a platform, which is a chain of ledges, or a ladder. */
#pragma once
#include "nav/nav.h"

typedef struct {
    float low, high;
} side_range;

typedef struct {
    uint32_t first, count;
} side_slice;

typedef struct {
    side_range x;
    float top, bottom;
    bool hurts;      /* the body would touch a hazard here */
    bool hurts_left; /* or just beyond this side */
    bool hurts_right;
    side_slice below;   /* in `rooms` */
    side_slice above;   /* in `rooms_by_bottom` */
    side_slice ledges;  /* in `ledges` */
    side_slice ladders; /* in `room_ladders` */
} side_room;

typedef struct {
    side_range x;
    float y;
    uint32_t room;
    uint32_t track;          /* NO_ID for a sliver of a steep face, where nothing can stand */
    uint32_t previous, next; /* the ledges that walking leads to, toward -x and +x, or NO_ID */
} side_ledge;

typedef enum { END_WALL, END_OPEN, END_HAZARD } side_end;

typedef struct {
    side_range along; /* x on a platform, y on a ladder */
    bool ladder;
    bool abyss;        /* the level's lower edge, which a game may well treat as a deadly pit */
    side_end ends[2];  /* of a platform, toward -x and +x */
    side_slice ledges; /* in `track_ledges` */
    float x, grip;     /* a ladder's middle, and how far from it the body can take hold */
} side_track;

/* The heights between two at which the body's feet or head pass a row of cells. */
typedef struct {
    float top;
    side_slice rooms;  /* in `band_rooms`, from left to right */
    side_slice ledges; /* those at its bottom, from left to right */
} side_band;

typedef struct {
    float radius, height;
    float step; /* the highest rise between two ledges of a platform */
    float blur; /* how far a true surface may lie from its ledge, apart from slopes */
    float bottom;
    ARRAY(side_band) bands;
    ARRAY(side_room) rooms;
    ARRAY(side_ledge) ledges;
    ARRAY(side_track) tracks; /* platforms, then ladders */
    uint32_t platform_count;
    ARRAY(uint32_t) band_rooms, rooms_by_bottom, track_ledges, room_ladders;
} side_terrain;

/* A point on a track. */
typedef struct {
    uint32_t track;
    vec2 feet;
} side_place;

/* `from_shapes`: the grid was painted from shapes. Both are false when memory runs out. */
bool side_terrain_init(side_terrain *t, const level_grid *grid, const nav_body *shape, bool from_shapes);
bool side_terrain_find_tracks(side_terrain *t, const level_grid *grid);
void side_terrain_deinit(side_terrain *t);

uint32_t side_band_at(const side_terrain *t, float y);
/* The room that holds a point, or else is within `slack` of it. NO_ID if there is none. */
uint32_t side_room_at(const side_terrain *t, vec2 feet, float slack);
/* The room under a room at `x`, or the ledge there, or the room over it. Each may be NO_ID. */
uint32_t side_room_below(const side_terrain *t, const side_room *room, float x);
uint32_t side_room_ledge(const side_terrain *t, const side_room *room, float x);
uint32_t side_room_above(const side_terrain *t, const side_room *room, float x);
/* The first ledge that a stone would land on. NO_ID if it meets a hazard first. */
uint32_t side_ledge_under(const side_terrain *t, uint32_t room, float x);
/* The ledge of a platform that is nearest to `x`. */
uint32_t side_track_ledge(const side_terrain *t, uint32_t track, float x);
side_place side_track_place(const side_terrain *t, uint32_t track, float along);
/* The place on a track that is nearest to a point. False if there are no tracks. */
bool side_nearest_place(const side_terrain *t, vec2 feet, bool ladders_too, side_place *out);
/* The part of a platform where the body is well on it: clear of hazards, with its middle over the floor. */
side_range side_safe_range(const side_terrain *t, uint32_t track);

static inline float side_along(const side_terrain *t, side_place place) {
    return t->tracks.items[place.track].ladder ? place.feet.y : place.feet.x;
}

static inline vec2 side_feet(const side_terrain *t, vec3 centre) {
    return v2(centre.x, centre.y + t->height / 2);
}

static inline vec3 side_centre(const side_terrain *t, vec2 feet) {
    return v3(feet.x, feet.y - t->height / 2, 0);
}

static inline float range_clamp(side_range r, float value) {
    return clampf(value, r.low, r.high);
}

static inline bool range_holds(side_range r, float value) {
    return value >= r.low && value <= r.high;
}

static inline float range_width(side_range r) {
    return r.high - r.low;
}

static inline float range_middle(side_range r) {
    return (r.low + r.high) / 2;
}

/* The common part, whose width is negative if there is none. */
static inline side_range range_meet(side_range a, side_range b) {
    return (side_range){maxf(a.low, b.low), minf(a.high, b.high)};
}

static inline side_range range_grown(side_range r, float by) {
    return (side_range){r.low - by, r.high + by};
}

/* Moves the ends inward, in proportion if they would cross. */
static inline side_range range_inset(side_range r, float low_by, float high_by) {
    float share = low_by + high_by > range_width(r) ? range_width(r) / (low_by + high_by) : 1;
    float low = r.low + low_by * share;
    return (side_range){low, maxf(low, r.high - high_by * share)};
}
