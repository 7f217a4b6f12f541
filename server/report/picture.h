/* Pictures of levels and of what happens in them, written as PNG. Places are in the level's units, seen along
 * z; widths are in pixels; colours are 0xRRGGBBAA. Drawing cannot fail, and is clipped to the picture. */
#pragma once
#include "nav/zone_routes.h"

typedef struct {
    uint8_t *pixels; /* red, green and blue, row after row */
    int width, height;
    vec2 origin; /* the place at the top left */
    vec2 scale;  /* pixels to a unit; y is negative when it points up */
} picture;

enum { PICTURE_SIDE = 1200 }; /* a good `longest_side` */

/* Both are false when memory runs out. A blank picture of a box, with a small margin. */
bool picture_init(picture *p, vec2 low, vec2 high, int longest_side, bool y_up);
/* A picture of the level, with its objects, zones and portals. A large grid gets a pixel for each cell. */
bool picture_init_level(picture *p, const level *l, int longest_side);
void picture_deinit(picture *p);

void picture_box(picture *p, vec2 low, vec2 high, uint32_t colour);
void picture_frame(picture *p, vec2 low, vec2 high, float width, uint32_t colour);
void picture_line(picture *p, vec2 from, vec2 to, float width, uint32_t colour);
void picture_arrow(picture *p, vec2 from, vec2 to, float width, uint32_t colour);
void picture_dot(picture *p, vec2 centre, float width, uint32_t colour);
void picture_polygon(picture *p, const vec2 *points, size_t count, uint32_t colour);

/* Steps that are not on foot get the colour of their crossing. */
void picture_route(picture *p, const route *r, float width, uint32_t colour);
/* The random tree behind the search that last ended. */
void picture_tree(picture *p, const nav_search *search, uint32_t colour);
/* The space's zones, each in a colour of its own, and their portals. Zones that cannot be reached from
 * `start` (a zone, or NO_ID for none) are marked in red. False when memory runs out. */
bool picture_zones(picture *p, const nav_space *space, uint32_t start);

/* For meshes; on other levels these two draw nothing. A level's triangles and polygons from above, lighter
 * the higher they lie. */
bool picture_mesh(picture *p, const level *l);
/* Where the body can stand, by zone if there are zones. `reached` (may be NULL) leaves the rest red. */
bool picture_floor(picture *p, const nav_space *space, const zone_routes *reached);

/* An opaque colour that differs well from those of nearby numbers. */
uint32_t picture_colour(uint32_t number);
uint32_t picture_crossing_colour(crossing how);

/* Adds the PNG's bytes to `out`. */
bool picture_encode(const picture *p, buffer *out, fault *err);
bool picture_write(const picture *p, const char *path, fault *err);
