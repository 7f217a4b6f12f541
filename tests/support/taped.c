#include "tests/support/taped.h"

#include <assert.h>
#include <string.h>

#include "protocol/frame.h"
#include "tests/support/message.h"

void taped_init(taped *t, const char *levels_dir) {
    *t = (taped){.levels = level_store_create(levels_dir)};
    t->match = match_create(&(match_env){.levels = t->levels});
    recorder_begin(&t->records, NULL, 0);
}

void taped_deinit(taped *t) {
    live_end(&t->watch);
    match_destroy(t->match);
    level_store_destroy(t->levels);
    recorder_free(&t->notes);
    block_packer_free(&t->packer);
    buffer_free(&t->reply);
    buffer_free(&t->records);
    buffer_free(&t->file);
}

void taped_note(taped *t, const match *m, const match_input *input, const uint8_t *reply, size_t size) {
    recorder_note(&t->notes, &t->records, m, input, reply, size);
    if (t->watch)
        live_note(&t->watch, m, input, reply, size);
}

json_t *taped_say(taped *t, input_kind kind, uint32_t seat_number, const char *format, ...) {
    va_list args;
    va_start(args, format);
    json_t *message = message_vjson(format, args);
    va_end(args);
    buffer bytes = {0};
    if (kind != INPUT_LEAVE)
        message_pack_value(&bytes, message);
    match_input input = {kind, seat_number, bytes.data, bytes.size};
    buffer_clear(&t->reply);
    match_consume(t->match, &input, &t->reply);
    taped_note(t, t->match, &input, t->reply.data, t->reply.size);
    json_decref(message);
    buffer_free(&bytes);
    return t->reply.size ? message_unpack(t->reply.data + FRAME_HEADER_BYTES, frame_length(t->reply.data))
                         : NULL;
}

void taped_end_block(taped *t) {
    fault err;
    if (!block_pack(&t->packer, t->blocks++, &t->records, &err))
        abort();
    buffer_append(&t->file, t->packer.bytes.data, t->packer.bytes.size);
    buffer_clear(&t->records);
}

void taped_end(taped *t) {
    recorder_end(&t->records, NULL);
    taped_end_block(t);
}

recording *taped_open(const buffer *file, size_t size, fault *err) {
    FILE *stream = size ? fmemopen(file->data, size, "rb") : tmpfile();
    assert(stream);
    return recording_open_file(stream, "test.urec", err);
}

playback *taped_play(const buffer *file, size_t size, fault *err) {
    recording *source = taped_open(file, size, err);
    return source ? playback_create(source, err) : NULL;
}

view_request seen_request(const char *text) {
    char copy[512], *rest;
    snprintf(copy, sizeof copy, "%s", text);
    int call = name_index(strtok_r(copy, "?", &rest), view_call_names, VIEW_CALL_COUNT);
    assert(call >= 0);
    view_request request = view_request_of((view_call)call);
    fault err;
    for (const char *pair; (pair = strtok_r(NULL, "&", &rest));)
        if (!view_request_set(&request, pair, &err))
            abort();
    return request;
}

static json_t *read_frame(const buffer *body) {
    uint32_t head_size;
    memcpy(&head_size, body->data, 4);
    json_t *head = json_loadb((const char *)body->data + 4, head_size, 0, NULL), *column;
    const uint8_t *at = body->data + 4 + head_size;
    size_t index;
    json_array_foreach(json_object_get(head, "columns"), index, column) {
        json_t *values = json_array();
        for (int i = 0; i < message_number(column, "2"); i++, at += 4) {
            uint32_t whole;
            float real;
            memcpy(&whole, at, 4);
            memcpy(&real, at, 4);
            bool is_real = message_text(column, "1")[0] == 'f';
            json_array_append_new(values, !is_real         ? json_integer(whole)
                                          : isfinite(real) ? json_real(real)
                                                           : json_null());
        }
        /* As "bot_id", because message_at() parts a path at dots. */
        char name[256];
        snprintf(name, sizeof name, "%s", message_text(column, "0"));
        if (strchr(name, '.'))
            *strchr(name, '.') = '_';
        json_object_set_new(head, name, values);
    }
    assert(head_size % 4 == 0 && at == body->data + body->size);
    return head;
}

json_t *seen_in(view_answer *answer) {
    if (answer->status != 200 || answer->body.failed) {
        fprintf(stderr, "the viewer's answer is %d: %.*s\n", answer->status, (int)answer->body.size,
                answer->body.data);
        abort();
    }
    json_t *value = strcmp(answer->type, "application/json") == 0
                        ? json_loadb((const char *)answer->body.data, answer->body.size, 0, NULL)
                        : read_frame(&answer->body);
    assert(value);
    buffer_free(&answer->body);
    return value;
}

json_t *seen_in_replay(playback *p, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    view_request request = seen_request(text);
    for (;;) {
        view_answer answer = {0};
        playback_answer(p, &request, &answer);
        json_t *value = seen_in(&answer);
        if (!json_object_get(value, "pending"))
            return value;
        json_decref(value);
    }
}
