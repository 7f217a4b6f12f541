/* Reads numbers and ranges, from a file or from a spawn, and checks each param against every use of it. */
#include "brain/params.h"

#include <ctype.h>
#include <string.h>

#include "base/fields.h"
#include "base/rng.h"
#include "brain/reader.h"

#define DEFAULT_WEAPON_RANGE 25.f /* radii */
#define NUMBER_FORMS "a number such as 12, a range such as [8, 12], or a multiple such as 300 units"

uint32_t params_find(const brain *b, const char *name) {
    for (uint32_t i = 0; i < b->params.count; i++)
        if (b->params.items[i].name && strcmp(b->params.items[i].name, name) == 0)
            return i;
    return UNSET;
}

static bool starts_with_word(const char *text, const char *word) {
    for (; *word; text++, word++)
        if (tolower((unsigned char)*text) != *word)
            return false;
    return !isalnum((unsigned char)*text) && *text != '_';
}

size_t params_scan_number(const char *text, float *out) {
    static const struct {
        const char *word;
        float value;
    } words[] = {{"true", 1},   {"false", 0}, {"yes", 1},          {"no", 0},
                 {"always", 1}, {"never", 0}, {"forever", FOREVER}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (starts_with_word(text, words[i].word)) {
            *out = words[i].value;
            return strlen(words[i].word);
        }
    }
    const char *digits = text + (*text == '-' || *text == '+');
    if (!isdigit((unsigned char)digits[*digits == '.']))
        return 0;
    char *end;
    double value = strtod(text, &end);
    if (!(fabs(value) <= FOREVER))
        return 0;
    *out = (float)value;
    return (size_t)(end - text);
}

/* `12`, `sight`, `0.5 sight` or `0.5 * sight`, naming one of the first `known` params. Gives NULL, or the
 * text that it could not read. */
static const char *parse_amount(const brain *b, uint32_t known, const char *text, setting *out) {
    *out = (setting){PARAM_ONE, .factor = 1};
    size_t length = params_scan_number(text, &out->factor);
    if (length && !text[length])
        return NULL;
    const char *name = text + length + strspn(text + length, length ? " *" : "");
    if (!length && *name == '-') {
        out->factor = -1;
        name++;
    }
    out->index = params_find(b, name);
    return out->index < known && !b->params.items[out->index].places ? NULL : name;
}

static void add_param_names(const brain *b, uint32_t first, uint32_t known, name_choices *choices) {
    for (uint32_t i = first; i < known; i++)
        if (b->params.items[i].name)
            choices_add(choices, b->params.items[i].name);
}

static setting read_amount(reader *r, const tree_node *node) {
    setting amount = {PARAM_ONE};
    if (!reader_expect(r, node, NODE_TEXT, NUMBER_FORMS))
        return amount;
    const char *rest = parse_amount(r->brain, r->brain->params.count, node->text, &amount);
    if (!rest)
        return amount;
    located word = {rest, node, (size_t)(rest - node->text)};
    name_choices choices;
    choices.count = 0;
    add_param_names(r->brain, 0, r->brain->params.count, &choices);
    if (!isalpha((unsigned char)*rest) || amount.index != UNSET)
        reader_fail(r, located_at(node), "cannot read \"%s\"; expected " NUMBER_FORMS, node->text);
    else if (tree_get(tree_get(r->file, "params"), rest))
        reader_fail(r, word, "the param \"%s\" must be written above the params that use it", rest);
    else
        reader_unknown(r, word, "param", &choices, "expected " NUMBER_FORMS);
    return (setting){PARAM_ONE};
}

static uint32_t add_param(reader *r, const char *name, const tree_node *value, json_t *places) {
    brain_param p = {name, r->brain->params.count, .places = places};
    for (const char *c = name; c && *c; c++)
        p.stream = (c == name ? 0xcbf29ce484222325u : p.stream) * 0x100000001b3u ^ (uint8_t)*c;
    if (!places && value->form == NODE_LIST && value->count == 2) {
        p.low = read_amount(r, value->items[0]);
        p.high = read_amount(r, value->items[1]);
        if (p.low.index == p.high.index && p.low.factor > p.high.factor)
            reader_fail(r, located_at(value), "this range runs backward; write the lower end first");
    } else if (!places) {
        p.low = p.high = read_amount(r, value);
    }
    return reader_add(r, located_at(value), &r->brain->params, MOST_PARAMS, "params and ranges", p);
}

