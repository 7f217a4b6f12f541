/* The TCP listener and transport. */
#include "net/inside.h"

enum { BACKLOG = 4096 };

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

typedef struct {
    uv_tcp_t handle;
    uv_os_sock_t socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    connection *connection; /* NULL once the handle is closing */
    buffer sending;
    bool writing, ending, shut, peer_ended, deaf_peer;
} tcp_link;

static uv_stream_t *stream_of(tcp_link *link) {
    return (uv_stream_t *)&link->handle;
}

static void on_closed(uv_handle_t *handle) {
    tcp_link *link = handle->data;
    buffer_free(&link->sending);
    free(link);
}

static void close_now(tcp_link *link) {
    if (!link->connection)
        return;
    connection_closed(link->connection); /* first, so that no worker sends on a closed socket */
    link->connection = NULL;
    uv_close((uv_handle_t *)&link->handle, on_closed);
}

/* libuv's own calls belong to the loop thread, but the socket is non-blocking, and the connection sees to it
 * that libuv has nothing of its own to write meanwhile. The loop meets any error when it writes the rest. */
static size_t try_send(void *link, const uint8_t *bytes, size_t size) {
    ssize_t sent = send(((tcp_link *)link)->socket, (const char *)bytes, size, MSG_NOSIGNAL);
    return sent > 0 ? (size_t)sent : 0;
}

/* Closing a socket with unread input resets it, which can destroy the last replies on their way. So a gentle
 * close ends our side, and waits for the peer to end its own. */
static void on_shutdown(uv_shutdown_t *request, int status) {
    tcp_link *link = request->handle->data;
    link->shut = true;
    if (status != 0 || link->peer_ended)
        close_now(link);
}

static void flush(void *context);

/* After a failed write, what the peer sent before it went may still wait to be read. */
static void on_written(uv_write_t *request, int status) {
    tcp_link *link = request->handle->data;
    link->writing = false;
    link->deaf_peer |= status != 0;
    flush(link);
}

static void flush(void *context) {
    tcp_link *link = context;
    while (link->connection && !link->writing && connection_take_output(link->connection, &link->sending)) {
        uv_buf_t bytes = uv_buf_init((char *)link->sending.data, (unsigned)link->sending.size);
        link->writing =
            !link->deaf_peer && uv_write(&link->write, stream_of(link), &bytes, 1, on_written) == 0;
        link->deaf_peer = !link->writing;
    }
    if (link->connection && link->ending && !link->writing) {
        link->ending = false;
        if (link->deaf_peer || uv_shutdown(&link->shutdown, stream_of(link), on_shutdown) != 0)
            close_now(link);
    }
}

static void close_link(void *context, bool gently) {
    tcp_link *link = context;
    link->ending = gently;
    if (gently)
        flush(link);
    else
        close_now(link);
}

static void on_room_wanted(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    tcp_link *link = handle->data;
    size_t size;
    char *bytes = (char *)connection_room_to_read(link->connection, &size);
    *space = uv_buf_init(bytes, bytes ? (unsigned)size : 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space) {
    (void)space;
    tcp_link *link = stream->data;
    if (size > 0) {
        connection_received(link->connection, (size_t)size);
    } else if ((size == UV_EOF || size == UV_ENOBUFS) && !link->shut) {
        uv_read_stop(stream);
        link->peer_ended = true;
        connection_ended(link->connection);
    } else if (size < 0) {
        close_now(link);
    }
}

static void pause_link(void *context, bool paused) {
    tcp_link *link = context;
    if (paused)
        uv_read_stop(stream_of(link));
    else if (!link->peer_ended)
        uv_read_start(stream_of(link), on_room_wanted, on_read);
}

static const transport tcp_transport = {try_send, flush, pause_link, close_link};

static void on_connection(uv_stream_t *listener, int status);

/* libuv accepts nothing more until the waiting connection is taken, so a lack of memory needs a retry. */
static void on_retry(uv_timer_t *timer) {
    server *s = timer->data;
    if (s->listening)
        on_connection((uv_stream_t *)&s->listener, 0);
}

static void on_connection(uv_stream_t *listener, int status) {
    server *s = listener->data;
    if (status != 0) {
        limit_count(LIMIT_ID_CONNECTIONS);
        log_line(s->log, LOG_LEVEL_ERROR, "accept_failed", 0, "cannot accept a connection: %s",
                 uv_strerror(status));
        return;
    }
    tcp_link *link = calloc(1, sizeof *link);
    if (!link) {
        uv_timer_start(&s->accept_retry, on_retry, 50, 0);
        return;
    }
    uv_tcp_init(&s->loop, &link->handle);
    link->handle.data = link;
    struct sockaddr_storage peer;
    uv_os_fd_t descriptor;
    if (uv_accept(listener, stream_of(link)) == 0 &&
        uv_fileno((uv_handle_t *)&link->handle, &descriptor) == 0) {
        link->socket = (uv_os_sock_t)descriptor;
        uv_tcp_nodelay(&link->handle, 1);
        uv_tcp_keepalive(&link->handle, 1, KEEPALIVE_SECONDS);
        bool named = uv_tcp_getpeername(&link->handle, (struct sockaddr *)&peer, &(int){sizeof peer}) == 0;
        link->connection =
            connection_open(s, &tcp_transport, link, named ? address_describe(&peer).text : "a peer");
    }
    if (link->connection)
        pause_link(link, false);
    else
        uv_close((uv_handle_t *)&link->handle, on_closed);
}

bool tcp_listen(server *s, fault *err) {
    struct sockaddr_storage address;
    if (!address_for_listening("--listen", s->options.listen, s->options.token, &address, err))
        return false;
    uv_tcp_init(&s->loop, &s->listener);
    s->listener.data = s;
    s->listening = true;
    int status = uv_tcp_bind(&s->listener, (struct sockaddr *)&address, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&s->listener, BACKLOG, on_connection);
    if (status == 0)
        status = uv_tcp_getsockname(&s->listener, (struct sockaddr *)&address, &(int){sizeof address});
    if (status != 0)
        return fail(err, "cannot_listen", "cannot listen on %s: %s%s", s->options.listen, uv_strerror(status),
                    status == UV_EADDRINUSE ? "; is a server running already? Pick another port with --listen"
                                            : "");
    s->address = address_describe(&address);
    return true;
}
