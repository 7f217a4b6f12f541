/* What the files of the HTTP side share. Everything runs on the loop thread. */
#pragma once
#include <libwebsockets.h>

#include "net/web.h"

enum { WEB_HEADER_BYTES = 16384, WEB_PASS_BYTES = 16 };

struct web {
    server *server;
    web_options options;
    char url[80];
    char
        pass[2 * WEB_PASS_BYTES + 1]; /* the cookie that a browser gets for the token, good until a restart */
    uv_tcp_t listener;
    uv_timer_t retry;
    struct lws_context *context; /* libwebsockets clears it once it is freed */
    struct lws_vhost *vhost;
    match_tap tap;
    buffer scratch;
};

/* One client's socket, which speaks HTTP until it is upgraded. libwebsockets owns the memory. */
typedef struct {
    struct exchange *exchange;
    struct game_link *link;
} web_client;

/* web_guard.c */
typedef struct {
    int status; /* 0 lets the request in */
    fault why;
    char foreign_origin[256]; /* an allowed origin that is not the server's own, or empty */
} verdict;

bool web_check_origins(const char *origins, fault *err);
/* Judges the Host and the Origin. */
verdict web_judge_source(const web *w, struct lws *wsi);
/* Whether the request has the token or the cookie, or the server has no token. */
bool web_is_authorised(const web *w, struct lws *wsi);
/* Adds the header that sets the cookie. */
void web_grant_pass(const web *w, struct lws *wsi, buffer *headers);

/* web_http.c. Like those of web_socket.c, each returns what libwebsockets expects: nonzero closes. */
int http_request(web *w, struct lws *wsi, web_client *client, const char *path);
int http_writable(web *w, struct lws *wsi, web_client *client);
void http_dropped(web_client *client);
/* Answers a request to upgrade with a refusal. */
int http_refuse_now(web *w, struct lws *wsi, int status, const char *why);

/* web_socket.c */
int socket_confirm(web *w, struct lws *wsi, const char *protocol);
int socket_opened(web *w, struct lws *wsi, web_client *client);
int socket_received(struct lws *wsi, web_client *client, const uint8_t *bytes, size_t size);
int socket_writable(web *w, struct lws *wsi, web_client *client);
void socket_closed(web_client *client);
