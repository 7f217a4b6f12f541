/* XML and JSON files as one kind of tree. An XML element becomes a map of its attributes, with its tag, text,
 * children and line under the keys below, which no attribute can have. */
#pragma once
#include "level/source.h"

#define DOC_TAG "#tag"
#define DOC_TEXT "#text"
#define DOC_CHILDREN "#children"
#define DOC_LINE "#line"

/* Whether the text starts as XML or JSON does. */
bool doc_recognise(const char *text);
/* Overwrites the text. A layer's flat list of cells comes out as comma-separated text. */
json_t *doc_parse(source *s, buffer *text);
/* Reads and parses a file that the level refers to. `what` names it in errors, as in "tileset". */
json_t *doc_open(source *s, const source_path *path, const char *what);

/* "" if the field is absent or is not text. */
const char *doc_text(const json_t *node, const char *key);
bool doc_is(const json_t *node, const char *key, const char *text);
/* The first child element with this tag, or NULL. */
json_t *doc_child(const json_t *node, const char *tag);

/* Whether the value is a number, or text that spells one, of a size that a level can use. */
bool doc_as_number(const json_t *value, double *out);
/* False for nil, false, 0 and the words for them. */
bool doc_as_truth(const json_t *value);

/* Each gives `absent` for a missing field, and fails on a wrong one. */
float doc_number(source *s, const json_t *node, const char *key, float absent);
int64_t doc_whole(source *s, const json_t *node, const char *key, int64_t low, int64_t high, int64_t absent);
vec2 doc_pair(source *s, const json_t *node, const char *x, const char *y, vec2 absent);
/* Two numbers that must be there, and above zero. */
vec2 doc_size(source *s, const json_t *node, const char *x, const char *y);
/* Exactly `count` whole numbers, from a list or from comma-separated text. A negative one wraps round. */
bool doc_read_cells(source *s, const json_t *value, uint32_t *cells, size_t count);
bool doc_fail_count(source *s, size_t found, size_t count);
/* source_fail(), with the node's line in front if it has one. */
PRINTF_LIKE(3) bool doc_fail(source *s, const json_t *node, const char *format, ...);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DOC_EACH(item, list) \
    for (size_t item##_index = 0, item##_count = json_array_size(list); item##_index < item##_count; \
         item##_index++) \
        for (json_t *item = json_array_get(list, item##_index); item; item = NULL)
// NOLINTEND(bugprone-macro-parentheses)
