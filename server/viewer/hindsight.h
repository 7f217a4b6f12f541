/* Recomputes what a recording does not store: a bot's mind, view and tree at any frame. It reruns the match
 * in short slices, so that playback never waits for it, and trusts the rerun only while every reply comes out
 * as recorded. */
#pragma once
#include "match/rerun.h"
#include "viewer/view.h"

enum { HINDSIGHT_KEPT = 2048 };

typedef struct {
    uint32_t frame, bot;
    json_t *detail; /* with its tree; NULL for an unused slot */
} kept_detail;

/* Set `source` and `levels`, and zero the rest. */
typedef struct {
    recording *source;
    level_store *levels;
    rerun run;
    rerun before;     /* holds the prepared level while a new rerun starts */
    uint64_t keep_ns; /* about what it takes to keep one detail */
    bool stopped;     /* the rerun cannot reach `stop_frame`, for the reason in `stop` */
    uint32_t stop_frame;
    fault stop;
    kept_detail kept[HINDSIGHT_KEPT]; /* by frame, so that stepping back seldom means starting again */
} hindsight;

/* Adds `detail` to a frame's head, or `pending` if it should be asked for again, or `no_detail`. Takes over
 * `head`, and gives NULL if memory runs out. */
json_t *hindsight_put_detail(hindsight *h, const view_request *request, uint32_t frame, json_t *head);
/* As inspect_zones(), or {pending}. */
json_t *hindsight_zones(hindsight *h, const view_request *request, uint32_t frame);
void hindsight_free(hindsight *h);
