/* Picks the command. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/options.h"
#include "cli/commands.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *about;
} commands[] = {
    {"serve", command_serve, "Run the bot server"},
    {"demo", command_demo, "Run a server and a sample game together"},
    {"playtest", command_playtest, "Run a game against a private server, and report what the bots find"},
    {"replay", command_replay, "Open a recording in the viewer, or verify it"},
    {"check", command_check, "Validate brain files"},
    {"level", command_level, "Show how a level file was understood"},
    {"route", command_route, "Plan routes on a level"},
    {"ping", command_ping, "Shake hands with a server, and say what is wrong"},
};

static void print_usage(FILE *to) {
    fprintf(to,
            "Usage: understudy COMMAND [OPTIONS]\n\nBots that play a game through virtual controllers.\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-10s %s\n", commands[i].name, commands[i].about);
    fprintf(to, "\nEvery command has --help. Exit codes: 0 fine, 1 a finding, 2 bad usage or input.\n");
}

int main(int argc, char **argv) {
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);
#endif
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (name_index(argv[1], (const char *[]){"--help", "-h", "help"}, 3) >= 0) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("understudy " UNDERSTUDY_VERSION);
        return EXIT_FINE;
    }
    const char *known[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        known[i] = commands[i].name;
    }
    fprintf(stderr, "no command \"%s\"; %s\n", argv[1], name_hint(argv[1], known, COUNT_OF(known)).text);
    return EXIT_USAGE;
}
