/* Runs the real `understudy playtest`, for tests and benchmarks. */
#pragma once
#include "tests/support/message.h"

typedef struct {
    int status;
    const char *output; /* lasts until the next program is run */
    json_t *report;     /* the caller's; NULL if none was written */
} playtest_result;

/* The arguments, which the shell splits, follow `--out` path_scratch("out"). */
PRINTF_LIKE(1) playtest_result playtest_program(const char *format, ...);
/* The first finding of this kind that has a place within `range` of (x, y); with `range` 0, wherever it is.
 */
const json_t *playtest_finding(const json_t *report, const char *kind, double x, double y, double range);