static void read_places(reader *r, const char *name, const tree_node *list) {
    json_t *places = json_array();
    if (!places || add_param(r, name, list, places) == UNSET) {
        json_decref(places);
        reader_fail_memory(r);
        return;
    }
    for (uint32_t i = 0;
         i < list->count && reader_has_room(r, located_at(list), i, MOST_PLACES, "places in a list"); i++) {
        const tree_node *item = list->items[i];
        json_t *place = json_array();
        if (json_array_append_new(places, place))
            reader_fail_memory(r);
        if (item->form != NODE_LIST || item->count < 2 || item->count > 3)
            reader_fail(r, located_at(item), "expected a position such as [120, 48]");
        for (uint32_t axis = 0; axis < item->count && !r->failed; axis++) {
            float value = 0;
            size_t length = params_scan_number(item->items[axis]->text, &value);
            if (!length || item->items[axis]->text[length])
                reader_fail(r, located_at(item->items[axis]), "expected a coordinate in the game's units");
            else if (json_array_append_new(place, json_real(value)))
                reader_fail_memory(r);
        }
    }
}

void reader_params(reader *r) {
    static const char *const built_in[PARAM_BUILT_IN] = {"radii", "units", "weapon_range"};
    for (int i = 0; i < PARAM_BUILT_IN; i++)
        reader_add(r, located_at(r->file), &r->brain->params, MOST_PARAMS, "params",
                   (brain_param){built_in[i]});
    const tree_node *section = tree_get(r->file, "params");
    for (uint32_t i = 0; section && i < section->count && !r->failed; i++) {
        const tree_node *key = tree_key(section, i), *value = tree_value(section, i);
        const char *name = reader_keep(r, key->text, strlen(key->text));
        if (params_find(r->brain, name) != UNSET)
            reader_fail(r, located_at(key), "\"%s\" comes from the body; give this param another name", name);
        else if (value->form == NODE_LIST && (!value->count || value->items[0]->form == NODE_LIST))
            read_places(r, name, value);
        else
            add_param(r, name, value, NULL);
    }
}

static float key_high(const brain_key *key) {
    return key->takes == TAKES_BOOL ? 1 : key->high > key->low ? key->high : INFINITY;
}

static bool suits(const brain_key *key, float value, fault *why) {
    if (value >= key->low && value <= key_high(key))
        return true;
    if (key->takes == TAKES_BOOL)
        return fail(why, "bad_param", "%s is %g; expected true or false", key->name, value);
    if (key_high(key) >= FOREVER)
        return fail(why, "bad_param", "%s is %g; expected %g or more", key->name, value, key->low);
    return fail(why, "bad_param", "%s is %g; expected %g to %g", key->name, value, key->low, key->high);
}

setting reader_number(reader *r, const tree_node *value, const brain_key *key) {
    setting number = value->form == NODE_LIST ? (setting){add_param(r, NULL, value, NULL), .factor = 1}
                                              : read_amount(r, value);
    fault why;
    if (number.index == PARAM_ONE && !suits(key, number.factor, &why))
        reader_fail(r, located_at(value), "%s", why.message);
    if (number.index != PARAM_ONE && !r->failed &&
        !(array_push(&r->brain->uses, (param_use){number, key}) && array_push(&r->use_places, value)))
        reader_fail_memory(r);
    return number;
}

/* A param's value for one bot, and the least and the most that any draw could have made it. */
typedef struct {
    float value, least, most;
} span;

static span scaled(const span *spans, setting number) {
    span s = spans[number.index];
    float a = clampf(s.least * number.factor, -1e18f, 1e18f),
          b = clampf(s.most * number.factor, -1e18f, 1e18f);
    return (span){clampf(s.value * number.factor, -1e18f, 1e18f), minf(a, b), maxf(a, b)};
}

static span draw(const span *spans, const brain_param *p, uint64_t seed) {
    span low = scaled(spans, p->low), high = scaled(spans, p->high);
    rng random = rng_stream(seed, p->stream);
    return (span){rng_range(&random, low.value, high.value), minf(low.least, high.least),
                  maxf(low.most, high.most)};
}

static void fill_built_in(span *spans, float radius, float weapon_range) {
    float values[PARAM_BUILT_IN] = {1, 1 / radius,
                                    weapon_range > 0 ? weapon_range / radius : DEFAULT_WEAPON_RANGE};
    for (int i = 0; i < PARAM_BUILT_IN; i++)
        spans[i] = (span){values[i], values[i], values[i]};
}

