/* Writes a report as JSON, as one HTML file, as JUnit XML and for the terminal. Texts come from the game, so
 * each format keeps them from being read as anything but text. */
#include <ctype.h>
#include <string.h>

#include "base/embedded.h"
#include "report/summary.h"

enum { MOST_FINDINGS_PRINTED = 20 };
#define PRECISION JSON_REAL_PRECISION(10)

static const char *text_of(const json_t *map, const char *key) {
    const char *text = json_string_value(json_object_get(map, key));
    return text ? text : "";
}

static double number_of(const json_t *map, const char *key) {
    return json_number_value(json_object_get(map, key));
}

static bool has(const json_t *map, const char *key) {
    return json_object_get(map, key) && !json_is_null(json_object_get(map, key));
}

void summary_write_word(buffer *out, const char *word) {
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=.,:/@%", *c);
    buffer_append(out, "'", !plain);
    for (; *word; word++)
        *word == '\'' ? buffer_append(out, "'\\''", 4) : buffer_append(out, word, 1);
    buffer_append(out, "'", !plain);
}

/* ---- JSON and HTML ---- */

static int append(const char *text, size_t size, void *out) {
    buffer_append(out, text, size);
    return 0;
}

/* The maps are for the page alone. */
void summary_write_json(const json_t *report, buffer *out) {
    json_t *lean = json_copy((json_t *)report), *levels = json_array();
    const json_t *full = json_object_get(report, "levels");
    for (size_t i = 0; i < json_array_size(full); i++) {
        json_t *entry = json_copy(json_array_get(full, i));
        json_object_del(entry, "map");
        out->failed |= json_array_append_new(levels, entry) != 0;
    }
    out->failed |= json_object_set_new(lean, "levels", levels) != 0 ||
                   json_dump_callback(lean, append, out, JSON_INDENT(2) | PRECISION) != 0;
    buffer_printf(out, "\n");
    json_decref(lean);
}

/* Without a "<", nothing in the data can end its script element. */
static int append_for_script(const char *text, size_t size, void *out) {
    for (const char *less; (less = memchr(text, '<', size)); text = less + 1) {
        buffer_append(out, text, (size_t)(less - text));
        buffer_printf(out, "\\u003c");
        size -= (size_t)(less - text) + 1;
    }
    return append(text, size, out);
}

/* The page names each file to take in as {{path}}, and the data as {{}}. */
void summary_write_html(const json_t *report, buffer *out) {
    const char *page = embedded_find("report/report.html")->text;
    for (const char *mark; (mark = strstr(page, "{{")); page = strstr(mark, "}}") + 2) {
        char path[64] = "";
        strncat(path, mark + 2, strcspn(mark + 2, "}") % sizeof path);
        buffer_append(out, page, (size_t)(mark - page));
        if (*path)
            buffer_printf(out, "%s", embedded_find(path)->text);
        else
            out->failed |= json_dump_callback(report, append_for_script, out, JSON_COMPACT | PRECISION) != 0;
    }
    buffer_printf(out, "%s", page);
}

/* ---- JUnit ---- */

/* XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF. */
static void write_xml_text(buffer *out, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool is_noncharacter = c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe;
        if (strchr("<>&\"'\n\t\r", *c))
            buffer_printf(out, "&#%d;", *c);
        else
            buffer_append(out, *c < ' ' || is_noncharacter ? (const void *)"?" : c, 1);
        c += 2 * is_noncharacter;
    }
}

static void write_xml_details(buffer *out, const json_t *finding) {
    write_xml_text(out, text_of(finding, "message"));
    buffer_printf(out, "\nSeen %.0f times.\n", number_of(finding, "count"));
    if (has(finding, "seed"))
        buffer_printf(out, "Seed: %.0f\n", number_of(finding, "seed"));
    if (has(finding, "tick"))
        buffer_printf(out, "Tick: %.0f\n", number_of(finding, "tick"));
    write_xml_text(out, text_of(finding, "replay"));
    buffer_printf(out, "\n");
    write_xml_text(out, text_of(finding, "output"));
}

