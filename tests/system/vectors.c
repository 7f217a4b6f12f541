/* protocol/vectors, against the real server. */
#include "protocol/frame.h"
#include "tests/support/daemon.h"
#include "tests/support/test.h"

static bool matches(const json_t *pattern, const json_t *value) {
    const char *key, *part = json_string_value(json_object_get(pattern, "$has"));
    json_t *item;
    size_t index;
    bool good = true;
    if (part)
        return json_is_string(value) && strstr(json_string_value(value), part);
    if (json_object_get(pattern, "$from"))
        return message_number(value, "") >= message_number(pattern, "$from") &&
               message_number(value, "") <= message_number(pattern, "$to");
    if (json_is_number(pattern))
        return message_number(value, "") == json_number_value(pattern);
    json_object_foreach((json_t *)pattern, key, item) good &= matches(item, json_object_get(value, key));
    json_array_foreach(pattern, index, item) good &= matches(item, json_array_get(value, index));
    if (json_is_object(pattern) || json_is_array(pattern))
        return good && value && json_typeof(value) == json_typeof(pattern) &&
               json_array_size(value) == json_array_size(pattern);
    return json_equal(pattern, value);
}

/* Gives the vector's frame, after checking that it says what its `value` does. */
static buffer checked_frame(const json_t *vector) {
    buffer frame = {0}, repacked = {0};
    json_t *raw = json_pack("{sO}", "$hex", json_object_get(vector, "hex"));
    message_pack_value(&frame, raw);
    message_pack_value(&repacked, json_object_get(vector, "value"));
    ck_assert_uint_eq(frame_complete(frame.data, frame.size), frame.size);
    json_t *seen = message_unpack(frame.data + 4, frame.size - 4),
           *meant = message_unpack(repacked.data, repacked.size);
    ck_assert_msg(json_equal(seen, meant), "the hex holds %s", message_dump(seen));
    json_decref(raw);
    json_decref(seen);
    json_decref(meant);
    buffer_free(&repacked);
    return frame;
}

TEST(each_reply_vector_holds_its_value) {
    json_t *vectors = json_load_file("protocol/vectors/replies.json", 0, NULL), *vector;
    ck_assert_uint_gt(json_array_size(vectors), 0);
    size_t index;
    json_array_foreach(vectors, index, vector) {
        buffer frame = checked_frame(vector);
        buffer_free(&frame);
    }
    json_decref(vectors);
}

TEST(the_server_plays_each_exchange) {
    json_t *exchanges = json_load_file("protocol/vectors/exchanges.json", 0, NULL), *exchange, *step;
    ck_assert_uint_gt(json_array_size(exchanges), 0);
    daemon_process d = daemon_start("--workers 2");
    size_t i, j;
    json_array_foreach(exchanges, i, exchange) {
        peer *p = peer_connect(d.address);
        json_array_foreach(json_object_get(exchange, "steps"), j, step) {
            buffer frame = checked_frame(step);
            peer_send_bytes(p, frame.data, frame.size);
            ck_assert_msg(matches(json_object_get(step, "reply"), peer_receive(p)), "%s, step %zu: got %s",
                          message_text(exchange, "name"), j, message_dump(p->reply));
            buffer_free(&frame);
        }
        ck_assert(!json_is_true(json_object_get(p->reply, "fatal")) || !peer_receive(p));
        peer_close(p);
    }
    json_decref(exchanges);
    daemon_stop(&d);
}
