/* Reads back the `bots` of a recorded `controls` reply, in rows or in columns. */
#pragma once
#include "protocol/unpack.h"

typedef struct {
    uint32_t id, buttons;
    float move[2], aim[3]; /* as sent; what was not sent is 0 */
} stored_control;

/* Neither trusts `reply`: what is missing from it reads as none, or as 0. */
uint32_t stored_control_count(const msgpack_object *reply);
stored_control stored_control_at(const msgpack_object *reply, uint32_t index);