/* Each kind of finding is one test, so that a test's name is the same from build to build. */
static bool write_test_case(buffer *out, const json_t *findings, const finding_type *type) {
    buffer failures = {0}, notes = {0};
    const char *first = NULL;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        bool fails = json_is_true(json_object_get(finding, "fails"));
        if (strcmp(text_of(finding, "kind"), type->name) != 0)
            continue;
        first = fails && !first ? text_of(finding, "message") : first;
        write_xml_details(fails ? &failures : &notes, finding);
    }
    buffer_printf(out, "    <testcase classname=\"playtest.%s\" name=\"", type->name);
    write_xml_text(out, type->promise);
    buffer_printf(out, "\">");
    if (first) {
        buffer_printf(out, "\n      <failure type=\"%s\" message=\"", type->name);
        write_xml_text(out, first);
        buffer_printf(out, "\">%.*s</failure>\n    ", (int)failures.size,
                      failures.size ? (char *)failures.data : "");
    }
    if (notes.size)
        buffer_printf(out, "\n      <system-out>%.*s</system-out>\n    ", (int)notes.size,
                      (char *)notes.data);
    buffer_printf(out, "</testcase>\n");
    out->failed |= failures.failed || notes.failed;
    buffer_free(&failures);
    buffer_free(&notes);
    return first;
}

void summary_write_junit(const json_t *report, buffer *out) {
    buffer cases = {0};
    int failures = 0;
    for (int kind = 0; kind < FOUND_COUNT; kind++)
        failures += write_test_case(&cases, json_object_get(report, "findings"), &finding_types[kind]);
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"understudy playtest\" tests=\"%d\" failures=\"%d\" errors=\"0\" "
                  "time=\"%.3f\">\n",
                  FOUND_COUNT, failures, number_of(json_object_get(report, "summary"), "wall_seconds"));
    buffer_append(out, cases.data, cases.size);
    buffer_printf(out, "  </testsuite>\n</testsuites>\n");
    out->failed |= cases.failed;
    buffer_free(&cases);
}

/* ---- The terminal ---- */

static void write_line(buffer *out, const char *text) {
    buffer_printf(out, "    ");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool is_upper_control = c[0] == 0xc2 && c[1] < 0xa0;
        buffer_append(out, *c < ' ' || *c == 0x7f || is_upper_control ? (const void *)"?" : c, 1);
        c += is_upper_control;
    }
    buffer_printf(out, "\n");
}

static void write_finding(buffer *out, const json_t *finding) {
    size_t places = json_array_size(json_object_get(finding, "places"));
    buffer_printf(out, "%s: %s", text_of(finding, "severity"), text_of(finding, "title"));
    if (has(finding, "seed"))
        buffer_printf(out, " (seed %.0f", number_of(finding, "seed"));
    if (has(finding, "seed") && places > 2)
        buffer_printf(out, "; %zu places", places);
    buffer_printf(out, "%s\n", has(finding, "seed") ? ")" : "");
    write_line(out, text_of(finding, "message"));
    if (has(finding, "replay"))
        write_line(out, text_of(finding, "replay"));
}

void summary_write_text(const json_t *report, buffer *out) {
    const json_t *findings = json_object_get(report, "findings"),
                 *figures = json_object_get(report, "summary");
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS_PRINTED; i++)
        write_finding(out, json_array_get(findings, i));
    if (json_array_size(findings) > MOST_FINDINGS_PRINTED)
        buffer_printf(out, "... and %zu more in the report\n",
                      json_array_size(findings) - MOST_FINDINGS_PRINTED);
    buffer_printf(out, "%s: errors %.0f, warnings %.0f",
                  json_is_true(json_object_get(report, "passed")) ? "Passed" : "Failed",
                  number_of(figures, "errors"), number_of(figures, "warnings"));
    if (number_of(figures, "explorers"))
        buffer_printf(out, "; %.0f of %.0f explorers finished", number_of(figures, "finished"),
                      number_of(figures, "explorers"));
    if (has(figures, "coverage"))
        buffer_printf(out, "; %.0f%% covered", number_of(figures, "coverage"));
    buffer_printf(out, "; %.0f s of play in %.1f s\n", number_of(figures, "game_seconds"),
                  number_of(figures, "wall_seconds"));
}
