#include "team/team.h"

struct team_board {
    double time;
};

team_board *team_board_create(void) {
    return calloc(1, sizeof(team_board));
}

void team_board_destroy(team_board *board) {
    free(board);
}

void team_update(team_board *board, double time) {
    board->time = time;
}
