/* Parses XML with Expat and JSON with Jansson, within limits on nesting and on the size of the tree. */
#include "level/document.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/fields.h"

enum { MOST_DEPTH = 64, MOST_ELEMENTS = 1 << 21, MOST_JSON_VALUES = 1 << 24, VALUES_PER_CONTAINER = 6 };

#define BLANKS " \t\r\n"

typedef struct {
    source *source;
    XML_Parser parser;
    json_t *root, *open[MOST_DEPTH];
    size_t text_start[MOST_DEPTH];
    int depth, skipped;
    size_t elements;
    buffer text; /* of all open elements, the innermost last */
} xml_reader;

static void stop(xml_reader *r, const char *why, int limit) {
    source_fail(r->source, "line %lu: %s %d", (unsigned long)XML_GetCurrentLineNumber(r->parser), why, limit);
    XML_StopParser(r->parser, XML_FALSE);
}

/* Tiled's oldest encoding spends an element on each cell. Those become comma-separated text. */
static bool fold_cell(xml_reader *r, const char *tag, const char **attributes) {
    const json_t *parent = r->depth ? r->open[r->depth - 1] : NULL;
    if (strcmp(tag, "tile") != 0 || !(doc_is(parent, DOC_TAG, "data") || doc_is(parent, DOC_TAG, "chunk")) ||
        json_object_get(parent, "exportMode"))
        return false;
    while (*attributes && strcmp(*attributes, "gid") != 0)
        attributes += 2;
    const char *gid = *attributes ? attributes[1] : "0";
    buffer_append(&r->text, gid, strlen(gid));
    buffer_append(&r->text, ",", 1);
    return true;
}

static bool adopt(json_t *parent, json_t *node) {
    if (!json_object_get(parent, DOC_CHILDREN))
        json_object_set_new(parent, DOC_CHILDREN, json_array());
    return json_array_append_new(json_object_get(parent, DOC_CHILDREN), node) == 0;
}

static void on_start(void *context, const char *tag, const char **attributes) {
    xml_reader *r = context;
    if (r->source->failed || r->skipped || fold_cell(r, tag, attributes)) {
        if (++r->skipped > MOST_DEPTH)
            stop(r, "elements are nested deeper than the limit of", MOST_DEPTH);
        return;
    }
    if (r->depth == MOST_DEPTH) {
        stop(r, "elements are nested deeper than the limit of", MOST_DEPTH);
        return;
    }
    if (++r->elements > MOST_ELEMENTS) {
        stop(r, "the file has more elements than the limit of", MOST_ELEMENTS);
        return;
    }
    json_t *node =
        json_pack("{sssI}", DOC_TAG, tag, DOC_LINE, (json_int_t)XML_GetCurrentLineNumber(r->parser));
    bool good = r->depth ? adopt(r->open[r->depth - 1], node) : (r->root = node) != NULL;
    for (; good && *attributes; attributes += 2)
        good = json_object_set_new_nocheck(node, attributes[0], json_string_nocheck(attributes[1])) == 0;
    if (!good)
        source_fail_memory(r->source);
    r->open[r->depth] = node;
    r->text_start[r->depth++] = r->text.size;
}

static void on_text(void *context, const char *text, int length) {
    buffer_append(&((xml_reader *)context)->text, text, (size_t)length);
}

static void on_end(void *context, const char *tag) {
    (void)tag;
    xml_reader *r = context;
    if (r->skipped || r->source->failed) {
        r->skipped -= r->skipped > 0;
        return;
    }
    size_t start = r->text_start[--r->depth], length = r->text.size - start;
    json_t *node = r->open[r->depth];
    if (r->text.failed ||
        (length && !json_object_get(node, DOC_CHILDREN) &&
         json_object_set_new(node, DOC_TEXT, json_stringn_nocheck((char *)r->text.data + start, length)) !=
             0))
        source_fail_memory(r->source);
    r->text.size = start;
}

