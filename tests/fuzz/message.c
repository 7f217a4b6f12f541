/* One message through each of the codec's readers. What they accept must be sound, and a value that was read
 * must come back the same after being written. */
#include <assert.h>

#include "protocol/frame.h"
#include "protocol/wire.h"
#include "tests/support/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_add_vector_seeds(false);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    size_t changed = seed % 2 ? fuzz_mutate_values(bytes, size, most, seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, size, most);
}

static void check_fault(const fault *err) {
    json_t *text = json_string(err->message); /* NULL unless it is UTF-8 */
    assert(err->code && json_string_length(text) > 0);
    json_decref(text);
}

static void read_as_value(const uint8_t *bytes, size_t size) {
    fault err;
    json_t *value = wire_read_value(bytes, size, &err);
    if (!value)
        check_fault(&err);
    if (json_is_object(value)) {
        buffer frame = {0};
        wire_write_value(&frame, value, NULL, AXES_2D);
        json_t *again = wire_read_value(frame.data + FRAME_HEADER_BYTES, frame_length(frame.data), &err);
        assert(json_equal(value, again) || err.code[0] == 'o'); /* a bin at the deepest level becomes a map */
        json_decref(again);
        buffer_free(&frame);
    }
    json_decref(value);
}

static bool is_sound(vec3 v) {
    return fabsf(v.x) <= LIMIT_COORDINATE && fabsf(v.y) <= LIMIT_COORDINATE && fabsf(v.z) <= LIMIT_COORDINATE;
}

static void read_as_snapshot(const uint8_t *bytes, size_t size, axes a) {
    vocabulary words;
    vocabulary_init(&words);
    wire_dialect dialect = {a, &words, 2, {KIND_PLAYER, KIND_DOOR}};
    for (uint32_t i = 0; i < LIMIT_KINDS; i++)
        dialect.alias[i] = i;
    wire_reader *reader = wire_reader_create();
    wire_snapshot header;
    entity_table t = {0};
    game_events events = {0};
    buffer warnings = {0};
    fault err;
    if (wire_read_snapshot(reader, bytes, size, &dialect, &header, &t, &events, &warnings, &err)) {
        for (uint32_t i = 0; i < t.count; i++)
            assert(t.id[i] != NO_ENTITY && t.kind[i] < names_count(&words.kinds) && is_sound(t.pos[i]) &&
                   is_sound(t.vel[i]) && is_sound(t.facing[i]) && is_sound(t.size[i]) && t.size[i].y >= 0 &&
                   t.radius[i] >= 0 && !isinf(entity_stat(&t, STAT_HEALTH, i)));
        for (uint32_t i = 0; i < events.list.count; i++)
            assert(is_sound(events.list.items[i].pos) && isfinite(events.list.items[i].value));
    } else {
        check_fault(&err);
        assert(!events.list.count && names_count(&words.kinds) == KIND_KNOWN_COUNT);
    }
    entities_free(&t);
    array_free(&events.list);
    array_free(&events.ids);
    buffer_free(&events.text);
    buffer_free(&warnings);
    wire_reader_destroy(reader);
    vocabulary_deinit(&words);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fault err;
    if (wire_peek(bytes, size, &err) == WIRE_UNKNOWN)
        check_fault(&err);
    read_as_value(bytes, size);
    read_as_snapshot(bytes, size, AXES_2D);
    read_as_snapshot(bytes, size, axes_3d(true, true));
    return 0;
}
