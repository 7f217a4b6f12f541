/* Parses a condition:
 *
 *     either  = both {"or" both}
 *     both    = test {"and" test}
 *     test    = "not" test | "(" either ")" | amount [comparison amount]
 *     amount  = number | [number ["*"]] [query "."] word [argument]
 */
#include <ctype.h>
#include <string.h>

#include "brain/knowledge.h"
#include "brain/params.h"
#include "brain/reader.h"

enum { MOST_DEPTH = 16 };

typedef struct {
    reader *r;
    located whole;
    const char *at;
    bool of_candidate;
    int depth;
} parser;

typedef struct {
    char text[LIMIT_NAME_BYTES + 1];
    located place;
} token;

static located here(const parser *p) {
    return (located){p->at, p->whole.node, p->whole.offset + (size_t)(p->at - p->whole.text)};
}

static void skip(parser *p, size_t length) {
    p->at += length;
    p->at += strspn(p->at, " \t\n");
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

static bool next_is(const parser *p, const char *text) {
    size_t length = strlen(text);
    return strncmp(p->at, text, length) == 0 &&
           (!isalpha((unsigned char)*text) || word_length(p->at) == length);
}

static bool take(parser *p, const char *text) {
    bool found = next_is(p, text);
    if (found)
        skip(p, strlen(text));
    return found;
}

static bool word_follows(const parser *p) {
    return word_length(p->at) && !next_is(p, "and") && !next_is(p, "or");
}

static uint32_t expected(parser *p, const char *what) {
    if (!*p->at)
        return reader_fail(p->r, here(p), "\"%.80s\" ends too soon; expected %s", p->whole.text, what);
    return reader_fail(p->r, here(p), "found \"%.30s\"; expected %s", p->at, what);
}

static bool take_word(parser *p, token *out, const char *what) {
    size_t length = word_length(p->at);
    if (!word_follows(p) || length > LIMIT_NAME_BYTES)
        return expected(p, what), false;
    memcpy(out->text, p->at, length);
    out->text[length] = '\0';
    out->place = here(p);
    out->place.text = out->text;
    skip(p, length);
    return true;
}

static uint32_t add(parser *p, expression e) {
    return reader_add(p->r, here(p), &p->r->brain->expressions, MOST_EXPRESSION_NODES,
                      "words in its conditions", e);
}

static const measure *measure_named(const char *name) {
    for (const measure *const *table = measure_tables; *table; table++)
        for (const measure *m = *table; m->name; m++)
            if (strcmp(m->name, name) == 0)
                return m;
    return NULL;
}

static bool is_stat(const reader *r, const char *name) {
    return name_index(name, r->stat_names.items, r->stat_names.count) >= 0;
}

static void unknown_word(parser *p, const token *word, bool of_thing) {
    reader *r = p->r;
    name_choices choices = {0};
    if (!of_thing) {
        choices_add_keys(&choices, tree_get(r->file, "conditions"));
        choices_add_keys(&choices, tree_get(r->file, "params"));
        choices_add_keys(&choices, tree_get(r->file, "meters"));
    }
    for (const measure *const *table = measure_tables; *table; table++)
        for (const measure *m = *table; m->name; m++)
            if (m->of_thing || !of_thing)
                choices_add(&choices, m->name);
    for (uint32_t i = 0; i < r->stat_names.count; i++)
        choices_add(&choices, r->stat_names.items[i]);
    if (!of_thing)
        choices_add_queries(&choices, r);
    reader_unknown(r, word->place, of_thing ? "measure or stat" : "condition, param, measure or stat",
                   &choices, "define it, or list a stat of the game's own under `stats`");
}

static expression parse_measure(parser *p, const token *word, uint32_t subject) {
    const measure *m = measure_named(word->text);
    if (is_stat(p->r, word->text))
        return (expression){OP_MEASURE, subject, reader_stat(p->r, word->place), .measure = &stat_measure};
    expression e = {OP_MEASURE, subject, UNSET, .measure = m};
    token argument;
    if (!m || (subject != UNSET && !m->of_thing))
        unknown_word(p, word, subject != UNSET);
    else if (m->takes && (!m->of_thing || take(p, "from")) &&
             take_word(p, &argument, "a name after it, as in `sees enemy`"))
        e.right = reader_name(p->r, m->takes, argument.place);
    p->r->brain->needs |= m ? m->needs : 0;
    return e;
}

/* In a query a bare word is first of all a measure of the candidate. Elsewhere the file's own names come
 * first, so that a new measure never changes the meaning of an old file. */
static expression parse_word(parser *p) {
    reader *r = p->r;
    token word;
    if (!take_word(p, &word, "a name or a number"))
        return (expression){0};
    if (take(p, ".")) {
        uint32_t subject = reader_query(r, word.place);
        return take_word(p, &word, "a measure or a stat, as in `enemy.distance`")
                   ? parse_measure(p, &word, subject)
                   : (expression){0};
    }
    const measure *m = measure_named(word.text);
    bool built_in = m || is_stat(r, word.text), of_thing = built_in && (!m || m->of_thing);
    if ((of_thing && p->of_candidate) || (m && m->takes && word_follows(p)))
        return parse_measure(p, &word, UNSET);

    const tree_node *definition = tree_get(tree_get(r->file, "conditions"), word.text);
    uint32_t param = params_find(r->brain, word.text);
    if (definition && !(built_in && reader_is_defining(r, definition)))
        return (expression){OP_FACT, reader_named_condition(r, word.place)};
    if (param != UNSET && !r->brain->params.items[param].places)
        return (expression){OP_NUMBER, param};
    if (tree_get(tree_get(r->file, "meters"), word.text))
        return (expression){OP_MEASURE, UNSET, reader_name(r, TAKES_METER, word.place),
                            .measure = &meter_measure};
    if (reader_knows_query(r, word.text) && !is_stat(r, word.text))
        return (expression){OP_MEASURE, UNSET, reader_query(r, word.place),
                            .measure = measure_named("knows")};
    return parse_measure(p, &word, UNSET);
}

static uint32_t parse_amount(parser *p) {
    float factor = 1;
    size_t length = params_scan_number(p->at, &factor);
    const char *start = p->at;
    skip(p, length);
    if (length && !take(p, "*") && !word_follows(p))
        return add(p, (expression){OP_NUMBER, PARAM_ONE, .factor = factor,
                                   .text = reader_keep(p->r, start, length)});
    if (length && isalpha((unsigned char)*start))
        return reader_fail(p->r, here(p), "\"%.*s\" stands alone; to negate, write `not`", (int)length,
                           start);
    expression e = parse_word(p);
    length = (size_t)(p->at - start);
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    e.factor = factor;
    e.text = reader_keep(p->r, start, length);
    return add(p, e);
}

static uint32_t parse_either(parser *p);

static uint32_t parse_comparison(parser *p) {
    static const struct {
        const char *sign;
        expression_op op;
    } signs[] = {{"<=", OP_AT_MOST}, {">=", OP_AT_LEAST}, {"==", OP_EQUAL}, {"!=", OP_UNEQUAL},
                 {"<", OP_LESS},     {">", OP_MORE},      {"=", OP_EQUAL}};
    uint32_t left = parse_amount(p);
    for (size_t i = 0; i < COUNT_OF(signs) && !p->r->failed; i++) {
        if (take(p, signs[i].sign)) {
            uint32_t right = parse_amount(p);
            return add(p, (expression){signs[i].op, left, right, .text = signs[i].sign});
        }
    }
    return left;
}

static uint32_t parse_test(parser *p) {
    if (!reader_has_room(p->r, here(p), (uint32_t)p->depth, MOST_DEPTH, "levels of brackets and `not`"))
        return UNSET;
    uint32_t node;
    p->depth++;
    if (take(p, "not")) {
        node = parse_test(p);
        node = add(p, (expression){OP_NOT, node});
    } else if (take(p, "(")) {
        node = parse_either(p);
        if (!take(p, ")"))
            expected(p, "`and`, `or` or a closing bracket");
    } else {
        node = parse_comparison(p);
    }
    p->depth--;
    return node;
}

static uint32_t parse_chain(parser *p, const char *joint, expression_op op,
                            uint32_t (*parse_part)(parser *)) {
    uint32_t node = parse_part(p);
    while (!p->r->failed && take(p, joint)) {
        uint32_t right = parse_part(p);
        node = add(p, (expression){op, node, right});
    }
    return node;
}

static uint32_t parse_both(parser *p) {
    return parse_chain(p, "and", OP_AND, parse_test);
}

static uint32_t parse_either(parser *p) {
    return parse_chain(p, "or", OP_OR, parse_both);
}

uint32_t reader_expression(reader *r, located text, bool of_candidate) {
    if (strlen(text.text) > MOST_TEXT_BYTES)
        return reader_fail(r, text, "a condition may have at most %d bytes", MOST_TEXT_BYTES);
    parser p = {r, text, text.text, of_candidate};
    skip(&p, 0);
    uint32_t node = parse_either(&p);
    return *p.at ? expected(&p, "`and`, `or` or a comparison such as `< 10`") : node;
}
