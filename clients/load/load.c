#include "load/load.h"

#include <stdio.h>
#include <uv.h>

#include "base/rng.h"
#include "base/vec.h"
#include "client.h"
#include "understudy_spread.h"

/* A pillar of 2 by 2 cells stands in the corner of each bay, and there is a bay for each bot. */
enum { BAY_CELLS = 6, LEAST_BAYS = 6, TRIP_BAYS = 12 };
#define SPEED 5.f
#define ACCEL 20.f
#define RADIUS 0.33f

typedef struct {
    understudy_spread *clients;
    vec2 *pos, *vel;
    rng random;
    load_tally tally;
    int64_t answered_tick;
    uint32_t gap, world_request;
} game;

struct load {
    load_options options;
    int bays; /* along a side */
    uint64_t overruns;
    game games[];
};

static char **make_rows(int bays) {
    size_t side = (size_t)bays * BAY_CELLS;
    char **rows = calloc(1, (side + 1) * (sizeof(char *) + side + 1));
    for (size_t y = 0; rows && y < side; y++) {
        rows[y] = (char *)(rows + side + 1) + y * (side + 1);
        for (size_t x = 0; x < side; x++)
            rows[y][x] = x % BAY_CELLS < 2 && y % BAY_CELLS < 2 ? '#' : '.';
    }
    return rows;
}

static vec2 spot_in_bay(rng *random, int column, int row) {
    float x = rng_range(random, 2.5f, 5.5f), y = rng_range(random, 2.5f, 5.5f);
    return v2((float)(column * BAY_CELLS) + x, (float)(row * BAY_CELLS) + y);
}

static int bay_near(const load *l, rng *random, float coordinate) {
    int here = (int)clampf(coordinate / BAY_CELLS, 0, (float)l->bays - 1);
    int low = here > TRIP_BAYS ? here - TRIP_BAYS : 0,
        high = here + TRIP_BAYS < l->bays ? here + TRIP_BAYS : l->bays - 1;
    return low + (int)rng_below(random, (uint32_t)(high - low + 1));
}

static void send_somewhere(const load *l, game *g, uint32_t bot) {
    int column = bay_near(l, &g->random, g->pos[bot].x), row = bay_near(l, &g->random, g->pos[bot].y);
    vec2 goal = spot_in_bay(&g->random, column, row);
    understudy_goto(understudy_spread_owner(g->clients, bot), bot, (understudy_vec){goal.x, goal.y}, 0);
}

static bool start_game(load *l, int number, const char *const *rows, fault *err) {
    const load_options *o = &l->options;
    game *g = &l->games[number];
    char name[160];
    understudy_options client = o->client;
    if (o->name)
        snprintf(name, sizeof name, "%s-%d", o->name, number);
    client.match = o->name ? name : NULL;
    g->random = rng_stream(o->seed, (uint64_t)number);
    g->answered_tick = -1;
    g->clients = understudy_spread_create(&client);
    g->pos = calloc(2 * (size_t)o->bots, sizeof(vec2));
    if (!g->clients || !g->pos)
        return fail(err, "out_of_memory", "out of memory");
    g->vel = g->pos + o->bots;
    understudy_world world = {.seed = o->seed + (uint64_t)number,
                              .tick_rate = (float)o->tick_rate,
                              .name = "load",
                              .buttons = (const char *[]){"fire", "dash", "use", NULL},
                              .rows = rows};
    bool good = understudy_spread_set_world(g->clients, &world);
    for (int i = 0; i < o->bots && good; i++) {
        understudy_bot bot = {
            .id = (uint32_t)i, .brain = o->brain, .body = {.radius = RADIUS, .speed = SPEED, .accel = ACCEL}};
        good = understudy_spread_spawn(g->clients, &bot, UNDERSTUDY_NONE);
        g->pos[i] = spot_in_bay(&g->random, i % l->bays, i / l->bays);
        send_somewhere(l, g, (uint32_t)i);
    }
    if (!good || !understudy_spread_wait(g->clients))
        return fail(err, "refused", "match %d: %s", number + 1,
                    understudy_spread_last_error(g->clients)->message);
    g->world_request = understudy_spread_client(g->clients, 0)->world_request;
    return true;
}

load *load_start(const load_options *options, fault *err) {
    load_options o = *options;
    o.matches = o.matches ? o.matches : 1;
    o.bots = o.bots ? o.bots : 16;
    o.brain = o.brain ? o.brain : "runner";
    o.tick_rate = o.tick_rate > 0 ? o.tick_rate : 60;
    int bays = (int)maxf(LEAST_BAYS, ceilf(sqrtf((float)o.bots)));
    load *l = calloc(1, sizeof *l + (size_t)o.matches * sizeof(game));
    char **rows = make_rows(bays);
    bool good = (l && rows) || fail(err, "out_of_memory", "out of memory");
    if (l) {
        l->options = o;
        l->bays = bays;
    }
    for (int i = 0; i < o.matches && good; i++)
        good = start_game(l, i, (const char *const *)rows, err);
    free(rows);
    if (good)
        return l;
    load_destroy(l);
    return NULL;
}

