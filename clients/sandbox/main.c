/* understudy-sandbox: plays one of the sample games against a server. */
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/options.h"
#include "sandbox/game.h"

enum { MOST_BRAINS = 64 };

static void describe_games(buffer *about) {
    buffer_printf(about, "Plays a sample game with bots from a server (`understudy serve`). The games:\n");
    for (const sandbox_game *const *game = sandbox_games; *game; game++) {
        buffer_printf(about, "\n  %-9s %s", (*game)->name, (*game)->about);
        for (size_t i = 0; (*game)->modes && (*game)->modes[i]; i++)
            buffer_printf(about, "%s%s", i ? ", " : "\n            Modes: ", (*game)->modes[i]);
    }
}

/* One player for each brain in the list, which is cut at its commas. */
static size_t list_players(char *brains, sandbox_player each, sandbox_player *players) {
    size_t count = 0;
    for (char *brain = strtok(brains, ", "); brain && count < MOST_BRAINS; brain = strtok(NULL, ", ")) {
        players[count] = each;
        players[count++].brain = brain;
    }
    if (!count)
        players[count++] = each;
    return count;
}

static void log_problem(void *context, const char *code, const char *message) {
    (void)context;
    fprintf(stderr, "understudy-sandbox: %s (%s)\n", message, code);
}

static int play(const char *name, const sandbox_options *options) {
    sandbox_result result;
    fault err;
    bool fine = sandbox_play(name, options, &result, &err);
    if (fine) {
        buffer text = {0};
        sandbox_find_game(name, &err)->summarise(&result, &text);
        printf("%s: %u bots, %.1f s of play in %.2f s: %s\n", name, result.bots.count, result.seconds,
               result.wall_seconds, text.failed ? "" : (char *)text.data);
        buffer_free(&text);
    } else if (strcmp(err.code, "client") != 0) { /* the client has logged its own */
        fprintf(stderr, "understudy-sandbox: %s\n", err.message);
    }
    sandbox_result_free(&result);
    return fine ? EXIT_FINE : EXIT_USAGE;
}

int main(int argc, char **argv) {
    sandbox_options o = {.client.log = log_problem};
    sandbox_player each = {0}, players[MOST_BRAINS];
    long long bots = 0, seed = 1, lag = 0, tick_rate = 60, chain = 0;
    double scale = 0, skill = -1;
    const char *brains = "";
    const option options[] = {
        {"level", "FILE", "Play on this level instead of the game's own", .text = &o.level},
        {"solid", "NAME", "What is solid in the level", .text = &o.solid},
        {"level-name", "NAME", "Which level of a file that has several", .text = &o.level_name},
        {"scale", "UNITS", "Units to a cell (32, or a level file's own)", .number = &scale, .low = 0.01,
         .high = 4096},
        {"bots", "N", "How many bots", .integer = &bots, .low = 1, .high = LIMIT_BOTS},
        {"brain", "NAME,...", "Brains for the bots to take in turn", .text = &brains},
        {"skill", "S", "The bots' skill, from 0 to 1", .number = &skill, .high = 1},
        {"params", "JSON", "Overrides of the brain's parameters", .text = &each.params},
        {"seed", "N", "The seed of the game and its bots (1)", .integer = &seed, .high = 0x1p53},
        {"seconds", "S", "Game time to play for", .number = &o.seconds, .low = 0.01, .high = 1e7},
        {"lag", "MS", "Delay the controls by this much", .integer = &lag, .high = 2000},
        {"tick-rate", "HZ", "Ticks a second (60)", .integer = &tick_rate, .low = 10, .high = 240},
        {"mode", "MODE", "Which of the game's modes", .text = &o.mode},
        {"3d", NULL, "Play on a level with two storeys", .flag = &o.three_d},
        {"z-up", NULL, "In 3D: z is up, not y", .flag = &o.z_up},
        {"moves", "BODY", "In 3D: first_person or stick", .text = &o.moves},
        {"digital", NULL, "Move in eight directions, as on a keyboard", .flag = &o.digital},
        {"one-life", NULL, "Play until one side is left", .flag = &o.one_life},
        {"chain", "N", "Locked doors in the dungeon (1 to 4, by the seed)", .integer = &chain, .low = 1,
         .high = 4},
        {"fault", "NAME",
         "Plant one in the dungeon: sealed_exit, key_behind_door, invisible_wall, hole, crash, hang or check",
         .text = &o.fault},
        {"speed", "X", "Play at X times real time, not as fast as possible", .number = &o.speed, .high = 1e6},
        {"realtime", NULL, "Use realtime mode: never wait for the server", .flag = &o.realtime},
        {"show", NULL, "Draw the match in the terminal", .flag = &o.show},
        {"png", "OUT", "Draw the bots' trails", .text = &o.png},
        {"addr", "HOST:PORT", "The server (127.0.0.1:7411)", .text = &o.client.address},
    };
    buffer about = {0};
    describe_games(&about);
    command_line line = {"understudy-sandbox GAME [OPTIONS]",
                         about.failed ? "" : (char *)about.data,
                         options,
                         COUNT_OF(options),
                         1,
                         1};
    int status;
    if (options_parse(&line, &argc, &argv, &status)) {
        /* A playtest's UNDERSTUDY_MODE is meant for the client, and names no mode of a game. */
        if (o.mode && strcmp(o.mode, "lockstep") == 0)
            o.mode = NULL;
        char brain_list[1024];
        snprintf(brain_list, sizeof brain_list, "%s", brains);
        each.has_skill = skill >= 0;
        each.skill = each.has_skill ? (float)skill : 0;
        o.players = players;
        o.player_count = list_players(brain_list, each, players);
        o.bots = (int)bots;
        o.seed = (uint64_t)seed;
        o.chain = (int)chain;
        o.lag_ms = (int)lag;
        o.tick_rate = (int)tick_rate;
        o.scale = (float)scale;
        status = play(argv[0], &o);
    }
    buffer_free(&about);
    return status;
}
