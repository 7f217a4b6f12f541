#include "base/options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"

enum { MOST_OPTIONS = 48, FIRST_CODE = 256 };

static void print_help(const command_line *line) {
    printf("Usage: %s\n\n%s\n\n", line->usage, line->about);
    for (size_t i = 0; i < line->option_count; i++) {
        const option *o = &line->options[i];
        char left[64];
        snprintf(left, sizeof left, "--%s %s", o->name, o->value ? o->value : "");
        printf("  %-26s %s\n", left, o->help);
    }
    printf("  %-26s %s\n", "--help", "Show this text");
    if (line->option_count)
        printf("\nAn option --some-name may also come from the environment, as UNDERSTUDY_SOME_NAME.\n");
}

static bool store(const option *o, const char *prefix, const char *name, const char *value) {
    static const char *const switches[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    if (o->text) {
        *o->text = value;
        return true;
    }
    if (o->flag) {
        int index = value ? name_index(value, switches, COUNT_OF(switches)) : 1;
        if (index < 0)
            fprintf(stderr, "%s%s is \"%s\"; expected 1 or 0\n", prefix, name, value);
        *o->flag = index % 2 == 1;
        return index >= 0;
    }
    char *end;
    errno = 0;
    double number =
        o->integer ? (double)(*o->integer = strtoll(value, &end, 10)) : (*o->number = strtod(value, &end));
    if (end != value && !*end && !errno && number >= o->low && number <= o->high)
        return true;
    fprintf(stderr, "%s%s is \"%s\"; expected a %snumber from %.10g to %.10g\n", prefix, name, value,
            o->integer ? "whole " : "", o->low, o->high);
    return false;
}

static bool store_from_environment(const option *o) {
    char variable[64];
    snprintf(variable, sizeof variable, "UNDERSTUDY_%s", o->name);
    for (char *c = variable; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper((unsigned char)*c);
    const char *value = getenv(variable);
    return !value || !*value || store(o, "", variable, value);
}

bool options_parse(const command_line *line, int *argc, char ***argv, int *status) {
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    const char *known[MOST_OPTIONS + 1] = {"help"};
    assert(line->option_count <= MOST_OPTIONS);
    *status = EXIT_USAGE;
    for (size_t i = 0; i < line->option_count; i++) {
        const option *o = &line->options[i];
        table[i + 1] =
            (struct option){o->name, o->flag ? no_argument : required_argument, NULL, FIRST_CODE + (int)i};
        known[i + 1] = o->name;
        if (!store_from_environment(o))
            return false;
    }
    for (int code; (code = getopt_long(*argc, *argv, ":h", table, NULL)) != -1;) {
        const char *typed = (*argv)[optind - 1];
        if (code == 'h') {
            print_help(line);
            *status = EXIT_FINE;
        } else if (code == ':') {
            fprintf(stderr, "%s needs a value\n", typed);
        } else if (code == '?' && optopt > 0 && optopt < FIRST_CODE) {
            fprintf(stderr, "no option -%c; see --help\n", optopt);
        } else if (code == '?') {
            fprintf(stderr, "no option %s; %s\n", typed,
                    name_hint(typed + strspn(typed, "-"), known, line->option_count + 1).text);
        } else {
            const option *o = &line->options[code - FIRST_CODE];
            if (store(o, "--", o->name, optarg))
                continue;
        }
        return false;
    }
    *argc -= optind;
    *argv += optind;
    if (*argc > line->most_arguments)
        fprintf(stderr, "unexpected argument \"%s\"\n", (*argv)[line->most_arguments]);
    else if (*argc >= line->least_arguments)
        return true;
    fprintf(stderr, "Usage: %s\n", line->usage);
    return false;
}
