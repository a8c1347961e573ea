/* The index cache, and traces that are too much for the process's limits. */
#include "../formats/histories.h"
#include "base/io/files.h"
#include "formats/bundle/bundle.h"
#include "formats/cache/index-file.h"
#include "history/stored-tree.h"
#include "workloads.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

static const Workload million = {WORKLOAD_ALLTOALL, 100, 10000};

static void write_index(const ClewHistory *history) {
    FILE *file = fopen("kept.index", "w+");
    g_assert_true(clew_index_write((ClewHistory *)history, FALSE, "stamp", file));
    g_assert_no_errno(fclose(file));
}

static void assert_same_tree(const ClewStoredTree *one, const ClewStoredTree *other) {
    g_assert_cmpuint(one->nodes->len, ==, other->nodes->len);
    g_assert_cmpint(
        memcmp(one->nodes->data, other->nodes->data, one->nodes->len * sizeof(ClewStoredNode)), ==,
        0);
    g_assert_cmpuint(one->attributes->len, ==, other->attributes->len);
    for (guint i = 0; i < one->attributes->len; i++) {
        const ClewStoredAttribute *attribute = one->attributes->pdata[i];
        const ClewStoredAttribute *twin = clew_stored_find(other, attribute->name);
        g_assert_cmpuint(twin->tiers, ==, attribute->tiers);
        for (guint32 node = 0; node < one->nodes->len; node++) {
            ClewValue expected = clew_stored_get(one, attribute, node);
            ClewValue found = clew_stored_get(other, twin, node);
            g_assert_true(clew_value_equal(&found, &expected));
        }
    }
}

static void test_index_keeps_trees(void) {
    g_autofree char *path = test_source_path("tests/structure/stored.clew");
    g_autoptr(ClewHistory) history = open_history(path);
    ClewStoredTree *tree = history->trees->pdata[0];
    ClewStoredAttribute *mixed = clew_stored_declare(tree, CLEW_TIER_TIMED, "of all kinds");
    const ClewValue items[] = {clew_int(7), clew_string(clew_intern("text")), clew_real(0.5)};
    for (guint32 node = 0; node < tree->nodes->len; node++)
        clew_stored_set(tree, mixed, node, node % 4 < 3 ? items[node % 4] : clew_list(items, 3));
    write_index(history);
    g_autoptr(ClewHistory) mapped = clew_index_map("kept.index", "stamp", path);
    assert_same_history(mapped, history);
    g_assert_cmpuint(mapped->trees->len, ==, history->trees->len);
    for (guint i = 0; i < history->trees->len; i++)
        assert_same_tree(history->trees->pdata[i], mapped->trees->pdata[i]);
}

static void test_index_keeps_everything(void) {
    g_autofree char *stored = test_source_path("tests/bundles/version-1.clew");
    workload_write_bundle((Workload){WORKLOAD_FARM, 5, 9}, "farm.clew");
    const char *const paths[] = {stored, "farm.clew"};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(ClewHistory) history = open_history(paths[i]);
        write_index(history);
        g_autoptr(ClewHistory) mapped = clew_index_map("kept.index", "stamp", paths[i]);
        g_autofree char *expected = findings_of(history);
        g_autofree char *found = findings_of(mapped);
        assert_same_history(mapped, history);
        g_assert_cmpstr(found, ==, expected);
    }
    g_assert_null(clew_index_map("kept.index", "other", "farm.clew"));
    g_assert_no_errno(truncate("kept.index", 1000));
    g_assert_null(clew_index_map("kept.index", "stamp", "farm.clew"));
}

static void flip_bit(const char *path, off_t offset) {
    int descriptor = open(path, O_RDWR);
    guint8 byte = 0;
    g_assert_cmpint(pread(descriptor, &byte, 1, offset), ==, 1);
    byte ^= (guint8)(1U << offset % 8);
    g_assert_cmpint(pwrite(descriptor, &byte, 1, offset), ==, 1);
    close(descriptor);
}

static void test_index_damaged_at_every_byte(void) {
    workload_write_bundle((Workload){WORKLOAD_FARM, 3, 2}, "small.clew");
    g_autoptr(ClewHistory) history = open_history("small.clew");
    GStatBuf status;
    write_index(history);
    g_assert_no_errno(g_stat("kept.index", &status));
    for (off_t offset = 0; offset < status.st_size; offset++) {
        flip_bit("kept.index", offset);
        g_assert_null(clew_index_map("kept.index", "stamp", "small.clew"));
        flip_bit("kept.index", offset);
    }
    for (off_t offset = 0; offset < status.st_size; offset += 97) {
        clew_history_unref(clew_index_map("kept.index", "stamp", "small.clew")); /* seals it */
        flip_bit("kept.index", offset);
        g_assert_null(clew_index_map("kept.index", "stamp", "small.clew"));
        flip_bit("kept.index", offset);
    }
    for (off_t size = status.st_size; size-- > 0;) {
        g_assert_no_errno(truncate("kept.index", size));
        g_assert_null(clew_index_map("kept.index", "stamp", "small.clew"));
    }
}

