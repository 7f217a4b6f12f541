/* Games that are odd but honest. In each, a runner must get round a wall to its goal, with no warning. */
#include <stdio.h>

#include "match/match.h"
#include "tests/support/message.h"
#include "tests/support/test.h"

typedef enum {
    TICKS_JUMP,
    TICKS_RESTART,
    TICKS_STAND_STILL,
    UNEVEN_FRAMES,
    TELEPORT,
    RESPAWN,
    ID_USED_AGAIN,
    FAR_FROM_ORIGIN,
    CHANGE_OF_LEVEL,
    LONG_PAUSE,
    STUN,
    ODDITY_COUNT
} oddity;

#define SPEED 5.f
#define RADIUS 0.3f
enum { ODD_FRAME = 50, STUN_FRAMES = 240, MOST_FRAMES = 600, WIDTH = 12, HEIGHT = 7 };

typedef struct {
    match *match;
    json_t *reply;
    float origin;
    int gap_row; /* in the wall down column 6 */
    vec2 pos, vel;
    bool needs_order, stunned;
} game;

static const vec2 goal = {10.5f, 3.5f};

static void say(game *g, const char *expected, buffer *message) {
    buffer reply = {0};
    match_consume(g->match, &(match_input){INPUT_MESSAGE, 0, message->data, message->size}, &reply);
    json_decref(g->reply);
    g->reply = message_unpack(reply.data + 4, reply.size - 4);
    if (strcmp(message_text(g->reply, "type"), expected) != 0 || message_event(g->reply, "warning") ||
        (g->stunned && message_event(g->reply, "stuck")) || message_event(g->reply, "failed"))
        ck_abort_msg("got %s", message_dump(g->reply));
    buffer_free(&reply);
    buffer_free(message);
}

static bool is_wall(const game *g, float x, float y) {
    return x < 0 || y < 0 || x >= WIDTH || y >= HEIGHT || ((int)x == 6 && (int)y != g->gap_row);
}

static void spawn(game *g) {
    buffer message = {0};
    message_pack(
        &message,
        "{'type':'spawn','bots':[{'id':1,'brain':'runner','body':{'moves':'stick','radius':%g,'speed':%g}}]}",
        RADIUS, SPEED);
    say(g, "spawned", &message);
    g->pos = v2(1.5f, 3.5f);
    g->vel = v2(0, 0);
    g->needs_order = true;
}

static void start_level(game *g, int gap_row) {
    buffer rows = {0}, message = {0};
    for (int row = 0; row < HEIGHT; row++)
        buffer_printf(&rows, "%s'......%c.....'", row ? "," : "", row == gap_row ? '.' : '#');
    message_pack(&message, "{'type':'world','level':{'grid':{'rows':[%s],'origin':[%g,%g]}}}",
                 (char *)rows.data, g->origin, g->origin);
    g->gap_row = gap_row;
    say(g, "ready", &message);
    buffer_free(&rows);
    spawn(g);
}

static bool fits(const game *g, vec2 at) {
    float r = 0.7f * RADIUS; /* the square inside the body */
    return !is_wall(g, at.x - r, at.y - r) && !is_wall(g, at.x + r, at.y - r) &&
           !is_wall(g, at.x - r, at.y + r) && !is_wall(g, at.x + r, at.y + r);
}

/* Positions are rounded as a game that keeps them in floats would round them. */
static void play_frame(game *g, long long tick, float dt, bool says_dt, bool present) {
    char entity[128] = "", order[128] = "";
    if (present)
        snprintf(entity, sizeof entity, "{'id':1,'kind':'player','pos':[%.9g,%.9g],'stats':{'stunned':%d}}",
                 g->origin + g->pos.x, g->origin + g->pos.y, g->stunned);
    if (g->needs_order)
        snprintf(order, sizeof order, "{'type':'goto','bot':1,'pos':[%.9g,%.9g]}", g->origin + goal.x,
                 g->origin + goal.y);
    g->needs_order = false;
    buffer message = {0};
    message_pack(&message, "{'type':'snapshot','tick':%lld,'dt':%g,'entities':[%s],'events':[%s]}", tick,
                 says_dt ? dt : 0, entity, order);
    say(g, "controls", &message);
    vec2 move = v2((float)message_number(g->reply, "bots.0.move.0"),
                   (float)message_number(g->reply, "bots.0.move.1"));
    ck_assert(present || v2_length(move) == 0);
    g->vel = v2_add(g->vel, v2_limit(v2_sub(v2_scale(move, SPEED), g->vel), 25 * dt));
    g->vel = g->stunned ? v2(0, 0) : g->vel;
    vec2 next = v2_mad(g->pos, g->vel, dt);
    next = v2(g->origin + next.x - g->origin, g->origin + next.y - g->origin);
    g->pos.x = fits(g, v2(next.x, g->pos.y)) ? next.x : g->pos.x;
    g->pos.y = fits(g, v2(g->pos.x, next.y)) ? next.y : g->pos.y;
}

static long long tick_of(oddity odd, int frame) {
    if (odd == TICKS_STAND_STILL)
        return 7;
    if (odd == TICKS_RESTART)
        return frame % ODD_FRAME;
    if (odd == LONG_PAUSE)
        return frame + (frame >= ODD_FRAME ? 36000 : 0);
    return odd == TICKS_JUMP ? frame + frame / 20 * 5000000000LL : frame;
}

TEST_EACH(a_runner_arrives_in_an_odd_game, ODDITY_COUNT) {
    oddity odd = (oddity)_i;
    level_store *levels = level_store_create(NULL);
    game g = {match_create(&(match_env){levels}), .origin = odd == FAR_FROM_ORIGIN ? 100000 : 0};
    start_level(&g, 0);
    int frame = 0;
    for (; frame < MOST_FRAMES && !message_event(g.reply, "arrived"); frame++) {
        buffer message = {0};
        if (frame == ODD_FRAME && (odd == TELEPORT || odd == RESPAWN))
            g.pos = v2(4.5f, 6.5f);
        if (frame == ODD_FRAME && odd == CHANGE_OF_LEVEL)
            start_level(&g, HEIGHT - 1);
        if (frame == ODD_FRAME && odd == ID_USED_AGAIN) {
            message_pack(&message, "{'type':'despawn','ids':[1]}");
            say(&g, "despawned", &message);
            spawn(&g);
        }
        g.stunned = odd == STUN && frame >= ODD_FRAME && frame < ODD_FRAME + STUN_FRAMES;
        float dt = odd == UNEVEN_FRAMES
                       ? (float[]){0.004f, 0.03f, 0.011f, 0.1f, 0.016f}[frame * frame % 7 % 5]
                       : 1.f / 60;
        play_frame(&g, tick_of(odd, frame), dt, odd == UNEVEN_FRAMES,
                   odd != RESPAWN || frame < 20 || frame >= ODD_FRAME);
    }
    ck_assert_msg(frame > ODD_FRAME && frame < MOST_FRAMES && v2_distance(g.pos, goal) < 1,
                  "at %g, %g after %d frames", g.pos.x, g.pos.y, frame);
    json_decref(g.reply);
    match_destroy(g.match);
    level_store_destroy(levels);
}
