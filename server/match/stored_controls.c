#include "match/stored_controls.h"

#include <float.h>
#include <math.h>

uint32_t stored_control_count(const msgpack_object *reply) {
    const msgpack_object *bots = object_get(reply, "bots"), *ids = object_get(bots, "id");
    if (bots && bots->type == MSGPACK_OBJECT_ARRAY)
        return bots->via.array.size;
    return ids && ids->type == MSGPACK_OBJECT_BIN ? ids->via.bin.size / 4 : 0;
}

static void from_column(const msgpack_object *column, uint32_t index, uint32_t count, void *out,
                        size_t room) {
    size_t each = column && column->type == MSGPACK_OBJECT_BIN ? column->via.bin.size / count : 0;
    if (each && each <= room)
        memcpy(out, column->via.bin.ptr + index * each, each);
}

static void from_list(const msgpack_object *list, float *out, size_t room) {
    double number;
    for (size_t i = 0; list && list->type == MSGPACK_OBJECT_ARRAY && i < list->via.array.size && i < room;
         i++)
        if (object_number(&list->via.array.ptr[i], &number) && fabs(number) <= FLT_MAX)
            out[i] = (float)number;
}

static uint32_t from_integer(const msgpack_object *value) {
    int64_t number;
    return value && object_integer(value, &number) ? (uint32_t)number : 0;
}

stored_control stored_control_at(const msgpack_object *reply, uint32_t index) {
    stored_control c = {0};
    uint32_t count = stored_control_count(reply);
    if (index >= count)
        return c;
    const msgpack_object *bots = object_get(reply, "bots");
    if (bots->type == MSGPACK_OBJECT_ARRAY) {
        const msgpack_object *row = &bots->via.array.ptr[index];
        c.id = from_integer(object_get(row, "id"));
        c.buttons = from_integer(object_get(row, "buttons"));
        from_list(object_get(row, "move"), c.move, 2);
        from_list(object_get(row, "aim"), c.aim, 3);
    } else {
        from_column(object_get(bots, "id"), index, count, &c.id, sizeof c.id);
        from_column(object_get(bots, "buttons"), index, count, &c.buttons, sizeof c.buttons);
        from_column(object_get(bots, "move"), index, count, c.move, sizeof c.move);
        from_column(object_get(bots, "aim"), index, count, c.aim, sizeof c.aim);
    }
    return c;
}
