/* Reads the value of one key, by what the key takes, and words the errors. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "brain/reader.h"

uint32_t reader_fail(reader *r, located at, const char *format, ...) {
    if (!r->failed) {
        va_list args;
        va_start(args, format);
        tree_vfault(r->err, at.node, at.offset, format, args);
        va_end(args);
    }
    r->failed = true;
    return UNSET;
}

uint32_t reader_fail_memory(reader *r) {
    if (!r->failed)
        (void)fail_memory(r->err);
    r->failed = true;
    return UNSET;
}

bool reader_has_room(reader *r, located at, uint32_t count, uint32_t most, const char *what) {
    if (count >= most)
        reader_fail(r, at, "a brain may have at most %u %s", most, what);
    return !r->failed;
}

const char *reader_keep(reader *r, const char *text, size_t length) {
    const char *copy = node_pool_text(&r->brain->pool, text, length);
    if (!copy)
        reader_fail_memory(r);
    return copy ? copy : "";
}

bool reader_expect(reader *r, const tree_node *node, node_form form, const char *what) {
    if (tree_is_empty(node))
        reader_fail(r, located_at(node), "nothing is here; expected %s", what);
    else if (node->form != form && node->form == NODE_TEXT)
        reader_fail(r, located_at(node), "found \"%.60s\"; expected %s", node->text, what);
    else if (node->form != form)
        reader_fail(r, located_at(node), "found a %s of %u; expected %s",
                    node->form == NODE_MAP ? "map" : "list", node->count, what);
    else if (strlen(node->text) > MOST_TEXT_BYTES)
        reader_fail(r, located_at(node), "a text may have at most %d bytes", MOST_TEXT_BYTES);
    return !r->failed;
}

void choices_add(name_choices *choices, const char *name) {
    if (choices->count < COUNT_OF(choices->items) && name_index(name, choices->items, choices->count) < 0)
        choices->items[choices->count++] = name;
}

void choices_add_keys(name_choices *choices, const tree_node *map) {
    for (uint32_t i = 0; map && map->form == NODE_MAP && i < map->count; i++)
        choices_add(choices, tree_key(map, i)->text);
}

uint32_t reader_unknown(reader *r, located word, const char *what, const name_choices *choices,
                        const char *otherwise) {
    bool close = name_closest(word.text, choices->items, choices->count);
    return reader_fail(r, word, "no %s \"%.60s\"; %s", what, word.text,
                       otherwise && !close ? otherwise
                                           : name_hint(word.text, choices->items, choices->count).text);
}

static uint32_t position_in_section(reader *r, const char *section, const char *what, located word) {
    int position = tree_find(tree_get(r->file, section), word.text);
    if (position >= 0)
        return (uint32_t)position;
    name_choices choices = {0};
    choices_add_keys(&choices, tree_get(r->file, section));
    return reader_unknown(r, word, what, &choices, NULL);
}

static bool is_listed(const tree_node *list, const char *text) {
    for (uint32_t i = 0; list && list->form == NODE_LIST && i < list->count; i++)
        if (strcmp(list->items[i]->text, text) == 0)
            return true;
    return list && strcmp(list->text, text) == 0;
}

static uint32_t read_action(reader *r, located word, bool needed) {
    needed = needed && !is_listed(tree_get(r->file, "optional_actions"), word.text);
    for (uint32_t i = 0; i < r->brain->actions.count; i++) {
        if (strcmp(r->brain->actions.items[i].name, word.text) == 0) {
            r->brain->actions.items[i].needed |= needed;
            return i;
        }
    }
    brain_action action = {reader_keep(r, word.text, strlen(word.text)), needed};
    return reader_add(r, word, &r->brain->actions, MOST_ACTIONS, "actions", action);
}

static uint32_t read_flag(reader *r, located word) {
    int known = name_index(word.text, r->brain->flags.items, r->brain->flags.count);
    if (known >= 0)
        return (uint32_t)known;
    const char *name = reader_keep(r, word.text, strlen(word.text));
    return reader_add(r, word, &r->brain->flags, MOST_FLAGS, "flags", name);
}

static uint32_t read_timer(reader *r, located word) {
    char text[MOST_TEXT_BYTES + 4];
    bool is_state = tree_get(tree_get(r->file, "states"), word.text) &&
                    !tree_get(tree_get(r->file, "conditions"), word.text);
    snprintf(text, sizeof text, "%s%s", is_state ? "in " : "", word.text);
    uint32_t bit = reader_condition(r, (located){text, word.node, word.offset});
    for (uint32_t i = 0; i < r->brain->timers.count; i++)
        if (r->brain->timers.items[i] == bit)
            return i;
    return reader_add(r, word, &r->brain->timers, MOST_CONDITIONS, "timers", bit);
}

uint32_t reader_stat(reader *r, located word) {
    uint32_t stat = names_add(&r->words->stats, word.text, strlen(word.text), LIMIT_STATS);
    if (stat == NO_NAME)
        return reader_fail(r, word, "no room for the stat \"%s\"; a match may have %d", word.text,
                           LIMIT_STATS);
    for (uint32_t i = 0; i < r->brain->stats.count; i++)
        if (r->brain->stats.items[i] == stat)
            return i;
    return reader_add(r, word, &r->brain->stats, MOST_BRAIN_STATS, "stats in use", stat);
}

uint32_t reader_name(reader *r, key_takes takes, located word) {
    if (r->failed)
        return UNSET;
    switch (takes) {
    case TAKES_QUERY:
        return reader_query(r, word);
    case TAKES_ACTION:
    case TAKES_SPARE_ACTION:
        return read_action(r, word, takes == TAKES_ACTION);
    case TAKES_METER:
        return position_in_section(r, "meters", "meter", word);
    case TAKES_STATE:
        return position_in_section(r, "states", "state", word);
    case TAKES_KINDS:
        return reader_kind_bit(r, word);
    case TAKES_FLAG:
        return read_flag(r, word);
    case TAKES_TIMER:
        return read_timer(r, word);
    default: {
        const char *text = reader_keep(r, word.text, strlen(word.text));
        return reader_add(r, word, &r->brain->words, MOST_CLAUSES, "words", text);
    }
    }
}

/* A lone item stands for a list of one. */
static uint32_t item_count(const tree_node *node) {
    return node->form == NODE_LIST ? node->count : 1;
}
static const tree_node *item_at(const tree_node *node, uint32_t i) {
    return node->form == NODE_LIST ? node->items[i] : node;
}

