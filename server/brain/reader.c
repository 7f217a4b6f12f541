/* Compiles a brain file, section by section. */
#include "brain/reader.h"

#include <ctype.h>
#include <string.h>

#include "brain/knowledge.h"
#include "brain/params.h"

/* ---- Kinds and queries ---- */

uint32_t reader_kind_bit(reader *r, located name) {
    brain *b = r->brain;
    if (name_index(name.text, r->kind_names.items, r->kind_names.count) < 0) {
        name_choices choices = {0};
        for (uint32_t i = 0; i < r->kind_names.count; i++)
            choices_add(&choices, r->kind_names.items[i]);
        reader_unknown(r, name, "kind", &choices, "list a kind of the game's own under `kinds`");
        return 0;
    }
    uint32_t kind = names_add(&r->words->kinds, name.text, strlen(name.text), LIMIT_KINDS);
    if (kind == NO_NAME)
        reader_fail(r, name, "no room for the kind \"%s\"; a match may have %d", name.text, LIMIT_KINDS);
    else if (!b->kind_slot[kind])
        b->kind_slot[kind] =
            (uint8_t)(1 + reader_add(r, name, &b->kinds, MOST_SENSED_KINDS - 1, "kinds in use", kind));
    return r->failed ? 0 : brain_kind_bit(b, kind);
}

static const query_source *source_named(const char *name) {
    for (const query_source *const *table = source_tables; *table; table++)
        for (const query_source *source = *table; source->name; source++)
            if (strcmp(source->name, name) == 0)
                return source;
    return NULL;
}

static uint32_t places_param(const reader *r, const char *name) {
    uint32_t param = params_find(r->brain, name);
    return param != UNSET && r->brain->params.items[param].places ? param : UNSET;
}

static const tree_node *query_definition(const reader *r, const char *name) {
    const tree_node *own = tree_get(tree_get(r->file, "queries"), name);
    return own ? own : tree_get(r->built_in_queries, name);
}

bool reader_knows_query(const reader *r, const char *name) {
    return query_definition(r, name) || source_named(name) || places_param(r, name) != UNSET ||
           name_index(name, r->kind_names.items, r->kind_names.count) >= 0;
}

void choices_add_queries(name_choices *choices, const reader *r) {
    choices_add_keys(choices, tree_get(r->file, "queries"));
    choices_add_keys(choices, r->built_in_queries);
    for (const query_source *const *table = source_tables; *table; table++)
        for (const query_source *source = *table; source->name; source++)
            choices_add(choices, source->name);
    for (uint32_t i = 0; i < r->kind_names.count; i++)
        choices_add(choices, r->kind_names.items[i]);
}

bool reader_is_defining(const reader *r, const tree_node *definition) {
    for (uint32_t i = 0; i < r->depth; i++)
        if (r->defining[i] == definition)
            return true;
    return false;
}

static bool begin_definition(reader *r, located name, const tree_node *definition) {
    if (reader_is_defining(r, definition))
        reader_fail(r, name, "\"%s\" depends on itself", name.text);
    if (!reader_has_room(r, name, r->depth, MOST_DEFINITION_DEPTH, "conditions and queries in a chain"))
        return false;
    r->defining[r->depth++] = definition;
    return true;
}

/* Moves what it can of a filter into a test of flags, which is far quicker. Gives what is left, or UNSET. */
static uint32_t split_filter(brain *b, uint32_t node, flag_test *test) {
    expression *e = &b->expressions.items[node];
    if (e->op == OP_AND) {
        e->left = split_filter(b, e->left, test);
        e->right = split_filter(b, e->right, test);
        return e->left == UNSET ? e->right : e->right == UNSET ? e->left : node;
    }
    const expression *word = e->op == OP_NOT ? &b->expressions.items[e->left] : e;
    if (word->op != OP_MEASURE || word->measure->read || word->left != UNSET || word->factor != 1)
        return node;
    flag_test own = word->measure->flags;
    if (test->mask & own.mask || (word != e && own.mask & (own.mask - 1)))
        return node;
    test->mask |= own.mask;
    test->wanted |= word == e ? own.wanted : own.wanted ^ own.mask;
    return UNSET;
}

