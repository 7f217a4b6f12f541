/* What teammates share within a match, across all of its connections. While bots run in parallel, each
 * touches only its own member record. Between those passes, team_update() carries word from one to another.
 */
#pragma once
#include "nav/nav.h"

typedef struct team_board team_board;

team_board *team_board_create(void); /* NULL when memory runs out */
/* Every mind has been destroyed by then. */
void team_board_destroy(team_board *board);

/* Call it before a space that bots have used is destroyed. */
void team_forget_space(team_board *board, const nav_space *space);

/* Runs on one thread, before each pass of any connection's bots. `time` is the match's, and never goes back.
 */
void team_update(team_board *board, double time);
