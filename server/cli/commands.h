/* One function for each command. `argv[0]` is the command's name; the result is the exit code. */
#pragma once

int command_serve(int argc, char **argv);
int command_demo(int argc, char **argv);
int command_playtest(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_check(int argc, char **argv);
int command_level(int argc, char **argv);
int command_route(int argc, char **argv);
int command_ping(int argc, char **argv);
