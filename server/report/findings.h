/* What a playtest can find. A sighting is one thing seen in one run; the report merges like sightings into
 * findings. */
#pragma once
#include "base/array.h"
#include "base/vec.h"

/* In the order of the report: causes before their effects. */
typedef enum {
    FOUND_CRASH,
    FOUND_HANG,
    FOUND_KEY_BEHIND_DOOR,
    FOUND_THROUGH_WALL,
    FOUND_LEFT_LEVEL,
    FOUND_STUCK,
    FOUND_CHECK,
    FOUND_UNREACHED_EXIT,
    FOUND_UNREACHED_POINT,
    FOUND_TRAPPED,
    FOUND_GAVE_UP,
    FOUND_TIME_LIMIT,
    FOUND_NOTHING_PLAYED,
    FOUND_PROTOCOL,
    FOUND_THRESHOLD,
    FOUND_COUNT
} finding_kind;

typedef struct {
    const char *name;    /* as in report.json and --ignore */
    const char *title;   /* what is wrong */
    const char *promise; /* what holds when nothing is: a test's name in junit.xml */
    enum { MERGE_NEARBY, MERGE_BY_KEY, MERGE_ALL } merge;
} finding_type;
extern const finding_type finding_types[FOUND_COUNT];

typedef struct {
    finding_kind kind;
    bool is_error; /* or else a warning */
    bool placed;
    vec3 pos;
    int64_t tick;
    uint32_t bot;   /* or UINT32_MAX */
    uint32_t count; /* of times that it was seen */
    bool has_other; /* a second place that is part of it, such as the key of a door */
    vec3 other;
    float doubt;   /* 0 to 1, for a crash or a hang: that this bot set it off */
    char key[136]; /* for MERGE_BY_KEY; also the label of its place */
    char text[400];
} sighting;

typedef ARRAY(sighting) sightings;

enum { MOST_SIGHTINGS_OF_A_KIND = 256 }; /* in one list; later ones add to the count of the last */

PRINTF_LIKE(2) void sighting_say(sighting *it, const char *format, ...);
PRINTF_LIKE(2) void sighting_label(sighting *it, const char *format, ...);
/* `near` is the distance within which two places are one. */
bool sightings_alike(const sighting *a, const sighting *b, float near);
/* Adds it, or counts it with an earlier one of the same key and place. False when memory runs out. */
bool sightings_add(sightings *list, const sighting *it, float near);
