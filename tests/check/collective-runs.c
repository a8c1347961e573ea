/* The order and the sizes of collectives in recorded runs, and in their exports. */
#include "../mpi/recording.h"
#include "formats/formats.h"
#include "history/order/order.h"

static ClewHistory *record_groups(const char *scenario) {
    g_autofree char *program = g_strconcat("groups ", scenario, NULL);
    return record((Run){NULL, 4, "--yield", program, "../check"}, 0);
}

static ClewHistory *export_table(void) {
    g_auto(TestResult) exported = test_clew("export", BUNDLE, "-o", "groups.csv");
    g_assert_cmpint(exported.status, ==, 0);
    return clew_history_open("groups.csv", NULL, NULL);
}

/* Each rank's first event is a mark, and its second the collective. */
static void assert_each_follows_other_group(const ClewHistory *history) {
    g_autoptr(ClewOrder) order = clew_order_new(history);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        GArray member = {(char *)&(ClewEvent){history->first[pid] + 1}, 1};
        g_autoptr(GArray) past = clew_order_cut(order, &member, CLEW_CUT_AFTER);
        for (guint32 other = 0; other < history->n_procs; other++)
            g_assert_cmpuint(clew_ids_get(past, other), ==, other == pid ? 2 : (pid + other) % 2);
    }
}

static void test_between_groups(void) {
    g_autoptr(ClewHistory) bundle = record_groups("between-groups");
    g_autoptr(ClewHistory) table = export_table();
    assert_check_finds_no_error(bundle);
    assert_check_finds_no_error(table);
    assert_each_follows_other_group(bundle);
    assert_each_follows_other_group(table);
    g_assert_cmpuint(bundle->n_events, ==, table->n_events);
    for (ClewEvent event = 0; event < bundle->n_events; event++)
        g_assert_cmpuint(bundle->logical[event], ==, table->logical[event]);
}

static void test_correct(gconstpointer scenario) {
    g_autoptr(ClewHistory) bundle = record_groups(scenario);
    g_autoptr(ClewHistory) table = export_table();
    assert_check_finds_no_error(bundle);
    assert_check_finds_no_error(table);
}

/* The others expect more than is sent, whatever the root keeps. */
static void test_too_much_in_place(void) {
    g_autoptr(ClewHistory) bundle = record_groups("in-place bug");
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, "Rank 1 expects 36 bytes from rank 0");
    g_assert_cmpint(check.status, ==, 1);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/check/collectives/between-groups", test_between_groups);
    g_test_add_data_func("/check/collectives/in-place", "in-place", test_correct);
    g_test_add_data_func("/check/collectives/nameless-types", "nameless-types", test_correct);
    g_test_add_func("/check/collectives/too-much-in-place", test_too_much_in_place);
    return test_run();
}
