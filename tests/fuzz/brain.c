/* A brain file through the reader. A refusal must give a place, and a brain that is accepted must run, also
 * across a reload, in a small world that has something of most kinds. */
#include <assert.h>
#include <string.h>

#include "brain/mind.h"
#include "tests/support/fuzz.h"
#include "tests/support/stage.h"

static bool compiles(json_t *text) {
    vocabulary words;
    fault err;
    vocabulary_init(&words);
    brain_shelf *shelf = brain_shelf_create(&words);
    json_t *files = json_pack("{sO}", "mine", text);
    bool good = brain_shelf_put(shelf, files, NULL, &err);
    if (!good) {
        json_t *message = json_string(err.message); /* NULL unless it is UTF-8 */
        assert(message && (strchr(err.message, ':') || strcmp(err.code, "over_limit") == 0));
        assert(names_count(&words.kinds) == KIND_KNOWN_COUNT);
        json_decref(message);
    }
    json_decref(files);
    brain_shelf_destroy(shelf);
    vocabulary_deinit(&words);
    return good;
}

static void play(const char *text) {
    static const char *const kinds[] = {"weapon", "loot",    "key",  "switch",    "poi",
                                        "exit",   "trinket", "base", "projectile"};
    stage *s = stage_open((stage_options){
        "############\n#.....#....#\n#.....d....#\n#.....#....#\n############\n", .brain = text});
    for (int i = 0; i < 2; i++)
        stage_spawn(s, (understudy_bot){.brain = "mine", .skill = 1}, v2(1.5f, 1.5f + 2.f * (float)i));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        stage_add(s, kinds[i], v2(2.f + (float)i, 1.5f));
    stage_add(s, "door", stage_mark(s, 'd'));
    actor *enemy = stage_enemy(s, v2(5, 3));
    understudy_noise(s->client, (understudy_vec){5, 3}, 20, enemy->id);
    stage_play(s, 0.5);
    understudy_load_brain(s->client, "mine", "extends: explorer");
    understudy_wait(s->client);
    stage_play(s, 0.1);
    understudy_load_brain(s->client, "mine", text);
    understudy_wait(s->client);
    stage_play(s, 0.2);
    stage_close(s);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    json_t *text = json_stringn_nocheck((const char *)bytes, size),
           *valid = json_stringn((const char *)bytes, size);
    if (compiles(text) && valid && !memchr(bytes, 0, size))
        play(json_string_value(text));
    json_decref(text);
    json_decref(valid);
    return 0;
}