static void read_find(reader *r, const tree_node *find, query *q) {
    static const brain_key kinds = {"find", TAKES_KINDS};
    brain *b = r->brain;
    q->flags.mask = THING_FORGOTTEN;
    q->filter =
        q->set[QUERY_WHERE].index == UNSET ? UNSET : split_filter(b, q->set[QUERY_WHERE].index, &q->flags);
    q->set[QUERY_FIND].index = places_param(r, find->text);
    q->source = q->set[QUERY_FIND].index != UNSET ? &listed_places_source : source_named(find->text);
    if (q->source) {
        b->needs |= q->source->needs;
        return;
    }
    if (find->form == NODE_TEXT && name_index(find->text, r->kind_names.items, r->kind_names.count) < 0 &&
        query_definition(r, find->text))
        reader_fail(r, located_at(find),
                    "\"%s\" is a query, and `find` takes a kind; try `find: player` with `where: enemy` or "
                    "`where: ally`",
                    find->text);
    reader_setting(r, &kinds, find, find, &q->set[QUERY_FIND]);
    uint32_t needed = q->flags.wanted, refused = q->flags.mask & ~needed;
    if (!(needed & (THING_ALLY | THING_HELD | THING_MINE)) ||
        (needed & THING_ALLY && q->set[QUERY_FIND].index != brain_kind_bit(b, KIND_PLAYER)))
        b->sought |= q->set[QUERY_FIND].index;
    if (!(refused & THING_HELD) && !(needed & THING_MINE) &&
        !(needed & THING_ENEMY && q->set[QUERY_FIND].index == brain_kind_bit(b, KIND_PLAYER)))
        b->sought_aside |= q->set[QUERY_FIND].index;
}

uint32_t reader_query(reader *r, located name) {
    brain *b = r->brain;
    for (uint32_t i = 0; i < b->queries.count; i++)
        if (strcmp(b->queries.items[i].name, name.text) == 0)
            return i;
    if (!reader_knows_query(r, name.text)) {
        name_choices choices = {0};
        choices_add_queries(&choices, r);
        return reader_unknown(r, name, "query or kind", &choices,
                              "define it under `queries`, or list a kind of the game's own under `kinds`");
    }
    /* A kind, a source or a list of places stands for the query that finds it. */
    tree_node words[4], implied = *name.node;
    const tree_node *items[4];
    const char *texts[4] = {"find", name.text, "where", "free and alive and reachable"};
    for (int i = 0; i < 4; i++) {
        words[i] = (tree_node){NODE_TEXT, false, implied.line, implied.column, implied.file, texts[i]};
        items[i] = &words[i];
    }
    implied.form = NODE_MAP;
    implied.items = items;
    implied.count = source_named(name.text) || places_param(r, name.text) != UNSET ? 1 : 2;

    const tree_node *definition = query_definition(r, name.text);
    if (definition && !reader_expect(r, definition, NODE_MAP, "a query such as {find: weapon, where: free}"))
        return UNSET;
    if (!begin_definition(r, name, definition ? definition : &implied))
        return UNSET;
    definition = definition ? definition : &implied;
    query q = {reader_keep(r, name.text, strlen(name.text))};
    reader_settings(r, query_keys, definition, NULL, q.set);
    if (!r->failed)
        read_find(r, tree_get(definition, "find"), &q);
    r->defining[--r->depth] = NULL;
    b->needs |= q.set[QUERY_FALLOFF].index != UNSET ? NEEDS_ZONES : 0;
    return reader_add(r, name, &b->queries, MOST_QUERIES, "queries", q);
}

/* ---- Conditions ---- */

static uint32_t find_condition(const brain *b, const char *name, bool named) {
    for (uint32_t i = 0; i < b->conditions.count; i++)
        if (b->conditions.items[i].named == named && strcmp(b->conditions.items[i].name, name) == 0)
            return i;
    return UNSET;
}