static setting read_kinds(reader *r, const tree_node *value) {
    setting kinds = {0, .count = 1};
    for (uint32_t i = 0; i < item_count(value) && reader_expect(r, item_at(value, i), NODE_TEXT, "a kind");
         i++)
        kinds.index |= reader_kind_bit(r, located_at(item_at(value, i)));
    return kinds;
}

/* Words, with a query or a measure in braces wherever its present value should go. */
static setting read_text(reader *r, const tree_node *value) {
    setting pieces = {r->brain->pieces.count, .count = 0};
    if (!reader_expect(r, value, NODE_TEXT, "a text (quote one that starts with a brace)"))
        return pieces;
    for (const char *at = value->text; *at && !r->failed; pieces.count++) {
        size_t length = strcspn(at, "{");
        text_piece piece = {reader_keep(r, at, length), UNSET, UNSET};
        at += length;
        if (*at) {
            char inside[MOST_TEXT_BYTES + 1] = "";
            length = strcspn(++at, "}");
            located word = {memcpy(inside, at, length), value, (size_t)(at - value->text)};
            if (!at[length])
                reader_fail(r, word, "this brace is never closed");
            else if (reader_knows_query(r, inside))
                piece.query = reader_query(r, word);
            else
                piece.expression = reader_expression(r, word, false);
            at += length + (at[length] != '\0');
        }
        reader_add(r, located_at(value), &r->brain->pieces, MOST_CLAUSES, "pieces of text", piece);
    }
    return pieces;
}

static const behaviour_type *behaviour_named(const char *name) {
    for (const behaviour_type *const *type = behaviour_types; *type; type++)
        if (strcmp((*type)->keys[0].name, name) == 0)
            return *type;
    return NULL;
}

/* A behaviour is its name alone, or a map with its name among the keys. */
static const behaviour_type *find_behaviour(reader *r, const tree_node *item) {
    bool is_map = item->form == NODE_MAP && item->count;
    if (!is_map && !reader_expect(r, item, NODE_TEXT, "a behaviour, such as `wander` or `chase: enemy`"))
        return NULL;
    const behaviour_type *type = behaviour_named(item->text);
    for (uint32_t i = 0; is_map && !type && i < item->count; i++)
        type = behaviour_named(tree_key(item, i)->text);
    for (uint32_t i = 0; is_map && type && i < item->count; i++) {
        const behaviour_type *other = behaviour_named(tree_key(item, i)->text);
        if (other && other != type)
            reader_fail(r, located_at(tree_key(item, i)),
                        "\"%s\" is a second behaviour; make a list, with a dash before each",
                        other->keys[0].name);
    }
    if (!type) {
        name_choices choices = {0};
        for (const behaviour_type *const *known = behaviour_types; *known; known++)
            choices_add(&choices, (*known)->keys[0].name);
        reader_unknown(r, located_at(is_map ? tree_key(item, 0) : item), "behaviour", &choices, NULL);
    }
    return type;
}

static setting read_behaviours(reader *r, const tree_node *value) {
    setting list = {r->brain->behaviours.count, .count = item_count(value)};
    for (uint32_t i = 0; i < list.count && !r->failed; i++) {
        const tree_node *item = item_at(value, i);
        behaviour b = {find_behaviour(r, item)};
        if (!b.type)
            break;
        setting guard;
        reader_settings(r, b.type->keys, item, behaviour_if_key.name, b.set);
        reader_setting(r, &behaviour_if_key, tree_get(item, behaviour_if_key.name), item, &guard);
        b.condition = guard.index;
        r->brain->needs |= b.type->needs;
        reader_add(r, located_at(item), &r->brain->behaviours, MOST_BEHAVIOURS, "behaviours", b);
    }
    return list;
}

