/* What the files that compile a brain share. The first error sticks: after it every call does nothing and
 * gives UNSET, so callers check only where they would index with a result. */
#pragma once
#include "brain/brain.h"

enum { MOST_DEFINITION_DEPTH = 32 };

typedef struct {
    brain *brain;
    const tree_node *file, *built_in_queries;
    vocabulary *words;
    fault *err;
    bool failed;
    ARRAY(const char *) kind_names, stat_names; /* all that the file may use */
    ARRAY(const tree_node *) use_places;        /* beside brain.uses */
    /* Conditions and queries are compiled when first named, so each comes after those that it uses. */
    const tree_node *defining[MOST_DEFINITION_DEPTH];
    uint32_t depth;
    node_pool scratch;
} reader;

/* A word, and where it stands in the file. */
typedef struct {
    const char *text;
    const tree_node *node;
    size_t offset;
} located;

static inline located located_at(const tree_node *node) {
    return (located){node->text, node, 0};
}

PRINTF_LIKE(3) uint32_t reader_fail(reader *r, located at, const char *format, ...);
uint32_t reader_fail_memory(reader *r);
bool reader_has_room(reader *r, located at, uint32_t count, uint32_t most, const char *what);

/* Adds to one of the brain's arrays, and gives the position or UNSET. The value must have no side effects. */
#define reader_add(r, at, array, most, what, ...) \
    (!reader_has_room(r, at, (array)->count, most, what) ? UNSET \
     : array_push(array, __VA_ARGS__)                    ? (array)->count - 1 \
                                                         : reader_fail_memory(r))

/* A copy that lives as long as the brain; "" on failure. */
const char *reader_keep(reader *r, const char *text, size_t length);
/* True if the node has that form. `what` completes "expected ...". */
bool reader_expect(reader *r, const tree_node *node, node_form form, const char *what);

/* The names that a misspelt one might have meant. */
typedef struct {
    const char *items[1024];
    size_t count;
} name_choices;
void choices_add(name_choices *choices, const char *name);
void choices_add_keys(name_choices *choices, const tree_node *map);
void choices_add_queries(name_choices *choices, const reader *r);
/* Fails with `no WHAT "word"; did you mean ...`. `otherwise` (may be NULL) is said if no name is close. */
uint32_t reader_unknown(reader *r, located word, const char *what, const name_choices *choices,
                        const char *otherwise);

/* settings.c */
void reader_setting(reader *r, const brain_key *key, const tree_node *value, const tree_node *owner,
                    setting *out);
/* Reads every key of the table from `map`, and refuses any other but `extra` (which may be NULL). */
void reader_settings(reader *r, const brain_key *keys, const tree_node *map, const char *extra, setting *out);
/* Looks up a word that names a query, state, action or the like. */
uint32_t reader_name(reader *r, key_takes takes, located word);
uint32_t reader_stat(reader *r, located word);

/* reader.c */
bool reader_knows_query(const reader *r, const char *name);
uint32_t reader_query(reader *r, located name);
bool reader_is_defining(const reader *r, const tree_node *definition);
uint32_t reader_named_condition(reader *r, located name);
uint32_t reader_condition(reader *r, located text);
uint32_t reader_kind_bit(reader *r, located name); /* 0 on failure */

/* expression.c. In a query, `of_candidate` makes bare measures speak of the candidate and not of the bot. */
uint32_t reader_expression(reader *r, located text, bool of_candidate);

/* params.c */
void reader_params(reader *r);
void reader_check_params(reader *r);
setting reader_number(reader *r, const tree_node *value, const brain_key *key);