static uint32_t add_condition(reader *r, located name, bool named, uint32_t node) {
    condition c = {reader_keep(r, name.text, strlen(name.text)), named, node};
    return reader_add(r, name, &r->brain->conditions, MOST_CONDITIONS, "different conditions", c);
}

uint32_t reader_named_condition(reader *r, located name) {
    uint32_t known = find_condition(r->brain, name.text, true);
    const tree_node *definition = tree_get(tree_get(r->file, "conditions"), name.text);
    if (known != UNSET || !reader_expect(r, definition, NODE_TEXT, "a condition, such as `health < 0.3`") ||
        !begin_definition(r, name, definition))
        return known;
    uint32_t node = reader_expression(r, located_at(definition), false);
    r->depth--;
    return add_condition(r, name, true, node);
}

uint32_t reader_condition(reader *r, located text) {
    uint32_t known = find_condition(r->brain, text.text, false);
    if (known != UNSET)
        return known;
    uint32_t node = reader_expression(r, text, false);
    if (r->failed)
        return UNSET;
    const expression *e = &r->brain->expressions.items[node];
    return e->op == OP_FACT ? e->left : add_condition(r, text, false, node);
}

/* ---- Sections ---- */

static bool is_name(const char *text) {
    static const char *const reserved[] = {"and", "or", "not", "from"};
    float number;
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] >= 0x80)
        length++;
    return length && !text[length] && length <= LIMIT_NAME_BYTES && !params_scan_number(text, &number) &&
           name_index(text, reserved, COUNT_OF(reserved)) < 0;
}

static void check_name(reader *r, const tree_node *name) {
    if (reader_expect(r, name, NODE_TEXT, "a name") && !is_name(name->text))
        reader_fail(r, located_at(name),
                    "\"%.60s\" cannot be a name; use up to %d letters, digits and _, and no word that "
                    "conditions reserve, such as `not`",
                    name->text, LIMIT_NAME_BYTES);
}

/* Params, conditions, meters and queries all stand bare in conditions, so no two may share a name. */
static void check_sections(reader *r) {
    static const char *const sections[] = {"params", "conditions", "meters", "queries", "states"};
    reader_settings(r, file_keys, r->file, NULL, NULL);
    for (size_t s = 0; s < COUNT_OF(sections); s++) {
        const tree_node *map = tree_get(r->file, sections[s]);
        if (tree_is_empty(map) || !reader_expect(r, map, NODE_MAP, "a map from names to what they mean"))
            continue;
        for (uint32_t i = 0;
             i < map->count && reader_has_room(r, located_at(map), i, MOST_PARAMS, sections[s]); i++) {
            const tree_node *name = tree_key(map, i);
            check_name(r, name);
            for (size_t other = 0; other < s && strcmp(sections[s], "states") != 0; other++)
                if (tree_get(tree_get(r->file, sections[other]), name->text))
                    reader_fail(r, located_at(name),
                                "\"%s\" is already among the %s; give one of them another name", name->text,
                                sections[other]);
        }
    }
}

static void read_declared_names(reader *r) {
    static const char *const stats[] = {"health", "coolness", "open", "opaque",
                                        "locked", "lock",     "on",   "stunned"};
    bool good = array_push(&r->kind_names, "room");
    for (uint32_t i = 0; i < KIND_KNOWN_COUNT; i++)
        good = good && array_push(&r->kind_names, names_text(&r->words->kinds, i));
    for (size_t i = 0; i < COUNT_OF(stats); i++)
        good = good && array_push(&r->stat_names, stats[i]);
    static const char *const sections[] = {"kinds", "stats", "optional_actions"};
    for (int s = 0; s < 3; s++) {
        const tree_node *list = tree_get(r->file, sections[s]);
        if (tree_is_empty(list) || !reader_expect(r, list, NODE_LIST, "a list of names, such as [coin, gem]"))
            continue;
        for (uint32_t i = 0;
             i < list->count && reader_has_room(r, located_at(list), i, LIMIT_KINDS, sections[s]); i++) {
            const char *name = list->items[i]->text;
            reader_expect(r, list->items[i], NODE_TEXT, "a name");
            good = good && (s == 0   ? array_push(&r->kind_names, name)
                            : s == 1 ? array_push(&r->stat_names, name)
                                     : true);
        }
    }
    if (!good)
        reader_fail_memory(r);
}