/* The first use that some draw would not suit, or UNSET. */
static uint32_t unsuited_use(const brain *b, const span *spans, fault *why) {
    for (uint32_t i = 0; i < b->uses.count; i++) {
        const param_use *use = &b->uses.items[i];
        span s = scaled(spans, use->value);
        if (!suits(use->key, s.least, why) || !suits(use->key, s.most, why)) {
            const char *name = b->params.items[use->value.index].name;
            if (name)
                fault_prefix(why, "through the param \"%s\", ", name);
            return i;
        }
    }
    return UNSET;
}

void reader_check_params(reader *r) {
    if (r->failed)
        return;
    span spans[MOST_PARAMS];
    fill_built_in(spans, 1, 0);
    for (uint32_t i = PARAM_BUILT_IN; i < r->brain->params.count; i++)
        spans[i] = draw(spans, &r->brain->params.items[i], 0);
    fault why;
    uint32_t use = unsuited_use(r->brain, spans, &why);
    if (use != UNSET)
        reader_fail(r, located_at(r->use_places.items[use]), "%s", why.message);
}

static bool override_amount(const brain *b, uint32_t param, const json_t *value, setting *out) {
    if (json_is_string(value))
        return !parse_amount(b, param, json_string_value(value), out);
    double number = json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
    if (!(json_is_number(value) || json_is_boolean(value)) || fabs(number) > FOREVER)
        return false;
    *out = (setting){PARAM_ONE, .factor = (float)number};
    return true;
}

static bool override_range(const brain *b, uint32_t param, const json_t *value, brain_param *p) {
    bool range = json_array_size(value) == 2;
    return override_amount(b, param, range ? json_array_get(value, 0) : value, &p->low) &&
           override_amount(b, param, range ? json_array_get(value, 1) : value, &p->high) &&
           (p->low.index != p->high.index || p->low.factor <= p->high.factor);
}

static bool add_places(const json_t *list, uint32_t param, const char *name, const params_source *source,
                       param_places *places, fault *err) {
    bool good = json_is_array(list) && json_array_size(list) <= MOST_PLACES;
    for (size_t i = 0; good && i < json_array_size(list); i++) {
        const json_t *place = json_array_get(list, i);
        float game[3] = {0};
        good = json_array_size(place) == (size_t)source->axes.dims;
        for (int axis = 0; good && axis < source->axes.dims; axis++) {
            const json_t *part = json_array_get(place, (size_t)axis);
            good = json_is_number(part) && fabs(json_number_value(part)) <= LIMIT_COORDINATE;
            game[axis] = good ? (float)json_number_value(part) : 0;
        }
        if (good && !array_push(places, (param_place){param, axes_in(source->axes, game)}))
            return fail_memory(err);
    }
    return good || fail(err, "bad_param",
                        "%s.params.%s is %s; expected a list of up to %d positions, each of %d numbers",
                        source->path, name, fields_describe(list).text, MOST_PLACES, source->axes.dims);
}

static bool check_override_names(const brain *b, const params_source *source, fault *err) {
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)source->overrides, name, value) {
        uint32_t param = params_find(b, name);
        if (source->lenient || (param != UNSET && param >= PARAM_BUILT_IN))
            continue;
        name_choices choices;
        choices.count = 0;
        add_param_names(b, PARAM_BUILT_IN, b->params.count, &choices);
        return fail(err, "bad_param", "%s.params: the brain \"%s\" has no param \"%s\"; %s", source->path,
                    b->name, name, name_hint(name, choices.items, choices.count).text);
    }
    return true;
}

bool params_draw(const brain *b, const params_source *source, float *values, param_places *places,
                 fault *err) {
    if (!check_override_names(b, source, err))
        return false;
    span spans[MOST_PARAMS];
    fill_built_in(spans, source->radius, source->weapon_range);
    for (uint32_t i = PARAM_BUILT_IN; i < b->params.count; i++) {
        brain_param p = b->params.items[i];
        const json_t *given = p.name ? json_object_get(source->overrides, p.name) : NULL;
        given = json_is_null(given) ? NULL : given;
        if (p.places && !add_places(given ? given : p.places, i, p.name, source, places, err))
            return false;
        if (!p.places && given && !override_range(b, i, given, &p))
            return fail(err, "bad_param", "%s.params.%s is %s; expected " NUMBER_FORMS, source->path, p.name,
                        fields_describe(given).text);
        spans[i] = draw(spans, &p, source->seed);
    }
    if (unsuited_use(b, spans, err) != UNSET) {
        fault_prefix(err, "%s.params: ", source->path);
        return false;
    }
    for (uint32_t i = 0; i < b->params.count; i++)
        values[i] = spans[i].value;
    return true;
}
