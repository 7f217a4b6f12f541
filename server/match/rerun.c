/* A rerun reads nothing but the recording. Where the first run depended on something outside it (a level
 * file, the shipped brains, room on the server), the recording stands in for that. */
#include "match/rerun.h"

#include <inttypes.h>

#include "match/recorder.h"
#include "match/stored_controls.h"
#include "protocol/frame.h"

/* Takes over `message`, and gives it as an input that lasts until the next call. */
static bool make_input(rerun *r, json_t *message, match_input *input, fault *err) {
    buffer_clear(&r->world);
    wire_write_value(&r->world, message, NULL, AXES_2D);
    json_decref(message);
    if (r->world.failed)
        return fail_memory(err);
    input->bytes = r->world.data + FRAME_HEADER_BYTES;
    input->size = r->world.size - FRAME_HEADER_BYTES;
    return true;
}

/* Puts the recorded texts in the place of this build's shipped brains, if they are not the same. */
static bool restore_brains(rerun *r, fault *err) {
    json_t *recorded = json_object_get(recording_header(r->source), "brains"),
           *shipped = recorder_shipped_brains();
    bool same = !json_is_object(recorded) || json_equal(recorded, shipped);
    json_decref(shipped);
    if (same)
        return true;
    match_input input = {INPUT_BRAINS};
    if (!make_input(r, json_pack("{ss sO}", "type", "brains", "files", recorded), &input, err))
        return false;
    match_consume(r->match, &input, &r->reply);
    return true;
}

bool rerun_init(rerun *r, recording *source, const match_env *env, fault *err) {
    *r = (rerun){.source = source, .match = match_create(env)};
    return r->match ? restore_brains(r, err) : fail_memory(err);
}

void rerun_deinit(rerun *r) {
    match_destroy(r->match);
    buffer_free(&r->reply);
    buffer_free(&r->world);
    *r = (rerun){0};
}

static bool says(record_bytes message, const char *key, const char *word) {
    msgpack_object found;
    fault ignored;
    return message.data && unpack_peek(message.data, message.size, key, &found, &ignored) &&
           object_is(&found, word);
}

static bool was_refused_by_the_server(const recording_step *step) {
    return !step->tick.data && says(step->reply, "type", "error") &&
           (says(step->reply, "code", "server_full") || says(step->reply, "code", "out_of_memory"));
}

/* If the input is a world that names a level file, gives it the level that was read from that file. */
static bool supply_level(rerun *r, recording_step *step, bool *named_file, fault *err) {
    if (step->tick.data || wire_peek(step->input.bytes, step->input.size, err) != WIRE_WORLD)
        return true;
    json_t *world = wire_read_value(step->input.bytes, step->input.size, err);
    *named_file = json_is_string(json_object_get(json_object_get(world, "level"), "file"));
    if (!*named_file || !step->level.data) {
        json_decref(world);
        return true;
    }
    if (json_object_set_new(world, "level", wire_read_value(step->level.data, step->level.size, err)) == 0)
        return make_input(r, world, &step->input, err);
    json_decref(world);
    return recording_damaged(r->source, "its level cannot be read", err);
}

static bool describe_controls(const msgpack_object *recorded, const msgpack_object *now, fault *err) {
    uint32_t count = stored_control_count(recorded);
    for (uint32_t i = 0; i < count && count == stored_control_count(now); i++) {
        stored_control a = stored_control_at(recorded, i), b = stored_control_at(now, i);
        if (a.id != b.id)
            fault_set(err, "", ", bot %u: bot %u is now in its place", a.id, b.id);
        else if (a.move[0] != b.move[0] || a.move[1] != b.move[1])
            fault_set(err, "", ", bot %u: move was [%.9g, %.9g] and is now [%.9g, %.9g]", a.id, a.move[0],
                      a.move[1], b.move[0], b.move[1]);
        else if (a.aim[0] != b.aim[0] || a.aim[1] != b.aim[1] || a.aim[2] != b.aim[2])
            fault_set(err, "", ", bot %u: aim was [%.9g, %.9g, %.9g] and is now [%.9g, %.9g, %.9g]", a.id,
                      a.aim[0], a.aim[1], a.aim[2], b.aim[0], b.aim[1], b.aim[2]);
        else if (a.buttons != b.buttons)
            fault_set(err, "", ", bot %u: buttons was %u and is now %u", a.id, a.buttons, b.buttons);
        else
            continue;
        return true;
    }
    return false;
}