void load_destroy(load *l) {
    for (int i = 0; l && i < l->options.matches; i++) {
        understudy_spread_destroy(l->games[i].clients);
        free(l->games[i].pos);
    }
    free(l);
}

/* The world is a lockstep one even when the clock paces it, so every snapshot that arrives is answered. */
static void keep_score(game *g, uint32_t owed_before) {
    const understudy *first = understudy_spread_client(g->clients, 0), *u;
    int64_t answered = first->applied_tick;
    bool unsent = false;
    for (size_t i = 0; (u = understudy_spread_client(g->clients, i)); i++) {
        answered = u->applied_tick < answered ? u->applied_tick : answered;
        unsent |= u->sent_tick != u->tick - 1;
    }
    load_tally *t = &g->tally;
    bool restarted = first->world_request != g->world_request;
    g->world_request = first->world_request;
    g->gap = answered > g->answered_tick || first->tick == 1 ? 0 : g->gap + 1;
    g->answered_tick = answered;
    t->frames++;
    t->late += answered < first->tick - 2;
    t->unanswered += unsent + (restarted && owed_before > 1 ? owed_before - 1 : 0);
    t->restarts += restarted;
    t->longest_gap = g->gap > t->longest_gap ? g->gap : t->longest_gap;
}

static void play_frame(const load *l, game *g) {
    uint32_t count = (uint32_t)l->options.bots, owed = understudy_spread_client(g->clients, 0)->unanswered;
    float dt = (float)(1 / l->options.tick_rate);
    for (uint32_t i = 0; i < count; i++)
        understudy_spread_add(g->clients, &(understudy_entity){.id = i,
                                                               .team = 1 + i % 2,
                                                               .pos = {g->pos[i].x, g->pos[i].y},
                                                               .vel = {g->vel[i].x, g->vel[i].y}});
    g->tally.errors +=
        !(l->options.flat_out ? understudy_spread_step(g->clients) : understudy_spread_update(g->clients, 0));
    keep_score(g, owed);
    for (uint32_t i = 0; i < count; i++) {
        understudy_vec move = understudy_spread_controls(g->clients, i).move;
        vec2 change = v2_sub(v2_scale(v2(move.x, move.y), SPEED), g->vel[i]);
        g->vel[i] = v2_add(g->vel[i], v2_limit(change, ACCEL * dt));
        g->pos[i] = v2_mad(g->pos[i], g->vel[i], dt);
    }
    const understudy_event *event;
    for (size_t i = 0; (event = understudy_spread_event_at(g->clients, i)); i++) {
        bool arrived = understudy_event_is(event, "arrived");
        g->tally.arrivals += arrived;
        if ((arrived || understudy_event_is(event, "failed")) && understudy_event_id(event, "bot") < count)
            send_somewhere(l, g, understudy_event_id(event, "bot"));
    }
}

/* Matches take their turns evenly through the frame, as separate games would. After a stall the generator
 * does not rush to catch up, which would count its own lateness against the server. */
void load_play(load *l, double seconds) {
    double frame_ns = 1e9 / l->options.tick_rate, turn_ns = frame_ns / l->options.matches,
           due = (double)uv_hrtime();
    for (long frames = lround(seconds * l->options.tick_rate); frames > 0; frames--) {
        for (int i = 0; i < l->options.matches; i++) {
            due += turn_ns;
            double early = l->options.flat_out ? 0 : due - (double)uv_hrtime();
            if (early > 1e6)
                uv_sleep((unsigned)(early / 1e6));
            if (early < -frame_ns / 4)
                due -= early;
            l->overruns += early < -frame_ns;
            play_frame(l, &l->games[i]);
        }
    }
}

void load_clear(load *l) {
    l->overruns = 0;
    for (int i = 0; i < l->options.matches; i++)
        l->games[i].tally = (load_tally){0};
}

const load_tally *load_match_tally(const load *l, int match) {
    return &l->games[match].tally;
}

load_tally load_total(const load *l) {
    load_tally total = {0};
    for (int i = 0; i < l->options.matches; i++) {
        const load_tally *t = &l->games[i].tally;
        total.frames += t->frames;
        total.late += t->late;
        total.unanswered += t->unanswered;
        total.errors += t->errors;
        total.arrivals += t->arrivals;
        total.restarts += t->restarts;
        total.longest_gap = t->longest_gap > total.longest_gap ? t->longest_gap : total.longest_gap;
    }
    return total;
}

uint64_t load_overruns(const load *l) {
    return l->overruns;
}
