#include "report/findings.h"

#include <string.h>

const finding_type finding_types[FOUND_COUNT] = {
    [FOUND_CRASH] = {"crash", "The game crashed", "The game does not crash", MERGE_BY_KEY},
    [FOUND_HANG] = {"hang", "The game hung", "The game does not hang", MERGE_ALL},
    [FOUND_KEY_BEHIND_DOOR] = {"key_behind_door", "A key is locked behind its door",
                               "Keys come before their doors", MERGE_NEARBY},
    [FOUND_THROUGH_WALL] = {"through_wall", "A body passed through a wall", "Walls are solid", MERGE_NEARBY},
    [FOUND_LEFT_LEVEL] = {"left_level", "A body left the level", "Bodies stay in the level", MERGE_NEARBY},
    [FOUND_STUCK] = {"stuck", "Bots stick here", "Bots do not stick", MERGE_NEARBY},
    [FOUND_CHECK] = {"check", "A check of the game's failed", "The game's own checks pass", MERGE_BY_KEY},
    [FOUND_UNREACHED_EXIT] = {"unreached_exit", "An exit was never reached", "Exits are reached", MERGE_ALL},
    [FOUND_UNREACHED_POINT] = {"unreached_point", "Points were never reached",
                               "Points of interest are reached", MERGE_ALL},
    [FOUND_TRAPPED] = {"trapped", "A bot was trapped", "No bot is trapped", MERGE_NEARBY},
    [FOUND_GAVE_UP] = {"gave_up", "Bots gave up", "No bot gives up", MERGE_ALL},
    [FOUND_TIME_LIMIT] = {"time_limit", "A run was cut short", "Runs end in time", MERGE_BY_KEY},
    [FOUND_NOTHING_PLAYED] = {"nothing_played", "No bot played", "Bots play", MERGE_BY_KEY},
    [FOUND_PROTOCOL] = {"protocol", "The server complained", "The game's messages are right", MERGE_BY_KEY},
    [FOUND_THRESHOLD] = {"threshold", "A threshold was missed", "Thresholds are met", MERGE_BY_KEY},
};

void sighting_say(sighting *it, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_vformat(it->text, sizeof it->text, format, args);
    va_end(args);
}

void sighting_label(sighting *it, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_vformat(it->key, sizeof it->key, format, args);
    va_end(args);
}

static bool same_place(const sighting *a, const sighting *b, float near) {
    return a->placed == b->placed && v3_distance(a->pos, b->pos) <= near;
}

bool sightings_alike(const sighting *a, const sighting *b, float near) {
    if (a->kind != b->kind)
        return false;
    switch (finding_types[a->kind].merge) {
    case MERGE_NEARBY:
        return same_place(a, b, near);
    case MERGE_BY_KEY:
        return strcmp(a->key, b->key) == 0;
    default:
        return true;
    }
}

bool sightings_add(sightings *list, const sighting *it, float near) {
    sighting *like = NULL;
    for (uint32_t i = 0, of_kind = 0; i < list->count && !like; i++) {
        sighting *old = &list->items[i];
        if (old->kind == it->kind && (++of_kind == MOST_SIGHTINGS_OF_A_KIND ||
                                      (same_place(old, it, near) && strcmp(old->key, it->key) == 0)))
            like = old;
    }
    if (!like) {
        sighting first = *it;
        first.count = 1;
        return array_push(list, first);
    }
    uint32_t count = like->count + 1;
    if (it->is_error && !like->is_error)
        *like = *it;
    like->count = count;
    return true;
}
