/* Command-line options from a table, which also gives --help. Every option can be set by the environment
 * too: --tick-rate is UNDERSTUDY_TICK_RATE. The command line wins. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { EXIT_FINE = 0, EXIT_FINDING = 1, EXIT_USAGE = 2 };

/* Set exactly one of the four destinations. What it holds beforehand is the default. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* the value's name in --help, such as "DIR"; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    long long *integer;
    double *number;
    double low, high; /* the range of an integer or a number */
} option;

typedef struct {
    const char *usage; /* such as "understudy check BRAIN..." */
    const char *about;
    const option *options;
    size_t option_count;
    int least_arguments, most_arguments;
} command_line;

/* `argv[0]` is the command's name. True: go on, with the other arguments in `*argv`, their number in `*argc`.
 * False: help or an error has been printed; exit with `*status`. */
bool options_parse(const command_line *line, int *argc, char ***argv, int *status);
