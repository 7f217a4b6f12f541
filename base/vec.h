/* Points and directions. Inside the server x and y span the ground and z is up; see axes.h. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef struct {
    float x, y;
} vec2;
typedef struct {
    float x, y, z;
} vec3;

static inline float minf(float a, float b) {
    return a < b ? a : b;
}
static inline float maxf(float a, float b) {
    return a > b ? a : b;
}
static inline float clampf(float v, float low, float high) {
    return minf(maxf(v, low), high);
}
static inline float lerpf(float a, float b, float t) {
    return a + (b - a) * t;
}

static inline vec2 v2(float x, float y) {
    return (vec2){x, y};
}
static inline vec2 v2_add(vec2 a, vec2 b) {
    return v2(a.x + b.x, a.y + b.y);
}
static inline vec2 v2_sub(vec2 a, vec2 b) {
    return v2(a.x - b.x, a.y - b.y);
}
static inline vec2 v2_scale(vec2 a, float s) {
    return v2(a.x * s, a.y * s);
}
/* a + b * s */
static inline vec2 v2_mad(vec2 a, vec2 b, float s) {
    return v2(a.x + b.x * s, a.y + b.y * s);
}
static inline float v2_dot(vec2 a, vec2 b) {
    return a.x * b.x + a.y * b.y;
}
static inline float v2_cross(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}
static inline float v2_length(vec2 a) {
    return sqrtf(v2_dot(a, a));
}
static inline float v2_distance(vec2 a, vec2 b) {
    return v2_length(v2_sub(a, b));
}
/* A quarter turn, from +x toward +y. */
static inline vec2 v2_perp(vec2 a) {
    return v2(-a.y, a.x);
}
/* `a` turned by the angle of the unit vector `by`. */
static inline vec2 v2_rotate(vec2 a, vec2 by) {
    return v2(a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x);
}
/* Zero stays zero. */
static inline vec2 v2_unit(vec2 a) {
    float length = v2_length(a);
    return length > 0 ? v2_scale(a, 1 / length) : v2(0, 0);
}
static inline vec2 v2_limit(vec2 a, float most) {
    float squared = v2_dot(a, a);
    return squared > most * most ? v2_scale(a, most / sqrtf(squared)) : a;
}

static inline vec3 v3(float x, float y, float z) {
    return (vec3){x, y, z};
}
static inline vec2 v3_ground(vec3 a) {
    return v2(a.x, a.y);
}
static inline vec3 v3_from(vec2 ground, float z) {
    return v3(ground.x, ground.y, z);
}
static inline vec3 v3_add(vec3 a, vec3 b) {
    return v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline vec3 v3_sub(vec3 a, vec3 b) {
    return v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline vec3 v3_scale(vec3 a, float s) {
    return v3(a.x * s, a.y * s, a.z * s);
}
static inline vec3 v3_mad(vec3 a, vec3 b, float s) {
    return v3(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s);
}
static inline vec3 v3_lerp(vec3 a, vec3 b, float t) {
    return v3_mad(a, v3_sub(b, a), t);
}
static inline float v3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline vec3 v3_cross(vec3 a, vec3 b) {
    return v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline float v3_length(vec3 a) {
    return sqrtf(v3_dot(a, a));
}
static inline float v3_distance(vec3 a, vec3 b) {
    return v3_length(v3_sub(a, b));
}
static inline vec3 v3_unit(vec3 a) {
    float length = v3_length(a);
    return length > 0 ? v3_scale(a, 1 / length) : v3(0, 0, 0);
}
