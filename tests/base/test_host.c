/* The host's limits, read from made-up /proc and /sys trees. */
#include "base/host.h"
#include "support/scratch.h"
#include "support/test.h"

#include <stdio.h>
#include <sys/stat.h>

#define GIBIBYTE ((uint64_t)1 << 30)

/* Takes pairs of a path and its text, and gives the root of a new tree that holds them. */
#define TREE(...) tree((const char *[]){__VA_ARGS__, NULL})

static const char *tree(const char *const *files)
{
    static int count;
    char root[32];
    snprintf(root, sizeof root, "host%d", count++);
    for (; *files; files += 2) {
        char path[256];
        snprintf(path, sizeof path, "%s/%s", root, files[0]);
        for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(scratch_path(path), 0700);
        }
        scratch_write_text(path, files[1]);
    }
    return scratch_path(root);
}

static const char cgroup[] = "proc/self/cgroup";

TEST(a_quota_is_rounded_up_to_whole_cpus)
{
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "0::/\n", "sys/fs/cgroup/cpu.max", "250000 100000\n")), 3);
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "0::/\n", "sys/fs/cgroup/cpu.max", "1000 100000\n")), 1);
}

TEST(no_quota_is_zero)
{
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "0::/\n", "sys/fs/cgroup/cpu.max", "max 100000\n")), 0);
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "3:cpu:/\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
                                         "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")),
                     0);
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "nonsense: here")), 0);
    assert_int_equal(weft_cpu_quota(TREE("other", "")), 0);
}

TEST(the_tightest_of_the_groups_above_counts)
{
    assert_int_equal(weft_cpu_quota(TREE(cgroup, "0::/a/b/c\n", "sys/fs/cgroup/a/cpu.max", "200000 100000\n",
                                         "sys/fs/cgroup/a/b/c/cpu.max", "800000 100000\n",
                                         "sys/fs/cgroup/beside/cpu.max", "100000 100000\n")),
                     2);
}

TEST(a_container_of_version_1_finds_its_quota_at_the_root)
{
    assert_int_equal(
        weft_cpu_quota(TREE(cgroup, "5:cpuset:/x\n4:cpuacct,cpu:/docker/0123\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us",
                            "400000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")),
        4);
}

static const char meminfo[] = "MemTotal:       16777216 kB\nMemFree:            1024 kB\nMemAvailable:    8388608 kB\n";

TEST(free_memory_is_what_the_machine_has_available)
{
    weft_host_memory memory = weft_measure_host_memory(TREE("proc/meminfo", meminfo));
    assert_int_equal(memory.total_bytes, 16 * GIBIBYTE);
    assert_int_equal(memory.free_bytes, 8 * GIBIBYTE);
}

TEST(a_groups_limit_counts_its_file_cache_as_free)
{
    weft_host_memory memory = weft_measure_host_memory(
        TREE("proc/meminfo", meminfo, cgroup, "0::/\n", "sys/fs/cgroup/memory.max", "6442450944\n",
             "sys/fs/cgroup/memory.current", "5368709120\n", "sys/fs/cgroup/memory.stat",
             "anon 2147483648\ninactive_file 2147483648\nactive_file 1073741824\n"));
    assert_int_equal(memory.total_bytes, 6 * GIBIBYTE);
    assert_int_equal(memory.free_bytes, 4 * GIBIBYTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quota_is_rounded_up_to_whole_cpus),
        cmocka_unit_test(no_quota_is_zero),
        cmocka_unit_test(the_tightest_of_the_groups_above_counts),
        cmocka_unit_test(a_container_of_version_1_finds_its_quota_at_the_root),
        cmocka_unit_test(free_memory_is_what_the_machine_has_available),
        cmocka_unit_test(a_groups_limit_counts_its_file_cache_as_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
