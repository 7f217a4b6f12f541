/* turf: two teams with guns, on a flat level or in 3D. In `targets` a team scores by shooting targets, in
 * `trinkets` by carrying trinkets to its base, and in `fight` by kills. Anyone can be shot in any mode. */
#include "sandbox/shots.h"
#include "sandbox/walkers.h"

/* In cells and seconds. */
#define SHOT_SPEED 30.f
#define SHOT_RANGE 14.f
#define SHOT_COOLDOWN 0.3f
#define SHOT_DAMAGE 0.2f
#define HEALING 0.04f /* a second, once out of the fight */
#define CALM_SECONDS 4.f
#define RESPAWN_SECONDS 3.f
#define PRIZE_RADIUS 0.35f
#define BASE_RADIUS 1.f

enum { MODE_TARGETS, MODE_TRINKETS, MODE_FIGHT };
enum { TEAMS = 2, MOST_PRIZES = 256 };

static const char *const turf_rows[] = {
    "####################################",
    "#........#.................#.......#",
    "#........#.................#.......#",
    "#........#.....######..............#",
    "#..................................#",
    "#....##....................##......#",
    "#....##......#........#....##......#",
    "#............#........#............#",
    "#######......#...##...#......###..##",
    "#................##................#",
    "#................##................#",
    "##..###......#...##...#......#######",
    "#............#........#............#",
    "#......##....#........#......##....#",
    "#......##....................##....#",
    "#..................................#",
    "#..............######.....#........#",
    "#.......#.................#........#",
    "#.......#.................#........#",
    "####################################",
    NULL,
};

typedef struct {
    float health;
    bool carrying;
    double next_shot, hurt_at;
} turf_player;

/* A target or a trinket. Once scored it comes back somewhere else, as a new entity. */
typedef struct {
    vec3 pos;
    uint32_t id, holder;
    double back_at;
} turf_prize;

typedef struct {
    walkers walkers;
    shots shots;
    turf_player *players;
    turf_prize prizes[MOST_PRIZES];
    uint32_t prize_count, next_id;
    vec3 bases[TEAMS];
} turf;

static uint32_t team_of(const sandbox *s, uint32_t index) {
    return sandbox_team(s, index, 1 + index % TEAMS);
}

static void hide_prize(sandbox *s, turf_prize *prize, float seconds) {
    turf *g = s->state;
    *prize = (turf_prize){walkers_random_spot(&g->walkers, &s->rng), g->next_id++, NO_ID, s->time + seconds};
}

static bool start(sandbox *s, fault *err) {
    turf *g = s->state;
    if (!sandbox_load_level(s, turf_rows, err) || !walkers_init(&g->walkers, s, err))
        return false;
    g->players = calloc(s->bot_count, sizeof *g->players);
    if (!g->players)
        return fail_memory(err);
    for (int team = 0; team < TEAMS; team++) {
        vec3 end = v3_lerp(s->level->low, s->level->high, 0.5f);
        end.x = lerpf(s->level->low.x, s->level->high.x, team ? 0.88f : 0.12f);
        end.z = s->level->high.z;
        g->bases[team] = walkers_nearest_spot(&g->walkers, end);
    }
    g->next_id = s->bot_count + TEAMS + 1;
    g->prize_count = s->mode == MODE_FIGHT ? 0 : (uint32_t)minf(4 + (float)s->bot_count, MOST_PRIZES);
    for (uint32_t i = 0; i < g->prize_count; i++)
        hide_prize(s, &g->prizes[i], 0);

    if (!sandbox_send_world(s, (understudy_world){.buttons = (const char *[]){"fire", NULL}}, err))
        return false;
    understudy_bot bot = {.brain = "skirmisher", .body = walkers_body(&g->walkers, s)};
    bot.body.weapon_range = SHOT_RANGE * s->unit;
    bot.body.shot_speed = SHOT_SPEED * s->unit;
    bot.body.cooldown = SHOT_COOLDOWN;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        g->players[i].health = 1;
        if (!sandbox_spawn(s, i, bot, err))
            return false;
    }
    return true;
}

static void describe(sandbox *s) {
    const turf *g = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++)
        if (g->players[i].health > 0)
            walkers_describe(&g->walkers, s, i, team_of(s, i), g->players[i].health);
    for (uint32_t team = 0; s->mode == MODE_TRINKETS && team < TEAMS; team++)
        sandbox_add(s, (understudy_entity){s->bot_count + 1 + team, "base", sandbox_out(s, g->bases[team]),
                                           .radius = BASE_RADIUS * s->unit, .team = team + 1});
    for (uint32_t i = 0; i < g->prize_count; i++) {
        const turf_prize *it = &g->prizes[i];
        if (s->time >= it->back_at)
            sandbox_add(s, (understudy_entity){it->id, s->mode == MODE_TARGETS ? "target" : "trinket",
                                               sandbox_out(s, it->pos), .radius = PRIZE_RADIUS * s->unit,
                                               .held = it->holder != NO_ID, .holder = it->holder + 1});
    }
    shots_describe(&g->shots, s);
}

