/* `understudy ping`: shakes hands with a server, and says what is wrong if anything is. */
#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "cli/commands.h"
#include "net/address.h"
#include "protocol/frame.h"
#include "protocol/wire.h"

typedef struct {
    uv_tcp_t socket;
    uv_timer_t timer;
    uv_connect_t connect;
    uv_write_t write;
    buffer hello;
    uint8_t reply[64 << 10];
    size_t reply_size;
    bool connected, finished;
    int status; /* a libuv error, or 0 */
    uint64_t sent_ns, answered_ns;
} exchange;

static void finish(exchange *x, int status) {
    if (x->finished)
        return;
    x->finished = true;
    x->status = status;
    x->answered_ns = uv_hrtime();
    uv_close((uv_handle_t *)&x->socket, NULL);
    uv_close((uv_handle_t *)&x->timer, NULL);
}

static void on_timeout(uv_timer_t *timer) {
    finish(timer->loop->data, UV_ETIMEDOUT);
}

static void on_room_wanted(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    exchange *x = handle->loop->data;
    *space = uv_buf_init((char *)x->reply + x->reply_size, (unsigned)(sizeof x->reply - x->reply_size));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space) {
    (void)space;
    exchange *x = stream->loop->data;
    x->reply_size += size > 0 ? (size_t)size : 0;
    if (size < 0)
        finish(x, (int)size);
    else if (frame_complete(x->reply, x->reply_size))
        finish(x, 0);
    else if (x->reply_size >= FRAME_HEADER_BYTES && frame_length(x->reply) > sizeof x->reply)
        finish(x, UV_EPROTO);
}

static void on_connect(uv_connect_t *request, int status) {
    exchange *x = request->handle->loop->data;
    uv_buf_t bytes = uv_buf_init((char *)x->hello.data, (unsigned)x->hello.size);
    x->connected = status == 0;
    x->sent_ns = uv_hrtime();
    if (status != 0 || (status = uv_write(&x->write, request->handle, &bytes, 1, NULL)) != 0 ||
        (status = uv_read_start(request->handle, on_room_wanted, on_read)) != 0)
        finish(x, status);
}

static void shake_hands(exchange *x, const struct sockaddr_storage *address, double seconds) {
    uv_loop_t loop;
    if ((x->status = uv_loop_init(&loop)) != 0)
        return;
    loop.data = x;
    uv_tcp_init(&loop, &x->socket);
    uv_timer_init(&loop, &x->timer);
    uv_timer_start(&x->timer, on_timeout, (uint64_t)(seconds * 1000), 0);
    int status = uv_tcp_connect(&x->connect, &x->socket, (const struct sockaddr *)address, on_connect);
    if (status != 0)
        finish(x, status);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
}

/* The server's words, kept from steering the terminal. */
static void print_text(FILE *to, const json_t *text) {
    for (const char *at = json_is_string(text) ? json_string_value(text) : ""; *at; at++)
        fputc(*at >= ' ' && *at < 0x7f ? *at : '?', to);
}

static int report(const exchange *x, const char *address) {
    fault err;
    json_t *reply =
        x->status ? NULL : wire_read_value(x->reply + FRAME_HEADER_BYTES, frame_length(x->reply), &err);
    const char *type = json_string_value(json_object_get(reply, "type"));
    bool welcomed = type && strcmp(type, "welcome") == 0;
    if (welcomed) {
        print_text(stdout, json_object_get(reply, "server"));
        printf(" at %s answered in %.2f ms, with protocol %d\n", address,
               (double)(x->answered_ns - x->sent_ns) / 1e6, WIRE_PROTOCOL);
    } else if (type && strcmp(type, "error") == 0) {
        fprintf(stderr, "%s refused the handshake: ", address);
        print_text(stderr, json_object_get(reply, "message"));
        fputc('\n', stderr);
    } else if (!x->connected) {
        fprintf(stderr, "cannot connect to %s: %s%s\n", address, uv_strerror(x->status),
                x->status == UV_ECONNREFUSED ? "; start a server there with `understudy serve`" : "");
    } else {
        fprintf(stderr,
                "%s %s; is it the --listen port of an Understudy server (7411), not the --http one?\n",
                address,
                x->reply_size >= 4 && memcmp(x->reply, "HTTP", 4) == 0 ? "speaks HTTP"
                : x->reply_size                                        ? "answered in another protocol"
                : x->status == UV_ETIMEDOUT ? "took the connection but did not answer"
                                            : "closed the connection without answering");
    }
    json_decref(reply);
    return welcomed ? EXIT_FINE : EXIT_FINDING;
}

int command_ping(int argc, char **argv) {
    const char *address = getenv("UNDERSTUDY_ADDR"), *token = NULL;
    double seconds = 3;
    const option options[] = {
        {"token", "TEXT", "The server's token. Prefer UNDERSTUDY_TOKEN", .text = &token},
        {"timeout", "S", "How long to wait (3)", .number = &seconds, .low = 0.01, .high = 3600},
    };
    int status;
    if (!options_parse(&(command_line){"understudy ping [HOST:PORT]",
                                       "Shakes hands with a server, and says what is wrong if anything is.\n"
                                       "The address is by default UNDERSTUDY_ADDR, or else 127.0.0.1:7411.",
                                       options, COUNT_OF(options), 0, 1},
                       &argc, &argv, &status))
        return status;
    address = argc ? argv[0] : address && *address ? address : "127.0.0.1:7411";

    fault err;
    struct sockaddr_storage resolved;
    if (!address_resolve(address, &resolved, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_USAGE;
    }
    exchange x = {0};
    json_t *hello = json_pack("{ss si ss*}", "type", "hello", "protocol", WIRE_PROTOCOL, "token", token);
    wire_write_value(&x.hello, hello, NULL, AXES_2D);
    json_decref(hello);
    if (x.hello.failed) {
        fprintf(stderr, "the token is not UTF-8 text\n");
        status = EXIT_USAGE;
    } else {
        shake_hands(&x, &resolved, seconds);
        status = report(&x, address);
    }
    buffer_free(&x.hello);
    return status;
}
