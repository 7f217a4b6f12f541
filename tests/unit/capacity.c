#include "net/capacity.h"

#include <sys/stat.h>

#include "base/sys.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static void put(const char *name, const char *text) {
    fault err;
    ck_assert(file_write(path_scratch(name), text, strlen(text), &err));
}

TEST(a_containers_quota_is_read_from_either_kind_of_cgroup) {
    ck_assert_int_eq(capacity_quota(path_scratch("")), 0);
    mkdir(path_scratch("cpu"), 0700);
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(capacity_quota(path_scratch("")), 0);
    put("cpu.max", "max 100000\n");
    ck_assert_int_eq(capacity_quota(path_scratch("")), 0);
    put("cpu/cpu.cfs_quota_us", "400000\n");
    ck_assert_int_eq(capacity_quota(path_scratch("")), 4);
    put("cpu.max", "150000 100000\n");
    ck_assert_int_eq(capacity_quota(path_scratch("")), 2);
    put("cpu.max", "5000 100000\n");
    ck_assert_int_eq(capacity_quota(path_scratch("")), 1);
}
