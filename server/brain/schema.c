/* The JSON Schema for editors and the reference tables in the docs, both made from the reader's own tables.
 * Jansson's packing gives NULL if any part is NULL, so running out of memory shows in the result. */
#include <stdio.h>
#include <string.h>

#include "brain/brain.h"

static const char *const definitions[] = {
    [TAKES_NOTHING] = "nothing",  [TAKES_NUMBER] = "number",
    [TAKES_BOOL] = "number",      [TAKES_CONDITION] = "condition",
    [TAKES_FILTER] = "condition", [TAKES_QUERY] = "name",
    [TAKES_ACTION] = "name",      [TAKES_SPARE_ACTION] = "name",
    [TAKES_METER] = "name",       [TAKES_STATE] = "name",
    [TAKES_WORD] = "name",        [TAKES_KINDS] = "names",
    [TAKES_TEXT] = "text",        [TAKES_BEHAVIOURS] = "behaviours",
    [TAKES_NEXT] = "next",        [TAKES_WEIGHTS] = "weights",
    [TAKES_SCORES] = "scores",    [TAKES_SOURCE] = "names",
};

/* All that does not come from a table. */
static const char frame[] =
    "{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'Understudy brain', 'type': 'object',"
    " 'additionalProperties': false, 'anyOf': [{'required': ['states']}, {'required': ['extends']}],"
    " 'properties': {"
    "  'about': {'type': 'string'}, 'extends': {'type': 'string'}, 'default': {'type': 'string'},"
    "  'params': {'type': ['object', 'null'], 'additionalProperties': {'anyOf': [{'$ref': "
    "'#/definitions/number'},"
    "   {'type': 'array', 'items': {'type': 'array', 'items': {'type': 'number'}, 'minItems': 2, 'maxItems': "
    "3}}]}},"
    "  'kinds': {'type': 'array', 'items': {'type': 'string'}}, 'stats': {'type': 'array', 'items': {'type': "
    "'string'}},"
    "  'optional_actions': {'type': 'array', 'items': {'type': 'string'}},"
    "  'senses': {'allOf': [{'$ref': '#/definitions/senses'}]},"
    "  'queries': {'type': ['object', 'null'], 'additionalProperties': {'$ref': '#/definitions/query'}},"
    "  'conditions': {'type': ['object', 'null'], 'additionalProperties': {'$ref': "
    "'#/definitions/condition'}},"
    "  'meters': {'type': ['object', 'null'], 'additionalProperties': {'$ref': '#/definitions/meter'}},"
    "  'always': {'allOf': [{'$ref': '#/definitions/behaviours'}]},"
    "  'states': {'type': 'object', 'additionalProperties': {'anyOf': [{'const': false}, {'$ref': "
    "'#/definitions/state'}]}}},"
    " 'definitions': {"
    "  'nothing': {'type': 'null'}, 'name': {'type': ['string', 'null']}, 'text': {'type': ['string', "
    "'number', 'null']},"
    "  'names': {'type': ['string', 'array', 'null'], 'items': {'type': 'string'}},"
    "  'condition': {'type': ['string', 'boolean', 'null']},"
    "  'number': {'type': ['number', 'boolean', 'string', 'array', 'null'], 'items': {'type': ['number', "
    "'string']}, 'minItems': 2, 'maxItems': 2},"
    "  'scores': {'type': ['object', 'null'], 'additionalProperties': {'$ref': '#/definitions/number'}},"
    "  'weights': {'anyOf': [{'$ref': '#/definitions/number'}, {'$ref': '#/definitions/scores'}]},"
    "  'next': {'type': ['object', 'null'], 'additionalProperties': {'anyOf': [{'$ref': "
    "'#/definitions/condition'}, {'$ref': '#/definitions/transition'}]}},"
    "  'behaviours': {'anyOf': [{'type': 'null'}, {'$ref': '#/definitions/behaviour'}, {'type': 'array', "
    "'items': {'$ref': '#/definitions/behaviour'}}]}}}";

static json_t *key_schema(const brain_key *key) {
    json_t *schema = json_pack("{s[{ss+}] ss}", "allOf", "$ref", "#/definitions/", definitions[key->takes],
                               "description", key->help);
    bool bounded = key->takes == TAKES_NUMBER && key->high > key->low;
    if ((key->takes == TAKES_NUMBER && json_object_set_new(schema, "minimum", json_real(key->low))) ||
        (bounded && json_object_set_new(schema, "maximum", json_real(key->high))) ||
        (key->preset && key->preset[0] &&
         json_object_set_new(schema, "description",
                             json_sprintf("%s Default: %s.", key->help, key->preset)))) {
        json_decref(schema);
        return NULL;
    }
    return schema;
}

static json_t *table_schema(const brain_key *keys, const brain_key *extra) {
    json_t *properties = json_object();
    int failed = extra && json_object_set_new(properties, extra->name, key_schema(extra));
    for (const brain_key *key = keys; key->name; key++)
        failed |= json_object_set_new(properties, key->name, key_schema(key));
    if (failed) {
        json_decref(properties);
        return NULL;
    }
    return json_pack("{s[ss] sb so}", "type", "object", "null", "additionalProperties", false, "properties",
                     properties);
}

static json_t *behaviour_schema(void) {
    json_t *bare = json_array(), *forms = json_array();
    int failed = 0;
    for (const behaviour_type *const *type = behaviour_types; *type; type++) {
        const brain_key *first = (*type)->keys;
        json_t *form = table_schema(first, &behaviour_if_key);
        failed |= json_object_set_new(form, "type", json_string("object"));
        failed |= json_object_set_new(form, "required", json_pack("[s]", first->name));
        failed |= json_array_append_new(forms, form);
        if (!first->preset || first->preset[0])
            failed |= json_array_append_new(bare, json_string(first->name));
    }
    if (json_array_append_new(forms, json_pack("{so}", "enum", bare)) || failed) {
        json_decref(forms);
        return NULL;
    }
    return json_pack("{so}", "anyOf", forms);
}

