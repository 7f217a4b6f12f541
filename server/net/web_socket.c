/* The WebSocket transport: `/ws` carries the game protocol, one binary message for each frame. The token
 * comes in `hello`, as over TCP, because a page cannot set headers on a WebSocket. */
#include "net/connection.h"
#include "net/web_inside.h"
#include "protocol/frame.h"

typedef struct game_link {
    struct lws *wsi;
    connection *connection;
    buffer sending;
    size_t sent;
    bool ending;
} game_link;

static void flush(void *context) {
    lws_callback_on_writable(((game_link *)context)->wsi);
}

static void pause_link(void *context, bool paused) {
    lws_rx_flow_control(((game_link *)context)->wsi,
                        LWS_RXFLOW_REASON_FLAG_PROCESS_NOW | LWS_RXFLOW_REASON_USER_BOOL |
                            (paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE : LWS_RXFLOW_REASON_APPLIES_ENABLE));
}

static void close_link(void *context, bool gently) {
    game_link *link = context;
    link->ending = true;
    if (gently)
        flush(link);
    else
        lws_set_timeout(link->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static const transport socket_transport = {NULL, flush, pause_link, close_link};

int socket_confirm(web *w, struct lws *wsi, const char *protocol) {
    char path[8];
    verdict v = web_judge_source(w, wsi);
    if (v.status) {
        log_line(server_log(w->server), LOG_LEVEL_WARN, v.why.code, 0, "%s", v.why.message);
        return http_refuse_now(w, wsi, v.status, v.why.message);
    }
    if (w->options.replay || strcasecmp(protocol, "websocket") != 0 ||
        lws_hdr_copy(wsi, path, sizeof path, WSI_TOKEN_GET_URI) < 0 || strcmp(path, "/ws") != 0)
        return http_refuse_now(w, wsi, 404,
                               "The only upgrade is to a WebSocket, at /ws of `understudy serve`.");
    return 0;
}

int socket_opened(web *w, struct lws *wsi, web_client *client) {
    char peer[64] = "a page";
    lws_get_peer_simple(wsi, peer, sizeof peer);
    game_link *link = client->link = calloc(1, sizeof *link);
    if (!link)
        return -1;
    link->wsi = wsi;
    link->connection = connection_open(w->server, &socket_transport, link, peer);
    return link->connection ? 0 : -1;
}

int socket_received(struct lws *wsi, web_client *client, const uint8_t *bytes, size_t size) {
    size_t promised = lws_remaining_packet_payload(wsi);
    connection_piece(client->link->connection, bytes, size, promised,
                     lws_is_final_fragment(wsi) && !promised);
    return 0;
}

int socket_writable(web *w, struct lws *wsi, web_client *client) {
    game_link *link = client->link;
    for (bool first = true;; first = false) {
        if (link->sent == link->sending.size) {
            link->sent = 0;
            if (!connection_take_output(link->connection, &link->sending))
                break;
        }
        if (!first && lws_send_pipe_choked(wsi))
            return lws_callback_on_writable(wsi) < 0;
        /* The library writes its header in front of the message, so that needs a copy with room there. */
        size_t size = frame_length(link->sending.data + link->sent);
        buffer_clear(&w->scratch);
        buffer_extend(&w->scratch, LWS_PRE);
        buffer_append(&w->scratch, link->sending.data + link->sent + FRAME_HEADER_BYTES, size);
        if (w->scratch.failed || lws_write(wsi, w->scratch.data + LWS_PRE, size, LWS_WRITE_BINARY) < 0)
            return -1;
        link->sent += FRAME_HEADER_BYTES + size;
    }
    if (link->ending)
        lws_close_reason(wsi, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    return link->ending ? -1 : 0;
}

void socket_closed(web_client *client) {
    game_link *link = client ? client->link : NULL;
    if (!link)
        return;
    client->link = NULL;
    if (link->connection)
        connection_closed(link->connection);
    buffer_free(&link->sending);
    free(link);
}
