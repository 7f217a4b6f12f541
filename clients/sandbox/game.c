/* The services that every sample game uses. */
#include "sandbox/game.h"

#include <string.h>

#include "level/build.h"
#include "sandbox/storeys.h"

#define DEFAULT_SCALE 32.f
#define CELLS_ACROSS_A_LEVEL_WITHOUT_A_GRID 64

bool sandbox_adopt_level(sandbox *s, level *l, float cell, float default_scale, fault *err) {
    s->unit = s->options.scale > 0 ? s->options.scale : default_scale;
    s->level = l;
    s->picture = &l->grid;
    float by = s->unit / cell;
    return by == 1 ||
           (level_apply_transform(l, (level_transform){{by, by, by}}, err) && level_finish(l, err));
}

static bool go_3d(sandbox *s, fault *err) {
    s->axes = axes_3d(!s->options.z_up, true);
    return s->game->has_3d ||
           fail(err, "bad_option", "%s is flat; turf and dungeon can be played in 3D", s->game->name);
}

static bool load_file(sandbox *s, fault *err) {
    const sandbox_options *o = &s->options;
    level_options how = {o->solid, o->level_name, .axes = o->z_up ? axes_3d(false, true) : (axes){0}};
    level *l = level_load(o->level, &how, err);
    if (!l)
        return false;
    bool is_mesh = l->mesh.vertices.count;
    if (is_mesh ? !go_3d(s, err)
                : (o->three_d || o->z_up) &&
                      !fail(err, "bad_option", "%s is not a mesh, so it cannot be played in 3D", o->level)) {
        level_destroy(l);
        return false;
    }
    vec3 extent = v3_sub(l->high, l->low);
    float cell = l->grid.width            ? minf(l->grid.cell_size.x, l->grid.cell_size.y)
                 : l->mesh.vertices.count ? 1
                                          : maxf(extent.x, extent.y) / CELLS_ACROSS_A_LEVEL_WITHOUT_A_GRID;
    return sandbox_adopt_level(s, l, cell, cell, err);
}

bool sandbox_load_level(sandbox *s, const char *const *rows, fault *err) {
    if (s->options.level)
        return load_file(s, err);
    if (s->options.three_d || s->options.z_up) {
        level *l = go_3d(s, err) ? storeys_create(s->axes, err) : NULL;
        s->level = l;
        return l && (!s->game->uses_objects || storeys_add_objects(l, err)) &&
               sandbox_adopt_level(s, l, 1, 1, err);
    }
    json_t *list = json_array();
    for (rows = s->options.rows ? s->options.rows : rows; *rows; rows++)
        json_array_append_new(list, json_string(*rows));
    json_t *value = json_pack("{s{so}}", "grid", "rows", list);
    if (!value)
        return fail_memory(err);
    level *l = level_from_wire(value, s->axes, NULL, NULL, err);
    json_decref(value);
    return l && sandbox_adopt_level(s, l, 1, DEFAULT_SCALE, err);
}

static bool client_fault(const sandbox *s, fault *err) {
    return fail(err, "client", "%s", understudy_last_error(s->client)->message);
}

bool sandbox_send_world(sandbox *s, understudy_world world, fault *err) {
    char *text = NULL;
    if (s->level && !world.level && !world.rows) {
        json_t *value = level_to_wire(s->level, s->axes);
        world.level = text = json_dumps(value, JSON_COMPACT);
        json_decref(value);
        if (!text)
            return fail_memory(err);
    }
    const sandbox_options *o = &s->options;
    world.seed = o->seed;
    world.tick_rate = (float)o->tick_rate;
    world.realtime = o->realtime;
    world.name = s->game->name;
    world.dims = s->axes.dims;
    if (world.dims == 3 && !s->axes.y_up)
        world.extra = "{\"up\": \"z\"}";
    bool sent = understudy_set_world(s->client, &world) &&
                (!o->brain_text || understudy_load_brain(s->client, o->brain_name, o->brain_text));
    free(text);
    return sent || client_fault(s, err);
}

static sandbox_player player_of(const sandbox *s, uint32_t index) {
    return s->options.player_count ? s->options.players[index % s->options.player_count]
                                   : (sandbox_player){0};
}

bool sandbox_spawn(sandbox *s, uint32_t index, understudy_bot bot, fault *err) {
    sandbox_player player = player_of(s, index);
    bot.id = index + 1;
    bot.body.digital |= s->options.digital;
    if (player.brain)
        bot.brain = player.brain;
    if (player.params)
        bot.params = player.params;
    if (player.has_skill || player.skill > 0) {
        bot.skill = player.skill;
        bot.has_skill = true;
    }
    return understudy_spawn(s->client, &bot) || client_fault(s, err);
}

uint32_t sandbox_team(const sandbox *s, uint32_t index, uint32_t otherwise) {
    uint32_t team = player_of(s, index).team;
    return s->scores[index].team = team ? team : otherwise;
}

void sandbox_add(sandbox *s, understudy_entity entity) {
    understudy_add(s->client, &entity);
    s->out_of_memory |= !array_push(&s->shown, entity);
}

understudy_controller sandbox_input(const sandbox *s, uint32_t index) {
    uint32_t oldest = (uint32_t)((s->tick + 1) % (s->lag_ticks + 1));
    return s->delayed.items[oldest * s->bot_count + index];
}

static bool one_side_is_left(const sandbox *s) {
    uint32_t living = 0, first_team = 0;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        if (s->scores[i].deaths)
            continue;
        uint32_t team = s->scores[i].team;
        if (!living++)
            first_team = team;
        else if (!team || team != first_team)
            return false;
    }
    return true;
}

void sandbox_count_kill(sandbox *s, uint32_t victim, uint32_t killer) {
    s->scores[victim].deaths++;
    if (killer != NO_ID)
        s->scores[killer].kills++;
    if (s->options.one_life) {
        s->scores[victim].seconds = s->time;
        s->over |= one_side_is_left(s);
    }
}
