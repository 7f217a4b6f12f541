/* Meshes: adding to one within the limits, checking it, and the readers of mesh files. Vertices are added in
 * the game's order of axes, and `a` says which of them is up. */
#pragma once
#include "level/source.h"

bool mesh_add_vertex(level_mesh *mesh, axes a, const double xyz[3], fault *err);
/* Corners count from the mesh's first vertex, and have been checked. A face of raw geometry may be concave.
 */
bool mesh_add_face(level_mesh *mesh, const uint32_t *corners, size_t count, fault *err);
bool mesh_add_polygon(level_mesh *mesh, const uint32_t *corners, size_t count, fault *err);
/* Refuses a mesh without area, and a navmesh that is concave or stands on end. Notes slivers. */
bool mesh_check(level *l, fault *err);

enum { MOST_CORNERS = 256 }; /* of one face or polygon */

bool obj_recognise(const char *text);
bool obj_read(level *l, const char *text, axes a, fault *err);
bool godot_recognise(const char *text);
bool godot_read(level *l, source *from, const char *text, axes a);
