/* Jansson's buffer for a token doubles as it fills. Here that fails at each place in a text, its ends
 * included. */
#include <stdio.h>

#include "level/document.h"
#include "tests/memory/allocator.h"
#include "tests/support/test.h"

static long countdown;

static bool is_doomed(void) {
    return --countdown == 0;
}

TEST(a_failed_allocation_anywhere_in_a_json_text_is_an_error) {
    for (int length = 1; length < 70; length++) {
        for (long number = 1, failed = true; failed; number++) {
            buffer text = {0};
            buffer_printf(&text, "{\"a\":\"%0*d\\n\"}", length, 0);
            fault err;
            source s = {.err = &err};
            countdown = number;
            allocation_fails = is_doomed;
            json_t *root = doc_parse(&s, &text);
            allocation_fails = NULL;
            failed = countdown <= 0;
            ck_assert(failed ? !root && strcmp(err.code, "out_of_memory") == 0
                             : strlen(doc_text(root, "a")) == (size_t)length + 1);
            json_decref(root);
            buffer_free(&text);
        }
    }
}