static void describe_values(const char *what, const json_t *recorded, const json_t *now, fault *err) {
    const size_t style = JSON_ENCODE_ANY | JSON_REAL_PRECISION(9);
    char *before = json_dumps(recorded, style), *after = json_dumps(now, style);
    fault_set(err, "", ": %s was %.400s and is now %.400s", what, before ? before : "absent",
              after ? after : "absent");
    free(before);
    free(after);
    const json_t *id = json_object_get(recorded ? recorded : now, "bot");
    if (json_is_integer(id))
        fault_prefix(err, ", bot %" JSON_INTEGER_FORMAT, json_integer_value(id));
}

static void describe_rest(record_bytes recorded, record_bytes now, fault *err) {
    json_t *before = wire_read_value(recorded.data, recorded.size, err),
           *after = wire_read_value(now.data, now.size, err);
    const json_t *was = json_object_get(before, "events"), *is = json_object_get(after, "events");
    size_t i = 0;
    while (json_equal(json_array_get(was, i), json_array_get(is, i)))
        i++;
    if (json_equal(json_object_get(before, "type"), json_object_get(after, "type")) &&
        (i < json_array_size(was) || i < json_array_size(is)))
        describe_values("an event", json_array_get(was, i), json_array_get(is, i), err);
    else
        describe_values("the reply", before, after, err);
    json_decref(before);
    json_decref(after);
}

static void describe_difference(const rerun *r, const recording_step *step, record_bytes now, fault *err) {
    unpacker memory[2] = {0};
    msgpack_object before, after, found;
    if (!unpack(&memory[0], step->reply.data, step->reply.size, &before, err) ||
        !unpack(&memory[1], now.data, now.size, &after, err) || !describe_controls(&before, &after, err))
        describe_rest(step->reply, now, err);
    unpacker_free(&memory[0]);
    unpacker_free(&memory[1]);
    fault ignored;
    int64_t tick;
    if (unpack_peek(step->input.bytes, step->input.size, "tick", &found, &ignored) &&
        object_integer(&found, &tick))
        fault_prefix(err, "tick %" PRId64, tick);
    else
        fault_prefix(err, "input %" PRIu64, r->steps);
    err->code = "differs";
}

rerun_result rerun_step(rerun *r, fault *err) {
    recording_step step;
    read_result read = recording_read(r->source, &r->place, &step, err);
    if (read != READ_STEP)
        return read == READ_END ? RERUN_END : RERUN_FAILED;
    r->steps++;
    if (was_refused_by_the_server(&step))
        return RERUN_SAME;
    bool named_file = false;
    if (!supply_level(r, &step, &named_file, err))
        return RERUN_FAILED;
    buffer_clear(&r->reply);
    match_consume(r->match, &step.input, &r->reply);
    if (r->reply.failed) {
        (void)fail_memory(err);
        return RERUN_FAILED;
    }
    record_bytes now = {0};
    if (r->reply.size)
        now = (record_bytes){r->reply.data + FRAME_HEADER_BYTES, r->reply.size - FRAME_HEADER_BYTES};
    /* Warnings and errors about a level file speak of that file, which a rerun does not have. */
    if (named_file
            ? says(now, "type", step.level.data ? "ready" : "error")
            : now.size == step.reply.size && (!now.size || memcmp(now.data, step.reply.data, now.size) == 0))
        return RERUN_SAME;
    describe_difference(r, &step, now, err);
    return RERUN_DIFFERENT;
}
