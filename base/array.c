#include "base/array.h"

#include <stdio.h>
#include <string.h>

bool array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t wanted = (size_t)*capacity + *capacity / 2 + 4;
    if (wanted < needed)
        wanted = needed;
    if (wanted > UINT32_MAX || wanted > SIZE_MAX / item_size)
        return false;
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = realloc(old, wanted * item_size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = (uint32_t)wanted;
    return true;
}

void *buffer_extend(buffer *b, size_t size) {
    if (b->failed)
        return NULL;
    if (!b->data || size > b->capacity - b->size) {
        size_t wanted = b->capacity + b->capacity / 2 + 64;
        if (wanted - b->size < size)
            wanted = b->size + size;
        uint8_t *grown = size < SIZE_MAX / 4 ? realloc(b->data, wanted) : NULL;
        b->failed = !grown;
        if (!grown)
            return NULL;
        b->data = grown;
        b->capacity = wanted;
    }
    b->size += size;
    return b->data + b->size - size;
}

void buffer_append(buffer *b, const void *data, size_t size) {
    void *to = size ? buffer_extend(b, size) : NULL;
    if (to)
        memcpy(to, data, size);
}

void buffer_printf(buffer *b, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *to = buffer_extend(b, size);
    if (!to)
        return;
    va_start(args, format);
    vsnprintf(to, size, format, args);
    va_end(args);
    b->size--;
}

void buffer_clear(buffer *b) {
    b->size = 0;
    b->failed = false;
}

void buffer_free(buffer *b) {
    free(b->data);
    *b = (buffer){0};
}
