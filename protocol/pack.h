/* msgpack-c's packer, writing straight into a buffer: pack_map(out, n), pack_array, pack_uint32, pack_int64,
 * pack_float, pack_double, pack_true and so on. Check `out->failed` once, at the end. */
#pragma once
#include <msgpack/pack_define.h>
#include <msgpack/timestamp.h>
#include <string.h>

#include "base/array.h"

/* Columns go to and from the wire as they lie in memory. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "columns are little-endian");

static inline int pack_raw(buffer *out, const void *bytes, size_t size) {
    if (out->data && size <= out->capacity - out->size) {
        memcpy(out->data + out->size, bytes, size);
        out->size += size;
    } else {
        buffer copy = *out; /* so that a caller's local buffer can stay in registers */
        buffer_append(&copy, bytes, size);
        *out = copy;
    }
    return 0;
}

#define msgpack_pack_inline_func(name) static inline int pack##name
#define msgpack_pack_inline_func_cint(name) static inline int pack##name
#define msgpack_pack_inline_func_fixint(name) static inline int pack_fix##name
#define msgpack_pack_user buffer *
#define msgpack_pack_append_buffer(user, bytes, size) return pack_raw(user, bytes, size)
#include <msgpack/pack_template.h>

static inline void pack_text_of(buffer *out, const char *text, size_t length) {
    pack_str(out, length);
    pack_raw(out, text, length);
}

static inline void pack_text(buffer *out, const char *text) {
    pack_text_of(out, text, strlen(text));
}

static inline void pack_floats(buffer *out, const float *values, size_t count) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        pack_float(out, values[i]);
}

/* A key, and `count` four-byte values as a `bin`. */
static inline void pack_column(buffer *out, const char *key, const void *values, size_t count) {
    pack_text(out, key);
    pack_bin(out, 4 * count);
    buffer_append(out, values, 4 * count);
}
