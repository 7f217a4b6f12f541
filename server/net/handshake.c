/* `hello` and `welcome`. They are small, so the loop handles them itself, and a stranger never reaches a
 * worker. */
#include <ctype.h>
#include <sodium.h>
#include <string.h>

#include "base/fields.h"
#include "net/inside.h"
#include "protocol/frame.h"

static void hash_token(const char *token, size_t length, uint8_t hash[32]) {
    crypto_generichash(hash, 32, (const uint8_t *)token, length, NULL, 0);
}

/* Hashes are compared, so that not even the token's length shows in the time taken. */
bool server_token_fits(const server *s, const char *token, size_t length) {
    uint8_t hash[sizeof s->token_hash];
    hash_token(token, length, hash);
    return !s->options.token || sodium_memcmp(hash, s->token_hash, sizeof hash) == 0;
}

static json_int_t limit_in_force(const server_options *options, limit_id id) {
    switch (id) {
    case LIMIT_ID_CONNECTIONS:
        return options->max_connections;
    case LIMIT_ID_MATCHES:
        return options->max_matches;
    case LIMIT_ID_SERVER_BOTS:
        return options->max_bots;
    case LIMIT_ID_SERVER_MEMORY:
        return options->max_memory_bytes;
    case LIMIT_ID_LOAD_PERCENT:
        return llround(100 * options->max_load);
    case LIMIT_ID_HANDSHAKE_SECONDS:
        return (json_int_t)ceil(options->handshake_seconds);
    case LIMIT_ID_IDLE_SECONDS:
        return (json_int_t)ceil(options->idle_seconds);
    default:
        return limit_value(id);
    }
}

static void write_welcome(const server *s, const event_log *warnings, buffer *out) {
    json_t *limits = json_object();
    for (limit_id id = 0; id < LIMIT_COUNT; id++)
        out->failed |=
            json_object_set_new(limits, limit_name(id), json_integer(limit_in_force(&s->options, id))) != 0;
    json_t *welcome = json_pack("{ss si ss s[ssssss] so}", "type", "welcome", "protocol", WIRE_PROTOCOL,
                                "server", "understudy " UNDERSTUDY_VERSION, "features", "columns", "realtime",
                                "brains", "shared_matches", "draining", "3d", "limits", limits);
    if (s->options.levels_dir)
        out->failed |=
            json_array_append_new(json_object_get(welcome, "features"), json_string("level_files")) != 0;
    wire_write_value(out, welcome, warnings, AXES_2D);
    json_decref(welcome);
}

bool handshake_prepare(server *s, fault *err) {
    if (sodium_init() < 0)
        return fail(err, "internal", "libsodium did not start");
    if (s->options.token)
        hash_token(s->options.token, strlen(s->options.token), s->token_hash);
    write_welcome(s, NULL, &s->welcome);
    (void)fail_memory(err);
    wire_write_error(&s->no_memory, err, true, NULL);
    return !s->welcome.failed && !s->no_memory.failed;
}

void handshake_explain_length(const uint8_t *header, fault *err) {
    const char *guess = "";
    if (isupper(header[0]) && isupper(header[1]) && isupper(header[2]))
        guess =
            ", and looks like HTTP: this port is for raw TCP, and the viewer and /ws are on the --http port";
    else if (header[0] == 0x16 && header[1] == 3)
        guess = ", and looks like TLS, which needs a proxy in front of this server";
    else if (header[0] >> 4 == 8 || header[0] == '{')
        guess = ", and looks like a message with no 4-byte length before it";
    else if (!header[2] && !header[3])
        guess = ", and looks little-endian; expected big-endian";
    (void)fail_limit(err, HELLO_BYTES, "the first frame's length is %u bytes%s", frame_length(header), guess);
}

static bool check_token(const server *s, const json_t *token, fault *err) {
    if (server_token_fits(s, json_is_string(token) ? json_string_value(token) : "",
                          json_string_length(token)))
        return true;
    return fail(err, "bad_token", "hello.token is %s; set UNDERSTUDY_TOKEN to the server's token",
                json_string_length(token) ? "wrong" : "missing");
}

static bool read_hello(const server *s, const json_t *hello, const char **name, buffer *typos, fault *err) {
    fields f = fields_begin(hello, err, typos, "hello");
    int64_t protocol = 0;
    fields_require(&f, "protocol");
    if (!fields_integer(&f, "protocol", INT32_MIN, INT32_MAX, &protocol))
        return false;
    if (protocol != WIRE_PROTOCOL)
        return fail(err, "bad_protocol",
                    "hello.protocol is %lld, but this server (understudy %s) speaks protocol %d",
                    (long long)protocol, UNDERSTUDY_VERSION, WIRE_PROTOCOL);
    if (!check_token(s, fields_any(&f, "token"), err))
        return false;
    fields_text(&f, "match", name);
    if (strlen(*name) > LIMIT_NAME_BYTES)
        return fail_limit(err, NAME_BYTES, "hello.match has %zu bytes", strlen(*name));
    return fields_end(&f);
}

static void welcome(connection *c, const buffer *typos) {
    if (!typos->size) {
        connection_send(c, &c->server->welcome);
        return;
    }
    event_log warnings = {0};
    buffer frame = {0};
    for (const char *line = (const char *)typos->data; line && *line;) {
        const char *end = strchr(line, '\n');
        event_warning(&warnings, NO_ENTITY, "set_up", "%.*s", (int)strcspn(line, "\n"), line);
        line = end ? end + 1 : NULL;
    }
    write_welcome(c->server, &warnings, &frame);
    connection_send(c, &frame);
    buffer_free(&frame);
    events_free(&warnings);
}

bool handshake_accept(connection *c, const uint8_t *bytes, size_t size, fault *err) {
    wire_type type = wire_peek(bytes, size, err);
    if (type == WIRE_UNKNOWN)
        return false;
    if (type != WIRE_HELLO)
        return fail(err, "out_of_turn", "the first message's type must be \"hello\", with protocol: %d",
                    WIRE_PROTOCOL);
    json_t *hello = wire_read_value(bytes, size, err);
    const char *name = "";
    buffer typos = {0};
    bool good = hello && read_hello(c->server, hello, &name, &typos, err) && room_join(c, name, err);
    if (good)
        welcome(c, &typos);
    buffer_free(&typos);
    json_decref(hello);
    return good;
}
