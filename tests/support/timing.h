/* For benchmarks and trials. */
#pragma once
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* The processor time that this thread has used. */
static inline double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline size_t heap_bytes(void) {
    struct mallinfo2 used = mallinfo2();
    return used.uordblks + used.hblkhd;
}

static inline int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values, and returns the one with this share of the others below it. */
static inline double percentile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[lround(share * (double)(count - 1))];
}
