#include "base/entities.h"

#include <string.h>

bool vocabulary_init(vocabulary *words) {
    static const char *const kinds[KIND_KNOWN_COUNT] = {"player",  "weapon", "projectile", "poi",   "loot",
                                                        "key",     "door",   "switch",     "exit",  "target",
                                                        "trinket", "base",   "obstacle",   "hazard"};
    static const char *const stats[STAT_KNOWN_COUNT] = {"health", "coolness", "open", "opaque", "stunned"};
    *words = (vocabulary){0};
    bool good = true;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        good = good && names_add(&words->kinds, kinds[i], strlen(kinds[i]), LIMIT_KINDS) != NO_NAME;
    for (size_t i = 0; i < COUNT_OF(stats); i++)
        good = good && names_add(&words->stats, stats[i], strlen(stats[i]), LIMIT_STATS) != NO_NAME;
    if (!good)
        vocabulary_deinit(words);
    return good;
}

void vocabulary_deinit(vocabulary *words) {
    names_free(&words->kinds);
    names_free(&words->stats);
}

bool entities_resize(entity_table *table, uint32_t count) {
    if (count > table->capacity || !table->id) {
        /* One block holds every field, and `id` owns it. */
        size_t n = (size_t)count + count / 4 + 16;
        uint32_t *block = malloc(n * (4 * sizeof(uint32_t) + 4 * sizeof(vec3) + sizeof(float) + 1));
        if (!block)
            return false;
        entities_free(table);
        table->capacity = (uint32_t)n;
        table->id = block;
        table->kind = block + n;
        table->team = block + 2 * n;
        table->holder = block + 3 * n;
        table->pos = (vec3 *)(block + 4 * n);
        table->vel = table->pos + n;
        table->facing = table->pos + 2 * n;
        table->size = table->pos + 3 * n;
        table->radius = (float *)(table->pos + 4 * n);
        table->given = (uint8_t *)(table->radius + n);
    }
    table->count = count;
    table->stats_given = 0;
    return true;
}

float *entities_stat_column(entity_table *table, uint32_t stat) {
    if (!table->stats[stat])
        table->stats[stat] = malloc(table->capacity * sizeof(float));
    float *column = table->stats[stat];
    if (column && !(table->stats_given >> stat & 1)) {
        for (uint32_t i = 0; i < table->count; i++)
            column[i] = NAN;
        table->stats_given |= (uint64_t)1 << stat;
    }
    return column;
}

void entities_free(entity_table *table) {
    free(table->id);
    for (int i = 0; i < LIMIT_STATS; i++)
        free(table->stats[i]);
    *table = (entity_table){0};
}
