/* Frames over a byte stream: a 4-byte big-endian length, then that many bytes. */
#pragma once
#include "base/array.h"

enum { FRAME_HEADER_BYTES = 4 };

/* The length of the message that follows this header. */
static inline uint32_t frame_length(const uint8_t *header) {
    return (uint32_t)header[0] << 24 | (uint32_t)header[1] << 16 | (uint32_t)header[2] << 8 | header[3];
}

/* The size, header included, of the frame that `bytes` starts with, or 0 if it has not all arrived. */
static inline size_t frame_complete(const uint8_t *bytes, size_t size) {
    if (size < FRAME_HEADER_BYTES || size - FRAME_HEADER_BYTES < frame_length(bytes))
        return 0;
    return FRAME_HEADER_BYTES + (size_t)frame_length(bytes);
}

/* Starts a frame. Add its message to `out`, then pass the result to frame_end(). */
static inline size_t frame_begin(buffer *out) {
    size_t start = out->size;
    buffer_extend(out, FRAME_HEADER_BYTES);
    return start;
}

static inline void frame_end(buffer *out, size_t start) {
    size_t length = out->size - start - FRAME_HEADER_BYTES;
    for (int i = 0; i < FRAME_HEADER_BYTES && !out->failed; i++)
        out->data[start + i] = (uint8_t)(length >> (24 - 8 * i));
}
