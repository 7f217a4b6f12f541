/* The cells of a Tiled layer in each encoding: a JSON list, comma-separated text, or base64 that is plain or
 * compressed with zlib, gzip or Zstandard. Nothing is ever unpacked beyond the size that the layer declares.
 */
#include <sodium.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "level/tiled.h"

/* Each gives how many bytes there are, which is `size` + 1 for any more than fit, or -1 for damaged data. */
static int64_t unpack_zlib(const buffer *in, void *out, size_t size) {
    enum { EITHER_HEADER = 32 };
    z_stream z = {.next_in = in->data, .avail_in = (uInt)in->size, .next_out = out, .avail_out = (uInt)size};
    if (inflateInit2(&z, MAX_WBITS + EITHER_HEADER) != Z_OK)
        return -1;
    int result = inflate(&z, Z_FINISH);
    inflateEnd(&z);
    if (result == Z_STREAM_END)
        return (int64_t)z.total_out;
    return result == Z_BUF_ERROR && z.avail_out == 0 && z.avail_in > 0 ? (int64_t)size + 1 : -1;
}

static int64_t unpack_zstd(const buffer *in, void *out, size_t size) {
    size_t result = ZSTD_decompress(out, size, in->data, in->size);
    if (!ZSTD_isError(result))
        return (int64_t)result;
    return ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall ? (int64_t)size + 1 : -1;
}

static int64_t unpack_plain(const buffer *in, void *out, size_t size) {
    if (in->size == size)
        memcpy(out, in->data, size);
    return (int64_t)in->size;
}

static bool read_base64(tiled_reader *r, const char *text, const char *compression, uint32_t *cells,
                        size_t count) {
    bool zlib = strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0;
    if (*compression && !zlib && strcmp(compression, "zstd") != 0)
        return source_fail(r->source, "the compression is \"%.32s\"; expected zlib, gzip or zstd",
                           compression);
    size_t length = strlen(text), size = count * sizeof *cells;
    buffer_clear(&r->bytes);
    if (!buffer_extend(&r->bytes, length + 1))
        return source_fail_memory(r->source);
    if (sodium_base642bin(r->bytes.data, length, text, length, " \t\r\n=", &r->bytes.size, NULL,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        return source_fail(r->source, "the data is not valid base64");
    int64_t found = (zlib ? unpack_zlib : *compression ? unpack_zstd : unpack_plain)(&r->bytes, cells, size);
    if (found < 0)
        return source_fail(r->source, "the data is damaged, or is not compressed with %s", compression);
    if ((size_t)found != size)
        return doc_fail_count(r->source, (size_t)found > size ? count + 1 : (size_t)found / sizeof *cells,
                              count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)&cells[i];
        cells[i] = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    }
    return true;
}

bool tiled_decode(tiled_reader *r, const json_t *layer_node, const json_t *data, uint32_t *cells,
                  size_t count) {
    const char *encoding = doc_text(layer_node, "encoding"), *text = json_string_value(data);
    if (text && strcmp(encoding, "base64") == 0)
        return read_base64(r, text, doc_text(layer_node, "compression"), cells, count);
    if (text && *encoding && strcmp(encoding, "csv") != 0)
        return source_fail(r->source, "the encoding is \"%.32s\"; expected csv or base64", encoding);
    return doc_read_cells(r->source, data, cells, count);
}
