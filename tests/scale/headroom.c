/* The memory that is left, on made-up /proc and /sys folders. */
#include "headroom.h"
#include "support.h"

static void put(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0777));
    test_write_file(path, text);
}

static void test_unified(void) {
    put("two/proc/meminfo",
        "MemTotal:  9000 kB\nMemFree: 1 kB\nMemAvailable:    8000 kB\nSwapFree: 7 kB\n");
    g_assert_cmpuint(clew_system_headroom("two", FALSE), ==, 8000 * 1024);
    g_assert_cmpuint(clew_system_headroom("two", TRUE), ==, 8007 * 1024);
    put("two/proc/self/cgroup", "0::/job/step\n");
    put("two/sys/fs/cgroup/job/step/memory.max", "max\n");
    put("two/sys/fs/cgroup/job/step/memory.current", "100\n");
    put("two/sys/fs/cgroup/job/memory.max", "5000\n");
    put("two/sys/fs/cgroup/job/memory.current", "3000\n");
    put("two/sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 500\nactive_file 100\n");
    g_assert_cmpuint(clew_system_headroom("two", FALSE), ==, 2600);
    put("two/sys/fs/cgroup/job/step/memory.max", "90\n");
    g_assert_cmpuint(clew_system_headroom("two", FALSE), ==, 0);
}

/* In a container, the path is the host's and only the top folder exists. */
static void test_first_version(void) {
    put("one/proc/self/cgroup", "5:cpu:/other\n4:memory:/host/job\n0::/\n");
    put("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    put("one/sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    put("one/sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    g_assert_cmpuint(clew_system_headroom("one", FALSE), ==, 4500);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/headroom/unified", test_unified);
    g_test_add_func("/headroom/first-version", test_first_version);
    return test_run();
}
