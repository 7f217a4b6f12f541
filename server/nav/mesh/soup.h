/* Loose convex polygons on their way to becoming a floor: baked from a level's triangles or taken from its
 * navmesh, and perhaps cut along lines. They know nothing yet of their neighbours. */
#pragma once
#include "nav/nav.h"

/* A triangle of the ground under a polygon, which gives its height. It runs anticlockwise. */
typedef struct {
    vec3 corners[3];
} face;

static inline vec3 face_normal(const face *f) {
    return v3_cross(v3_sub(f->corners[1], f->corners[0]), v3_sub(f->corners[2], f->corners[0]));
}

typedef struct {
    uint32_t first_corner, corner_count; /* anticlockwise, seen from above */
    uint32_t first_face, face_count;
} soup_polygon;

typedef struct {
    ARRAY(soup_polygon) polygons;
    ARRAY(vec2) corners;
    ARRAY(face) faces;
    float inset;     /* how far the polygons' edges are known to be from the walls */
    float seam_rise; /* edges that meet, seen from above, are joined if their heights are this near */
} soup;

/* Takes the level's navmesh if it has one, and bakes its triangles otherwise. */
bool soup_init(soup *s, const level *l, const nav_body *body, fault *err);
void soup_deinit(soup *s);

/* A line through `point`. What lies within `gap` of it is removed. */
typedef struct {
    uint32_t polygon;
    vec2 point, normal;
    float gap;
} soup_cut;
typedef ARRAY(soup_cut) soup_cuts;

/* Cuts each polygon that is named, and its parts in turn. Polygons are renumbered. False when memory runs
 * out. */
bool soup_apply_cuts(soup *s, const soup_cuts *cuts);

/* The height at a place, by the face that holds it or is nearest to doing so. */
float faces_height(const face *faces, uint32_t count, vec2 at);
/* Twice the area, which is negative for clockwise corners. */
float corners_area(const vec2 *corners, uint32_t count);
