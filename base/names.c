#include "base/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

uint32_t names_find(const names *table, const char *text, size_t length) {
    for (uint32_t i = 0; i < table->texts.count; i++)
        if (table->lengths.items[i] == length && memcmp(table->texts.items[i], text, length) == 0)
            return i;
    return NO_NAME;
}

uint32_t names_add(names *table, const char *text, size_t length, uint32_t most) {
    uint32_t count = table->texts.count, found = names_find(table, text, length);
    if (found != NO_NAME || count >= most)
        return found;
    if (!array_reserve(&table->texts, count + 1) || !array_reserve(&table->lengths, count + 1))
        return NO_NAME;
    char *copy = malloc(length + 1);
    if (!copy)
        return NO_NAME;
    memcpy(copy, text, length);
    copy[length] = '\0';
    table->texts.items[table->texts.count++] = copy;
    table->lengths.items[table->lengths.count++] = (uint32_t)length;
    return count;
}

void names_free(names *table) {
    for (uint32_t i = 0; i < table->texts.count; i++)
        free(table->texts.items[i]);
    array_free(&table->texts);
    array_free(&table->lengths);
}

int name_index(const char *word, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, choices[i]) == 0)
            return (int)i;
    return -1;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits between two words, where swapping neighbours counts as one and letter case as none. */
static size_t edit_distance(const char *a, size_t n, const char *b, size_t m) {
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            size_t best = i + j;
            if (i && j) {
                size_t gap = 1u + (cost[i - 1][j] < cost[i][j - 1] ? cost[i - 1][j] : cost[i][j - 1]);
                best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
                best = gap < best ? gap : best;
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]) &&
                cost[i - 2][j - 2] + 1u < best)
                best = cost[i - 2][j - 2] + 1u;
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[n][m];
}

const char *name_closest(const char *word, const char *const *choices, size_t count) {
    size_t length = strlen(word), best = length <= 4 ? 2 : length <= 9 ? 3 : 4;
    const char *closest = NULL;
    for (size_t i = 0; i < count && length <= LONGEST_COMPARED; i++) {
        size_t other = strlen(choices[i]);
        size_t distance = other <= LONGEST_COMPARED ? edit_distance(word, length, choices[i], other) : best;
        if (distance < best && distance < length) {
            best = distance;
            closest = choices[i];
        }
    }
    return closest;
}

hint name_hint(const char *word, const char *const *choices, size_t count) {
    hint h = {"there are none"};
    const char *closest = name_closest(word, choices, count);
    if (closest) {
        snprintf(h.text, sizeof h.text, "did you mean \"%s\"?", closest);
        return h;
    }
    size_t at = 0;
    for (size_t i = 0; i < count && at < sizeof h.text; i++)
        at += (size_t)snprintf(h.text + at, sizeof h.text - at, "%s%s", i ? ", " : "expected one of ",
                               choices[i]);
    return h;
}
