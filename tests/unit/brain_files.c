/* The reader: its errors, the forms in which people save files, its limits, and the examples in the docs. */
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/sys.h"
#include "brain/shelf.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static vocabulary words;
static brain_shelf *shelf;
static fault err;

static void open_shelf(void) {
    ck_assert(vocabulary_init(&words) && (shelf = brain_shelf_create(&words)));
}

static void close_shelf(void) {
    brain_shelf_destroy(shelf);
    vocabulary_deinit(&words);
}

static bool put_all(json_t *files, buffer *warnings) {
    bool good = brain_shelf_put(shelf, files, warnings, &err);
    json_decref(files);
    return good;
}

static bool put(const char *path, const char *text) {
    return put_all(json_pack("{so}", path, json_string_nocheck(text)), NULL);
}

static const brain *take(const char *name) {
    struct shelf_entry *entry;
    return shelf_take(shelf, name, &entry, &err);
}

#define DO(behaviours) "states:\n  a:\n    do: " behaviours "\n"
#define WHEN(condition) "states:\n  a:\n    when: " condition "\n"

TEST(a_wrong_file_gets_its_line_its_column_and_a_way_out) {
    static const char *const cases[][2] = {
        {"", "1:1: the file is empty"},
        {"- a\n", "1:1: found a list of 1; expected a map"},
        {"about: x\n", "1:1: a brain needs at least one state"},
        {"States: {a: {}}\n", "1:1: no key \"States\"; did you mean \"states\"?"},
        {"extends: drep\n", "1:10: no brain \"drep\"; did you mean \"derp\"?"},
        {"extends: x\n", "1:10: `extends` goes round in a circle"},
        {"states:\n\ta: {}\n", "2:1: not valid YAML: indent with spaces, not tabs"},
        {"about:\xc2\xa0x\nstates: {a: {}}\n", "2:7: not valid YAML: the file has a non-breaking space"},
        {"states: {a: {}}\n# caf\xe9 au lait\n", "2:7: invalid trailing UTF-8 octet; save the file as UTF-8"},
        {"states: {a: {}}\n---\nstates: {b: {}}\n", "3:1: a second YAML document"},
        {"states:\n  a: {}\n  a: {}\n", "3:3: \"a\" is here twice; the first is on line 2"},
        {"states:\n  a:\n    when: !sees enemy\n", "3:11: YAML reads \"!sees\" as a tag; write \"not\""},
        {"states:\n  a:\n    when: ! alive\n", "3:11: YAML reads \"!\" as a tag"},
        {"states: &s {a: *s}\n", "1:16: no anchor &s ends before this alias"},
        {"states: {my state: {}}\n", "1:10: \"my state\" cannot be a name"},
        {"states: {a: {wieght: 1}}\n", "1:14: no key \"wieght\"; did you mean \"weight\"?"},
        {"states: {a: {next: {idel: done}}, idle: {}}\n", "1:21: no state \"idel\"; did you mean \"idle\"?"},
        {"states: {a: {enter: wander}}\n", "1:21: \"wander\" takes time, so it belongs under `do`"},
        {"states: {a: {why: 'at {ordr}'}}\n",
         "1:24: no condition, param, measure or stat \"ordr\"; did you mean \"order\"?"},
        {DO("wnader"), "3:9: no behaviour \"wnader\"; did you mean \"wander\"?"},
        {DO("chase"), "3:9: \"chase\" needs a value"},
        {DO("{chase: enemy, fire: enemy}"), "3:24: \"fire\" is a second behaviour; make a list"},
        {DO("{chase: enmy}"), "3:17: no query or kind \"enmy\"; did you mean \"enemy\"?"},
        {DO("{fetch: diamond}"),
         "3:17: no query or kind \"diamond\"; define it under `queries`, or list a kind of the game's own"},
        {DO("{chase: enemy, pase: 1}"), "3:24: no key \"pase\"; did you mean \"pace\"?"},
        {DO("{press: fire, chance: 40}"), "3:31: chance is 40; expected 0 to 1"},
        {DO("{press: fire, chance: 40%}"), "3:31: cannot read \"40%\"; expected a number"},
        {DO("{press: fire, every: [2, 1]}"), "3:30: this range runs backward"},
        {DO("{press: fire, every: .nan}"), "3:30: cannot read \".nan\""},
        {DO("{press: fire, every: -1}"), "3:30: every is -1; expected 0 or more"},
        {"params: {odds: [0, 3]}\n" DO("{press: fire, chance: odds}"),
         "4:31: through the param \"odds\", chance is 3; expected 0 to 1"},
        {"params: {odds: 1}\n" DO("{press: fire, chance: ods}"),
         "4:31: no param \"ods\"; did you mean \"odds\"?"},
        {"params: {a: b, b: 1}\n" DO("stand"), "1:13: the param \"b\" must be written above"},
        {"params: {a: 1}\nconditions: {a: true}\n" DO("stand"), "2:14: \"a\" is already among the params"},
        {"conditions: {p: q, q: not p}\n" DO("stand"), "1:27: \"p\" depends on itself"},
        {"queries: {q: {find: wepon}}\n" DO("stand"), "1:21: no kind \"wepon\"; did you mean \"weapon\"?"},
        {"queries: {q: {where: seen}}\n" DO("stand"), "1:14: \"find\" needs a value"},
        {"senses: {walls: maybe}\n" DO("stand"), "1:17: no param \"maybe\""},
        {WHEN("sees enemy and helth < 0.3"),
         "3:26: no condition, param, measure or stat \"helth\"; did you mean \"health\"?"},
        {WHEN("'enemy.distnace < 3'"), "3:18: no measure or stat \"distnace\"; did you mean \"distance\"?"},
        {WHEN("sees enemy && hit"), "3:22: found \"&& hit\"; expected `and`, `or`"},
        {WHEN("(hit or hears"), "3:24: \"(hit or hears\" ends too soon"},
        {WHEN("sees"), "3:15: \"sees\" ends too soon; expected a name"},
    };
    open_shelf();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char expected[256];
        snprintf(expected, sizeof expected, "dir/x.yaml:%s", cases[i][1]);
        ck_assert_msg(!put("dir/x.yaml", cases[i][0]), "accepted: %s", cases[i][0]);
        assert_contains(err.message, expected);
    }
    ck_assert(!take("x") && names_count(&words.kinds) == KIND_KNOWN_COUNT &&
              names_count(&words.stats) == STAT_KNOWN_COUNT);
    close_shelf();
}

