#include "viewer/hindsight.h"

#include <string.h>

#include "base/sys.h"
#include "viewer/inspect.h"

/* A page that plays or scrubs asks by time, and must not be kept waiting. One that has stopped asks by frame.
 */
#define MOVING_SLICE_NS 8000000u
#define STILL_SLICE_NS 80000000u
/* The time that a seek spends on keeping details from the frames just before it. */
#define LEAD_IN_NS 200000000u

static uint64_t frames_run(const hindsight *h) {
    return h->run.match ? match_count(h->run.match).ticks : 0;
}

static kept_detail *find_kept(hindsight *h, uint32_t frame, uint32_t id) {
    kept_detail *slot = &h->kept[frame % HINDSIGHT_KEPT];
    return slot->detail && slot->frame == frame && slot->bot == id ? slot : NULL;
}

/* Keeps the bot's detail for the frame that has just run. Frames with the same tree share it. */
static void keep(hindsight *h, uint32_t id) {
    uint32_t frame = (uint32_t)frames_run(h) - 1;
    found_bot found = inspect_find(h->run.match, id);
    if (!found.bot || find_kept(h, frame, id))
        return;
    uint64_t start = clock_ns();
    const kept_detail *before = find_kept(h, frame - 1, id);
    json_t *detail =
        inspect_bot(found, before ? json_string_value(json_object_get(before->detail, "tree_key")) : "none");
    if (before && !json_object_get(detail, "tree"))
        detail = view_put(detail, "tree", json_incref(json_object_get(before->detail, "tree")));
    kept_detail *slot = &h->kept[frame % HINDSIGHT_KEPT];
    json_decref(slot->detail);
    *slot = (kept_detail){frame, id, detail};
    h->keep_ns += (clock_ns() - start) / 8 - h->keep_ns / 8;
}

static bool leads_in(const hindsight *h, uint64_t frames_to_go) {
    return frames_to_go < HINDSIGHT_KEPT / 2 && frames_to_go * h->keep_ns <= LEAD_IN_NS;
}

static bool is_beyond_reach(const hindsight *h, uint32_t frame) {
    return h->stopped && frame >= h->stop_frame;
}

static void stop_at(hindsight *h, uint64_t frame) {
    h->stopped = true;
    h->stop_frame = (uint32_t)frame;
    rerun_deinit(&h->run);
}

/* Runs for one slice of time toward the end of this frame. True once it is there. */
static bool approach(hindsight *h, uint32_t frame, const view_request *request) {
    uint64_t slice_ns = request->by == AT_TIME ? MOVING_SLICE_NS : STILL_SLICE_NS;
    if (!h->run.match || frames_run(h) > frame + 1ull) {
        rerun_deinit(&h->before);
        h->before = h->run;
        if (!rerun_init(&h->run, h->source, &(match_env){.levels = h->levels}, &h->stop)) {
            stop_at(h, 0);
            return false;
        }
    }
    for (uint64_t start = clock_ns(); frames_run(h) <= frame && clock_ns() - start < slice_ns;) {
        uint64_t before = frames_run(h);
        fault err = {.message = "its end"};
        if (rerun_step(&h->run, &err) != RERUN_SAME) {
            h->stop = err;
            stop_at(h, before);
            return false;
        }
        if (frames_run(h) > before && leads_in(h, frame - before))
            keep(h, request->bot);
    }
    if (frames_run(h) > 0)
        rerun_deinit(&h->before);
    return frames_run(h) > frame;
}

static json_t *put_progress(const hindsight *h, uint32_t frame, json_t *head) {
    if (!is_beyond_reach(h, frame))
        return view_put(head, "pending", view_number((double)frames_run(h) / (frame + 1.)));
    const char *origin = recording_origin(h->source);
    if (*origin)
        return view_put(
            head, "no_detail",
            json_string(
                "From here on this build decides differently from the one that made the recording, so "
                "only what was stored is shown: controls, states, reasons and routes."));
    return view_put(
        head, "no_detail",
        json_sprintf("Only what was stored is shown, as recomputing stopped at %s", h->stop.message));
}

json_t *hindsight_put_detail(hindsight *h, const view_request *request, uint32_t frame, json_t *head) {
    if (!find_kept(h, frame, request->bot)) {
        if (is_beyond_reach(h, frame) || !approach(h, frame, request))
            return put_progress(h, frame, head);
        keep(h, request->bot);
    }
    const kept_detail *kept = find_kept(h, frame, request->bot);
    if (!kept)
        return head;
    json_t *detail = json_copy(kept->detail);
    if (!*request->tree ||
        strcmp(request->tree, json_string_value(json_object_get(kept->detail, "tree_key"))) == 0)
        json_object_del(detail, "tree");
    return view_put(head, "detail", detail);
}

json_t *hindsight_zones(hindsight *h, const view_request *request, uint32_t frame) {
    /* Zones do not depend on what the bots decided, so the last frame that can be reached will do. */
    if (is_beyond_reach(h, frame) && h->stop_frame > 0)
        frame = h->stop_frame - 1;
    if (is_beyond_reach(h, frame))
        return json_object();
    if (!approach(h, frame, request))
        return json_pack("{si}", "pending", 0);
    return inspect_zones(h->run.match, request->bot);
}

void hindsight_free(hindsight *h) {
    rerun_deinit(&h->before);
    rerun_deinit(&h->run);
    for (int i = 0; i < HINDSIGHT_KEPT; i++)
        json_decref(h->kept[i].detail);
}
