#include "base/axes.h"

#include <stdio.h>

place_text axes_text(axes a, vec3 ours) {
    float game[3] = {0};
    axes_out(a, ours, game);
    place_text place;
    size_t at = 0;
    for (int i = 0; i < a.dims; i++) {
        double rounded = floor((double)game[i] * 100 + 0.5) / 100;
        at += (size_t)snprintf(place.text + at, sizeof place.text - at, "%s%.8g", i ? ", " : "", rounded);
    }
    return place;
}
