#include "tests/support/over_limits.h"

#include <stdio.h>
#include <unistd.h>

#include "base/limits.h"
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "tests/support/message.h"
#include "tests/support/paths.h"

enum { LEDGES_A_ROW = 512 };

#define BOT(id, radius) \
    "{'id':" id ",'brain':'runner','body':{'moves':'stick','speed':1,'radius':" radius "}}"

/* A message in which the value '@' stands for `count` items, in a list, a map or one text. An item with %d in
 * it is numbered, from 1. */
static const struct {
    limit_id limit;
    const char *message;
    enum { ALONE, LIST, MAP, TEXT } form;
    const char *item;
    int count;
    const char *world;
    int shapes;
} cases[] = {
    {LIMIT_ID_FRAME_BYTES, "{'type':'world','name':'@'}", TEXT, NULL, LIMIT_FRAME_BYTES},
    {LIMIT_ID_VALUES, "{'type':'world','more':'@'}", LIST, "0", LIMIT_VALUES},
    {LIMIT_ID_SETUP_MEMORY, "{'type':'world','more':'@'}", LIST, "{}", LIMIT_SETUP_MEMORY / 256},
    {LIMIT_ID_NESTING, "{'type':'world','more':[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]}"},
    {LIMIT_ID_NAME_BYTES, "{'type':'snapshot','tick':0,'entities':[{'kind':'@'}]}", TEXT, NULL,
     LIMIT_NAME_BYTES + 1},
    {LIMIT_ID_COORDINATE, "{'type':'snapshot','tick':0,'entities':[{'pos':[0,1.1e9]}]}"},
    {LIMIT_ID_BOTS, "{'type':'spawn','bots':'@'}", LIST, BOT("1", "1"), LIMIT_BOTS + 1},
    {LIMIT_ID_ENTITIES, "{'type':'snapshot','tick':0,'entities':'@'}", LIST,
     "{'id':1,'kind':'a','pos':[0,0]}", LIMIT_ENTITIES + 1},
    {LIMIT_ID_EVENTS, "{'type':'snapshot','tick':0,'events':'@'}", LIST, "{'type':'stop','bot':1}",
     LIMIT_EVENTS + 1},
    {LIMIT_ID_BUTTONS, "{'type':'world','buttons':'@'}", LIST, "'b%d'", LIMIT_BUTTONS + 1},
    {LIMIT_ID_KINDS, "{'type':'snapshot','tick':0,'entities':'@'}", LIST, "{'id':1,'kind':'k%d','pos':[0,0]}",
     LIMIT_KINDS},
    {LIMIT_ID_STATS, "{'type':'snapshot','tick':0,'entities':[{'stats':'@'}]}", MAP, "1", LIMIT_STATS},
    {LIMIT_ID_BRAINS, "{'type':'brains','files':'@'}", MAP, "'extends: runner'", LIMIT_BRAINS + 1},
    {LIMIT_ID_BRAIN_BYTES, "{'type':'brains','files':{'a':'@'}}", TEXT, NULL, LIMIT_BRAIN_BYTES + 1},
    {LIMIT_ID_LEVEL_SIDE, "{'type':'world','level':{'grid':{'rows':['@']}}}", TEXT, NULL,
     LIMIT_LEVEL_SIDE + 1},
    {LIMIT_ID_LEVEL_SHAPES, "{'type':'world','level':{'shapes':'@'}}", LIST, "{'circle':[0,0,1]}",
     LIMIT_LEVEL_SHAPES + 1},
    {LIMIT_ID_LEVEL_OBJECTS, "{'type':'world','level':{'objects':'@'}}", LIST, "{'kind':'poi','pos':[0,0]}",
     LIMIT_LEVEL_OBJECTS + 1},
    {LIMIT_ID_LEVEL_CELLS, "{'type':'world','level':{'file':'wide.map'}}"},
    {LIMIT_ID_LEVEL_TRIANGLES, "{'type':'world','dims':3,'level':{'file':'dense.obj'}}"},
    {LIMIT_ID_LEVEL_FILE_BYTES, "{'type':'world','level':{'file':'long.txt'}}"},
    {LIMIT_ID_PLATFORMS,
     "{'type':'spawn','bots':[{'id':1,'brain':'runner','body':{'moves':'platformer','speed':7,'radius':0.3,"
     "'gravity':50,'jump_height':2}}]}",
     .world = "{'type':'world','buttons':['jump'],'level':{'file':'ledges.txt'}}"},
    {LIMIT_ID_MATCH_MEMORY, "{'type':'spawn','bots':[" BOT("99", "1.5") "]}",
     .world = "{'type':'world','level':{'bounds':[0,0,4096,4096],'shapes':[{'rect':[64,64,64,64]}]}}",
     .shapes = 7},
};