static void wound(sandbox *s, uint32_t index, uint32_t attacker) {
    turf *g = s->state;
    turf_player *victim = &g->players[index];
    s->scores[attacker].hits++;
    understudy_damage(s->client, index + 1, attacker + 1, SHOT_DAMAGE);
    victim->hurt_at = s->time;
    victim->health -= SHOT_DAMAGE;
    if (victim->health > 0.01f)
        return;
    victim->health = 0;
    walkers_remove(&g->walkers, index);
    s->scores[attacker].score += s->mode == MODE_FIGHT;
    sandbox_count_kill(s, index, attacker);
}

static bool strike(sandbox *s, const shot *it, vec3 from) {
    turf *g = s->state;
    if (!walkers_clear(&g->walkers, from, it->pos))
        return true;
    for (uint32_t i = 0; s->mode == MODE_TARGETS && i < g->prize_count; i++) {
        turf_prize *target = &g->prizes[i];
        if (s->time < target->back_at ||
            v3_distance(target->pos, it->pos) > (PRIZE_RADIUS + SHOT_RADIUS) * s->unit)
            continue;
        s->scores[it->owner].hits++;
        s->scores[it->owner].score++;
        hide_prize(s, target, RESPAWN_SECONDS);
        return true;
    }
    uint32_t victim = walkers_at(&g->walkers, it->pos, SHOT_RADIUS * s->unit, it->owner);
    if (victim != NO_ID && team_of(s, victim) != it->team)
        wound(s, victim, it->owner);
    return victim != NO_ID;
}

static void obey(sandbox *s, uint32_t index) {
    turf *g = s->state;
    turf_player *player = &g->players[index];
    understudy_controller pad = sandbox_input(s, index);
    walkers_steer(&g->walkers, s, index, pad);
    if (s->time > player->hurt_at + CALM_SECONDS)
        player->health = minf(player->health + HEALING * s->dt, 1);
    if (!pad.buttons || s->time < player->next_shot)
        return;
    player->next_shot = s->time + SHOT_COOLDOWN;
    shots_fire(&g->shots, s,
               (shot){walkers_pos(&g->walkers, index),
                      v3_scale(g->walkers.facing.items[index], SHOT_SPEED * s->unit), SHOT_RANGE / SHOT_SPEED,
                      .owner = index, .team = team_of(s, index)});
}

static void move_trinket(sandbox *s, turf_prize *it) {
    turf *g = s->state;
    if (it->holder == NO_ID) {
        uint32_t finder =
            s->time < it->back_at ? NO_ID : walkers_at(&g->walkers, it->pos, PRIZE_RADIUS * s->unit, NO_ID);
        if (finder == NO_ID || g->players[finder].carrying)
            return;
        it->holder = finder;
        g->players[finder].carrying = true;
        s->scores[finder].pickups++;
    }
    uint32_t holder = it->holder;
    it->pos = walkers_pos(&g->walkers, holder);
    if (g->players[holder].health <= 0) {
        it->holder = NO_ID;
    } else if (walkers_touch(&g->walkers, holder, g->bases[(team_of(s, holder) - 1) % TEAMS],
                             BASE_RADIUS * s->unit)) {
        g->players[holder].carrying = false;
        s->scores[holder].score++;
        hide_prize(s, it, RESPAWN_SECONDS);
    }
}

static void step(sandbox *s) {
    turf *g = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        bool fell = walkers_pos(&g->walkers, i).z < s->level->low.z - 10 * s->unit;
        if (g->players[i].health > 0 && !fell) {
            obey(s, i);
        } else if (g->players[i].health > 0) {
            g->players[i].health = 0;
            g->players[i].hurt_at = s->time;
            walkers_remove(&g->walkers, i);
            sandbox_count_kill(s, i, NO_ID);
        } else if (!s->options.one_life && s->time >= g->players[i].hurt_at + RESPAWN_SECONDS) {
            g->players[i] = (turf_player){.health = 1};
            walkers_place(&g->walkers, i, walkers_random_spot(&g->walkers, &s->rng));
        }
    }
    walkers_step(&g->walkers, s);
    shots_step(&g->shots, s, strike);
    for (uint32_t i = 0; s->mode == MODE_TRINKETS && i < g->prize_count; i++)
        move_trinket(s, &g->prizes[i]);
}

static void summarise(const sandbox_result *result, buffer *text) {
    const sandbox_score *total = &result->total;
    buffer_printf(text, "%u points, %u pickups, %u shots, %u hits, %u kills", total->score, total->pickups,
                  total->shots, total->hits, total->kills);
}

static void stop(sandbox *s) {
    turf *g = s->state;
    walkers_deinit(&g->walkers);
    array_free(&g->shots.flying);
    free(g->players);
}

const sandbox_game turf_game = {
    "turf",
    "Two teams shoot targets, or carry trinkets home",
    .bots = 6,
    .seconds = 90,
    .modes = (const char *const[]){"targets", "trinkets", "fight", NULL},
    .state_size = sizeof(turf),
    start,
    describe,
    step,
    summarise,
    stop,
    .has_3d = true,
};
