/* A brain file as a tree of texts, lists and maps, where every node knows its file, line and column. */
#pragma once
#include "base/array.h"

/* Memory that is freed all at once. Zeroed means empty. */
typedef struct {
    struct pool_block *newest;
} node_pool;

/* Both give NULL when memory runs out. The first is zeroed. */
void *node_pool_take(node_pool *pool, size_t size);
char *node_pool_text(node_pool *pool, const char *text, size_t length);
void node_pool_free(node_pool *pool);

typedef enum { NODE_TEXT, NODE_LIST, NODE_MAP } node_form;

typedef struct tree_node {
    node_form form;
    bool quoted;
    uint32_t line, column; /* from 1 */
    const char *file;
    const char *text;               /* empty for a list, a map or null */
    uint32_t count;                 /* of items, or of pairs */
    const struct tree_node **items; /* in a map, keys (always texts) and values alternate */
} tree_node;

/* `text` has a NUL after `size` bytes. The tree lives in `pool`. Aliases share their nodes, and there are no
 * cycles. */
const tree_node *tree_parse(node_pool *pool, const char *file, const char *text, size_t size, fault *err);

static inline const tree_node *tree_key(const tree_node *map, uint32_t pair) {
    return map->items[2 * pair];
}
static inline const tree_node *tree_value(const tree_node *map, uint32_t pair) {
    return map->items[2 * pair + 1];
}
static inline bool tree_is_empty(const tree_node *node) {
    return !node || (node->form == NODE_TEXT && !node->text[0]);
}
/* The pair's position, or -1. `map` may be NULL, or no map at all. */
int tree_find(const tree_node *map, const char *key);
/* The key's value, or NULL. */
const tree_node *tree_get(const tree_node *map, const char *key);

/* `child` laid over `parent`: maps are merged down to `depth` levels, and anything else replaces. NULL when
 * memory runs out. */
const tree_node *tree_merge(node_pool *pool, const tree_node *parent, const tree_node *child, int depth);

/* Sets a `bad_brain` fault that starts with the node's place, `offset` columns into its text. */
void tree_vfault(fault *err, const tree_node *at, size_t offset, const char *format, va_list args);
PRINTF_LIKE(3) void tree_fault(fault *err, const tree_node *at, const char *format, ...);
