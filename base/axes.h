/* The game's axes and the server's. Units never change; axes are converted once, at the wire.
 * Inside, a 2D world has y pointing down the screen and z = 0, and a 3D world is right-handed with z up. */
#pragma once
#include "base/vec.h"

typedef struct {
    int dims;   /* 2 or 3 */
    bool y_up;  /* 3D only: the game's y is our z */
    float flip; /* 1 or -1: our y is `flip` times the game's second ground axis */
} axes;

#define AXES_2D ((axes){2, false, 1})

static inline axes axes_3d(bool y_up, bool right_handed) {
    return (axes){3, y_up, y_up == right_handed ? -1.f : 1.f};
}

/* `game` has `dims` components. */
static inline vec3 axes_in(axes a, const float *game) {
    if (a.dims == 2)
        return v3(game[0], a.flip * game[1], 0);
    return a.y_up ? v3(game[0], a.flip * game[2], game[1]) : v3(game[0], a.flip * game[1], game[2]);
}

static inline void axes_out(axes a, vec3 ours, float *game) {
    float second = a.flip * ours.y + 0.f; /* adding zero turns -0 into 0 */
    game[0] = ours.x;
    game[1] = a.y_up ? ours.z : second;
    if (a.dims == 3)
        game[2] = a.y_up ? second : ours.z;
}

/* A place as the game would write it, such as "112, 48". Use it as axes_text(...).text. */
typedef struct {
    char text[64];
} place_text;
place_text axes_text(axes a, vec3 ours);
