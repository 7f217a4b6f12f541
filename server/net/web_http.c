/* Answers HTTP requests. One that concerns a match is posted to that match's thread, and answered when it
 * comes back. A client has one request open at a time, so a slow one can queue nothing. */
#include "base/embedded.h"
#include "net/web_inside.h"
#include "viewer/live.h"

enum { SLOWEST_READER_SECONDS = 120, KEPT_BYTES = 1 << 20 };

/* One request and its answer. It outlives its socket if a match is working on it. */
typedef struct exchange {
    match_task task; /* first, so that a task is its exchange */
    struct lws *wsi; /* NULL once the client has gone */
    view_request request;
    view_answer answer;
    buffer headers; /* beyond those that every answer has */
    bool posted, head_only, last;
} exchange;

static void exchange_free(exchange *x) {
    buffer_free(&x->answer.body);
    buffer_free(&x->headers);
    free(x);
}

static const char *reason_for(int status) {
    static const struct {
        int status;
        const char *reason;
    } reasons[] = {{200, "OK"},
                   {303, "See Other"},
                   {400, "Bad Request"},
                   {401, "Unauthorized"},
                   {403, "Forbidden"},
                   {404, "Not Found"},
                   {405, "Method Not Allowed"},
                   {409, "Conflict"},
                   {503, "Service Unavailable"}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].status == status)
            return reasons[i].reason;
    return "Internal Server Error";
}

/* In one write: the library keeps what the socket does not take. */
static bool send_answer(web *w, struct lws *wsi, exchange *x) {
    if (x->answer.body.failed || x->headers.failed) {
        buffer_clear(&x->headers);
        view_answer_text(&x->answer, 503, "The server ran out of memory.");
    }
    buffer *out = &w->scratch;
    buffer_clear(out);
    buffer_extend(out, LWS_PRE);
    buffer_printf(
        out,
        "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s"
        "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
        "Cross-Origin-Resource-Policy: same-origin\r\n"
        "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors "
        "'none'\r\n",
        x->answer.status, reason_for(x->answer.status), x->answer.type, x->answer.body.size,
        x->last ? "Connection: close\r\n" : "");
    buffer_append(out, x->headers.data, x->headers.size);
    buffer_append(out, "\r\n", 2);
    buffer_append(out, x->answer.body.data, x->head_only ? 0 : x->answer.body.size);
    bool sent =
        !out->failed && lws_write(wsi, out->data + LWS_PRE, out->size - LWS_PRE, LWS_WRITE_HTTP_FINAL) >= 0;
    if (out->capacity > KEPT_BYTES)
        buffer_free(out);
    return sent;
}

int http_refuse_now(web *w, struct lws *wsi, int status, const char *why) {
    exchange x = {.last = true};
    view_answer_text(&x.answer, status, "%s", why);
    send_answer(w, wsi, &x);
    buffer_free(&x.answer.body);
    return -1;
}

int http_writable(web *w, struct lws *wsi, web_client *client) {
    exchange *x = client ? client->exchange : NULL;
    if (!x || x->posted)
        return 0;
    bool goes_on = send_answer(w, wsi, x) && !x->last;
    http_dropped(client);
    return !goes_on || lws_http_transaction_completed(wsi) ? -1 : 0;
}

void http_dropped(web_client *client) {
    exchange *x = client ? client->exchange : NULL;
    if (!x)
        return;
    client->exchange = NULL;
    x->wsi = NULL;
    if (!x->posted)
        exchange_free(x);
}

static void look_at_match(match_task *task, const match *m, void *slot) {
    exchange *x = (exchange *)task;
    if (slot)
        live_answer(slot, m, &x->request, &x->answer);
    else
        x->answer.body.failed = true;
}

static void on_looked(match_task *task) {
    exchange *x = (exchange *)task;
    x->posted = false;
    if (x->wsi)
        lws_callback_on_writable(x->wsi);
    else
        exchange_free(x);
}

static void list_match(void *list, const match_summary *summary) {
    *(json_t **)list =
        view_add(*(json_t **)list,
                 json_pack("{sI ss sI sI}", "id", (json_int_t)summary->number, "name", summary->name, "bots",
                           (json_int_t)summary->counts.bots, "ticks", (json_int_t)summary->counts.ticks));
}