/* A part that may be left empty, to take every default. */
static void read_part(reader *r, const brain_key *keys, const tree_node *value, const char *what,
                      setting *out) {
    if (tree_is_empty(value) || reader_expect(r, value, NODE_MAP, what))
        reader_settings(r, keys, value, NULL, out);
}

static void read_definitions(reader *r) {
    const tree_node *queries = tree_get(r->file, "queries"), *conditions = tree_get(r->file, "conditions");
    const tree_node *meters = tree_get(r->file, "meters");
    for (uint32_t i = 0; conditions && i < conditions->count && !r->failed; i++)
        reader_named_condition(r, located_at(tree_key(conditions, i)));
    for (uint32_t i = 0; queries && i < queries->count && !r->failed; i++)
        reader_query(r, located_at(tree_key(queries, i)));
    for (uint32_t i = 0; meters && i < meters->count && !r->failed; i++) {
        const tree_node *name = tree_key(meters, i);
        if (strcmp(name->text, "type") == 0 || strcmp(name->text, "bot") == 0)
            reader_fail(r, located_at(name), "\"%s\" is a key of every event; give this meter another name",
                        name->text);
        meter m = {reader_keep(r, name->text, strlen(name->text))};
        read_part(r, meter_keys, tree_value(meters, i), "a meter such as {start: 1, rate: -0.1}", m.set);
        reader_add(r, located_at(name), &r->brain->meters, MOST_METERS, "meters", m);
    }
}

static void note_weighed_conditions(brain *b, const brain_state *s) {
    setting weights = s->set[STATE_WEIGHT];
    for (uint32_t i = 0; i < weights.count; i++)
        facts_add(&b->weighed, b->clauses.items[weights.index + i].test);
    if (s->set[STATE_WHEN].index != UNSET)
        facts_add(&b->weighed, s->set[STATE_WHEN].index);
}

static void read_state(reader *r, const tree_node *name, const tree_node *value) {
    brain *b = r->brain;
    brain_state s = {reader_keep(r, name->text, strlen(name->text)), .rank = b->rules.count};
    read_part(r, state_keys, value, "a state such as {when: sees enemy, do: wander}", s.set);
    if (r->failed)
        return;
    bool weighted = s.set[STATE_WEIGHT].index != UNSET;
    s.rule = !weighted && s.set[STATE_WHEN].index != UNSET;
    if (weighted) {
        s.rank = UNSET;
        note_weighed_conditions(b, &s);
    }
    for (int key = STATE_ENTER; key <= STATE_EXIT; key++)
        for (uint32_t i = 0; i < s.set[key].count; i++)
            if (b->behaviours.items[s.set[key].index + i].type->uses)
                reader_fail(r, located_at(tree_get(value, state_keys[key].name)),
                            "\"%s\" takes time, so it belongs under `do`",
                            b->behaviours.items[s.set[key].index + i].type->keys[0].name);
    uint32_t index = reader_add(r, located_at(name), &b->states, MOST_STATES, "states", s);
    if (s.rule)
        reader_add(r, located_at(name), &b->rules, MOST_STATES, "states", index);
    else if (!weighted && b->default_state == UNSET)
        b->default_state = index;
}

