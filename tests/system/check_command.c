/* `understudy check`, and brain files that are saved under a running match. */
#include <stdio.h>
#include <string.h>

#include "base/sys.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static const char *save(const char *name, const char *text) {
    fault err;
    ck_assert(file_write(path_scratch(name), text, strlen(text), &err));
    return path_scratch(name);
}

TEST(check_passes_good_files_and_places_each_fault) {
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "check server/brains"), 0);
    assert_contains(output, "server/brains/brawler.yaml: ok; states attack, fetch, roam; buttons dash, fire");
    ck_assert(!strstr(output, "never entered"));
    save("parent.yaml", "states: {rest: {}, orphan: {}}\n");
    ck_assert_int_eq(run_understudy(&output, "check %s derp", save("child.yaml", "extends: parent\n")), 0);
    assert_contains(output, "orphan (never entered");
    ck_assert_int_eq(
        run_understudy(&output, "check %s runner", save("bad.yaml", "states:\n  a: {do: wnader}\n")), 1);
    assert_contains(output, "bad.yaml:2:11: no behaviour \"wnader\"; did you mean \"wander\"?");
    assert_contains(output, "runner: ok");
    ck_assert_int_eq(run_understudy(&output, "check missing.yaml"), 2);
    assert_contains(output, "missing.yaml");
    ck_assert_int_eq(run_understudy(&output, "check"), 2);
}

TEST(check_prints_the_schema_and_the_shipped_brains) {
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "check --print derp"), 0);
    assert_contains(output, "armed: holds weapon");
    ck_assert_int_eq(run_understudy(&output, "check --schema >%s", path_scratch("schema.json")), 0);
    json_t *schema = json_load_file(path_scratch("schema.json"), 0, NULL);
    ck_assert_double_eq(message_number(schema, "definitions.senses.properties.view.maximum"), 360);
    json_decref(schema);
}

TEST(saving_a_file_changes_a_running_bot_and_a_bad_save_does_not) {
    save("pet.yaml", "states: {sit: {}}\n");
    daemon_process server = daemon_start("--brains %s", path_scratch(""));
    stage *s = stage_open((stage_options){.address = server.address});
    actor *bot = stage_bot(s, "pet", v2(0, 0), NULL);
    stage_play(s, 0.2);
    ck_assert_str_eq(bot->state, "sit");
    save("pet.yaml", "states: {run: {do: wnader}}\n");
    while (!strstr(s->complaint, "pet.yaml:1:20: no behaviour"))
        stage_step(s);
    ck_assert_str_eq(bot->state, "sit");
    save("pet.yaml", "states: {run: {do: wander}}\n");
    ck_assert(stage_await(s, "run", 1e9));
    stage_close(s);
    daemon_stop(&server);
}
