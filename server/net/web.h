/* A server's HTTP side, on its own loop: the viewer, `/ws`, `/healthz`, `/readyz` and `/metrics`.
 *
 *     web *w = web_open(s, &(web_options){0}, &err);
 *     printf("viewer at %s\n", web_url(w));
 *     server_run(s);
 *     web_close(w);
 *     server_destroy(s);
 */
#pragma once
#include "net/server.h"
#include "viewer/playback.h"

#define WEB_DEFAULT_ADDRESS "127.0.0.1:7412"

/* All borrowed until web_close(). */
typedef struct {
    const char *address; /* HOST:PORT. NULL is the default address, or a free port if that is taken. */
    const char *origins; /* other origins whose pages may connect, with commas between; "*" for any */
    playback *replay;    /* shown in the place of the server's matches */
} web_options;

typedef struct web web;

/* Before the server runs. NULL on a fault. */
web *web_open(server *s, const web_options *options, fault *err);
/* Stops the server if it has not stopped. Call it before server_destroy(). */
void web_close(web *w);

/* Such as "http://127.0.0.1:7412/". */
const char *web_url(const web *w);