/* No editor writes entities or default attributes, and both let a small file grow without bound. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset) {
    (void)name, (void)system, (void)public;
    if (has_subset)
        stop(context, "the DOCTYPE declares entities or attributes of its own; the limit on those is", 0);
}

static json_t *parse_xml(source *s, const char *text, size_t size) {
    xml_reader r = {.source = s, .parser = XML_ParserCreate(NULL)};
    if (!r.parser) {
        source_fail_memory(s);
        return NULL;
    }
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, on_start, on_end);
    XML_SetCharacterDataHandler(r.parser, on_text);
    XML_SetStartDoctypeDeclHandler(r.parser, on_doctype);
    bool parsed = XML_Parse(r.parser, text, (int)size, XML_TRUE) == XML_STATUS_OK;
    if (!parsed && XML_GetErrorCode(r.parser) == XML_ERROR_NO_MEMORY)
        source_fail_memory(s);
    else if (!parsed)
        source_fail(s, "line %lu, column %lu: bad XML: %s", (unsigned long)XML_GetCurrentLineNumber(r.parser),
                    (unsigned long)XML_GetCurrentColumnNumber(r.parser) + 1,
                    XML_ErrorString(XML_GetErrorCode(r.parser)));
    XML_ParserFree(r.parser);
    buffer_free(&r.text);
    if (!s->failed)
        return r.root;
    json_decref(r.root);
    return NULL;
}

/* Jansson spends 40 bytes and 150 ns on each number of a list, and a layer may have millions. So such a list
 * is put in quotes first. Its line ends move behind it, which keeps the line numbers in errors right. */
static void quote_cells(char *text, const char *key) {
    for (char *at = strstr(text, key); at; at = strstr(at, key)) {
        at += strlen(key);
        at += strspn(at, BLANKS ":");
        size_t length = *at == '[' ? strspn(at + 1, "0123456789,-" BLANKS) : 0, lines = 0;
        if (length == 0 || at[length + 1] != ']' || strspn(at + 1, BLANKS) == length)
            continue;
        char *end = at + length + 2, *out = at;
        *out++ = '"';
        for (at++; at < end - 1; at++) {
            lines += *at == '\n';
            if (*at != '\n')
                *out++ = *at < ' ' ? ' ' : *at;
        }
        *out++ = '"';
        memset(out, '\n', lines);
        at = end;
    }
}

/* Jansson drops the characters that it has no room for, and reads on. If a text's last quote is one of them,
 * it then writes past the end of its copy. So after one failure, nothing more is allocated for that document.
 */
static _Thread_local bool json_is_parsing, json_lacked_memory;

static void *allocate_for_json(size_t size) {
    void *block = json_is_parsing && json_lacked_memory ? NULL : malloc(size);
    json_lacked_memory |= !block;
    return block;
}

__attribute__((constructor)) static void watch_json_memory(void) {
    json_set_alloc_funcs(allocate_for_json, free);
}

static json_t *parse_json(source *s, char *text, size_t size) {
    quote_cells(text, "\"data\"");
    quote_cells(text, "\"intGridCsv\"");
    bool quoted = false;
    size_t values = 0;
    for (size_t i = 0; i < size; i += 1 + (text[i] == '\\')) {
        quoted ^= text[i] == '"';
        values +=
            quoted ? 0 : (text[i] == ',') + VALUES_PER_CONTAINER * (size_t)(text[i] == '[' || text[i] == '{');
    }
    if (values > MOST_JSON_VALUES) {
        source_check(s,
                     fail(s->err, "over_limit", "the file holds more than %d JSON values", MOST_JSON_VALUES));
        return NULL;
    }
    json_error_t error;
    json_lacked_memory = false;
    json_is_parsing = true;
    json_t *root = json_loadb(text, size, 0, &error);
    json_is_parsing = false;
    if (json_lacked_memory) {
        json_decref(root);
        source_check(s, fail_memory(s->err));
        return NULL;
    }
    if (!root)
        source_fail(s, "line %d, column %d: bad JSON: %s", error.line, error.column, error.text);
    return root;
}

bool doc_recognise(const char *text) {
    text += strspn(text, BLANKS);
    return *text == '<' || *text == '{';
}

json_t *doc_parse(source *s, buffer *text) {
    char *start = (char *)text->data;
    size_t blanks = strspn(start, BLANKS);
    if (start[blanks] != '<')
        return parse_json(s, start, text->size);
    blanks = start[blanks + 1] == '?' ? blanks : 0; /* a declaration must come first */
    return parse_xml(s, start + blanks, text->size - blanks);
}

json_t *doc_open(source *s, const source_path *path, const char *what) {
    if (s->failed)
        return NULL;
    buffer text = {0};
    json_t *root = NULL;
    if (!source_read(s, path, &text))
        fault_prefix(s->err, "cannot read the %s: ", what);
    else if (!(root = doc_parse(s, &text))) // NOLINT(bugprone-assignment-in-if-condition)
        fault_prefix(s->err, "%s %s: ", what, path->text);
    buffer_free(&text);
    return root;
}

