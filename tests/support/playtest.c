#include "tests/support/playtest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/daemon.h"
#include "tests/support/paths.h"

playtest_result playtest_program(const char *format, ...) {
    char arguments[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(arguments, sizeof arguments, format, args);
    va_end(args);
    playtest_result result;
    result.status =
        run_understudy(&result.output, "playtest --quiet --out %s %s", path_scratch("out"), arguments);
    result.report = json_load_file(path_scratch("out/report.json"), 0, NULL);
    return result;
}

const json_t *playtest_finding(const json_t *report, const char *kind, double x, double y, double range) {
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *it = json_array_get(findings, i), *places = json_object_get(it, "places");
        bool is_there = range == 0;
        for (size_t p = 0; p < json_array_size(places); p++) {
            const json_t *place = json_array_get(places, p);
            is_there |=
                hypot(message_number(place, "pos.0") - x, message_number(place, "pos.1") - y) <= range;
        }
        if (is_there && strcmp(message_text(it, "kind"), kind) == 0)
            return it;
    }
    return NULL;
}
