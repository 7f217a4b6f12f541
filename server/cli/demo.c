/* `understudy demo`: a server and a sample game together. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "cli/commands.h"
#include "cli/game_process.h"
#include "net/web.h"

enum { MOST_GAME_ARGUMENTS = 64 };
#ifdef _WIN32
#define SANDBOX_NAME "understudy-sandbox.exe"
#else
#define SANDBOX_NAME "understudy-sandbox"
#endif

typedef struct {
    server *server;
    game_process game;
    uv_signal_t signals[2];
    int status;
} demo;

static void on_game_ended(game_process *game, int64_t status, int signal) {
    demo *d = game->context;
    d->status = signal == SIGINT || signal == SIGTERM || (!signal && !status) ? EXIT_FINE : EXIT_USAGE;
    if (signal && d->status)
        fprintf(stderr, "the game ended with signal %d\n", signal);
    server_drain(d->server, 0);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    game_process_stop(handle->data);
}

static void on_server_stop(void *context) {
    demo *d = context;
    for (size_t i = 0; i < COUNT_OF(d->signals); i++)
        uv_close((uv_handle_t *)&d->signals[i], NULL);
}

static bool find_sandbox(char *path, size_t size, fault *err) {
    size_t length = size - sizeof SANDBOX_NAME;
    int status = uv_exepath(path, &length);
    if (status)
        return fail(err, "no_command", "cannot tell where this program is: %s", uv_strerror(status));
    while (length && !strchr("/\\", path[length - 1]))
        length--;
    memcpy(path + length, SANDBOX_NAME, sizeof SANDBOX_NAME);
    return true;
}

/* The game runs at its real speed, for the viewer. Off a terminal it prints only its last frame, and a match
 * of a given length, as in a script, runs flat out. */
static bool start_game(demo *d, int argc, char **argv, const char *seconds, fault *err) {
    char path[4096], address[96];
    bool is_watched = uv_guess_handle(1) == UV_TTY || !seconds;
    const char *command[MOST_GAME_ARGUMENTS + 8] = {path, argc ? argv[0] : "arena", "--show", "--speed",
                                                    is_watched ? "1" : "0"};
    size_t count = 5;
    if (seconds) {
        command[count++] = "--seconds";
        command[count++] = seconds;
    }
    for (int i = 1; i < argc; i++)
        command[count++] = argv[i];
    snprintf(address, sizeof address, "UNDERSTUDY_ADDR=%s", server_address(d->server));
    d->game = (game_process){.ended = on_game_ended, .context = d};
    game_launch launch = {(char *const *)command, (const char *[]){address, NULL}, -1};
    return find_sandbox(path, sizeof path, err) &&
           game_process_start(&d->game, server_loop(d->server), &launch, err);
}

int command_demo(int argc, char **argv) {
    server_options settings = server_defaults();
    web_options site = {0};
    const char *seconds = NULL;
    const option options[] = {
        {"seconds", "S", "How long to play", .text = &seconds},
        {"http", "HOST:PORT", "Where the viewer is (" WEB_DEFAULT_ADDRESS ", or a free port)",
         .text = &site.address},
        {"brains", "DIR", "Brain files to offer; they reload when saved", .text = &settings.brains_dir},
    };
    command_line line = {
        "understudy demo [OPTIONS] [GAME [-- GAME OPTIONS]]",
        "Runs a server and a sample game, and shows the match in the terminal and in the viewer.\n"
        "The games are arena (the default), space, turf, dungeon and heist; `understudy-sandbox --help`\n"
        "lists their options.",
        options,
        COUNT_OF(options),
        0,
        MOST_GAME_ARGUMENTS};
    demo d = {.status = EXIT_USAGE};
    int status;
    if (!options_parse(&line, &argc, &argv, &status))
        return status;
    settings.listen = "127.0.0.1:0";
    settings.token = getenv("UNDERSTUDY_TOKEN"); /* for a viewer beyond loopback; the game inherits it */
    settings.log_level = LOG_LEVEL_ERROR;
    fault err;
    d.server = server_create(&settings, &err);
    web *viewer = d.server ? web_open(d.server, &site, &err) : NULL;
    if (viewer) {
        printf("Watch the match, and see what each bot is thinking, at %s\n", web_url(viewer));
        fflush(stdout);
    }
    if (viewer && start_game(&d, argc, argv, seconds, &err)) {
        for (size_t i = 0; i < COUNT_OF(d.signals); i++) {
            uv_signal_init(server_loop(d.server), &d.signals[i]);
            d.signals[i].data = &d.game;
            uv_signal_start(&d.signals[i], on_signal, i ? SIGTERM : SIGINT);
        }
        server_on_stop(d.server, on_server_stop, &d);
        server_run(d.server);
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    web_close(viewer);
    server_destroy(d.server);
    return d.status;
}