const char *over_limit_levels(void) {
    FILE *map = fopen(path_scratch("wide.map"), "w"), *mesh = fopen(path_scratch("dense.obj"), "w");
    FILE *text = fopen(path_scratch("long.txt"), "w"), *ledges = fopen(path_scratch("ledges.txt"), "w");
    if (!map || !mesh || !text || !ledges || ftruncate(fileno(text), LIMIT_LEVEL_FILE_BYTES + 1) != 0)
        abort();
    fputs("type octile\nheight 10000\nwidth 10000\nmap\n", map);
    fputs("v 0 0 0\nv 0 0 1\nv 1 0 0\n", mesh);
    for (int i = 0; i <= LIMIT_LEVEL_TRIANGLES; i++)
        fputs("f 1 2 3\n", mesh);
    for (int row = 0; row <= 2 * (LIMIT_PLATFORMS / LEDGES_A_ROW) + 1; row++)
        for (int i = 1; i <= LEDGES_A_ROW; i++)
            fprintf(ledges, "%s%s", row % 2 ? "#.." : "...", i == LEDGES_A_ROW ? "\n" : "");
    fclose(map), fclose(mesh), fclose(text), fclose(ledges);
    return path_scratch("");
}

static void pack_items(size_t index, buffer *out) {
    int count = cases[index].count;
    if (cases[index].form == TEXT) {
        pack_str(out, (size_t)count);
        memset(buffer_extend(out, (size_t)count), '.', (size_t)count);
        return;
    }
    bool is_map = cases[index].form == MAP, numbered = strchr(cases[index].item, '%');
    (is_map ? pack_map : pack_array)(out, (size_t)count);
    buffer item = {0};
    for (int i = 1; i <= count; i++) {
        if (is_map)
            message_pack(out, "'n%d'", i);
        if (numbered || i == 1) {
            buffer_clear(&item);
            message_pack(&item, cases[index].item, i);
        }
        pack_raw(out, item.data, item.size);
    }
    buffer_free(&item);
}

static void spawn_many_shapes(buffer *out) {
    buffer bots = {0};
    double radius = 0.01;
    for (int i = 0; i <= LIMIT_BODY_SHAPES; i++, radius *= 1.3)
        buffer_printf(&bots, "%s" BOT("%d", "%g"), i ? "," : "", i, radius);
    message_frame(out, "{'type':'spawn','bots':[%s]}", (char *)bots.data);
    buffer_free(&bots);
}

bool over_limit_case(int index, over_limit *out) {
    size_t i = (size_t)index;
    *out = (over_limit){limit_name(i < COUNT_OF(cases) ? cases[i].limit : LIMIT_ID_BODY_SHAPES)};
    if (i == COUNT_OF(cases))
        spawn_many_shapes(&out->frame);
    if (i >= COUNT_OF(cases))
        return i == COUNT_OF(cases);
    out->world = cases[i].world;
    out->shapes = cases[i].shapes;
    buffer plain = {0};
    message_pack(&plain, "%s", cases[i].message);
    const uint8_t *mark = memmem(plain.data, plain.size, "\xa1@", 2);
    frame_begin(&out->frame);
    buffer_append(&out->frame, plain.data, mark ? (size_t)(mark - plain.data) : plain.size);
    if (mark) {
        pack_items(i, &out->frame);
        buffer_append(&out->frame, mark + 2, plain.size - (size_t)(mark + 2 - plain.data));
    }
    frame_end(&out->frame, 0);
    buffer_free(&plain);
    return true;
}

peer *over_limit_join(const over_limit *one, const char *address) {
    peer *p = peer_join(address);
    peer_expect(p, "ready", "%s", one->world ? one->world : "{'type':'world'}");
    for (int i = 0; i < one->shapes; i++)
        peer_expect(p, "spawned", "{'type':'spawn','bots':[" BOT("%d", "1.%d") "]}", i, 90 - i);
    return p;
}
