#include "protocol/wire.h"

#include <stdio.h>

#include "protocol/frame.h"
#include "protocol/unpack.h"
#include "tests/support/message.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static vocabulary words;
static wire_dialect dialect;
static wire_reader *reader;
static wire_snapshot header;
static entity_table table;
static game_events events;
static buffer bytes, warnings;
static fault err;

static void begin(axes a) {
    ck_assert(vocabulary_init(&words));
    dialect = (wire_dialect){a, &words, 2, {KIND_PLAYER, KIND_DOOR}};
    for (uint32_t i = 0; i < LIMIT_KINDS; i++)
        dialect.alias[i] = i;
    reader = wire_reader_create();
}

static bool read_bytes(void) {
    return wire_read_snapshot(reader, bytes.data, bytes.size, &dialect, &header, &table, &events, &warnings,
                              &err);
}

static bool read_snapshot(const char *fields) {
    buffer_clear(&bytes);
    message_pack(&bytes, "{'type':'snapshot','tick':7,%s}", fields);
    return read_bytes();
}

static void assert_vec(vec3 seen, float x, float y, float z) {
    ck_assert_msg(seen.x == x && seen.y == y && seen.z == z, "saw %g, %g, %g", seen.x, seen.y, seen.z);
}

static const char *const both_forms[] = {
    "'entities':[{'id':5,'kind':'player','pos':[1,2,3],'vel':[4,5.0,6],'facing':[1,0,0],'team':2.0,'radius':"
    "3,"
    "'stats':{'health':0.5},'holder':null,'mood':[1]},"
    "{'id':6,'kind':'door','pos':[7,8,9],'size':[1,2,3],'holder':5,'stats':{'ammo':true}}]",
    "'entities':{'id':{'$u32':[5,6]},'kind':{'$u32':[0,1]},'pos':{'$f32':[1,2,3,7,8,9]},"
    "'vel':{'$f32':[4,5,6,'nan',0,0]},'facing':{'$f32':[1,0,0,0,0,0]},'team':{'$u32':[2,0]},'radius':{'$f32':"
    "[3,'nan']},"
    "'size':{'$f32':[0,0,0,1,2,3]},'holder':{'$u32':[4294967295,5]},"
    "'stats':{'health':{'$f32':[0.5,'nan']},'ammo':{'$f32':['nan',1]}}}",
};

TEST_EACH(rows_and_columns_give_the_same_table_in_the_servers_axes, 2) {
    begin(axes_3d(true, true));
    ck_assert_msg(read_snapshot(both_forms[_i]), "%s", err.message);
    ck_assert(header.tick == 7 && header.columns == _i && table.count == 2);
    ck_assert(table.id[1] == 6 && table.kind[1] == KIND_DOOR && table.team[0] == 2 && table.team[1] == 0);
    ck_assert(table.holder[0] == NO_ENTITY && table.holder[1] == 5 && table.radius[0] == 3 &&
              table.radius[1] == 0);
    assert_vec(table.pos[0], 1, -3, 2);
    assert_vec(table.vel[0], 4, -6, 5);
    assert_vec(table.vel[1], 0, 0, 0);
    assert_vec(table.size[1], 1, 3, 2);
    ck_assert(table.given[0] == (GIVEN_VEL | GIVEN_FACING) && !table.given[1]);
    ck_assert(entity_stat(&table, STAT_HEALTH, 0) == 0.5f && isnan(entity_stat(&table, STAT_HEALTH, 1)));
    ck_assert(entity_stat(&table, STAT_KNOWN_COUNT, 1) == 1 && isnan(entity_stat(&table, STAT_OPEN, 1)));
}

TEST(events_are_read_and_unknown_ones_passed_over) {
    begin(AXES_2D);
    ck_assert(
        read_snapshot("'dt':0.5,'applied':6,'events':[{'type':'goto','bot':1,'pos':[2,3]},{'type':'gotto'},"
                      "{'type':'fireworks'},{'type':'sees','bot':1,'ids':[8,9]},"
                      "{'type':'check','name':'door','ok':true,'message':'fine'}]"));
    ck_assert(header.dt == 0.5f && header.has_applied && header.applied == 6 && events.list.count == 3);
    const game_event *e = events.list.items;
    ck_assert(e[0].type == GAME_GOTO && e[0].bot == 1 && e[0].pos.y == 3 && e[0].source == NO_ENTITY);
    ck_assert(e[1].id_count == 2 && events.ids.items[e[1].first_id + 1] == 9 && e[2].value == 1);
    ck_assert_str_eq(game_event_text(&events, e[0].name), "");
    ck_assert_str_eq(game_event_text(&events, e[2].message), "fine");
    ck_assert_str_eq((char *)warnings.data,
                     "snapshot.events has the unknown type \"gotto\"; did you mean \"goto\"?\n");
}

