/* A game's process, and any that it starts, on a libuv loop. */
#pragma once
#include <uv.h>

#include "base/fault.h"

typedef struct game_process game_process;
struct game_process {
    uv_process_t process;
    uv_timer_t grace;
    bool running, own_group;
    /* Called once. `signal` is 0 if it exited by itself, with `status`. */
    void (*ended)(game_process *game, int64_t status, int signal);
    void *context;
};

typedef struct {
    char *const *command;         /* ends with NULL */
    const char *const *variables; /* NAME=VALUE, on top of our own; ends with NULL */
    int output; /* a file for its stdout and stderr, or -1 to share our terminal and its Ctrl-C */
} game_launch;

/* Set `ended` and `context` first. The struct must last until the loop has stopped, even on a fault. */
bool game_process_start(game_process *game, uv_loop_t *loop, const game_launch *launch, fault *err);
/* Asks it to end, and kills it if it has not within two seconds. */
void game_process_stop(game_process *game);