static const char *repeated(const char *head, const char *each, int count, const char *tail) {
    static buffer text;
    buffer_clear(&text);
    buffer_printf(&text, "%s", head);
    for (int i = 0; i < count; i++)
        buffer_printf(&text, each, i, i + 1);
    buffer_printf(&text, "%s", tail);
    return (const char *)text.data;
}

TEST(what_is_too_large_is_refused_by_name) {
    static const struct {
        const char *head, *each;
        int count;
        const char *tail, *message;
    } cases[] = {
        {"states:\n", "  s%d: {}\n", 65, "", "at most 64 states"},
        {"states: {a: {}}\nconditions:\n", "  c%d: time > %d\n", 129, "", "at most 128 different conditions"},
        {"states: {a: {}}\nconditions:\n", "  c%d: c%d\n", 40, "  c40: hit\n",
         "at most 32 conditions and queries in a chain"},
        {"states: {a: {}}\nqueries:\n", "  q%d: {find: loot}\n", 65, "", "at most 64 queries"},
        {"states: ", "[", 100000, "", "nested at most"},
        {"states: {a: {when: ", "(", 17, "hit}}", "at most 16 levels of brackets"},
        {"states: {a: {do: &b [", "stand, ", 300, "stand]}, b: {do: *b}}", "at most 512 behaviours"},
        {"", "# %d .........................\n", 10000, "", "brain_bytes"},
    };
    open_shelf();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!put("x", repeated(cases[i].head, cases[i].each, cases[i].count, cases[i].tail)));
        assert_contains(err.message, cases[i].message);
    }
    close_shelf();
}