const char *doc_text(const json_t *node, const char *key) {
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

bool doc_is(const json_t *node, const char *key, const char *text) {
    return strcmp(doc_text(node, key), text) == 0;
}

json_t *doc_child(const json_t *node, const char *tag) {
    DOC_EACH(child, json_object_get(node, DOC_CHILDREN)) {
        if (doc_is(child, DOC_TAG, tag))
            return child;
    }
    return NULL;
}

bool doc_as_number(const json_t *value, double *out) {
    const char *text = json_string_value(value);
    char *end = NULL;
    *out = text ? strtod(text, &end) : json_number_value(value);
    bool spelt = text ? end != text && end[strspn(end, BLANKS)] == 0 : json_is_number(value);
    return spelt && fabs(*out) <= UINT32_MAX;
}

bool doc_as_truth(const json_t *value) {
    double number;
    if (doc_as_number(value, &number))
        return number != 0;
    const char *text = json_string_value(value);
    if (!text)
        return json_is_true(value);
    return strcasecmp(text, "false") != 0 && strcasecmp(text, "no") != 0 && strcasecmp(text, "off") != 0 &&
           strcasecmp(text, "none") != 0;
}

bool doc_fail(source *s, const json_t *node, const char *format, ...) {
    char message[sizeof s->err->message];
    va_list args;
    va_start(args, format);
    text_vformat(message, sizeof message, format, args);
    va_end(args);
    long long line = json_integer_value(json_object_get(node, DOC_LINE));
    return line ? source_fail(s, "line %lld: %s", line, message) : source_fail(s, "%s", message);
}

float doc_number(source *s, const json_t *node, const char *key, float absent) {
    const json_t *value = json_object_get(node, key);
    double number;
    if (doc_as_number(value, &number) && fabs(number) <= LIMIT_COORDINATE)
        return (float)number;
    if (value && !json_is_null(value))
        doc_fail(s, node, "%s is %s; expected a number within %d of zero", key, fields_describe(value).text,
                 LIMIT_COORDINATE);
    return absent;
}

int64_t doc_whole(source *s, const json_t *node, const char *key, int64_t low, int64_t high, int64_t absent) {
    const json_t *value = json_object_get(node, key);
    double number;
    if (doc_as_number(value, &number) && number == floor(number) && number >= (double)low &&
        number <= (double)high)
        return (int64_t)number;
    if (value && !json_is_null(value))
        doc_fail(s, node, "%s is %s; expected a whole number from %lld to %lld", key,
                 fields_describe(value).text, (long long)low, (long long)high);
    return absent;
}

vec2 doc_pair(source *s, const json_t *node, const char *x, const char *y, vec2 absent) {
    float first = doc_number(s, node, x, absent.x);
    return v2(first, doc_number(s, node, y, absent.y));
}

vec2 doc_size(source *s, const json_t *node, const char *x, const char *y) {
    vec2 size = doc_pair(s, node, x, y, v2(0, 0));
    if (size.x >= 1e-3f && size.y >= 1e-3f)
        return size;
    const char *key = size.x >= 1e-3f ? y : x;
    const json_t *value = json_object_get(node, key);
    doc_fail(s, node, "%s is %s; expected a number above 0", key,
             value ? fields_describe(value).text : "missing");
    return v2(1, 1);
}

bool doc_fail_count(source *s, size_t found, size_t count) {
    if (found > count)
        return source_fail(s, "the data holds more than the %zu cells that the width and height make", count);
    return source_fail(s, "the data holds %zu cells, but the width and height make %zu", found, count);
}

static bool read_list(source *s, const json_t *list, uint32_t *cells, size_t count) {
    if (json_array_size(list) != count)
        return doc_fail_count(s, json_array_size(list), count);
    for (size_t i = 0; i < count; i++) {
        double number;
        if (!doc_as_number(json_array_get(list, i), &number) || number < INT32_MIN || number != floor(number))
            return source_fail(s, "cell %zu is %s; expected a whole number", i,
                               fields_describe(json_array_get(list, i)).text);
        cells[i] = (uint32_t)(int64_t)number;
    }
    return true;
}

static bool read_csv(source *s, const char *text, uint32_t *cells, size_t count) {
    size_t found = 0;
    for (;; found++) {
        while (*text == ',' || *text == ' ' || (*text >= '\t' && *text <= '\r'))
            text++;
        if (!*text || found == count)
            return (!*text && found == count) || doc_fail_count(s, found + (*text != 0), count);
        char *end;
        long long number = strtoll(text, &end, 10);
        if (end == text || number < INT32_MIN || number > UINT32_MAX)
            return source_fail(s, "cell %zu starts with \"%.12s\"; expected a whole number", found, text);
        cells[found] = (uint32_t)number;
        text = end;
    }
}

bool doc_read_cells(source *s, const json_t *value, uint32_t *cells, size_t count) {
    return json_is_string(value) ? read_csv(s, json_string_value(value), cells, count)
                                 : read_list(s, value, cells, count);
}