json_t *brain_schema(void) {
    char text[sizeof frame];
    for (size_t i = 0; i < sizeof frame; i++)
        text[i] = (char)(frame[i] == '\'' ? '"' : frame[i]);
    json_t *schema = json_loads(text, 0, NULL), *parts = json_object_get(schema, "definitions");
    int failed = json_object_set_new(parts, "senses", table_schema(sense_keys, NULL));
    failed |= json_object_set_new(parts, "query", table_schema(query_keys, NULL));
    failed |= json_object_set_new(parts, "meter", table_schema(meter_keys, NULL));
    failed |= json_object_set_new(parts, "state", table_schema(state_keys, NULL));
    failed |= json_object_set_new(parts, "transition", table_schema(next_keys, NULL));
    failed |= json_object_set_new(parts, "behaviour", behaviour_schema());
    for (const brain_key *key = file_keys; key->name; key++)
        failed |= json_object_set_new(json_object_get(json_object_get(schema, "properties"), key->name),
                                      "description", json_string(key->help));
    if (!failed)
        return schema;
    json_decref(schema);
    return NULL;
}

/* ---- The reference ---- */

static const char *argument_word(key_takes takes) {
    static const char *const words[TAKES_TIMER + 1] = {
        [TAKES_NUMBER] = "NUMBER",       [TAKES_QUERY] = "QUERY", [TAKES_ACTION] = "ACTION",
        [TAKES_SPARE_ACTION] = "ACTION", [TAKES_METER] = "METER", [TAKES_STATE] = "STATE",
        [TAKES_WORD] = "WORD",           [TAKES_KINDS] = "KIND",  [TAKES_FLAG] = "NAME",
        [TAKES_TIMER] = "NAME"};
    return words[takes] ? words[takes] : "VALUE";
}

static void print_preset(buffer *out, const brain_key *key) {
    if (key->preset && key->preset[0])
        buffer_printf(out, "`%s`", key->preset);
    else if (key->preset)
        buffer_printf(out, "needed");
}

static void print_keys(buffer *out, const char *title, const brain_key *keys) {
    buffer_printf(out, "\n## %s\n\n| Key | Default | Meaning |\n|---|---|---|\n", title);
    for (const brain_key *key = keys; key->name; key++) {
        buffer_printf(out, "| `%s` | ", key->name);
        print_preset(out, key);
        buffer_printf(out, " | %s |\n", key->help);
    }
}

static void print_measures(buffer *out, bool of_thing) {
    buffer_printf(out, "\n## %s\n\n| Word | Meaning |\n|---|---|\n",
                  of_thing ? "Measures of a thing" : "Measures of the bot");
    for (const measure *const *table = measure_tables; *table; table++)
        for (const measure *m = *table; m->name; m++)
            if (m->of_thing == of_thing)
                buffer_printf(out, "| `%s%s%s` | %s |\n", m->name,
                              !m->takes  ? ""
                              : of_thing ? " [from QUERY]"
                                         : " ",
                              m->takes && !of_thing ? argument_word(m->takes) : "", m->help);
}

static void print_behaviour(buffer *out, const behaviour_type *type) {
    static const char *const uses[] = {"", "legs", "eyes", "legs, eyes"};
    const brain_key *first = type->keys;
    buffer_printf(out, "| `%s%s%s` | %s | %s", first->name, first->takes ? ": " : "",
                  first->takes ? argument_word(first->takes) : "", uses[type->uses], first->help);
    if (first->preset && first->preset[0])
        buffer_printf(out, " Default: `%s`.", first->preset);
    buffer_printf(out, " | ");
    for (const brain_key *key = first + 1; key->name; key++) {
        buffer_printf(out, "%s`%s`%s", key == first + 1 ? "" : "<br>", key->name, key->preset ? " (" : "");
        print_preset(out, key);
        buffer_printf(out, "%s: %s", key->preset ? ")" : "", key->help);
    }
    buffer_printf(out, " |\n");
}

void brain_reference(buffer *out) {
    buffer_printf(out,
                  "# Brain file reference\n\nEvery key and word of a brain file. [Brains](brains.md) "
                  "explains how they fit together. Distances are in body\n"
                  "radii and times in seconds. This page is the output of `understudy check --reference`.\n");
    print_keys(out, "The file", file_keys);
    print_keys(out, "Senses", sense_keys);
    print_keys(out, "A state", state_keys);
    print_keys(out, "A meter", meter_keys);
    print_keys(out, "A query", query_keys);
    buffer_printf(out, "\n## Sources\n\nEach can stand in a query's `find`, and is a query by itself.\n\n| "
                       "Source | Candidates |\n|---|---|\n");
    for (const query_source *const *table = source_tables; *table; table++)
        for (const query_source *source = *table; source->name; source++)
            buffer_printf(out, "| `%s` | %s |\n", source->name, source->help);
    buffer_printf(out,
                  "\n## Built-in queries\n\nAny other kind's name finds the nearest one that is `free and "
                  "alive and reachable`. A file may redefine any of them.\n\n```\n%s```\n",
                  brain_built_in_queries);
    print_measures(out, false);
    print_measures(out, true);
    buffer_printf(out, "\n## Behaviours\n\nEvery behaviour also takes `if`: a condition that must hold for "
                       "it to run.\n\n| Behaviour | Uses | What it does | Options |\n|---|---|---|---|\n");
    for (const behaviour_type *const *type = behaviour_types; *type; type++)
        print_behaviour(out, *type);
}
