/* What the page asks of a match or of a recording, and the answer. HTTP is net/'s business. */
#pragma once
#include <jansson.h>

#include "base/array.h"

typedef enum { VIEW_MATCHES, VIEW_LEVEL, VIEW_FRAME, VIEW_ZONES, VIEW_TIMELINE, VIEW_CALL_COUNT } view_call;
extern const char *const view_call_names[VIEW_CALL_COUNT];

enum { VIEW_KEY_BYTES = 48 };

typedef struct {
    view_call call;
    uint64_t match;
    uint32_t bot; /* the one that is picked, or NO_ENTITY */
    bool routes;  /* of every bot, not only that one */
    /* The keys of the feed and of the tree that the page holds, which are not sent again. With `tree` empty,
     * it wants none. */
    char feed[VIEW_KEY_BYTES], tree[VIEW_KEY_BYTES];

    /* Which frame of a recording. A frame is a snapshot that was answered, counting from 0. */
    enum { AT_FRAME, AT_TIME, AT_TICK } by;
    double at;
    int jump; /* 1 or -1: from there to the next or the last event */
} view_request;

view_request view_request_of(view_call call);
/* Takes one `key=value` of a query. An unknown key is passed over. */
bool view_request_set(view_request *request, const char *pair, fault *err);

typedef struct {
    int status;       /* HTTP's */
    const char *type; /* static */
    buffer body;
} view_answer;

/* Both take over `value`, which is NULL if memory ran out. */
void view_append_json(buffer *out, json_t *value);
void view_answer_json(view_answer *answer, json_t *value);
PRINTF_LIKE(3) void view_answer_text(view_answer *answer, int status, const char *format, ...);

/* Each takes over both values, and gives NULL if either is, so that one check covers a whole tree. */
json_t *view_put(json_t *map, const char *key, json_t *value);
json_t *view_add(json_t *list, json_t *value);
/* JSON has no NaN or infinity: they become 0. */
json_t *view_number(double value);