static clause read_transition(reader *r, const tree_node *to, const tree_node *value) {
    setting set[2] = {{UNSET}, {UNSET}};
    uint32_t state = reader_name(r, TAKES_STATE, located_at(to));
    if (value->form == NODE_MAP)
        reader_settings(r, next_keys, value, NULL, set);
    else
        reader_setting(r, &next_keys[0], value, to, &set[0]);
    return (clause){set[0].index, {state}, set[1]};
}

static clause read_weight(reader *r, const brain_key *key, located test, const tree_node *amount) {
    clause c = {key->takes == TAKES_SCORES ? reader_expression(r, test, true) : reader_condition(r, test)};
    c.value = reader_number(r, amount, key);
    return c;
}

/* Reading one clause may compile a query with clauses of its own, so the whole run is set aside first. */
static setting read_clauses(reader *r, const brain_key *key, const tree_node *value) {
    bool lone = key->takes == TAKES_WEIGHTS && value->form != NODE_MAP;
    setting run = {r->brain->clauses.count, .count = lone ? 1 : value->count};
    if (!lone && !reader_expect(r, value, NODE_MAP,
                                key->takes == TAKES_NEXT ? "a map such as {flee: health < 0.3}"
                                                         : "a map such as {distance: -1}"))
        return run;
    for (uint32_t i = 0; i < run.count; i++)
        reader_add(r, located_at(value), &r->brain->clauses, MOST_CLAUSES, "transitions and weights",
                   (clause){0});
    for (uint32_t i = 0; i < run.count && !r->failed; i++) {
        clause c = lone ? read_weight(r, key, (located){"always", value}, value)
                   : key->takes == TAKES_NEXT
                       ? read_transition(r, tree_key(value, i), tree_value(value, i))
                       : read_weight(r, key, located_at(tree_key(value, i)), tree_value(value, i));
        r->brain->clauses.items[run.index + i] = c;
    }
    return run;
}

/* A default, as if it stood in the file at its owner's place. */
static const tree_node *preset_node(reader *r, const brain_key *key, const tree_node *owner) {
    if (!key->preset[0])
        return reader_fail(r, located_at(owner), "\"%s\" needs a value: %c%s", key->name,
                           tolower(key->help[0]), key->help + 1),
               NULL;
    tree_node *node = node_pool_take(&r->scratch, sizeof *node);
    if (!node)
        return reader_fail_memory(r), NULL;
    *node = (tree_node){NODE_TEXT, false, owner->line, owner->column, owner->file, key->preset};
    return node;
}

void reader_setting(reader *r, const brain_key *key, const tree_node *value, const tree_node *owner,
                    setting *out) {
    *out = (setting){key->takes == TAKES_KINDS ? 0 : UNSET};
    if (tree_is_empty(value))
        value = key->preset ? preset_node(r, key, owner) : NULL;
    if (!value || r->failed)
        return;
    switch (key->takes) {
    case TAKES_NOTHING:
        reader_fail(r, located_at(value), "\"%s\" takes no value", key->name);
        break;
    case TAKES_SOURCE:
        break;
    case TAKES_NUMBER:
    case TAKES_BOOL:
        *out = reader_number(r, value, key);
        break;
    case TAKES_CONDITION:
    case TAKES_FILTER:
        if (reader_expect(r, value, NODE_TEXT, "a condition, such as `sees enemy and health > 0.5`"))
            out->index = key->takes == TAKES_FILTER ? reader_expression(r, located_at(value), true)
                                                    : reader_condition(r, located_at(value));
        break;
    case TAKES_KINDS:
        *out = read_kinds(r, value);
        break;
    case TAKES_TEXT:
        *out = read_text(r, value);
        break;
    case TAKES_BEHAVIOURS:
        *out = read_behaviours(r, value);
        break;
    case TAKES_NEXT:
    case TAKES_WEIGHTS:
    case TAKES_SCORES:
        *out = read_clauses(r, key, value);
        break;
    default:
        if (reader_expect(r, value, NODE_TEXT, "a name"))
            out->index = reader_name(r, key->takes, located_at(value));
    }
}

void reader_settings(reader *r, const brain_key *keys, const tree_node *map, const char *extra,
                     setting *out) {
    name_choices choices;
    choices.count = 0;
    for (const brain_key *key = keys; key->name; key++)
        choices.items[choices.count++] = key->name;
    if (extra)
        choices.items[choices.count++] = extra;
    for (uint32_t i = 0; map->form == NODE_MAP && i < map->count; i++)
        if (name_index(tree_key(map, i)->text, choices.items, choices.count) < 0)
            reader_unknown(r, located_at(tree_key(map, i)), "key", &choices, NULL);
    for (size_t i = 0; out && keys[i].name; i++)
        reader_setting(r, &keys[i], tree_get(map, keys[i].name), map, &out[i]);
}
