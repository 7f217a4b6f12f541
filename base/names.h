/* Small tables of names, numbered in order of arrival, and suggestions for a misspelt one. */
#pragma once
#include "base/array.h"

#define NO_NAME UINT32_MAX

typedef struct {
    ARRAY(char *) texts;
    ARRAY(uint32_t) lengths;
} names;

/* The name's number, or NO_NAME. `text` needs no NUL. */
uint32_t names_find(const names *table, const char *text, size_t length);
/* Adds the name if it is new. NO_NAME if the table already holds `most`, or memory runs out. */
uint32_t names_add(names *table, const char *text, size_t length, uint32_t most);
static inline const char *names_text(const names *table, uint32_t number) {
    return table->texts.items[number];
}
static inline uint32_t names_count(const names *table) {
    return table->texts.count;
}
void names_free(names *table);

/* The position of `word` among `choices`, or -1. */
int name_index(const char *word, const char *const *choices, size_t count);
/* The choice that `word` most likely misspells, or NULL if none is close. */
const char *name_closest(const char *word, const char *const *choices, size_t count);

/* Ends a message: `did you mean "derp"?`, or `expected one of a, b, c`. Use it as name_hint(...).text. */
typedef struct {
    char text[512];
} hint;
hint name_hint(const char *word, const char *const *choices, size_t count);
