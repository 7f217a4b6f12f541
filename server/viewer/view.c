#include "viewer/view.h"

#include <stdio.h>
#include <string.h>

#include "base/entities.h"

const char *const view_call_names[VIEW_CALL_COUNT] = {"matches", "level", "frame", "zones", "timeline"};

view_request view_request_of(view_call call) {
    return (view_request){.call = call, .bot = NO_ENTITY};
}

bool view_request_set(view_request *request, const char *pair, fault *err) {
    enum { FRAME, TIME, TICK, MATCH, BOT, ROUTES, JUMP, FEED, TREE };
    static const struct {
        const char *start;
        double low, high;
    } keys[] = {{"frame=", 0, UINT32_MAX},
                {"time=", 0, 1e12},
                {"tick=", -1e18, 1e18},
                {"match=", 0, 1e15},
                {"bot=", 0, NO_ENTITY - 1},
                {"routes=", 0, 1},
                {"jump=", -1, 1},
                {"feed="},
                {"tree="}};
    size_t key = 0;
    while (key < COUNT_OF(keys) && strncmp(pair, keys[key].start, strlen(keys[key].start)) != 0)
        key++;
    if (key == COUNT_OF(keys))
        return true;
    const char *text = pair + strlen(keys[key].start);
    if (key == FEED || key == TREE) {
        snprintf(key == FEED ? request->feed : request->tree, VIEW_KEY_BYTES, "%s", text);
        return true;
    }
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= keys[key].low && value <= keys[key].high))
        return fail(err, "bad_request", "%.64s: expected a number from %.0f to %.0f", pair, keys[key].low,
                    keys[key].high);
    if (key == MATCH) {
        request->match = (uint64_t)value;
    } else if (key == BOT) {
        request->bot = (uint32_t)value;
    } else if (key == ROUTES) {
        request->routes = value > 0;
    } else if (key == JUMP) {
        request->jump = (int)value;
    } else {
        request->by = key == FRAME ? AT_FRAME : key == TIME ? AT_TIME : AT_TICK;
        request->at = value;
    }
    return true;
}

static int append_text(const char *text, size_t size, void *out) {
    buffer_append(out, text, size);
    return 0;
}

void view_append_json(buffer *out, json_t *value) {
    if (json_dump_callback(value, append_text, out, JSON_COMPACT | JSON_REAL_PRECISION(10)) != 0)
        out->failed = true;
    json_decref(value);
}

void view_answer_json(view_answer *answer, json_t *value) {
    answer->status = 200;
    answer->type = "application/json";
    view_append_json(&answer->body, value);
}

void view_answer_text(view_answer *answer, int status, const char *format, ...) {
    char text[1200];
    va_list args;
    va_start(args, format);
    text_vformat(text, sizeof text, format, args);
    va_end(args);
    answer->status = status;
    answer->type = "text/plain; charset=utf-8";
    buffer_clear(&answer->body);
    buffer_printf(&answer->body, "%s\n", text);
}

json_t *view_put(json_t *map, const char *key, json_t *value) {
    if (json_object_set_new(map, key, value) == 0)
        return map;
    json_decref(map);
    return NULL;
}

json_t *view_add(json_t *list, json_t *value) {
    if (json_array_append_new(list, value) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *view_number(double value) {
    return json_real(isfinite(value) ? value : 0);
}
