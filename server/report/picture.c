/* The canvas: shapes, blending and PNG output. */
#include "report/picture.h"

#include <png.h>
#include <string.h>

#include "base/sys.h"
#include "nav/boxes.h"

enum { MARGIN = 8, BACKGROUND = 0xf4 };

bool picture_init(picture *p, vec2 low, vec2 high, int longest_side, bool y_up) {
    vec2 size = v2_sub(high, low);
    float scale = (float)longest_side / maxf(maxf(size.x, size.y), 1e-6f);
    *p =
        (picture){.width = (int)(maxf(size.x, 0) * scale + 0.5f) + 2 * MARGIN,
                  .height = (int)(maxf(size.y, 0) * scale + 0.5f) + 2 * MARGIN,
                  .origin = {low.x - MARGIN / scale, y_up ? high.y + MARGIN / scale : low.y - MARGIN / scale},
                  .scale = {scale, y_up ? -scale : scale}};
    size_t bytes = (size_t)p->width * (size_t)p->height * 3;
    if ((p->pixels = malloc(bytes)))
        memset(p->pixels, BACKGROUND, bytes);
    return p->pixels;
}

void picture_deinit(picture *p) {
    free(p->pixels);
    p->pixels = NULL;
}

static vec2 to_pixels(const picture *p, vec2 place) {
    return v2((place.x - p->origin.x) * p->scale.x, (place.y - p->origin.y) * p->scale.y);
}

/* The first of `count` pixels whose centre is at or past `at`. */
static int pixel_from(float at, int count) {
    return (int)clampf(ceilf(at - 0.5f), 0, (float)count);
}

static void blend(picture *p, int x, int y, uint32_t colour, float cover) {
    uint8_t *pixel = p->pixels + ((size_t)y * (size_t)p->width + (size_t)x) * 3;
    int alpha = (int)(cover * (float)(colour & 255));
    for (int i = 0; i < 3; i++)
        pixel[i] =
            (uint8_t)((pixel[i] * (255 - alpha) + (int)(colour >> (24 - 8 * i) & 255) * alpha + 127) / 255);
}

static void fill_row(picture *p, int y, float left, float right, uint32_t colour) {
    for (int x = pixel_from(left, p->width), end = pixel_from(right, p->width); x < end; x++)
        blend(p, x, y, colour, 1);
}

void picture_box(picture *p, vec2 low, vec2 high, uint32_t colour) {
    vec2 a = to_pixels(p, low), b = to_pixels(p, high);
    for (int y = pixel_from(minf(a.y, b.y), p->height), end = pixel_from(maxf(a.y, b.y), p->height); y < end;
         y++)
        fill_row(p, y, a.x, b.x, colour);
}

void picture_line(picture *p, vec2 from, vec2 to, float width, uint32_t colour) {
    vec2 a = to_pixels(p, from), along = v2_sub(to_pixels(p, to), a);
    float reach = width / 2 + 0.5f, per_squared = 1 / maxf(v2_dot(along, along), 1e-12f);
    int end = pixel_from(a.y + maxf(along.y, 0) + reach, p->height);
    for (int y = pixel_from(a.y + minf(along.y, 0) - reach, p->height); y < end; y++) {
        float row = (float)y + 0.5f, enter = 0, leave = 1;
        box_clip((ground_box){{-1e30f, row - reach}, {1e30f, row + reach}}, a, along, &enter, &leave);
        float x0 = a.x + along.x * enter, x1 = a.x + along.x * leave;
        int right = pixel_from(maxf(x0, x1) + reach, p->width);
        for (int x = pixel_from(minf(x0, x1) - reach, p->width); x < right; x++) {
            vec2 off = v2((float)x + 0.5f - a.x, row - a.y);
            float distance = v2_length(v2_mad(off, along, -clampf(v2_dot(off, along) * per_squared, 0, 1)));
            blend(p, x, y, colour, clampf(reach - distance, 0, 1));
        }
    }
}

void picture_dot(picture *p, vec2 centre, float width, uint32_t colour) {
    picture_line(p, centre, centre, width, colour);
}

void picture_frame(picture *p, vec2 low, vec2 high, float width, uint32_t colour) {
    const vec2 corners[5] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    for (int i = 0; i < 4; i++)
        picture_line(p, corners[i], corners[i + 1], width, colour);
}

void picture_arrow(picture *p, vec2 from, vec2 to, float width, uint32_t colour) {
    vec2 back = v2_limit(v2_scale(v2_sub(from, to), 0.4f), 4 * width / p->scale.x);
    picture_line(p, from, to, width, colour);
    picture_line(p, to, v2_mad(v2_add(to, back), v2_perp(back), 0.5f), width, colour);
    picture_line(p, to, v2_mad(v2_add(to, back), v2_perp(back), -0.5f), width, colour);
}

/* The first place past `after` where the outline crosses a row, and whether it does so an odd number of
 * times. */
static float next_crossing(const picture *p, const vec2 *points, size_t count, float row, float after,
                           bool *odd) {
    float first = INFINITY;
    vec2 a = to_pixels(p, points[count - 1]);
    for (size_t i = 0; i < count; i++) {
        vec2 b = to_pixels(p, points[i]);
        float x = (a.y <= row) != (b.y <= row) ? a.x + (row - a.y) / (b.y - a.y) * (b.x - a.x) : INFINITY;
        if (x > after && x <= first) {
            *odd = x < first || !*odd;
            first = x;
        }
        a = b;
    }
    return first;
}

void picture_polygon(picture *p, const vec2 *points, size_t count, uint32_t colour) {
    float top = INFINITY, bottom = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        top = minf(top, to_pixels(p, points[i]).y);
        bottom = maxf(bottom, to_pixels(p, points[i]).y);
    }
    for (int y = pixel_from(top, p->height), end = pixel_from(bottom, p->height); y < end; y++) {
        bool inside = false, odd = false;
        for (float left = -INFINITY; left < (float)p->width; inside ^= odd) {
            float right = next_crossing(p, points, count, (float)y + 0.5f, left, &odd);
            if (inside)
                fill_row(p, y, left, right, colour);
            left = right;
        }
    }
}

uint32_t picture_colour(uint32_t number) {
    float hue = (float)(number * 2654435769u >> 8) * 0x1p-24f * 6, value = 235 - 35 * (float)(number % 3);
    uint32_t colour = 0;
    for (int i = 0; i < 3; i++) {
        float k = fmodf((float)(5 - 2 * i) + hue, 6);
        colour = colour << 8 | (uint32_t)(value * (1 - 0.75f * clampf(minf(k, 4 - k), 0, 1)));
    }
    return colour << 8 | 255;
}

bool picture_encode(const picture *p, buffer *out, fault *err) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)p->width,
                       .height = (png_uint_32)p->height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    size_t before = out->size;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = buffer_extend(out, size);
    if (!bytes)
        return fail_memory(err);
    bool ok = png_image_write_to_memory(&image, bytes, &size, 0, p->pixels, 0, NULL);
    out->size = before + (ok ? size : 0);
    return ok || fail(err, "picture", "the picture could not be encoded: %s", image.message);
}

bool picture_write(const picture *p, const char *path, fault *err) {
    buffer png = {0};
    bool ok = picture_encode(p, &png, err) && file_write(path, png.data, png.size, err);
    buffer_free(&png);
    return ok;
}
