#include "base/fault.h"

#include <stdio.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence at `s`, or 0. */
static size_t sequence_length(const unsigned char *s) {
    if (s[0] < 0x80)
        return 1;
    size_t length = s[0] < 0xc2 ? 0 : s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : s[0] < 0xf5 ? 4 : 0;
    unsigned low = s[0] == 0xe0 ? 0xa0 : s[0] == 0xf0 ? 0x90 : 0x80;
    unsigned high = s[0] == 0xed ? 0x9f : s[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (s[i] < low || s[i] > high)
            return 0;
    return length;
}

size_t text_vformat(char *out, size_t size, const char *format, va_list args) {
    vsnprintf(out, size, format, args);
    size_t at = 0;
    while (out[at]) {
        size_t length = sequence_length((const unsigned char *)out + at);
        if (length)
            at += length;
        else
            out[at++] = '?';
    }
    return at;
}

void fault_set(fault *err, const char *code, const char *format, ...) {
    char message[sizeof err->message]; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    size_t length = text_vformat(message, sizeof message, format, args);
    va_end(args);
    memcpy(err->message, message, length + 1);
    err->code = code;
}

void fault_prefix(fault *err, const char *format, ...) {
    char prefix[sizeof err->message];
    va_list args;
    va_start(args, format);
    text_vformat(prefix, sizeof prefix, format, args);
    va_end(args);
    fault_set(err, err->code, "%s%s", prefix, err->message);
}
