#include "sandbox/buildings.h"
#include "sandbox/sandbox.h"
#include "tests/support/in_process.h"
#include "tests/support/test.h"

TEST_EACH(an_intruder_who_is_alone_takes_the_loot_and_gets_out, 3) {
    in_process host = {0};
    sandbox_options options = {.mode = building_names[_i],
                               .bots = 1,
                               .seed = (uint64_t)_i,
                               .lag_ms = 50 * _i,
                               .client.transport = in_process_transport(&host)};
    sandbox_result result;
    fault err;
    ck_assert_msg(sandbox_play("heist", &options, &result, &err), "%s", err.message);
    ck_assert(result.bots.items[0].finished && result.total.pickups == 1);
    ck_assert_uint_eq(result.stuck + result.warnings, 0);
    sandbox_result_free(&result);
}
