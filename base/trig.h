/* Our own trigonometry, because libm's differs in the last bit between platforms. Good to about 1e-5.
 * Of libm, decisions may use only what IEEE 754 pins down: sqrtf, floorf, fabsf and their like. */
#pragma once
#include "base/vec.h"

#define PI_F 3.14159265f
#define DEGREES (PI_F / 180)

/* The same angle in [-pi, pi]. */
static inline float trig_wrap(float radians) {
    return radians - 2 * PI_F * floorf(radians * (0.5f / PI_F) + 0.5f);
}

/* (cos, sin), by Taylor series: on the half angle, unless the angle is small. */
static inline vec2 trig_direction(float radians) {
    float square = radians * radians;
    if (square < 0.1f)
        return v2(1 - 0.5f * square + square * square * (1.f / 24),
                  radians * (1 - square * (1.f / 6) + square * square * (1.f / 120)));
    float h = 0.5f * trig_wrap(radians), q = h * h;
    float s = h * (1 + q * (-1.f / 6 + q * (1.f / 120 + q * (-1.f / 5040 + q * (1.f / 362880)))));
    float c = 1 + q * (-0.5f + q * (1.f / 24 + q * (-1.f / 720 + q * (1.f / 40320 - q * (1.f / 3628800)))));
    return v2(c * c - s * s, 2 * s * c);
}

/* atan2(v.y, v.x), and 0 for the zero vector. The polynomial is Abramowitz and Stegun 4.4.47. */
static inline float trig_angle(vec2 v) {
    float x = fabsf(v.x), y = fabsf(v.y), big = maxf(x, y);
    if (!(big > 0))
        return 0;
    float t = minf(x, y) / big, q = t * t;
    float a = t * (0.9998660f + q * (-0.3302995f + q * (0.1801410f + q * (-0.0851330f + q * 0.0208351f))));
    a = y > x ? PI_F / 2 - a : a;
    a = v.x < 0 ? PI_F - a : a;
    return v.y < 0 ? -a : a;
}
