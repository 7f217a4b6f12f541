/* This program's own malloc, calloc, realloc and free, which every library in it uses too. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

/* If set, asked before each allocation; true makes it fail. What it allocates itself is not counted. */
extern bool (*_Atomic allocation_fails)(void);
/* Set it to keep this thread's allocations from being asked about. */
extern _Thread_local bool allocation_exempt;
/* Blocks allocated and not yet freed. */
extern atomic_long allocations_live;
