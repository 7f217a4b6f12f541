/* One snapshot's contents as plain data, in the server's axes: entities in flat arrays by field, and the
 * game's events. The codec fills them, and the match hands them to the senses. */
#pragma once
#include "base/limits.h"
#include "base/names.h"
#include "base/vec.h"

#define NO_ENTITY UINT32_MAX

/* A match numbers the kinds and stats that it meets. These come first, in this order. */
enum {
    KIND_PLAYER,
    KIND_WEAPON,
    KIND_PROJECTILE,
    KIND_POI,
    KIND_LOOT,
    KIND_KEY,
    KIND_DOOR,
    KIND_SWITCH,
    KIND_EXIT,
    KIND_TARGET,
    KIND_TRINKET,
    KIND_BASE,
    KIND_OBSTACLE,
    KIND_HAZARD,
    KIND_KNOWN_COUNT
};
enum { STAT_HEALTH, STAT_COOLNESS, STAT_OPEN, STAT_OPAQUE, STAT_STUNNED, STAT_KNOWN_COUNT };

typedef struct {
    names kinds, stats; /* up to LIMIT_KINDS and LIMIT_STATS */
} vocabulary;

bool vocabulary_init(vocabulary *words); /* false when memory runs out */
void vocabulary_deinit(vocabulary *words);

enum { GIVEN_VEL = 1, GIVEN_FACING = 2 };

/* Every array but the stats has `count` good values: absent means zero, or NO_ENTITY for `holder`. */
typedef struct {
    uint32_t count, capacity;
    uint32_t *id, *kind, *team, *holder;
    vec3 *pos, *vel, *facing, *size;
    float *radius;
    uint8_t *given;       /* GIVEN_ bits */
    uint64_t stats_given; /* bit s: stats[s] holds this snapshot's values, with NaN for absent */
    float *stats[LIMIT_STATS];
} entity_table;

/* Sets `count`, forgets the stats and leaves the values unset. False when memory runs out. */
bool entities_resize(entity_table *table, uint32_t count);
/* The stat's column, filled with NaN if this snapshot has not used it yet. NULL when memory runs out. */
float *entities_stat_column(entity_table *table, uint32_t stat);
void entities_free(entity_table *table);

/* NaN if the entity lacks the stat. */
static inline float entity_stat(const entity_table *table, uint32_t stat, uint32_t row) {
    return table->stats_given >> stat & 1 ? table->stats[stat][row] : NAN;
}

typedef enum {
    GAME_GOTO,
    GAME_STOP,
    GAME_NOISE,
    GAME_DAMAGE,
    GAME_FLAG,
    GAME_SKILL,
    GAME_SEES,
    GAME_DEBUG,
    GAME_CHECK,
    GAME_EVENT_COUNT
} game_event_type;

typedef struct {
    game_event_type type;
    uint32_t bot;    /* `bot`, or a damage event's `target`; NO_ENTITY if absent */
    uint32_t source; /* NO_ENTITY if absent */
    bool has_pos;
    vec3 pos;
    float radius;                /* 0 if absent */
    float value;                 /* `value`, `amount` or `ok`, with true as 1 */
    uint32_t name, message;      /* where each starts in game_events.text; absent is an empty text */
    uint32_t first_id, id_count; /* in game_events.ids */
} game_event;

typedef struct {
    ARRAY(game_event) list;
    ARRAY(uint32_t) ids;
    buffer text; /* each ends with a NUL */
} game_events;

static inline const char *game_event_text(const game_events *events, uint32_t start) {
    return start < events->text.size ? (const char *)events->text.data + start : "";
}
