/* Draws where the players of a match went, and what was left at its end. */
#include "report/picture.h"
#include "sandbox/view.h"

bool sandbox_view_save(const sandbox_view *view, const sandbox *s, const char *path, fault *err) {
    picture p;
    if (!(s->level ? picture_init_level(&p, s->level, PICTURE_SIDE)
                   : picture_init(&p, view->low, view->high, PICTURE_SIDE, false)))
        return fail_memory(err);
    for (uint32_t i = 0; i < view->trail.count; i++)
        picture_dot(&p, view->trail.items[i].pos, 2.5f, view->trail.items[i].rgb << 8 | 0xa0);
    for (uint32_t i = 0; i < s->shown.count; i++) {
        const understudy_entity *it = &s->shown.items[i];
        vec2 pos = sandbox_view_ground(s, it->pos);
        float width = maxf(4, 0.6f * s->unit * p.scale.x);
        picture_dot(&p, pos, width + 2, 0x000000ff);
        picture_dot(&p, pos, width, sandbox_view_look(it->kind, it->id, it->team).rgb << 8 | 0xff);
    }
    bool written = picture_write(&p, path, err);
    picture_deinit(&p);
    return written;
}
