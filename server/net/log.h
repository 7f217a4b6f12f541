/* Levelled log lines on stderr, as text or JSON. A thread of its own writes them, so that a stalled reader of
 * the log holds up no match. Any thread may log. */
#pragma once
#include <stdint.h>

#include "base/fault.h"

typedef enum {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARN,
    LOG_LEVEL_ERROR,
    LOG_LEVEL_OFF,
    LOG_LEVEL_COUNT
} log_level;
extern const char *const log_level_names[LOG_LEVEL_COUNT];

typedef struct logger logger;

/* Wherever `secret` (borrowed; may be NULL) turns up in a line, it is blanked. NULL when memory runs out. */
logger *logger_create(log_level least, bool json, const char *secret);
/* Writes what is left. */
void logger_destroy(logger *log);

/* `event` is a static name for programs to select on, and `match` a match's number or 0. Each level has its
 * own allowance of lines a second, and the next line says how many were dropped. */
PRINTF_LIKE(5)
void log_line(logger *log, log_level level, const char *event, uint64_t match, const char *format, ...);
