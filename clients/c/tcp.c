/* The TCP transport. Each connection has a libuv loop of its own, which runs only inside these calls. */
#include <signal.h>
#include <uv.h>

#include "client.h"

typedef struct tcp_link {
    client_tcp *owner;
    uv_loop_t loop;
    uv_getaddrinfo_t lookup;
    struct addrinfo *addresses, *untried;
    uv_connect_t connecting;
    uv_tcp_t socket;
    uv_timer_t timer;
    uv_write_t writing;
    bool looking_up, has_socket, connected, timed_out, closing;
    buffer queued, in_flight;
    uv_buf_t room; /* the reader's, while it waits */
    size_t got;
    const char *lost;
} tcp_link;

static void lose(tcp_link *link, int status) {
    if (!link->lost)
        link->lost = status == UV_EOF ? "the server closed the connection" : uv_strerror(status);
}

static void flush(tcp_link *link);

static void on_written(uv_write_t *request, int status) {
    tcp_link *link = request->handle->loop->data;
    buffer_clear(&link->in_flight);
    if (status == 0) /* otherwise reading finds out, after any last words from the server */
        flush(link);
}

static void flush(tcp_link *link) {
    if (!link->connected || link->closing || link->in_flight.size || !link->queued.size)
        return;
    buffer emptied = link->in_flight;
    link->in_flight = link->queued;
    link->queued = emptied;
    uv_buf_t bytes = uv_buf_init((char *)link->in_flight.data, (unsigned)link->in_flight.size);
    int status = uv_write(&link->writing, (uv_stream_t *)&link->socket, &bytes, 1, on_written);
    if (status)
        lose(link, status);
}

static void give_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room) {
    (void)suggested;
    const tcp_link *link = handle->loop->data;
    *room = uv_buf_init(link->room.base + link->got, (unsigned)(link->room.len - link->got));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room) {
    (void)room;
    tcp_link *link = stream->loop->data;
    if (size >= 0)
        link->got += (size_t)size;
    else if (size != UV_ENOBUFS) /* the room is full, and the rest can wait */
        lose(link, (int)size);
}

static void try_next_address(uv_handle_t *socket);

static void on_connected(uv_connect_t *request, int status) {
    tcp_link *link = request->handle->loop->data;
    if (link->closing)
        return;
    if (status && link->untried) {
        link->has_socket = false;
        uv_close((uv_handle_t *)&link->socket, try_next_address);
        return;
    }
    if (status || (status = uv_read_start((uv_stream_t *)&link->socket, give_room, on_read))) {
        lose(link, status);
        return;
    }
    uv_tcp_nodelay(&link->socket, 1);
    link->connected = true;
    flush(link);
}

static void try_next_address(uv_handle_t *socket) {
    tcp_link *link = socket->loop->data;
    if (link->closing)
        return;
    const struct sockaddr *address = link->untried->ai_addr;
    link->untried = link->untried->ai_next;
    link->has_socket = uv_tcp_init(&link->loop, &link->socket) == 0;
    int status = uv_tcp_connect(&link->connecting, &link->socket, address, on_connected);
    link->connecting.handle = (uv_stream_t *)&link->socket;
    if (status)
        on_connected(&link->connecting, status);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
    tcp_link *link = request->loop->data;
    link->looking_up = false;
    link->addresses = link->untried = addresses;
    if (status)
        lose(link, status);
    else
        try_next_address((uv_handle_t *)&link->timer);
}

