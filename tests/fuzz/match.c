/* A whole match, as a script (tests/support/script.h). Each message must get one well-formed reply, and every
 * controller must be one that a gamepad could give. */
#include <assert.h>
#include <stdio.h>

#include "protocol/frame.h"
#include "protocol/unpack.h"
#include "tests/support/fuzz.h"
#include "tests/support/script.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_add_vector_seeds(true);
    buffer script = {0};
    for (int i = 0; getenv("FUZZ_SEED_FOLDER") && script_sample(i, &script); i++, buffer_clear(&script))
        fuzz_add_seed(script.data, script.size);
    buffer_free(&script);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    size_t changed = seed % 4 ? fuzz_mutate_values(bytes, size, most, seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, size, most);
}

static void check_stick(const msgpack_object *o) {
    for (uint32_t i = 0; o->type == MSGPACK_OBJECT_ARRAY && i < o->via.array.size; i++)
        assert(fabs(o->via.array.ptr[i].via.f64) <= 1.001);
    for (uint32_t at = 0; o->type == MSGPACK_OBJECT_BIN && at < o->via.bin.size; at += 4) {
        float value;
        memcpy(&value, o->via.bin.ptr + at, 4);
        assert(fabsf(value) <= 1.001f);
    }
}

/* No NaN, and no text that a strict decoder would refuse. */
static void check_values(const uint8_t *bytes, size_t size) {
    fault err;
    json_t *value = wire_read_value(bytes, size, &err);
    if (!value)
        fprintf(stderr, "%s\n", err.message);
    assert(value);
    json_decref(value);
}

static bool check_reply(void *memory, const match_input *input, const buffer *reply) {
    assert(!reply->failed && (reply->size || input->kind != INPUT_MESSAGE));
    if (!reply->size)
        return true;
    assert(frame_complete(reply->data, reply->size) == reply->size);
    msgpack_object root;
    fault err;
    bool good =
        unpack(memory, reply->data + FRAME_HEADER_BYTES, reply->size - FRAME_HEADER_BYTES, &root, &err);
    assert(good);
    const msgpack_object *bots = object_get(&root, "bots");
    if (!bots || object_get(&root, "events")->via.array.size)
        check_values(reply->data + FRAME_HEADER_BYTES, reply->size - FRAME_HEADER_BYTES);
    bool rows = bots && bots->type == MSGPACK_OBJECT_ARRAY;
    for (uint32_t i = 0; bots && i < (rows ? bots->via.array.size : 1); i++) {
        check_stick(object_get(rows ? &bots->via.array.ptr[i] : bots, "move"));
        check_stick(object_get(rows ? &bots->via.array.ptr[i] : bots, "aim"));
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    unpacker memory = {0};
    script_play(bytes, size, check_reply, &memory);
    unpacker_free(&memory);
    return 0;
}
