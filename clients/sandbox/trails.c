/* Draws where the players of a match went, and what was left at its end. */
#include <png.h>

#include "sandbox/view.h"

enum { LONGER_SIDE = 1200, FLOOR_RGB = 0x14161b, WALL_RGB = 0x4a505b };

typedef struct {
    int width, height;
    vec2 low;
    float per_unit;
    uint8_t *rgb;
} sheet;

static void blend(const sheet *to, int x, int y, uint32_t rgb, float share) {
    if (x < 0 || y < 0 || x >= to->width || y >= to->height)
        return;
    uint8_t *pixel = to->rgb + 3 * ((size_t)y * (size_t)to->width + (size_t)x);
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)lerpf(pixel[i], (float)(rgb >> (16 - 8 * i) & 255), share);
}

static void dot(const sheet *to, vec2 pos, float radius, uint32_t rgb, float share) {
    vec2 at = v2_limit(v2_scale(v2_sub(pos, to->low), to->per_unit), 2 * LONGER_SIDE);
    for (int y = (int)(at.y - radius); y <= (int)(at.y + radius); y++)
        for (int x = (int)(at.x - radius); x <= (int)(at.x + radius); x++)
            if (v2_distance(at, v2((float)x + 0.5f, (float)y + 0.5f)) <= radius)
                blend(to, x, y, rgb, share);
}

bool sandbox_view_save(const sandbox_view *view, const sandbox *s, const char *path, fault *err) {
    vec2 extent = v2_sub(view->high, view->low);
    sheet to = {.low = view->low, .per_unit = LONGER_SIDE / maxf(s->unit, maxf(extent.x, extent.y))};
    to.width = (int)maxf(1, extent.x * to.per_unit);
    to.height = (int)maxf(1, extent.y * to.per_unit);
    to.rgb = calloc((size_t)to.width * (size_t)to.height, 3);
    if (!to.rgb)
        return fail_memory(err);
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x++) {
            vec2 pos = v2_mad(to.low, v2((float)x + 0.5f, (float)y + 0.5f), 1 / to.per_unit);
            blend(&to, x, y, sandbox_view_is_wall(s, pos) ? WALL_RGB : FLOOR_RGB, 1);
        }
    for (uint32_t i = 0; i < view->trail.count; i++)
        dot(&to, view->trail.items[i].pos, 1.1f, view->trail.items[i].rgb, 0.55f);
    for (uint32_t i = 0; i < s->shown.count; i++) {
        const understudy_entity *it = &s->shown.items[i];
        dot(&to, sandbox_view_ground(s, it->pos), maxf(2, 0.3f * s->unit * to.per_unit),
            sandbox_view_look(it->kind, it->id, it->team).rgb, 1);
    }
    png_image image = {.version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGB};
    image.width = (png_uint_32)to.width;
    image.height = (png_uint_32)to.height;
    bool written = png_image_write_to_file(&image, path, 0, to.rgb, 0, NULL);
    free(to.rgb);
    return written || fail(err, "bad_file", "cannot write %s: %s", path, image.message);
}
