/* Turns a playtest's runs into its report: one JSON value, from which every format is written. */
#pragma once
#include "report/run.h"

typedef struct {
    const char *const *command; /* ends with NULL */
    double wall_seconds;
    bool fail_on_warnings, never_fail;
    uint32_t ignored; /* bit k: findings of kind k are listed, but fail nothing */
    /* Thresholds; negative for none. */
    double min_coverage, min_finished; /* percentages */
    double max_finish_seconds;         /* of the median */
    double max_deaths;                 /* for each bot */
} summary_options;

summary_options summary_defaults(void);

/* The runs have been through run_finish(). docs/playtest.md describes the value. NULL when memory runs out.
 */
json_t *summary_create(playtest_run *runs, size_t run_count, const summary_options *options);

/* formats.c. Each adds to `out`. */
void summary_write_json(const json_t *report, buffer *out);
void summary_write_html(const json_t *report, buffer *out);
void summary_write_junit(const json_t *report, buffer *out);
void summary_write_text(const json_t *report, buffer *out);
/* Adds a word of a command line, quoted for a POSIX shell if it needs to be. */
void summary_write_word(buffer *out, const char *word);
