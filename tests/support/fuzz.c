#include "tests/support/fuzz.h"

#include <stdio.h>

#include "base/rng.h"
#include "base/sys.h"
#include "protocol/pack.h"
#include "tests/support/message.h"

void fuzz_add_seed(const void *bytes, size_t size) {
    static int count;
    const char *folder = getenv("FUZZ_SEED_FOLDER");
    if (!folder)
        return;
    char path[1024];
    fault err;
    snprintf(path, sizeof path, "%s/made-%d", folder, count++);
    if (!file_write(path, bytes, size, &err))
        abort();
}

void fuzz_add_vector_seeds(bool whole) {
    json_t *exchanges = json_load_file("protocol/vectors/exchanges.json", 0, NULL), *exchange, *step;
    size_t i, j;
    buffer seed = {0};
    json_array_foreach(exchanges, i, exchange) {
        json_t *steps = json_object_get(exchange, "steps");
        json_array_foreach(steps, j, step) {
            message_pack_value(&seed, json_object_get(step, "value"));
            if (whole && j + 1 < json_array_size(steps))
                continue;
            fuzz_add_seed(seed.data, seed.size);
            buffer_clear(&seed);
        }
    }
    buffer_free(&seed);
    json_decref(exchanges);
}

/* One value's own bytes, without those of its items. */
typedef struct {
    size_t size, items;
} token;

static token read_token(const uint8_t *bytes, size_t size) {
    /* For 0xc0 to 0xdf: the bytes that follow, and how many of them are a length. */
    static const uint8_t fixed[32] = {0, 0, 0, 0, 1, 2, 4, 2, 3,  5, 4, 8, 1, 2, 4, 8,
                                      1, 2, 4, 8, 2, 3, 5, 9, 17, 1, 2, 4, 2, 4, 2, 4};
    static const uint8_t counted[32] = {[4] = 1, 2, 4, 1, 2, 4, [25] = 1, 2, 4, 2, 4, 2, 4};
    uint8_t first = bytes[0];
    if (first < 0x80 || first >= 0xe0)
        return (token){1, 0};
    if (first < 0xc0)
        return first < 0x90   ? (token){1, 2 * (first & 15u)}
               : first < 0xa0 ? (token){1, first & 15u}
                              : (token){1 + (first & 31u), 0};
    size_t head = 1u + fixed[first - 0xc0], length = 0;
    for (size_t i = 1; i <= counted[first - 0xc0] && head <= size; i++)
        length = length << 8 | bytes[i];
    return first >= 0xde   ? (token){head, 2 * length}
           : first >= 0xdc ? (token){head, length}
                           : (token){head + length, 0};
}

size_t fuzz_value_size(const uint8_t *bytes, size_t size) {
    size_t at = 0;
    for (size_t left = 1; left && at < size;) {
        token t = read_token(bytes + at, size - at);
        at += t.size;
        left += t.items - 1;
    }
    return at < size ? at : size;
}

static size_t random_start(const uint8_t *bytes, size_t size, rng *random) {
    size_t chosen = 0;
    uint32_t seen = 0;
    for (size_t at = 0; at < size; at += read_token(bytes + at, size - at).size)
        chosen = rng_below(random, ++seen) == 0 ? at : chosen;
    return chosen;
}

static void pack_odd_number(buffer *out, rng *random) {
    static const double odd[] = {0,     -0.0, 1,     -1,   0.5,        2,          3,    1e-45,
                                 1e-30, 1e-6, 0.001, 0.01, 255,        256,        1000, 1e5,
                                 1e7,   1e9,  -1e9,  1e30, 4294967294, 4294967295, 9e18, -9e18};
    double number = odd[rng_below(random, COUNT_OF(odd))];
    pack_double(out, rng_below(random, 4) ? number : rng_below(random, 400) - 100.0);
}

size_t fuzz_mutate_values(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    if (!size)
        return 0;
    rng random = rng_stream(seed, 0);
    size_t at = 0, other = random_start(bytes, size, &random);
    bool wants_number = rng_below(&random, 3) > 0;
    for (int tries = 0; tries < 8; tries++) {
        at = random_start(bytes, size, &random);
        if (!wants_number || bytes[at] < 0x80 || (bytes[at] >= 0xca && bytes[at] <= 0xd3))
            break;
    }
    size_t end = at + fuzz_value_size(bytes + at, size - at);
    buffer out = {0};
    buffer_append(&out, bytes, at);
    if (wants_number) {
        pack_odd_number(&out, &random);
    } else if (bytes[at] > 0x90 && bytes[at] < 0x9f &&
               at + 1 < size) { /* a list gains a copy of its first item */
        pack_array(&out, (bytes[at] & 15u) + 1);
        buffer_append(&out, bytes + at + 1, fuzz_value_size(bytes + at + 1, size - at - 1));
        end = at + 1;
    } else if (rng_below(&random, 4) == 0) {
        pack_nil(&out);
    } else {
        buffer_append(&out, bytes + other, fuzz_value_size(bytes + other, size - other));
    }
    buffer_append(&out, bytes + end, size - end);
    size = out.size <= most ? out.size : 0;
    memcpy(bytes, out.data, size);
    buffer_free(&out);
    return size;
}