TEST(a_folder_takes_its_good_files_and_keeps_the_last_good_form_of_the_rest) {
    buffer warnings = {0};
    open_shelf();
    ck_assert(
        put_all(json_pack("{ssss}", "child.yaml", "extends: base", "base.yaml", "states: {old: {}}"), NULL));
    json_t *files = json_pack("{ssssss}", "child.yaml", "extends: base\nstates: {more: {}}", "base.yaml",
                              "states: {new: {do: fly}}", "other.YML", "states: {a: {}}");
    ck_assert(!put_all(json_incref(files), NULL) && !take("other") && take("child")->states.count == 1);
    ck_assert(put_all(files, &warnings) && take("other"));
    assert_contains((char *)warnings.data, "base.yaml:1:20: no behaviour \"fly\"");
    ck_assert_ptr_eq(strchr((char *)warnings.data, '\n') + 1, (char *)warnings.data + warnings.size);
    ck_assert(take("child")->states.count == 2 && strcmp(take("child")->states.items[0].name, "old") == 0);
    buffer_free(&warnings);
    close_shelf();
}

TEST(extends_merges_by_name_and_orders_new_states) {
    open_shelf();
    ck_assert(put("base", "params: {a: 1, b: 2}\nstates: {dead: {when: not alive}, run: {when: hit, do: "
                          "wander}, gone: {when: hears}, rest: {}}"));
    ck_assert(put("child", "extends: base.yaml\nparams: {b: 5}\n"
                           "states: {plain: {}, top: {when: flag t}, low: {when: flag l, below: run}, run: "
                           "{min_time: b}, gone: false}"));
    const brain *b = take("child");
    static const char *const order[] = {"top", "dead", "run", "low", "rest", "plain"};
    ck_assert(b->states.count == COUNT_OF(order) && b->default_state == 4 &&
              b->states.items[2].set[STATE_DO].count == 1);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        ck_assert_str_eq(b->states.items[i].name, order[i]);
    ck_assert(b->params.items[params_find(b, "a")].low.factor == 1 &&
              b->params.items[params_find(b, "b")].low.factor == 5);
    close_shelf();
}

static uint64_t play_file(const char *text) {
    stage *s = stage_open((stage_options){.brain = text});
    stage_bot(s, "mine", v2(0, 0), NULL);
    stage_add(s, "weapon", v2(3, 0));
    stage_enemy(s, v2(6, 2));
    stage_play(s, 3);
    uint64_t hash = s->hash;
    stage_close(s);
    return hash;
}

TEST(a_file_saved_on_windows_plays_the_same) {
    const char *clean = embedded_find("brains/skirmisher.yaml")->text;
    buffer saved = {0};
    buffer_printf(&saved, "\xef\xbb\xbf---\r\n");
    for (const char *c = clean; *c; c++)
        buffer_printf(&saved, *c == '\n' ? "  \r\n\r\n" : "%c", *c);
    ck_assert(play_file((char *)saved.data) == play_file(clean));
    ck_assert(play_file("extends: derp") != play_file(clean));
    buffer_free(&saved);
}

static char *read_page(const char *path) {
    buffer page = {0};
    ck_assert_msg(file_read(path, 1 << 20, &page, &err), "%s", err.message);
    return (char *)page.data;
}

/* Cuts the next ```yaml block out of the page. */
static const char *next_example(char **at) {
    char *start = strstr(*at, "```yaml\n"), *end = start ? strstr(start + 3, "```") : NULL;
    if (!end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return start + strlen("```yaml\n");
}

TEST_EACH(every_example_in_the_docs_compiles_and_plays, 2) {
    char *page = read_page(_i ? "docs/tutorial.md" : "docs/brains.md"), *at = page;
    const char *example;
    int count = 0;
    bool has_brawler = false;
    for (; (example = next_example(&at)); count++) {
        play_file(example);
        has_brawler |= strcmp(example, embedded_find("brains/brawler.yaml")->text) == 0;
    }
    ck_assert(count >= 4 && (has_brawler || !_i));
    free(page);
}

TEST(the_reference_page_is_what_the_tables_give) {
    buffer made = {0};
    brain_reference(&made);
    char *page = read_page("docs/brain-reference.md");
    ck_assert_msg(strcmp(page, (char *)made.data) == 0,
                  "run: build/understudy check --reference >docs/brain-reference.md");
    free(page);
    buffer_free(&made);
}
