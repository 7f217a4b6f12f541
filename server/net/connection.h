/* One game's connection, whatever carries it. A transport (TCP, WebSocket) moves bytes; the connection does
 * the rest: framing, the handshake, limits and the queues to and from its match. Everything here happens on
 * the loop thread, except `try_send`. No call below calls back into the transport, except `pause`. */
#pragma once
#include "net/server.h"

typedef struct connection connection;

/* A peer that has vanished is found by TCP's own probes, which a game that is only paused still answers. */
enum { KEEPALIVE_SECONDS = 60 };

/* `link` is the transport's own state. */
typedef struct {
    /* May be NULL. On a worker, while no output is waiting: sends what it can of whole frames without
     * blocking, and returns how much. It saves waking the loop. Never called after connection_closed(). */
    size_t (*try_send)(void *link, const uint8_t *bytes, size_t size);
    /* Output is waiting: call connection_take_output() now, or when the peer can take more. */
    void (*flush)(void *link);
    /* Stops or resumes reading. */
    void (*pause)(void *link, bool paused);
    /* Ends the link, and calls connection_closed() now or later. With `gently` it first sends all the output;
     * if that takes too long, a second call comes without. */
    void (*close)(void *link, bool gently);
} transport;

/* `peer` is for the log. NULL when memory runs out. */
connection *connection_open(server *s, const transport *how, void *link, const char *peer);

/* A stream of frames: ask for room (NULL when memory runs out), read into it, and say how much came. */
uint8_t *connection_room_to_read(connection *c, size_t *size);
void connection_received(connection *c, size_t size);
/* Or, for a transport with frames of its own: the next piece of a message that has no length. At least
 * `promised` more bytes of it will follow. */
void connection_piece(connection *c, const uint8_t *bytes, size_t size, size_t promised, bool last);

/* Replaces `out` with the waiting frames, lengths included; false if there are none. Once they are written,
 * call again, until it is false. With no `try_send`, they are always whole frames. */
bool connection_take_output(connection *c, buffer *out);

/* The peer will send no more. What it sent is answered, and then `close` is called. */
void connection_ended(connection *c);
/* The link has gone, and the transport must not use `c` again. What the peer sent is still consumed. */
void connection_closed(connection *c);
