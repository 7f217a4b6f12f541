#include "report/run.h"

#include <string.h>

#include "protocol/frame.h"

enum { MOST_VISITS = 16384, MOST_SUSPECTS = 8 };

const char *const run_outcome_names[RUN_OUTCOMES] = {
    "unfinished", "exited", "complete", "crashed", "hung", "timed_out", "interrupted", "never_connected"};

bool run_init(playtest_run *run, int64_t seed) {
    *run = (playtest_run){seed, .lock = mutex_create()};
    return run->lock != NULL;
}

void run_deinit(playtest_run *run) {
    for (uint32_t i = 0; i < run->visits.count; i++) {
        visit_destroy(run->visits.items[i].visit);
        free(run->visits.items[i].recording);
    }
    array_free(&run->visits);
    array_free(&run->sightings);
    free(run->log);
    free(run->log_tail);
    if (run->lock)
        mutex_destroy(run->lock);
}

/* The visit that the seat is on, which is a new one after each `world`. */
static visit *current_visit(playtest_run *run, const match *m, uint32_t number, const char *recording) {
    const seat *s = m->seats[number];
    while (run->first_open < run->visits.count && !run->visits.items[run->first_open].match)
        run->first_open++;
    for (uint32_t i = run->first_open; i < run->visits.count; i++) {
        run_visit *it = &run->visits.items[i];
        if (it->match != m || it->seat_number != number)
            continue;
        if (it->seat == s)
            return it->visit;
        it->match = NULL;
        visit_end(it->visit);
    }
    if (!s)
        return NULL;
    if (run->visits.count == MOST_VISITS) {
        sighting seen = {FOUND_TIME_LIMIT, true, .tick = -1, .bot = NO_ENTITY};
        sighting_say(&seen, "The game sent more than %d worlds in one run, and the rest were not watched.",
                     MOST_VISITS);
        run->out_of_memory |= !sightings_add(&run->sightings, &seen, 0);
        return NULL;
    }
    run_visit fresh = {m, s, number, visit_create(m, s), recording ? strdup(recording) : NULL};
    json_t *level_before = run->visits.count ? run->visits.items[run->visits.count - 1].visit->level : NULL;
    if (fresh.visit && json_equal(fresh.visit->level, level_before)) { /* one copy serves every round */
        json_decref(fresh.visit->level);
        fresh.visit->level = json_incref(level_before);
    }
    if (fresh.visit && array_push(&run->visits, fresh))
        return fresh.visit;
    if (fresh.visit)
        visit_end(fresh.visit);
    visit_destroy(fresh.visit);
    free(fresh.recording);
    run->out_of_memory = true;
    return NULL;
}

static bool explorers_are_done(const playtest_run *run) {
    bool any = false;
    for (uint32_t i = run->first_open; i < run->visits.count; i++) {
        const visit *v = run->visits.items[i].visit;
        for (uint32_t b = 0; run->visits.items[i].match && b < v->bots.count; b++) {
            if (v->bots.items[b].explores && !v->bots.items[b].done)
                return false;
            any |= v->bots.items[b].done;
        }
    }
    return any;
}

static uint32_t open_visits(const playtest_run *run) {
    uint32_t count = 0;
    for (uint32_t i = run->first_open; i < run->visits.count; i++)
        count += run->visits.items[i].match != NULL;
    return count;
}

static void note_complaint(playtest_run *run, const json_t *complaint) {
    const char *type = json_string_value(json_object_get(complaint, "type"));
    const char *code = json_string_value(json_object_get(complaint, "code"));
    const char *message = json_string_value(json_object_get(complaint, "message"));
    if (!type || !code || !message)
        return;
    sighting seen = {FOUND_PROTOCOL, strcmp(type, "error") == 0, .tick = -1, .bot = NO_ENTITY};
    sighting_label(&seen, "%s", code);
    sighting_say(&seen, "%s", message);
    run->out_of_memory |= !sightings_add(&run->sightings, &seen, 0);
}

static void note_complaints(playtest_run *run, const buffer *reply) {
    fault ignored;
    json_t *value =
        wire_read_value(reply->data + FRAME_HEADER_BYTES, reply->size - FRAME_HEADER_BYTES, &ignored);
    const json_t *events = json_object_get(value, "events");
    note_complaint(run, value);
    for (size_t i = 0; i < json_array_size(events); i++)
        note_complaint(run, json_array_get(events, i));
    json_decref(value);
}

static bool has_warning(const event_log *log) {
    for (uint32_t i = 0; i < log->fields.count && !log->text.failed; i++)
        if (log->fields.items[i].kind == FIELD_TYPE &&
            strcmp(event_field_text(log, &log->fields.items[i]), "warning") == 0)
            return true;
    return false;
}

