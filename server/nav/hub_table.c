#include "nav/hubs.h"

static const hub_slot unlisted = {HUB_FAR, 64 * HUB_FAR, NO_ID};

bool hub_table_init(hub_table *table, const hub_labels *labels) {
    size_t count = (size_t)labels->graph->count + 1;
    *table = (hub_table){malloc(count * sizeof *table->slots), malloc(count * sizeof *table->listed), 0};
    for (size_t i = 0; table->slots && i < count; i++)
        table->slots[i] = unlisted;
    return table->slots && table->listed;
}

void hub_table_deinit(hub_table *table) {
    free(table->slots);
    free(table->listed);
}

void hub_table_clear(hub_table *table) {
    for (uint32_t i = 0; i < table->count; i++)
        table->slots[table->listed[i]] = unlisted;
    table->count = 0;
}

/* Written without branches, which would be taken at random. */
uint32_t hub_table_add(hub_table *table, const hub_labels *labels, uint32_t label, uint32_t moves,
                       uint32_t length) {
    const hub_entry *entries = labels->entries.items;
    hub_slot *slots = table->slots;
    uint32_t *listed = table->listed, count = table->count, first = labels->first[label],
             end = labels->first[label + 1];
    for (uint32_t i = first; i < end; i++) {
        hub_entry entry = entries[i];
        hub_slot slot = slots[entry.hub];
        listed[count] = entry.hub;
        count += slot.step == NO_ID;
        uint64_t known = (uint64_t)slot.length << 32 | slot.step,
                 offered = (uint64_t)(entry.length + length) << 32 | entry.step;
        known = offered < known ? offered : known;
        slots[entry.hub] = (hub_slot){entry.moves + moves < slot.moves ? entry.moves + moves : slot.moves,
                                      (uint32_t)(known >> 32), (uint32_t)known};
    }
    table->count = count;
    return end - first;
}

int hub_table_add_site(hub_table *table, const hub_labels *labels, site from, corner_links *scratch) {
    scratch->count = 0;
    int steps = lattice_scan(labels->graph->lattice, from, false, scratch);
    uint32_t entries = 0;
    for (uint32_t i = 0; i < scratch->count; i++) {
        corner_link link = scratch->items[i];
        entries += hub_table_add(table, labels, link.corner,
                                 hub_moves(labels, from, labels->graph->corners[link.corner].site),
                                 (uint32_t)(link.distance * labels->per_unit));
    }
    return steps ? steps + (int)(entries / 48) : 0;
}
