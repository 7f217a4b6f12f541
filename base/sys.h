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