static void answer_call(web *w, exchange *x, view_call call) {
    x->request = view_request_of(call);
    char pair[256];
    fault err;
    for (int i = 0; lws_hdr_copy_fragment(x->wsi, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++) {
        if (!view_request_set(&x->request, pair, &err)) {
            view_answer_text(&x->answer, 400, "%s", err.message);
            return;
        }
    }
    if (w->options.replay) {
        playback_answer(w->options.replay, &x->request, &x->answer);
    } else if (call == VIEW_MATCHES) {
        json_t *list = json_array();
        server_each_match(w->server, list_match, &list);
        view_answer_json(&x->answer,
                         json_pack("{ss so}", "server", "understudy " UNDERSTUDY_VERSION, "matches", list));
    } else {
        x->task = (match_task){look_at_match, on_looked, &w->tap, .slow = call != VIEW_FRAME};
        x->posted = server_post(w->server, x->request.match, &x->task);
        if (!x->posted)
            view_answer_text(&x->answer, 404, "Match %llu has ended.", (unsigned long long)x->request.match);
    }
}

static void answer_file(exchange *x, int status, const char *name) {
    static const char *const suffixes[] = {".html", ".css", ".js", ".svg"};
    static const char *const types[] = {"text/html; charset=utf-8", "text/css; charset=utf-8",
                                        "text/javascript; charset=utf-8", "image/svg+xml"};
    char path[128];
    snprintf(path, sizeof path, "viewer/%s", name);
    const embedded_file *file = embedded_find(path);
    int kind = file ? name_index(strrchr(path, '.'), suffixes, COUNT_OF(suffixes)) : -1;
    if (kind < 0) {
        view_answer_text(&x->answer, 404,
                         "There is no such page; expected /, /ws, /healthz, /readyz or /metrics.");
        return;
    }
    x->answer = (view_answer){status, types[kind]};
    buffer_append(&x->answer.body, file->text, file->size);
}

static bool has_token_in_address(const web *w, struct lws *wsi) {
    static const char key[] = "token=";
    char pair[2048];
    for (int i = 0, length;
         (length = lws_hdr_copy_fragment(wsi, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, i)) >= 0; i++)
        if (strncmp(pair, key, strlen(key)) == 0)
            return server_token_fits(w->server, pair + strlen(key), (size_t)length - strlen(key));
    return false;
}

static void answer_page(web *w, exchange *x, const char *path) {
    bool front = strcmp(path, "/") == 0;
    int call = strncmp(path, "/api/", 5) == 0 ? name_index(path + 5, view_call_names, VIEW_CALL_COUNT) : -1;
    if (front && has_token_in_address(w, x->wsi)) {
        /* Trades it for a cookie, so that it does not stay in the address bar. */
        web_grant_pass(w, x->wsi, &x->headers);
        buffer_printf(&x->headers, "Location: ./\r\n");
        view_answer_text(&x->answer, 303, "The viewer is at /.");
    } else if (!web_is_authorised(w, x->wsi)) {
        buffer_printf(&x->headers, "WWW-Authenticate: Bearer\r\n");
        if (front)
            answer_file(x, 401, "token.html");
        else
            view_answer_text(
                &x->answer, 401,
                "This server needs its token: open / to enter it, or send \"Authorization: Bearer TOKEN\".");
    } else if (call >= 0) {
        answer_call(w, x, (view_call)call);
    } else if (strcmp(path, "/metrics") == 0) {
        x->answer = (view_answer){200, "text/plain; version=0.0.4; charset=utf-8"};
        server_metrics(w->server, &x->answer.body);
    } else if (strcmp(path, "/ws") == 0) {
        view_answer_text(&x->answer, 400, "/ws takes WebSocket connections.");
    } else {
        answer_file(x, 200, front ? "index.html" : path + 1);
    }
}

static void answer_request(web *w, exchange *x, const char *path) {
    if (strcmp(path, "/healthz") == 0 || strcmp(path, "/readyz") == 0) {
        const char *trouble = path[1] == 'r' ? server_not_ready(w->server) : NULL;
        view_answer_text(&x->answer, trouble ? 503 : 200, "%s", trouble ? trouble : "ok");
        return;
    }
    verdict v = web_judge_source(w, x->wsi);
    if (v.status) {
        log_line(server_log(w->server), LOG_LEVEL_WARN, v.why.code, 0, "%s", v.why.message);
        view_answer_text(&x->answer, v.status, "%s", v.why.message);
        return;
    }
    if (*v.foreign_origin)
        buffer_printf(&x->headers,
                      "Access-Control-Allow-Origin: %s\r\nAccess-Control-Allow-Headers: Authorization\r\n",
                      v.foreign_origin);
    if (lws_hdr_total_length(x->wsi, WSI_TOKEN_OPTIONS_URI) > 0)
        view_answer_text(&x->answer, 200, "GET");
    else
        answer_page(w, x, path);
}

int http_request(web *w, struct lws *wsi, web_client *client, const char *path) {
    bool head_only = lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI) > 0;
    if (!head_only && lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI) <= 0 &&
        lws_hdr_total_length(wsi, WSI_TOKEN_OPTIONS_URI) <= 0)
        return http_refuse_now(w, wsi, 405, "Everything here is read with GET.");
    http_dropped(client);
    exchange *x = client->exchange = calloc(1, sizeof *x);
    if (!x)
        return -1;
    x->wsi = wsi;
    x->head_only = head_only;
    answer_request(w, x, path);
    lws_set_timeout(wsi, PENDING_TIMEOUT_HTTP_CONTENT, SLOWEST_READER_SECONDS);
    if (!x->posted)
        lws_callback_on_writable(wsi);
    return 0;
}
