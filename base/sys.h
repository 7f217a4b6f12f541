/* The few platform calls that code below net/ needs, through libuv and C11. */
#pragma once
#include "base/array.h"

typedef struct mutex mutex;
mutex *mutex_create(void); /* NULL when memory runs out */
void mutex_destroy(mutex *m);
void mutex_lock(mutex *m);
void mutex_unlock(mutex *m);

/* For measuring only: no decision may depend on a clock. */
uint64_t clock_ns(void);

/* Replaces `out` with the file's bytes, followed by a NUL outside `size`. The fault names the file. */
bool file_read(const char *path, size_t max_bytes, buffer *out, fault *err);
bool file_write(const char *path, const void *data, size_t size, fault *err);
/* Replaces `out` with the absolute path, links followed, and a NUL outside `size`. False if there is nothing
 * there, or if it is neither a folder nor an ordinary file. */
bool path_resolve(const char *path, buffer *out);
/* Appends the name of each entry, in order, with a NUL after each. False if the folder cannot be read. */
bool folder_list(const char *path, buffer *out);
