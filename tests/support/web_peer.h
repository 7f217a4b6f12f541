/* A raw connection to the daemon's HTTP port: requests, and the game protocol over WebSocket. */
#pragma once
#include "tests/support/daemon.h"

#define UPGRADE \
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " \
    "AAAAAAAAAAAAAAAAAAAAAA==\r\n"
#define LOCAL "Host: localhost:7412\r\n"

extern char web_head[4096];

void web_send_request(peer *p, const char *path, const char *headers);
/* The status, or 0 if closed. Leaves the answer's headers in `web_head`, and its body, with a NUL, in
 * `p->frame`. */
int web_ask(peer *p, const char *path, const char *headers);

/* Opens /ws, says `hello` and takes the answer. */
peer *socket_connect(const daemon_process *d, const char *token);
/* A WebSocket frame, masked with zeros. `first` holds its final bit and its opcode. */
void socket_add_fragment(buffer *out, uint8_t first, const uint8_t *bytes, size_t size);
/* Sends a message in two fragments. */
PRINTF_LIKE(2) void socket_send(peer *p, const char *format, ...);
/* As peer_receive_frame(), with a length put before the message. */
bool socket_receive_frame(peer *p);
/* NULL once the server has closed it. */
json_t *socket_receive(peer *p);
