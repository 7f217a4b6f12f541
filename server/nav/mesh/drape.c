#include "nav/mesh/drape.h"

enum { MOST_SAMPLES = 256 };

typedef struct {
    float gone, z; /* the distance from the start, seen from above, and the height of the body's centre */
} sample;

typedef struct {
    const mesh_floor *floor;
    vec2 from, heading;
    route *out;
} draping;

/* Adds the samples between two that a straight leg would miss by too much (Douglas and Peucker). */
static bool add_bends(const draping *d, const sample *first, const sample *last) {
    const sample *worst = NULL;
    float most = SAG_HEIGHTS * d->floor->height, slope = (last->z - first->z) / (last->gone - first->gone);
    for (const sample *p = first + 1; p < last; p++) {
        float miss = fabsf(p->z - first->z - slope * (p->gone - first->gone));
        if (miss > most && minf(p->gone - first->gone, last->gone - p->gone) >= d->floor->radius) {
            worst = p;
            most = miss;
        }
    }
    return !worst ||
           (add_bends(d, first, worst) &&
            array_push(d->out, (route_step){v3_from(v2_mad(d->from, d->heading, worst->gone), worst->z),
                                            CROSS_WALK, NO_LINK}) &&
            add_bends(d, worst, last));
}

/* The ground is sampled at each edge, and every few radii on polygons that are not flat. */
bool drape_leg(const mesh_floor *f, spot from, vec3 to, int *steps, route *out) {
    floor_ray ray = ray_begin(from, v3_ground(to));
    vec2 along = v2_sub(ray.to, ray.from);
    float length = v2_length(along), share = 0;
    --*steps;
    if (length < 2 * f->radius)
        return true;
    sample samples[MOST_SAMPLES];
    samples[0] = (sample){0, spot_centre(f, from).z};
    uint32_t count = 1;
    float spacing = maxf(3 * f->radius / length, 2.f / MOST_SAMPLES);
    for (bool more = true; more;) {
        uint32_t polygon = ray.polygon;
        more = ray_step(f, &ray);
        float end = more ? maxf(ray_share(&ray), share) : 1;
        bool is_flat =
            f->polygons.items[polygon].is_flat || band_is_level(band_with(EMPTY_BAND, f, polygon), f);
        while (share < end && !ray.stopped) {
            share = is_flat ? end : minf(share + spacing, end);
            /* Half of the samples are held back for the rest of the leg. */
            if (share < 1 && (float)count < (1 + share) * (MOST_SAMPLES - 2) / 2)
                samples[count++] = (sample){
                    share * length, floor_height(f, polygon, v2_mad(from.at, along, share)) + f->height / 2};
        }
    }
    samples[count] = (sample){length, to.z};
    *steps -= (int)count / 4;
    return add_bends(&(draping){f, from.at, v2_scale(along, 1 / length), out}, samples, samples + count);
}
