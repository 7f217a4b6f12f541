/* Runs one match of a sample game. */
#include <string.h>
#include <uv.h>

#include "base/names.h"
#include "sandbox/view.h"

static bool choose_mode(sandbox *s, fault *err) {
    const char *const *modes = s->game->modes, *wanted = s->options.mode;
    if (!wanted)
        return true;
    if (!modes)
        return fail(err, "bad_option", "%s has no modes, so leave out --mode", s->game->name);
    size_t count = 0;
    while (modes[count])
        count++;
    s->mode = name_index(wanted, modes, count);
    return s->mode >= 0 || fail(err, "bad_option", "%s has no mode \"%s\"; %s", s->game->name, wanted,
                                name_hint(wanted, modes, count).text);
}

static bool suit_options(const sandbox *s, fault *err) {
    const sandbox_options *o = &s->options;
    if ((o->three_d || o->z_up) && !s->game->has_3d)
        return fail(err, "bad_option", "%s is flat; turf and dungeon can be played in 3D", s->game->name);
    bool generated =
        strcmp(s->game->name, "dungeon") == 0 && !o->level && !o->rows && !o->three_d && !o->z_up;
    return generated || !(o->fault || o->chain) ||
           fail(err, "bad_option", "--fault and --chain work only in a generated dungeon");
}

static bool set_up(sandbox *s, fault *err) {
    sandbox_options *o = &s->options;
    o->bots = o->bots ? o->bots : s->game->bots;
    o->seconds = o->seconds > 0 ? o->seconds : s->game->seconds;
    o->tick_rate = o->tick_rate ? o->tick_rate : 60;
    o->speed = o->realtime && !(o->speed > 0) ? 1 : o->speed;
    s->bot_count = (uint32_t)o->bots;
    s->dt = 1.f / (float)o->tick_rate;
    s->lag_ticks = (uint32_t)((o->lag_ms * o->tick_rate + 500) / 1000);
    s->rng = rng_stream(o->seed, UINT64_MAX);
    s->axes = AXES_2D;
    s->unit = o->scale > 0 ? o->scale : 32;

    s->state = calloc(1, s->game->state_size);
    s->delayed.items = calloc((size_t)(s->lag_ticks + 1) * s->bot_count, sizeof *s->delayed.items);
    s->result->bots.items = s->scores = calloc(s->bot_count, sizeof *s->scores);
    s->client = understudy_create(&o->client);
    if (!s->state || !s->delayed.items || !s->scores || !s->client)
        return fail_memory(err);
    s->result->bots.count = s->result->bots.capacity = s->bot_count;
    if (!choose_mode(s, err) || !suit_options(s, err) || !s->game->start(s, err))
        return false;
    return understudy_wait(s->client) || fail(err, "client", "%s", understudy_last_error(s->client)->message);
}

static void take_controls(sandbox *s) {
    understudy_controller *row = s->delayed.items + (size_t)(s->tick % (s->lag_ticks + 1)) * s->bot_count;
    for (uint32_t i = 0; i < s->bot_count; i++)
        row[i] = understudy_controls(s->client, i + 1);
    for (size_t i = 0; i < understudy_event_count(s->client); i++) {
        const understudy_event *event = understudy_event_at(s->client, i);
        s->result->warnings += understudy_event_is(event, "warning");
        s->result->stuck += understudy_event_is(event, "stuck");
    }
}

static bool play_tick(sandbox *s, sandbox_view *view, fault *err) {
    const sandbox_options *o = &s->options;
    s->shown.count = 0;
    s->game->describe(s);
    /* A realtime game plays on through a lost connection, as a shipped one would. */
    if (o->realtime)
        understudy_update(s->client, s->dt);
    else if (!understudy_step(s->client))
        return fail(err, "client", "%s", understudy_last_error(s->client)->message);
    take_controls(s);
    sandbox_view_tick(view, s);
    s->over |= o->watch && !o->watch(o->watch_context, s);
    s->game->step(s);
    s->time = (double)++s->tick / o->tick_rate;
    return !s->out_of_memory || fail(err, "out_of_memory", "the game ran out of memory");
}

static double seconds_since(uint64_t start_ns) {
    return (double)(uv_hrtime() - start_ns) * 1e-9;
}

static bool play_ticks(sandbox *s, fault *err) {
    sandbox_view view = {0};
    bool fine = true;
    uint64_t start_ns = uv_hrtime();
    while (fine && !s->over && s->time < s->options.seconds) {
        fine = play_tick(s, &view, err);
        double early = s->options.speed > 0 ? s->time / s->options.speed - seconds_since(start_ns) : 0;
        if (early > 0.001)
            uv_sleep((unsigned)(early * 1000));
    }
    s->result->wall_seconds = seconds_since(start_ns);
    if (fine)
        sandbox_view_finish(&view, s);
    fine = fine && (!s->options.png || sandbox_view_save(&view, s, s->options.png, err));
    sandbox_view_deinit(&view);
    return fine;
}

void sandbox_add_up(sandbox_result *result) {
    result->total = (sandbox_score){0};
    for (uint32_t i = 0; i < result->bots.count; i++) {
        const sandbox_score *bot = &result->bots.items[i];
        result->total.kills += bot->kills;
        result->total.deaths += bot->deaths;
        result->total.pickups += bot->pickups;
        result->total.shots += bot->shots;
        result->total.hits += bot->hits;
        result->total.score += bot->score;
    }
}

bool sandbox_play(const char *game, const sandbox_options *options, sandbox_result *result, fault *err) {
    *result = (sandbox_result){0};
    sandbox s = {.game = sandbox_find_game(game, err), .options = *options, .result = result};
    if (!s.game)
        return false;
    bool fine = set_up(&s, err) && play_ticks(&s, err);
    result->ticks = s.tick;
    result->seconds = s.time;
    sandbox_add_up(result);
    if (s.state)
        s.game->stop(&s);
    free(s.state);
    understudy_destroy(s.client);
    level_destroy(s.level);
    array_free(&s.shown);
    array_free(&s.delayed);
    return fine;
}

void sandbox_result_free(sandbox_result *result) {
    array_free(&result->bots);
}
