/* Fails each allocation of a whole match in turn. For each one a child process takes the
 * failure and plays on to the end. It must not crash or leak, and its replies must be the clean run's until
 * one of them says that memory ran out.
 *
 * By default only the first allocation from each place is failed. With EVERY_ALLOCATION=1 all are, once alone
 * and once with all that follow. */
#include <execinfo.h>
#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/id_map.h"
#include "tests/memory/allocator.h"
#include "tests/support/script.h"
#include "tests/support/test.h"

enum { MOST_PLACES = 1 << 16, DEPTH = 12, PLACE_DEPTH = 6 };
enum { CHILD_FINE, CHILD_LEAKED = 70, CHILD_MISLED };

typedef struct {
    long number;
    int depth;
    void *frames[DEPTH];
} allocation;

static struct {
    bool every;
    id_map places, reported;
    ARRAY(allocation) chosen;
    buffer expected; /* the clean run's replies */
    size_t compared;
    long count, first_failed, last_failed;
    bool told, misled;
} trial;

static uint32_t place_of(const allocation *a) {
    uint64_t hash = 0;
    for (int i = 0; i < PLACE_DEPTH; i++)
        hash = (hash ^ (uintptr_t)a->frames[i]) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(hash >> 33);
}

static bool choose(void) {
    allocation a = {++trial.count};
    a.depth = backtrace(a.frames, DEPTH);
    if ((id_map_add(&trial.places, place_of(&a), 0) || trial.every) && !array_push(&trial.chosen, a))
        abort();
    return false;
}

static bool is_doomed(void) {
    return ++trial.count >= trial.first_failed && trial.count <= trial.last_failed;
}

static bool keep_reply(void *context, const match_input *input, const buffer *reply) {
    (void)context, (void)input;
    buffer_append(&trial.expected, reply->data, reply->size);
    return true;
}

static bool compare_reply(void *context, const match_input *input, const buffer *reply) {
    (void)context;
    /* A reload has no reply to complain in, and leaves the old brains. */
    trial.told |= reply->failed ||
                  (input->kind == INPUT_BRAINS && trial.first_failed && trial.count >= trial.first_failed) ||
                  (reply->size && memmem(reply->data, reply->size, "out_of_memory", 13));
    trial.misled |= !trial.told && reply->size &&
                    (reply->size > trial.expected.size - trial.compared ||
                     memcmp(reply->data, trial.expected.data + trial.compared, reply->size) != 0);
    trial.compared += reply->size;
    return !trial.misled;
}

static void play(const buffer *script, bool (*fails)(void)) {
    trial.compared = 0;
    trial.count = 0;
    allocation_fails = fails;
    script_play(script->data, script->size, compare_reply, NULL);
    allocation_fails = NULL;
}

static bool survives(const char *name, const buffer *script, const allocation *a, bool for_good) {
    pid_t child = fork();
    if (child == 0) {
        long live = allocations_live;
        trial.first_failed = a->number;
        trial.last_failed = for_good ? LONG_MAX : a->number;
        play(script, is_doomed);
        /* Under ASan the count may fall, as its strdup allocates out of our sight. */
        _exit(allocations_live > live ? CHILD_LEAKED : trial.misled ? CHILD_MISLED : CHILD_FINE);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (status != CHILD_FINE && id_map_add(&trial.reported, place_of(a), 0)) {
        int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        fprintf(stderr, "%s: failing allocation %ld%s %s, from:\n", name, a->number,
                for_good ? " and all after it" : "",
                code == CHILD_LEAKED   ? "leaks"
                : code == CHILD_MISLED ? "gives a wrong reply"
                                       : "crashes");
        backtrace_symbols_fd(a->frames + 2, a->depth - 2, STDERR_FILENO);
    }
    return status == CHILD_FINE;
}

TEST(a_failed_allocation_is_an_error_for_its_match_and_nothing_worse) {
    trial.every = getenv("EVERY_ALLOCATION");
    ck_assert(id_map_reset(&trial.places, MOST_PLACES) && id_map_reset(&trial.reported, MOST_PLACES));
    backtrace((void *[1]){0}, 1); /* its first call loads a library */
    buffer script = {0};
    long tried = 0, problems = 0;
    const char *name;
    for (int i = 0; (name = script_sample(i, &script)); i++, buffer_clear(&script)) {
        buffer_clear(&trial.expected);
        trial.chosen.count = 0;
        ck_assert(script_play(script.data, script.size, keep_reply, NULL));
        play(&script, choose);
        ck_assert_msg(!trial.misled && !trial.told, "%s does not play the same twice", name);
        for (uint32_t k = 0; k < trial.chosen.count; k++)
            for (int for_good = 0; for_good <= trial.every; for_good++, tried++)
                problems += !survives(name, &script, &trial.chosen.items[k], for_good);
    }
    printf("%ld allocation failures tried\n", tried);
    ck_assert_int_gt(tried, 100);
    ck_assert_int_eq(problems, 0);
    buffer_free(&script);
}