#define ROW(fields) "'entities':[{'id':1,'kind':'gnome','pos':[0,0]," fields "}]"
#define COLUMNS(fields) "'entities':{'id':{'$u32':[1]},'kind':{'$u32':[0]},'pos':{'$f32':[0,0]}," fields "}"
static const char *const bad_snapshots[][2] = {
    {ROW("'vel':[1,{'$float':'nan'}]"), "snapshot.entities[0].vel[1] is NaN"},
    {ROW("'vel':[1,2,3]"), "vel is a list of 3; expected a list of 2 numbers"},
    {ROW("'vel':[1e30,0]"), "the limit is 1000000000 (coordinate)"},
    {ROW("'team':-1"), "team is -1"},
    {ROW("'team':1.5"), "team is 1.5"},
    {ROW("'size':[1,-1]"), "size has a negative width"},
    {ROW("'radius':'big'"), "radius is \"big\""},
    {ROW("'stats':{'mana':'low'}"), "stats.mana is \"low\""},
    {ROW("'stats':3"), "stats is 3"},
    {"'entities':[{'id':1,'kind':'a','position':[0,0]}]", "pos is missing; is \"position\" a misspelling"},
    {"'entities':[{'id':4294967295}]", "id is 4294967295"},
    {"'entities':[{'kind':2}]", "world.kinds lists 2"},
    {"'entities':[{'kind':{'$hex':'a1ff'}}]", "expected UTF-8"},
    {"'entities':[3]", "entities[0] is 3"},
    {"'entities':3", "entities is 3"},
    {"'entites':[]", "is \"entites\" a misspelling"},
    {COLUMNS("'vel':{'$f32':[0]}"), "entities.vel has 4 bytes; expected 8"},
    {COLUMNS("'vel':{'$f32':[0,'inf']}"), "entities.vel of row 0 is inf"},
    {COLUMNS("'team':[1]"), "team is a list of 1; expected a bin"},
    {COLUMNS("'stats':{'mana':{'$f32':['inf']}}"), "entities.stats.mana of row 0 is infinite"},
    {"'entities':{'id':{'$u32':[1]},'kind':{'$u32':[2]},'pos':{'$f32':[0,0]}}", "kind of row 0 is 2"},
    {"'entities':{'id':{'$u32':[1]},'kind':{'$u32':[0]},'pos':{'$f32':[0,'nan']}}", "pos of row 0 is NaN"},
    {"'entities':{'id':{'$u32':[1]}}", "entities.kind is missing"},
    {"'events':[{'type':'flag','name':'a','value':1},{'type':'goto','bot':1}]", "events[1].pos is missing"},
    {"'events':[{'type':'skill','bot':1,'value':2}]", "expected a skill from 0 to 1"},
    {"'events':[{'bot':1}]", "events[0] is a map; expected a map with a text as its type"},
    {"'dt':-1", "snapshot.dt is -1"},
    {"'applied':'x'", "snapshot.applied"},
    {"'x':{'$hex':'ddffffffff'}", "needs more than"},
    {"'x':{'$hex':'c1'}", "is not MessagePack"},
    {"'x':{'$hex':'81910102'}", "is a list or a map; expected a text"},
    {"'x':{'$hex':'0000'}", "expected one map a frame"},
    {"'x':[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]", "(nesting)"},
};

TEST(a_bad_snapshot_names_its_field_and_tick_and_changes_nothing) {
    begin(AXES_2D);
    for (size_t i = 0; i < COUNT_OF(bad_snapshots); i++) {
        ck_assert_msg(!read_snapshot(bad_snapshots[i][0]), "%s", bad_snapshots[i][0]);
        assert_contains(err.message, bad_snapshots[i][1]);
        ck_assert(header.has_tick && header.tick == 7 && !events.list.count && !events.text.size);
        ck_assert(names_count(&words.kinds) == KIND_KNOWN_COUNT &&
                  names_count(&words.stats) == STAT_KNOWN_COUNT);
    }
}

TEST_EACH(a_snapshot_cut_at_any_byte_is_refused, 2) {
    begin(axes_3d(true, true));
    ck_assert(read_snapshot(both_forms[_i]));
    size_t accepted = 0;
    while (bytes.size--)
        accepted += read_bytes();
    ck_assert_uint_eq(accepted, 0);
}

