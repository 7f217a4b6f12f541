/* Who may use the HTTP side. Any page that a developer visits can make their browser call a local server, so
 * loopback alone is no guard: the Origin keeps other pages out, and the Host keeps out a page whose own name
 * has been pointed at this machine. */
#include <sodium.h>

#include "net/web_inside.h"

typedef struct {
    char text[256];
    bool given; /* if so and `text` is empty, it was too long */
} header;

static header read_header(struct lws *wsi, enum lws_token_indexes which) {
    header h = {.given = lws_hdr_total_length(wsi, which) > 0};
    if (lws_hdr_copy(wsi, h.text, sizeof h.text, which) < 0)
        h.text[0] = '\0';
    return h;
}

/* Gives each item of a list in turn, without spaces round it or a last slash. False at the end. */
static bool next_origin(const char **list, const char **start, size_t *length) {
    *start = *list + strspn(*list, ", ");
    *length = strcspn(*start, ", ");
    *list = *start + *length;
    if (*length > 1 && (*start)[*length - 1] == '/')
        --*length;
    return *length > 0;
}

bool web_check_origins(const char *origins, fault *err) {
    const char *start;
    for (size_t length; origins && next_origin(&origins, &start, &length);) {
        char text[256];
        snprintf(text, sizeof text, "%.*s", (int)length, start);
        const char *host = strstr(text, "://");
        if (strcmp(text, "*") != 0 && strcmp(text, "null") != 0 &&
            (!host || !host[3] || strpbrk(host + 3, "/*?#")))
            return fail(err, "usage",
                        "--allow-origin has \"%s\"; expected a scheme, host and port, such as "
                        "http://localhost:8080, or *",
                        text);
    }
    return true;
}

static bool is_listed(const char *origins, const char *origin) {
    const char *start;
    for (size_t length; origins && next_origin(&origins, &start, &length);)
        if ((length == 1 && *start == '*') ||
            (length == strlen(origin) && strncasecmp(start, origin, length) == 0))
            return true;
    return false;
}

static const char *port_of(const char *host) {
    const char *colon = strrchr(host, ':');
    return colon && !colon[1 + strspn(colon + 1, "0123456789")] ? colon : host + strlen(host);
}

static bool is_this_machine(const char *host) {
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(port_of(host) - host), host);
    uint8_t address[4];
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (uv_inet_pton(AF_INET, name, address) == 0 && address[0] == 127);
}

static bool is_own_origin(const char *origin, const char *host) {
    size_t scheme = strncmp(origin, "https://", 8) == 0 ? 8 : strncmp(origin, "http://", 7) == 0 ? 7 : 0;
    return scheme && *host && strcasecmp(origin + scheme, host) == 0;
}

verdict web_judge_source(const web *w, struct lws *wsi) {
    header host = read_header(wsi, WSI_TOKEN_HOST), origin = read_header(wsi, WSI_TOKEN_ORIGIN);
    verdict v = {0};
    if (!server_settings(w->server)->token && host.given && !is_this_machine(host.text)) {
        v.status = HTTP_STATUS_FORBIDDEN;
        fault_set(
            &v.why, "foreign_host",
            "the Host is \"%s\"; a server with no token answers only to localhost and loopback addresses",
            host.text);
    } else if (origin.given && !is_own_origin(origin.text, host.text)) {
        if (*origin.text && !strpbrk(origin.text, "\r\n") && is_listed(w->options.origins, origin.text)) {
            memcpy(v.foreign_origin, origin.text, sizeof origin.text);
            return v;
        }
        v.status = HTTP_STATUS_FORBIDDEN;
        fault_set(&v.why, "foreign_origin",
                  "a page from %s was refused; if it is yours, start the server with --allow-origin %s",
                  origin.text, origin.text);
    }
    return v;
}

/* Cookies ignore ports, so the name has the port in it, to keep two servers on one host apart. */
static void name_cookie(struct lws *wsi, char name[32]) {
    header host = read_header(wsi, WSI_TOKEN_HOST);
    const char *port = port_of(host.text);
    snprintf(name, 32, "understudy_%.5s=", port + (*port == ':'));
}

bool web_is_authorised(const web *w, struct lws *wsi) {
    char text[WEB_HEADER_BYTES], name[32];
    if (!server_settings(w->server)->token)
        return true;
    int length = lws_hdr_copy(wsi, text, sizeof text, WSI_TOKEN_HTTP_AUTHORIZATION);
    if (length > 7 && strncasecmp(text, "Bearer ", 7) == 0)
        return server_token_fits(w->server, text + 7, (size_t)length - 7);
    name_cookie(wsi, name);
    const char *cookie =
        lws_hdr_copy(wsi, text, sizeof text, WSI_TOKEN_HTTP_COOKIE) > 0 ? strstr(text, name) : NULL;
    const char *pass = cookie ? cookie + strlen(name) : "";
    return strcspn(pass, "; ") == strlen(w->pass) && sodium_memcmp(pass, w->pass, strlen(w->pass)) == 0;
}

void web_grant_pass(const web *w, struct lws *wsi, buffer *headers) {
    char name[32];
    name_cookie(wsi, name);
    buffer_printf(headers, "Set-Cookie: %s%s; HttpOnly; SameSite=Lax\r\n", name, w->pass);
}
