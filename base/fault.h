/* What went wrong with an input, for the person who has to fix it: where, what was seen, what would work. */
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    const char *code; /* a static string: the wire's error code, such as "bad_level" */
    char message[1024];
} fault;

PRINTF_LIKE(3) void fault_set(fault *err, const char *code, const char *format, ...);
/* Puts text in front of the message, such as "guard.yaml:14: ". */
PRINTF_LIKE(2) void fault_prefix(fault *err, const char *format, ...);

/* Both are false, for `return fail(...)`. */
#define fail(err, ...) (fault_set(err, __VA_ARGS__), false)
#define fail_memory(err) fail(err, "out_of_memory", "the server ran out of memory")

/* vsnprintf whose result is always valid UTF-8: a stray or cut-off byte becomes '?'. Returns the length. */
size_t text_vformat(char *out, size_t size, const char *format, va_list args);