TEST(set_up_messages_name_the_bad_field) {
    static const char *const cases[][2] = {
        {"{'type':'spawn','bots':[{'body':{'speed':{'$float':'inf'}}}]}", "spawn.bots[0].body.speed is inf"},
        {"{'type':'world','name':{'$hex':'a1ff'}}", "world.name is not valid UTF-8"},
        {"{'type':'world','name':'a\\u0000b'}", "world.name holds a NUL"},
        {"{'type':'world','level':{'$hex':'82a16101a16102'}}", "world.level.a is given twice"},
        {"{'level':{'$hex':'81a1ff01'}}", "message.level has a key that is not valid UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer_clear(&bytes);
        message_pack(&bytes, "%s", cases[i][0]);
        ck_assert(!wire_read_value(bytes.data, bytes.size, &err));
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(the_type_is_found_wherever_it_stands) {
    message_pack(&bytes, "{'events':[{'type':'hello'}],'type':'snapshot'}");
    ck_assert_int_eq(wire_peek(bytes.data, bytes.size, &err), WIRE_SNAPSHOT);
    static const char *const cases[][2] = {{"{'type':'snapshoot'}", "did you mean \"snapshot\""},
                                           {"{}", "type is nil"},
                                           {"[1]", "is a list of 1; expected a map"},
                                           {"{'$hex':'7b7d'}", "looks like JSON"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer_clear(&bytes);
        message_pack(&bytes, "%s", cases[i][0]);
        ck_assert_int_eq(wire_peek(bytes.data, bytes.size, &err), WIRE_UNKNOWN);
        assert_contains(err.message, cases[i][1]);
    }
}

static void assert_frame(const char *expected) {
    ck_assert_uint_eq(frame_complete(bytes.data, bytes.size), bytes.size);
    json_t *message = message_unpack(bytes.data + 4, bytes.size - 4);
    ck_assert_str_eq(message_dump(message), expected);
    json_decref(message);
    buffer_clear(&bytes);
}

TEST(replies_are_written_in_the_games_axes) {
    event_log log = {0};
    event_begin(&log, "shapes", 1);
    event_line(&log, "route");
    event_line_point(&log, v3(1, 2, 3));
    event_line(&log, "view");
    event_bool(&log, "on", true);
    event_begin(&log, "note", NO_ENTITY);
    event_number(&log, "n", 0.5f);
    wire_controls c = {
        9, false, 1, (uint32_t[]){1}, (uint32_t[]){5}, (float[]){1, 0}, (float[]){0, 1, 0}, (uint8_t[]){1}};
    wire_write_controls(&bytes, &c, &log, axes_3d(true, true));
    assert_frame("{'type':'controls','tick':9,'bots':[{'id':1,'move':[1.0,0.0],'aim':[0.0,1.0],'buttons':5}],"
                 "'events':[{'type':'shapes','bot':1,'lines':[{'name':'route','points':[[1.0,3.0,-2.0]]},"
                 "{'name':'view','points':[]}],'on':true},{'type':'note','n':0.5}]}");
    c.columns = true;
    wire_write_controls(&bytes, &c, NULL, AXES_2D);
    assert_frame("{'type':'controls','tick':9,'bots':{'id':{'$u32':[1]},'move':{'$f32':[1.0,0.0]},"
                 "'aim':{'$f32':[0.0,1.0]},'buttons':{'$u32':[5]}},'events':[]}");
    fault_set(&err, "bad_field", "no");
    wire_write_error(&bytes, &err, false, &c.tick);
    assert_frame("{'type':'error','code':'bad_field','message':'no','fatal':false,'tick':9}");
    events_free(&log);
}

/* Whether an unpacked value is the one that a case of the public suite lists. */
static bool is_suite_value(const json_t *listed, const msgpack_object *o) {
    const char *big = json_string_value(json_object_get(listed, "bignum"));
    const char *binary = json_string_value(json_object_get(listed, "binary"));
    if (big && o->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return o->via.u64 == strtoull(big, NULL, 10);
    if (big && o->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return o->via.i64 == strtoll(big, NULL, 10);
    if (binary)
        return o->type == MSGPACK_OBJECT_BIN && o->via.bin.size == (strlen(binary) + 1) / 3 &&
               (!*binary || (uint8_t)o->via.bin.ptr[0] == strtoul(binary, NULL, 16));
    if (json_object_get(listed, "ext") || json_object_get(listed, "timestamp"))
        return o->type == MSGPACK_OBJECT_EXT;
    json_t *seen = wire_read_value(bytes.data, bytes.size, &err);
    json_t *expected = json_object_iter_value(json_object_iter((json_t *)listed));
    bool same = json_is_number(expected)
                    ? json_is_number(seen) && json_number_value(seen) == json_number_value(expected)
                    : json_equal(seen, expected);
    json_decref(seen);
    return same;
}

TEST(the_public_msgpack_suite_decodes_right) {
    const char *path = path_data("msgpack/msgpack-test-suite.json"), *name;
    if (!path)
        return;
    json_t *suite = json_load_file(path, 0, NULL), *group, *listed, *encoding;
    size_t i, j, count = 0;
    unpacker memory = {0};
    json_object_foreach(suite, name, group) json_array_foreach(group, i, listed) {
        json_array_foreach(json_object_get(listed, "msgpack"), j, encoding) {
            buffer_clear(&bytes);
            for (size_t at = 0; at < json_string_length(encoding); at += 3)
                buffer_append(&bytes,
                              &(uint8_t){(uint8_t)strtoul(json_string_value(encoding) + at, NULL, 16)}, 1);
            msgpack_object o;
            ck_assert_msg(unpack(&memory, bytes.data, bytes.size, &o, &err) && is_suite_value(listed, &o),
                          "%s: %s", name, json_string_value(encoding));
            count++;
        }
    }
    printf("msgpack-test-suite: %zu encodings decode right\n", count);
    ck_assert_uint_gt(count, 200);
    unpacker_free(&memory);
    json_decref(suite);
}