static void look_up(tcp_link *link, const char *address) {
    char host[256];
    const char *colon = strrchr(address, ':');
    size_t length = colon ? (size_t)(colon - address) : 0, bracket = length > 2 && address[0] == '[';
    if (!length || length >= sizeof host || !colon[1]) {
        link->lost = "expected HOST:PORT";
        return;
    }
    memcpy(host, address + bracket, length - 2 * bracket);
    host[length - 2 * bracket] = '\0';
    /* A numeric address resolves at once, and spares the game libuv's pool of threads. */
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (uv_getaddrinfo(&link->loop, &link->lookup, NULL, host, colon + 1, &hints) == 0) {
        on_resolved(&link->lookup, 0, link->lookup.addrinfo);
        return;
    }
    hints.ai_flags = AI_NUMERICSERV;
    int status = uv_getaddrinfo(&link->loop, &link->lookup, on_resolved, host, colon + 1, &hints);
    link->looking_up = !status;
    if (status)
        lose(link, status);
}

static void *tcp_open(void *context) {
    client_tcp *tcp = context;
    tcp_link *link = tcp->parked;
    tcp->parked = NULL;
    if (link)
        return link;
#ifdef __linux__
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        signal(SIGPIPE, SIG_IGN);
#endif
    link = calloc(1, sizeof *link);
    if (!link || uv_loop_init(&link->loop)) {
        free(link);
        return NULL;
    }
    link->loop.data = link;
    uv_timer_init(&link->loop, &link->timer);
    link->owner = tcp;
    look_up(link, tcp->address);
    return link;
}

static void tcp_write(void *connection, const void *bytes, size_t size) {
    tcp_link *link = connection;
    uv_buf_t all = uv_buf_init((char *)bytes, (unsigned)size);
    bool idle = link->connected && !link->in_flight.size && !link->queued.size;
    int written = idle ? uv_try_write((uv_stream_t *)&link->socket, &all, 1) : 0;
    size_t done = written > 0 ? (size_t)written : 0;
    buffer_append(&link->queued, (const char *)bytes + done, size - done);
    if (link->queued.failed)
        lose(link, UV_ENOMEM);
    else
        flush(link);
}

static void on_timeout(uv_timer_t *timer) {
    ((tcp_link *)timer->loop->data)->timed_out = true;
    uv_stop(timer->loop);
}

static ptrdiff_t tcp_read(void *connection, void *bytes, size_t size, double seconds, const char **why) {
    tcp_link *link = connection;
    link->room = uv_buf_init(bytes, (unsigned)size);
    link->got = 0;
    link->timed_out = false;
    if (seconds > 0) {
        uv_update_time(&link->loop);
        uv_timer_start(&link->timer, on_timeout, (uint64_t)(seconds * 1000), 0);
        while (!link->got && !link->lost && !link->timed_out)
            uv_run(&link->loop, UV_RUN_ONCE);
        uv_timer_stop(&link->timer);
    } else if (!link->lost) {
        uv_run(&link->loop, UV_RUN_NOWAIT);
    }
    *why = link->lost;
    return link->got || !link->lost ? (ptrdiff_t)link->got : -1;
}

static void destroy_link(tcp_link *link) {
    link->closing = true;
    if (link->looking_up)
        uv_cancel((uv_req_t *)&link->lookup);
    if (link->has_socket)
        uv_close((uv_handle_t *)&link->socket, NULL);
    uv_close((uv_handle_t *)&link->timer, NULL);
    uv_run(&link->loop, UV_RUN_DEFAULT);
    uv_loop_close(&link->loop);
    uv_freeaddrinfo(link->addresses);
    buffer_free(&link->queued);
    buffer_free(&link->in_flight);
    free(link);
}

/* A look-up that has begun cannot be stopped, and waiting for it would hold up a frame. The next connection
 * takes it over. */
static void tcp_close(void *connection) {
    tcp_link *link = connection;
    if (link->looking_up && !link->lost && !link->owner->parked) {
        buffer_clear(&link->queued);
        link->owner->parked = link;
    } else {
        destroy_link(link);
    }
}

understudy_transport client_tcp_transport(client_tcp *tcp) {
    return (understudy_transport){tcp_open, tcp_write, tcp_read, tcp_close, tcp};
}

void client_tcp_free(client_tcp *tcp) {
    if (tcp->parked)
        destroy_link(tcp->parked);
    free(tcp->address);
}
