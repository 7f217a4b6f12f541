#include "tests/support/web_peer.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "protocol/frame.h"

static void must(bool good) {
    if (good)
        return;
    fputs("the server closed or refused a connection to its HTTP port\n", stderr);
    abort();
}

static bool receive(peer *p, void *bytes, size_t size) {
    return !size || recv(p->socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

void web_send_request(peer *p, const char *path, const char *headers) {
    buffer text = {0};
    buffer_printf(&text, "GET %s HTTP/1.1\r\n%s\r\n", path, headers);
    must(peer_send_bytes(p, text.data, text.size));
    buffer_free(&text);
}

char web_head[4096];

int web_ask(peer *p, const char *path, const char *headers) {
    web_send_request(p, path, headers);
    memset(web_head, 0, sizeof web_head);
    for (size_t size = 0; !strstr(web_head, "\r\n\r\n"); size++)
        if (size + 1 == sizeof web_head || !receive(p, web_head + size, 1))
            return 0;
    const char *length = strcasestr(web_head, "Content-Length:");
    size_t size = length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    buffer_clear(&p->frame);
    must(receive(p, buffer_extend(&p->frame, size + 1), size));
    p->frame.data[p->frame.size = size] = '\0';
    return (int)strtol(web_head + strlen("HTTP/1.1 "), NULL, 10);
}

void socket_add_fragment(buffer *out, uint8_t first, const uint8_t *bytes, size_t size) {
    buffer_append(out, (uint8_t[]){first, 0x80 | (size < 126 ? size : 127)}, 2);
    for (int shift = 56; size >= 126 && shift >= 0; shift -= 8)
        buffer_append(out, &(uint8_t){(uint8_t)(size >> shift)}, 1);
    buffer_append(out, "\0\0\0", 4);
    buffer_append(out, bytes, bytes ? size : 0);
}

void socket_send(peer *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    json_t *message = message_vjson(format, args);
    va_end(args);
    buffer bytes = {0}, frames = {0};
    message_pack_value(&bytes, message);
    socket_add_fragment(&frames, 0x02, bytes.data, 5);
    socket_add_fragment(&frames, 0x80, bytes.data + 5, bytes.size - 5);
    must(peer_send_bytes(p, frames.data, frames.size));
    json_decref(message);
    buffer_free(&bytes);
    buffer_free(&frames);
}

bool socket_receive_frame(peer *p) {
    uint8_t start[10];
    if (!receive(p, start, 2) || start[0] != 0x82)
        return false;
    size_t extra = start[1] == 126 ? 2 : start[1] == 127 ? 8 : 0, size = extra ? 0 : start[1];
    must(receive(p, start + 2, extra));
    for (size_t i = 0; i < extra; i++)
        size = size << 8 | start[2 + i];
    buffer_clear(&p->frame);
    size_t frame = frame_begin(&p->frame);
    must(receive(p, buffer_extend(&p->frame, size), size));
    frame_end(&p->frame, frame);
    return true;
}

json_t *socket_receive(peer *p) {
    if (!socket_receive_frame(p))
        return NULL;
    json_decref(p->reply);
    return p->reply = message_unpack(p->frame.data + FRAME_HEADER_BYTES, p->frame.size - FRAME_HEADER_BYTES);
}

peer *socket_connect(const daemon_process *d, const char *token) {
    peer *p = peer_connect(d->http_address);
    must(web_ask(p, "/ws", LOCAL UPGRADE) == 101);
    socket_send(p, "{'type':'hello','protocol':1,'token':'%s'}", token);
    socket_receive(p);
    return p;
}
