/* `extends`: lays one file's tree over another's. Sections merge by name, and a state, query or meter merges
 * by key. Lists of declared names add up, and any other value replaces. */
#include <string.h>

#include "brain/brain.h"

static tree_node *copy_node(node_pool *pool, const tree_node *node, uint32_t room) {
    tree_node *copy = node_pool_take(pool, sizeof *copy);
    const tree_node **items = node_pool_take(pool, room * sizeof *items);
    if (!copy || !items)
        return NULL;
    *copy = *node;
    copy->items = memcpy(items, node->items, (node->form == NODE_MAP ? 2 : 1) * node->count * sizeof *items);
    return copy;
}

static const tree_node *join_lists(node_pool *pool, const tree_node *first, const tree_node *second) {
    tree_node *both = copy_node(pool, first, first->count + second->count);
    for (uint32_t i = 0; both && i < second->count; i++)
        both->items[both->count++] = second->items[i];
    return both;
}

static void move_pair(tree_node *map, uint32_t from, uint32_t to) {
    const tree_node *key = tree_key(map, from), *value = tree_value(map, from);
    for (uint32_t i = from; i != to; i = i < to ? i + 1 : i - 1)
        memcpy(&map->items[2 * i], &map->items[2 * (i < to ? i + 1 : i - 1)], 2 * sizeof *map->items);
    map->items[2 * to] = key;
    map->items[2 * to + 1] = value;
}

/* A new state with `when` goes to the top, or below the state that it names. `STATE: false` removes one. */
static const tree_node *order_states(node_pool *pool, const tree_node *merged, uint32_t inherited) {
    tree_node *states = copy_node(pool, merged, 2 * merged->count);
    if (!states)
        return NULL;
    for (uint32_t i = inherited, top = 0; i < states->count; i++) {
        const tree_node *below = tree_get(tree_value(states, i), "below");
        int other = below ? tree_find(states, below->text) : -1;
        if (other >= 0 && (uint32_t)other < i)
            move_pair(states, i, (uint32_t)other + 1);
        else if (tree_get(tree_value(states, i), "when"))
            move_pair(states, i, top++);
    }
    for (uint32_t i = states->count; i--;)
        if (strcmp(tree_value(states, i)->text, "false") == 0)
            move_pair(states, i, --states->count);
    return states;
}

const tree_node *brain_extend(node_pool *pool, const tree_node *parent, const tree_node *child) {
    static const char *const lists[] = {"kinds", "stats", "optional_actions"};
    static const char *const sections[] = {"params", "conditions", "senses", "queries", "meters", "states"};
    if (parent->form != NODE_MAP)
        return parent;
    const tree_node *merged = tree_merge(pool, parent, child, 1);
    for (uint32_t i = 0; merged && i < parent->count; i++) {
        const char *key = tree_key(parent, i)->text;
        const tree_node *old = tree_value(parent, i), *new = tree_get(child, key),
                        *value = tree_value(merged, i);
        if (new && old->form == NODE_LIST &&new->form == NODE_LIST &&
            name_index(key, lists, COUNT_OF(lists)) >= 0)
            value = join_lists(pool, old, new);
        else if (new &&name_index(key, sections, COUNT_OF(sections)) >= 0)
            value = tree_merge(pool, old, new, 2);
        if (value && value->form == NODE_MAP && old->form == NODE_MAP && strcmp(key, "states") == 0)
            value = order_states(pool, value, old->count);
        if (!value)
            return NULL;
        merged->items[2 * i + 1] = value;
    }
    return merged;
}
