/* The shipped brains and the web pages, compiled into the binary by tools/embed. */
#pragma once
#include <stddef.h>

typedef struct {
    const char *path; /* below server/, such as "brains/derp.yaml"; NULL ends the table */
    const char *text; /* ends with a NUL that `size` leaves out */
    size_t size;
} embedded_file;

extern const embedded_file embedded_files[];

/* NULL if there is no such file. */
const embedded_file *embedded_find(const char *path);
