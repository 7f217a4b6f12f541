/* Fails allocations in turn while a match is watched, and while its recording is opened and shown. An answer
 * may be lost, but one that is given must be well formed, and nothing may leak. */
#include "tests/memory/allocator.h"
#include "tests/support/taped.h"
#include "tests/support/test.h"

static long countdown;

static bool is_doomed(void) {
    return --countdown == 0;
}

static void check_answer(view_answer *answer) {
    allocation_exempt = true;
    if (answer->status == 200 && !answer->body.failed)
        json_decref(seen_in(answer));
    buffer_free(&answer->body);
    allocation_exempt = false;
}

static void show_live(taped *t) {
    static const char *const queries[] = {"frame?bot=1&tree=none", "level", "zones"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        view_request request = seen_request(queries[i]);
        view_answer answer = {0};
        live_answer(&t->watch, t->match, &request, &answer);
        check_answer(&answer);
    }
    live_end(&t->watch);
}

static void show_replay(taped *t) {
    static const char *const queries[] = {"matches", "frame?routes=1", "level", "timeline?bot=1"};
    fault err;
    allocation_exempt = true;
    FILE *file = fmemopen(t->file.data, t->file.size, "rb");
    allocation_exempt = false;
    recording *source = recording_open_file(file, "test.urec", &err);
    playback *p = source ? playback_create(source, &err) : NULL;
    for (size_t i = 0; p && i < COUNT_OF(queries); i++) {
        view_request request = seen_request(queries[i]);
        view_answer answer = {0};
        playback_answer(p, &request, &answer);
        check_answer(&answer);
    }
    playback_destroy(p);
}

TEST_EACH(a_failed_allocation_in_the_viewer_costs_one_answer_at_most, 2) {
    void (*show)(taped * t) = _i ? show_replay : show_live;
    taped t;
    taped_init(&t, NULL);
    json_decref(taped_say(&t, INPUT_MESSAGE, 0,
                          "{'type':'world','level':{'grid':{'rows':['.....','.###.','.....']}}}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 0,
                          "{'type':'spawn','bots':[{'id':1,'brain':'runner','body':{'moves':'stick','radius':"
                          "0.3,'speed':2}}]}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 0,
                          "{'type':'snapshot','tick':0,'entities':[{'id':1,'kind':'player','pos':[2.5,0.5],'"
                          "stats':{'health':1}}],'events':[{'type':'goto','bot':1,'pos':[2.5,2.5]}]}"));
    taped_end(&t);
    show(&t); /* zones are made once, and kept */
    long number = 0, live = allocations_live;
    do {
        countdown = ++number;
        allocation_fails = is_doomed;
        show(&t);
        allocation_fails = NULL;
    } while (countdown <= 0 && allocations_live <= live);
    ck_assert_msg(allocations_live <= live, "failing allocation %ld leaks", number);
    ck_assert_int_gt(number, 100);
    taped_deinit(&t);
}
