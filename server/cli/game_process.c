#include "cli/game_process.h"

#include <signal.h>
#include <string.h>

#include "base/array.h"

enum { GRACE_MS = 2000 };

/* On Windows libuv puts its children in a job, which ends them all when we do. */
static void send_signal(game_process *game, int number) {
#ifndef _WIN32
    if (game->own_group) {
        uv_kill(-game->process.pid, number);
        return;
    }
#endif
    if (game->running)
        uv_process_kill(&game->process, number);
}

static void on_ended(uv_process_t *process, int64_t status, int signal) {
    game_process *game = process->data;
    game->running = false;
    send_signal(game, SIGKILL); /* whatever it left behind */
    uv_close((uv_handle_t *)&game->process, NULL);
    uv_close((uv_handle_t *)&game->grace, NULL);
    game->ended(game, status, signal);
}

static void on_grace_over(uv_timer_t *timer) {
    send_signal(timer->data, SIGKILL);
}

void game_process_stop(game_process *game) {
    if (!game->running || uv_is_active((uv_handle_t *)&game->grace))
        return;
    send_signal(game, SIGTERM);
    uv_timer_start(&game->grace, on_grace_over, GRACE_MS, 0);
}

static bool is_overridden(const char *name, const char *const *variables) {
    for (; *variables; variables++)
        if (strncmp(*variables, name, strlen(name)) == 0 && (*variables)[strlen(name)] == '=')
            return true;
    return false;
}

/* The entries lie in `text`. NULL when memory runs out. */
static char **make_environment(const char *const *variables, buffer *text) {
    uv_env_item_t *items;
    int inherited;
    if (uv_os_environ(&items, &inherited))
        return NULL;
    size_t count = 0;
    for (int i = 0; i < inherited; i++)
        if (!is_overridden(items[i].name, variables)) {
            buffer_printf(text, "%s=%s%c", items[i].name, items[i].value, 0);
            count++;
        }
    uv_os_free_environ(items, inherited);
    for (; *variables; variables++, count++)
        buffer_printf(text, "%s%c", *variables, 0);
    char **entries = text->failed ? NULL : calloc(count + 1, sizeof *entries), *entry = (char *)text->data;
    for (size_t i = 0; entries && i < count; i++, entry += strlen(entry) + 1)
        entries[i] = entry;
    return entries;
}

bool game_process_start(game_process *game, uv_loop_t *loop, const game_launch *launch, fault *err) {
    bool shares = launch->output < 0;
    uv_stdio_container_t streams[] = {{shares ? UV_INHERIT_FD : UV_IGNORE, .data.fd = 0},
                                      {UV_INHERIT_FD, .data.fd = shares ? 1 : launch->output},
                                      {UV_INHERIT_FD, .data.fd = shares ? 2 : launch->output}};
    buffer text = {0};
    uv_process_options_t options = {.exit_cb = on_ended,
                                    .file = launch->command[0],
                                    .args = (char **)launch->command,
                                    .env = make_environment(launch->variables, &text),
                                    .stdio_count = 3,
                                    .stdio = streams};
#ifndef _WIN32
    game->own_group = !shares;
    options.flags = shares ? 0 : UV_PROCESS_DETACHED;
#endif
    int status = options.env ? uv_spawn(loop, &game->process, &options) : UV_ENOMEM;
    if (status && options.env)
        uv_close((uv_handle_t *)&game->process, NULL);
    free(options.env);
    buffer_free(&text);
    if (status)
        return fail(err, "no_command", "cannot run %s: %s", launch->command[0], uv_strerror(status));
    uv_timer_init(loop, &game->grace);
    game->process.data = game->grace.data = game;
    game->running = true;
    return true;
}
