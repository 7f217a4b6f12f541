/* TEST(name) { ... } defines a Check test and registers it in a suite named after its file. */
#pragma once
#include <check.h>

void test_register(const TTest *test, int repeats);

/* Runs `repeats` times, with `_i` counting from 0. */
#define TEST_EACH(name, repeats) \
    static void name##_body(int); \
    __attribute__((constructor)) static void name##_register(void) { \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__}; \
        test_register(&test, repeats); \
    } \
    static void name##_body(int _i __attribute__((unused)))
#define TEST(name) TEST_EACH(name, 1)

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "expected \"%s\" in \"%s\"", part, text)
