/* Runs the tests that TEST() registered. Check's CK_RUN_SUITE picks a file and CK_RUN_CASE one test. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

enum { TIMEOUT_SECONDS = 120 }; /* only there to end a hang: tests assert nothing about time */

static SRunner *runner;

void test_register(const TTest *test, int repeats) {
    static Suite *suite;
    static const char *suite_file = "";
    static char names[1024][64];
    static int name_count;
    if (!runner)
        runner = srunner_create(NULL);
    if (strcmp(suite_file, test->file) != 0) {
        const char *base = strrchr(test->file, '/') + 1;
        char *name = names[name_count++];
        memcpy(name, base, strcspn(base, "."));
        suite_file = test->file;
        suite = suite_create(name);
        srunner_add_suite(runner, suite);
    }
    TCase *one = tcase_create(test->name);
    tcase_set_timeout(one, TIMEOUT_SECONDS);
    tcase_add_loop_test(one, test, 0, repeats);
    suite_add_tcase(suite, one);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    if (!runner)
        return EXIT_SUCCESS;
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
