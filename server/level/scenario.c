/* After an optional "version" line, each line is: bucket, map, width, height, start x and y, goal x and y,
 * length. The numbers are counted from the right, because a map's name may hold spaces. */
#include "level/scenario.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "base/sys.h"

#define BLANKS " \t"
#define EXPECTED "expected bucket, map, width, height, start x, start y, goal x, goal y and length"

/* Cuts the last word off the line. */
static char *last_word(char *line) {
    char *end = line + strlen(line);
    while (end > line && strchr(BLANKS, end[-1]))
        *--end = '\0';
    while (end > line && !strchr(BLANKS, end[-1]))
        end--;
    return end;
}

static bool read_problem(char *line, scenario_problem *out, fault *err) {
    static const char *const names[] = {"width",  "height", "start x", "start y",
                                        "goal x", "goal y", "length"};
    double values[COUNT_OF(names)];
    for (int i = (int)COUNT_OF(names) - 1; i >= 0; i--) {
        char *word = last_word(line), *end;
        if (word == line)
            return fail(err, "bad_scenario", "too few fields; " EXPECTED ", with tabs or spaces between");
        double value = values[i] = strtod(word, &end);
        if (*end || !(value >= 0 && value <= LIMIT_COORDINATE) || (i < 6 && value != floor(value)))
            return fail(err, "bad_scenario", "%s is \"%.40s\", not a %snumber of 0 or more; " EXPECTED,
                        names[i], word, i < 6 ? "whole " : "");
        *word = '\0';
    }
    if (last_word(line) == line)
        return fail(err, "bad_scenario", "too few fields; " EXPECTED);
    for (int i = 2; i < 6; i++)
        if (values[i] >= values[i % 2])
            return fail(err, "bad_scenario", "%s is %.0f, outside a map of %s %.0f", names[i], values[i],
                        names[i % 2], values[i % 2]);
    *out = (scenario_problem){(int)values[2], (int)values[3], (int)values[4], (int)values[5],
                              (int)values[0], (int)values[1], values[6],      out->line};
    return true;
}

static bool read_lines(char *text, const char *path, scenario *out, fault *err) {
    for (uint32_t number = 1; *text; number++) {
        char *line = text + strspn(text, BLANKS), *end = line + strcspn(line, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        scenario_problem problem = {.line = number};
        if (!*line || strncasecmp(line, "version", 7) == 0)
            continue;
        if (!read_problem(line, &problem, err)) {
            fault_prefix(err, "%s:%u: ", path, number);
            return false;
        }
        if (!array_push(out, problem))
            return fail_memory(err);
    }
    return out->count || fail(err, "bad_scenario", "%s has no problems; " EXPECTED " on each line", path);
}

bool scenario_load(const char *path, scenario *out, fault *err) {
    buffer file = {0};
    bool ok = file_read(path, LIMIT_LEVEL_FILE_BYTES, &file, err);
    char *text = (char *)file.data;
    if (ok && strlen(text) != file.size)
        ok = fail(err, "bad_scenario", "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    ok = ok && read_lines(text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), path, out, err);
    buffer_free(&file);
    return ok;
}
