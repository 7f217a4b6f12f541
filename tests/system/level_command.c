/* `understudy level` as a user runs it, and levels named over the wire. */
#include <stdio.h>
#include <string.h>

#include "base/sys.h"
#include "tests/support/daemon.h"
#include "tests/support/level_text.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

TEST(a_level_is_described_and_drawn) {
    const char *output;
    ck_assert_int_eq(
        run_understudy(&output, "level tests/levels/vault.tmx --radius 9 --png %s", path_scratch("a.png")),
        0);
    assert_contains(output, "12 by 8 cells of 16 by 16: 41 open, 45 solid, 5 one-way, 3 ladder, 2 hazard");
    assert_contains(output, "the property \"collides\" in layer \"Stone\"");
    assert_contains(output, "unreachable: exit at 168, 24"); /* the doorway is too narrow for this radius */
    buffer png = {0};
    fault err;
    ck_assert(file_read(path_scratch("a.png"), 1 << 24, &png, &err) && memcmp(png.data + 1, "PNG", 3) == 0);
    buffer_free(&png);
}

TEST(on_a_mesh_a_sealed_room_is_reported_and_a_roof_is_not) {
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "level tests/levels/house.obj --png %s", path_scratch("a.png")),
                     0);
    assert_contains(output, "14 triangles, y up");
    assert_contains(output, "1 cannot be reached from the largest part, apart from 1 on roofs");
    const char *listed = strstr(output, "unreachable: zone at ");
    ck_assert(listed && strtof(listed + strlen("unreachable: zone at "), NULL) > 8);
    ck_assert_int_eq(run_understudy(&output, "level tests/levels/house.obj --radius 40"), 2);
    assert_contains(output, "scale");
}

TEST(a_doubt_is_bad_input_and_a_name_cannot_steer_the_terminal) {
    const char *output,
        *path = level_text_file("a.tmj", "{'width':2,'height':1,'tilewidth':8,'tileheight':8,'layers':"
                                         "[{'name':'a\\u001b[2J','data':[1,0]}]}");
    ck_assert_int_eq(run_understudy(&output, "level %s", path), 2);
    assert_contains(output, "Pass --solid");
    ck_assert(!strchr(output, 0x1b));
}

TEST(a_world_takes_what_json_prints_or_a_file_under_the_levels_folder) {
    const char *output;
    ck_assert_int_eq(
        run_understudy(&output, "level tests/levels/world.ldtk --json >%s", path_scratch("a.json")), 0);
    buffer saved = {0};
    fault err;
    ck_assert(file_read(path_scratch("a.json"), 1 << 20, &saved, &err));
    daemon_process server = daemon_start("--levels tests/levels");
    peer *p = peer_join(server.address);
    peer_expect(p, "ready", "{'type':'world','level':%s}", (char *)saved.data);
    peer_expect(p, "ready", "{'type':'world','level':{'file':'world.ldtk','level':'Pit','solid':'walls'}}");
    json_t *reply =
        peer_expect(p, "error", "{'type':'world','level':{'file':'../fuzz/level_file/small.map'}}");
    assert_contains(message_text(reply, "message"), "inside the --levels folder");
    peer_close(p);
    daemon_stop(&server);
    buffer_free(&saved);
}