static void read_states(reader *r) {
    static const brain_key always = {"always", TAKES_BEHAVIOURS}, fallback = {"default", TAKES_STATE};
    brain *b = r->brain;
    const tree_node *states = tree_get(r->file, "states");
    if (!states || !states->count) {
        reader_fail(r, located_at(states ? states : r->file),
                    "a brain needs at least one state under `states`, or `extends`");
        return;
    }
    setting chosen;
    reader_setting(r, &fallback, tree_get(r->file, "default"), r->file, &chosen);
    reader_setting(r, &always, tree_get(r->file, "always"), r->file, &b->always);
    b->default_state = chosen.index;
    for (uint32_t i = 0; i < states->count && !r->failed; i++)
        read_state(r, tree_key(states, i), tree_value(states, i));
    if (r->failed)
        return;
    if (b->default_state == UNSET)
        b->default_state = b->states.count - 1;
    if (!b->states.items[b->default_state].rule)
        b->states.items[b->default_state].rank = UNSET;
}

static uint32_t use_stat(reader *r, const char *name) {
    uint32_t slot = reader_stat(r, (located){name, r->file});
    return slot == UNSET ? UNSET : r->brain->stats.items[slot];
}

/* Comes last, when it is known which kinds the brain cares for. */
static void read_senses(reader *r) {
    brain *b = r->brain;
    const tree_node *senses = tree_get(r->file, "senses");
    tree_node absent = {NODE_TEXT, false, r->file->line, r->file->column, r->file->file, ""};
    read_part(r, sense_keys, senses ? senses : &absent, "a map such as {view: 120, range: 40}", b->senses);
    if (b->needs & NEEDS_DOORS) {
        uint32_t doors = reader_kind_bit(r, (located){"door", r->file});
        b->sought |= doors | reader_kind_bit(r, (located){"key", r->file});
        b->senses[SENSE_KEEPS].index |= doors;
        use_stat(r, "open");
        b->lock_stat = use_stat(r, "lock");
        b->locked_stat = use_stat(r, "locked");
        b->on_stat = use_stat(r, "on");
    }
    uint32_t rooms = names_find(&r->words->kinds, "room", strlen("room"));
    b->needs |= rooms != NO_NAME && b->kind_slot[rooms] ? NEEDS_POINTS | NEEDS_ZONES : 0;
    if (!b->senses[SENSE_ANYWHERE].count)
        b->senses[SENSE_ANYWHERE].index =
            brain_kind_bit(b, KIND_POI) | brain_kind_bit(b, KIND_EXIT) | brain_kind_bit(b, KIND_BASE);
    b->flying_stat =
        b->kinds.count ? names_add(&r->words->stats, "flying", strlen("flying"), LIMIT_STATS) : UNSET;
    b->thing_size = (uint32_t)(offsetof(thing, stats) + (b->stats.count + 1) / 2 * 2 * sizeof(float));
}

brain *brain_compile(const char *name, const tree_node *file, const tree_node *built_in_queries,
                     vocabulary *words, fault *err) {
    reader r = {calloc(1, sizeof(brain)), file, built_in_queries, words, err};
    if (!r.brain)
        return (void)fail_memory(err), NULL;
    r.brain->name = reader_keep(&r, name, strlen(name));
    void (*const steps[])(reader *) = {check_sections,     read_declared_names, reader_params,
                                       read_definitions,   read_states,         read_senses,
                                       reader_check_params};
    reader_expect(&r, file, NODE_MAP, "a map with `states` or `extends`");
    for (size_t i = 0; i < COUNT_OF(steps) && !r.failed; i++)
        steps[i](&r);
    array_free(&r.kind_names);
    array_free(&r.stat_names);
    array_free(&r.use_places);
    node_pool_free(&r.scratch);
    if (!r.failed)
        return r.brain;
    brain_destroy(r.brain);
    return NULL;
}

void brain_destroy(brain *b) {
    if (!b)
        return;
    for (uint32_t i = 0; i < b->params.count; i++)
        json_decref(b->params.items[i].places);
    void *arrays[] = {b->conditions.items, b->expressions.items, b->states.items,  b->rules.items,
                      b->behaviours.items, b->queries.items,     b->clauses.items, b->meters.items,
                      b->timers.items,     b->params.items,      b->uses.items,    b->pieces.items,
                      b->actions.items,    b->flags.items,       b->words.items,   b->kinds.items,
                      b->stats.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    node_pool_free(&b->pool);
    free(b);
}