void run_watch(playtest_run *run, const match *m, const match_input *input, const buffer *reply,
               const char *recording) {
    if (input->kind == INPUT_BRAINS)
        return;
    mutex_lock(run->lock);
    run->progress.inputs++;
    visit *v = current_visit(run, m, input->seat, recording);
    const seat *s = m->seats[input->seat];
    bool ticked = v && s->scene.step != v->step;
    if (ticked) {
        visit_watch_tick(v, m, s);
        double dt = s->scene.dt / (float)open_visits(run); /* connections that play at once share the time */
        run->progress.game_seconds += dt;
        run->progress.done_for = explorers_are_done(run) ? run->progress.done_for + dt : 0;
    }
    if (reply->size > FRAME_HEADER_BYTES && (!ticked || has_warning(&s->events)))
        note_complaints(run, reply);
    mutex_unlock(run->lock);
}

void run_leave_match(playtest_run *run, const match *m) {
    mutex_lock(run->lock);
    for (run_visit *it = run->visits.items; it && it < run->visits.items + run->visits.count; it++)
        if (it->match == m) {
            it->match = NULL;
            visit_end(it->visit);
        }
    mutex_unlock(run->lock);
}

run_progress run_read_progress(playtest_run *run) {
    mutex_lock(run->lock);
    run_progress progress = run->progress;
    mutex_unlock(run->lock);
    return progress;
}

static int compare_doubts(const void *a, const void *b) {
    const sighting *first = a, *second = b;
    if (first->doubt != second->doubt)
        return first->doubt < second->doubt ? -1 : 1;
    return (first->bot > second->bot) - (first->bot < second->bot);
}

/* Any bot may have set it off, so each is pinned. A game most often dies of something that it meets for the
 * first time, so those that have just broken new ground are doubted least. */
static void place_at_bots(visit *v, sighting seen) {
    sightings suspects = {0};
    seen.tick = v->last_tick;
    for (const tracked_bot *it = v->bots.items; it < v->bots.items + v->bots.count; it++) {
        sighting here = seen;
        here.placed = true;
        here.pos = it->pos;
        here.bot = it->id;
        here.doubt = (float)(1 - 1 / (1 + v->last_time - it->new_ground_time));
        v->out_of_memory |= it->alive && !array_push(&suspects, here);
    }
    if (suspects.count)
        qsort(suspects.items, suspects.count, sizeof(sighting), compare_doubts);
    else
        visit_note(v, &seen);
    for (uint32_t i = 0; i < suspects.count && i < MOST_SUSPECTS; i++) {
        suspects.items[i].count = !i;
        v->out_of_memory |= !array_push(&v->sightings, suspects.items[i]);
    }
    array_free(&suspects);
}

static void judge_outcome(playtest_run *run, visit *last_played) {
    sighting seen = {.is_error = true, .tick = -1, .bot = NO_ENTITY};
    sighting_label(&seen, "%s", run->how);
    if (run->outcome == RUN_CRASHED) {
        seen.kind = FOUND_CRASH;
        sighting_say(&seen, "The game ended with %s.", run->how);
    } else if (run->outcome == RUN_HUNG) {
        seen.kind = FOUND_HANG;
        sighting_say(&seen, "The game %s.", run->how);
    } else if (run->outcome == RUN_TIMED_OUT || run->outcome == RUN_INTERRUPTED) {
        seen.kind = FOUND_TIME_LIMIT;
        sighting_say(&seen, "The run was stopped by %s.", run->how);
    } else if (!last_played) {
        seen.kind = FOUND_NOTHING_PLAYED;
        sighting_say(&seen,
                     run->outcome == RUN_NEVER_CONNECTED
                         ? "The game never connected: %s."
                         : "The game connected, but no bot's entity was ever in a snapshot%s.",
                     run->outcome == RUN_NEVER_CONNECTED ? run->how : "");
    } else {
        return;
    }
    if (last_played && seen.kind != FOUND_TIME_LIMIT)
        place_at_bots(last_played, seen);
    else
        run->out_of_memory |= !sightings_add(&run->sightings, &seen, 0);
}

void run_finish(playtest_run *run) {
    visit *last_played = NULL;
    for (uint32_t i = 0; i < run->visits.count; i++) {
        visit *v = run->visits.items[i].visit;

        last_played = v->played ? v : last_played;
    }
    judge_outcome(run, last_played);
    for (uint32_t i = 0; i < run->visits.count; i++)
        run->out_of_memory |= run->visits.items[i].visit->out_of_memory;
}
