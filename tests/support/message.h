/* Wire messages written and read as JSON text, with ' serving for " so that C strings stay readable.
 * What JSON cannot say is written as a map with one key:
 *     {'$u32': [1, 2]}   {'$f32': [0.5, 'nan']}   a column
 *     {'$float': 'nan'}  {'$hex': 'c1'}           one number, or bytes put in as they are
 * A mistake in the text aborts. */
#pragma once
#include <jansson.h>

#include "base/array.h"

/* Parses the text; the caller owns the result. */
PRINTF_LIKE(1) json_t *message_json(const char *format, ...);
json_t *message_vjson(const char *format, va_list args);

/* Adds the value to `out`, with no length in front. */
void message_pack_value(buffer *out, const json_t *value);
PRINTF_LIKE(2) void message_pack(buffer *out, const char *format, ...);
/* The same as a frame. */
PRINTF_LIKE(2) void message_frame(buffer *out, const char *format, ...);

/* One message without its length, unpacked by msgpack-c alone. The columns of `controls` come back as
 * {"$u32": [...]} and {"$f32": [...]}. NULL if it is not MessagePack. The caller owns the result. */
json_t *message_unpack(const uint8_t *bytes, size_t size);

/* Follows a path such as "bots.0.move.1". NULL if it leads nowhere. */
json_t *message_at(const json_t *value, const char *path);
/* "" and NaN where there is no such value. */
const char *message_text(const json_t *value, const char *path);
double message_number(const json_t *value, const char *path);
/* The first of the message's `events` with this type, or NULL. */
json_t *message_event(const json_t *message, const char *type);
/* Compact JSON with ' for ", which lasts for the next three calls. */
const char *message_dump(const json_t *value);