/* The inode of the only index, or 0. */
static guint64 index_in_cache(void) {
    g_autoptr(GPtrArray) names = clew_list_folder("cache/clew");
    g_assert_true(names->len == 0 || names->len == 2); /* with its seal */
    g_autofree char *path =
        names->len ? g_build_filename("cache/clew", names->pdata[0], NULL) : NULL;
    GStatBuf status;
    return path && g_stat(path, &status) == 0 ? status.st_ino : 0;
}

static char *ask(const char *bundle) {
    g_auto(TestResult) result = test_clew("query", bundle, "-e",
                                          "pch one = C onall PROCS; match m = one; print NPROCS; "
                                          "print set(call(C)); print set(op(C))");
    g_assert_cmpstr(result.err, ==, "");
    return g_steal_pointer(&result.out);
}

static void test_cache(void) {
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    workload_write_bundle(million, "one.clew");
    g_autofree char *first = ask("one.clew");
    guint64 index = index_in_cache();
    g_autofree char *again = ask("one.clew");
    assert_contains(first, "\n100\n{MPI_Alltoall}\n{alltoall}\n");
    g_assert_cmpstr(again, ==, first);
    g_assert_cmpuint(index, !=, 0);
    g_assert_cmpuint(index_in_cache(), ==, index);

    g_test_message("A damaged index is made anew, and a draft that nobody writes to goes");
    g_autoptr(GPtrArray) names = clew_list_folder("cache/clew");
    g_autofree char *path = g_build_filename("cache/clew", names->pdata[0], NULL);
    int damaged = open(path, O_RDONLY);
    flip_bit(path, 3000000);
    test_write_file("cache/clew/0.index.Ab12Cd", "");
    g_assert_no_errno(g_utime("cache/clew/0.index.Ab12Cd", &(struct utimbuf){1, 1}));
    g_autofree char *afresh = ask("one.clew");
    g_assert_cmpstr(afresh, ==, first);
    g_assert_cmpuint(index_in_cache(), !=, index);
    close(damaged);

    g_test_message("There is room for one index, so another bundle's takes its place");
    g_setenv("CLEW_CACHE_SIZE", "50M", TRUE);
    g_assert_no_errno(g_rename("one.clew", "two.clew"));
    g_free(ask("two.clew"));
    g_assert_cmpuint(index_in_cache(), !=, 0);

    g_test_message("A changed bundle is read anew, and its old index goes");
    g_assert_no_errno(truncate("two.clew/rank-7.stream", 0));
    g_auto(TestResult) changed = test_clew("info", "two.clew");
    assert_contains(changed.out, "990000 Collectives");
    g_assert_cmpuint(index_in_cache(), ==, 0);
    g_unsetenv("CLEW_CACHE_SIZE");
}

static TestResult run_limited(const char *limit, const char *arguments) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *script = g_strdup_printf("ulimit %s && exec \"$0\" %s", limit, arguments);
    return test_spawn((const char *const[]){"sh", "-c", script, clew, NULL}, "");
}

static void test_more_ranks_than_files(void) {
    workload_write_bundle((Workload){WORKLOAD_HALO, 300, 1}, "wide.clew");
    g_auto(TestResult) result = run_limited("-n 32", "check wide.clew");
    assert_contains(result.out, "0 errors, 0 warnings");
}

static void test_too_big_for_memory(void) {
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("the sanitizer needs more address space than the limit leaves");
    return;
#endif
    workload_write_table((Workload){WORKLOAD_ALLTOALL, 100, 40000}, "big.csv");
    g_setenv("CLEW_THREADS", "1", TRUE);
    g_auto(TestResult) reading = run_limited("-v 200000", "info big.csv");
    assert_contains(reading.err, "clew: big.csv: too big for this machine's memory: after ");
    g_assert_cmpint(reading.status, ==, 2);
    g_auto(TestResult) computing = run_limited(
        "-v 600000", "query big.csv -e 'match m = REMAINDER; print count(map(proc, outer(leaf)))'");
    assert_contains(computing.err, "-e:1:22: the lists of this formula are too big for this");
    g_assert_cmpint(computing.status, ==, 2);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/limits/index", test_index_keeps_everything);
    g_test_add_func("/limits/index-of-trees", test_index_keeps_trees);
    g_test_add_func("/limits/damaged-index", test_index_damaged_at_every_byte);
    g_test_add_func("/limits/cache", test_cache);
    g_test_add_func("/limits/open-files", test_more_ranks_than_files);
    g_test_add_func("/limits/memory", test_too_big_for_memory);
    return test_run();
}
