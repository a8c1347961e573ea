/* The profile as the window has it: within a range, as a table and as an icicle graph. */
#include "formats/formats.h"
#include "history/locations.h"
#include "support.h"
#include "view/profile/cost-table.h"
#include "view/profile/icicle.h"

/* Rank 0 waits 3 s for rank 1 and then 1 s for rank 2, on one line by two paths. */
static const char table[] = "pid,type,peer,tag,bytes,call,time,duration,wait,site,callpath\n"
                            "0,R,1,5,8,MPI_Recv,10,4,3,a.c:9,main => halo\n"
                            "0,R,2,6,8,MPI_Recv,15,2,1,a.c:9,main => sum\n"
                            "1,W,0,5,8,MPI_Send,13,1,0,a.c:10,main => halo\n"
                            "2,W,0,6,8,MPI_Send,16,0.5,0,a.c:10,main => sum\n";

static ClewCostTable *tabulate(const ClewTimeRange *range, ClewGrouping grouping) {
    g_autoptr(ClewHistory) history = test_open_table(table);
    g_autoptr(ClewCosts) costs = clew_costs_new(history, range, NULL);
    return clew_cost_table_new(costs, &grouping);
}

static void assert_cell(const ClewCostTable *rows, guint row, ClewProfileOrder column,
                        const char *text, const char *detail) {
    g_auto(ClewCostText) cell = clew_cost_table_text(rows, row, column);
    g_assert_cmpstr(cell.text, ==, text);
    g_assert_cmpstr(cell.detail, ==, detail);
}

static void test_table(void) {
    g_autoptr(ClewCostTable) rows = tabulate(NULL, (ClewGrouping){{CLEW_BY_CALL, CLEW_BY_SITE}, 2});
    assert_cell(rows, 0, CLEW_ORDER_NAME, "MPI_Recv", "a.c:9");
    assert_cell(rows, 0, CLEW_ORDER_TIME, "6.00 s", "80.0%");
    assert_cell(rows, 0, CLEW_ORDER_WAIT, "4.00 s", "75% for rank 1");
    assert_cell(rows, 1, CLEW_ORDER_MOST, "0 s to 1.00 s", "most on rank 1");
    g_autofree char *peak =
        clew_costs_describe_peak(rows->costs, &clew_cost_table_row(rows, 0)->total, CLEW_COST_WAIT);
    g_assert_cmpstr(peak, ==, "Longest wait: rank 0 waited 3.00 s for rank 1");
    g_autoptr(ClewCostTable) ranks = clew_cost_table_open(rows, 1);
    g_assert_cmpuint(ranks->n_shown, ==, 2);
    assert_cell(ranks, 1, CLEW_ORDER_NAME, "rank 2", NULL);
    g_assert_cmpuint(clew_cost_table_find(rows, 3), ==, 1);
    g_assert_cmpuint(clew_cost_table_find(ranks, 3), ==, 1);
    g_assert_cmpuint(clew_cost_table_find(rows, CLEW_NONE), ==, CLEW_NONE);
}

static void test_order(void) {
    g_autoptr(ClewCostTable) sites =
        tabulate(NULL, (ClewGrouping){{CLEW_BY_SITE}, 1, CLEW_ORDER_NAME});
    assert_cell(sites, 0, CLEW_ORDER_NAME, "a.c:9", NULL);
    g_autoptr(ClewCostTable) ranks =
        tabulate(NULL, (ClewGrouping){{CLEW_BY_RANK}, 1, .is_reversed = TRUE});
    assert_cell(ranks, 0, CLEW_ORDER_NAME, "rank 2", NULL);
    g_autoptr(ClewCostTable) calls = clew_cost_table_open(ranks, 0);
    assert_cell(calls, 0, CLEW_ORDER_NAME, "MPI_Send", "a.c:10");
}

static void test_ranges(void) {
    const ClewGrouping by_call = {{CLEW_BY_CALL}, 1};
    g_autoptr(ClewCostTable) timed = tabulate(&(ClewTimeRange){TRUE, 12, 15.5, 0, 2}, by_call);
    assert_cell(timed, 0, CLEW_ORDER_TIME, "2.50 s", "71.4%");
    assert_cell(timed, 0, CLEW_ORDER_WAIT, "1.50 s", "67% for rank 1");
    assert_cell(timed, 1, CLEW_ORDER_COUNT, "1", NULL);
    g_autofree char *summary = clew_cost_table_describe(timed);
    assert_contains(summary, "3.50 s of 4.50 s, summed over 2 ranks");

    double second = timed->costs->history->logical[1];
    g_autoptr(ClewCostTable) logical =
        tabulate(&(ClewTimeRange){FALSE, second - 0.5, second + 0.5, 0, 1}, by_call);
    assert_cell(logical, 0, CLEW_ORDER_WAIT, "1.00 s", "100% for rank 2");
    g_autoptr(ClewCostTable) empty = tabulate(&(ClewTimeRange){TRUE, 20, 30, 0, 3}, by_call);
    g_assert_cmpuint(empty->n_shown, ==, 0);
}

static ClewHistory *open_bundle(const char *name) {
    g_autofree char *path = test_source_path(name);
    ClewHistory *history = clew_history_open(path, NULL, NULL);
    g_assert_nonnull(history);
    return history;
}

static ClewCost cost_within(const ClewHistory *history, const ClewTimeRange *range) {
    g_autoptr(ClewCosts) costs = clew_costs_new(history, range, NULL);
    g_autoptr(ClewIcicle) icicle = clew_icicle_new(costs);
    return clew_icicle_frame(icicle, 0)->total.cost;
}

/* Wherever a run is cut, its two parts add up to it. */
static void test_cuts(gconstpointer bundle) {
    g_autoptr(ClewHistory) history = open_bundle(bundle);
    ClewCost whole = cost_within(history, NULL);
    g_assert_cmpfloat(whole.time, >, 0);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        double cut = clew_row_time(history, event, TRUE) +
                     clew_history_seconds(history, CLEW_FIELD_DURATION, event) / 3;
        ClewCost sum = cost_within(history, &(ClewTimeRange){TRUE, -1e3, cut, 0, history->n_procs});
        clew_cost_add(&sum,
                      cost_within(history, &(ClewTimeRange){TRUE, cut, 1e3, 0, history->n_procs}));
        g_assert_cmpfloat_with_epsilon(sum.time, whole.time, 1);
        g_assert_cmpfloat_with_epsilon(sum.wait, whole.wait, 1);
    }
}

/* The calls of an event, and a pending one after the last event. */
static void test_logical_calls(void) {
    g_autoptr(ClewHistory) history = open_bundle("tests/bundles/version-2.clew");
    ClewEvent rows[] = {0, clew_ids_get(history->pending, history->pending->len - 1)};
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        double time = clew_row_time(history, rows[i], FALSE);
        g_autoptr(ClewCosts) costs =
            clew_costs_new(history, &(ClewTimeRange){FALSE, time, time, 0, 1}, NULL);
        g_autoptr(ClewIcicle) icicle = clew_icicle_new(costs);
        g_assert_cmpuint(clew_icicle_find(icicle, clew_history_call_of(history, rows[i])), !=,
                         CLEW_NONE);
        g_assert_cmpuint(clew_icicle_find(icicle, 0), ==, CLEW_NONE);
        g_assert_cmpuint(clew_icicle_frame(icicle, 0)->total.cost.count, <=, 2);
    }
}

static void test_same_as_command(void) {
    g_autoptr(ClewHistory) history = open_bundle("tests/bundles/version-2.clew");
    g_autoptr(ClewCosts) costs =
        clew_costs_new(history, &(ClewTimeRange){TRUE, 0.03, 0.05, 0, 2}, NULL);
    g_autoptr(ClewCostTable) rows = clew_cost_table_new(
        costs, &(ClewGrouping){{CLEW_BY_CALL, CLEW_BY_SITE}, 2, CLEW_ORDER_WAIT});
    g_autofree char *text = clew_cost_table_write(rows, FALSE);
    g_auto(TestResult) result =
        test_clew("profile", history->path, "--sort", "wait", "--from", "0.03", "--to", "0.05");
    g_assert_cmpuint(rows->n_shown, >, 0);
    g_assert_cmpstr(text, ==, result.out);
    g_auto(TestResult) unknown = test_clew("profile", history->path, "--sort", "size");
    assert_contains(unknown.err, "unknown column 'size'");
    g_auto(TestResult) backwards = test_clew("profile", history->path, "--from", "2", "--to", "1");
    assert_contains(backwards.err, "--from has to lie before --to");
}

static double width_of(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame) {
    enum { WIDTH = 616, HEIGHT = 200 };
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget));
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    ClewDrawing drawing = {cairo_create(surface), &clew_light_theme, WIDTH, HEIGHT,
                           .targets = targets};
    clew_icicle_draw(icicle, look, &drawing);
    cairo_destroy(drawing.cr);
    cairo_surface_destroy(surface);
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, ClewTarget, i).subject == frame)
            return g_array_index(targets, ClewTarget, i).box.width;
    return 0;
}

static void test_icicle_by_callpath(void) {
    g_autoptr(ClewHistory) history = test_open_table(table);
    g_autoptr(ClewSearch) search = clew_search_new(history, "tag 6", NULL);
    g_autoptr(ClewCosts) costs = clew_costs_new(history, NULL, search);
    g_autoptr(ClewIcicle) icicle = clew_icicle_new(costs);
    guint32 receive = clew_icicle_find(icicle, 0);
    guint32 halo = clew_icicle_frame(icicle, receive)->caller;
    guint32 sum = clew_icicle_frame(icicle, clew_icicle_find(icicle, 1))->caller;
    g_assert_cmpfloat(width_of(icicle, (ClewIcicleLook){CLEW_COST_TIME}, halo), ==, 400);
    g_assert_cmpfloat(width_of(icicle, (ClewIcicleLook){CLEW_COST_WAIT}, halo), ==, 450);
    g_assert_cmpfloat(width_of(icicle, (ClewIcicleLook){CLEW_COST_TIME, halo}, receive), ==, 480);
    g_assert_cmpfloat(width_of(icicle, (ClewIcicleLook){CLEW_COST_TIME, halo}, sum), ==, 0);
    g_assert_true(clew_icicle_frame(icicle, sum)->total.is_found);
    g_assert_false(clew_icicle_frame(icicle, halo)->total.is_found);
    g_autofree char *tip = clew_icicle_describe(icicle, (ClewIcicleLook){0}, receive);
    assert_contains(tip, "MPI_Recv at a.c:9\n1 MPI call\n4.00 s in MPI");

    g_autoptr(ClewCosts) late = clew_costs_new(history, &(ClewTimeRange){TRUE, 15, 20, 0, 3}, NULL);
    g_autoptr(ClewIcicle) part = clew_icicle_new(late);
    g_assert_cmpstr(
        clew_quark_text(clew_icicle_frame(part, clew_icicle_carry_over(part, icicle, sum))->name),
        ==, "sum");
    g_assert_cmpstr(
        clew_quark_text(clew_icicle_frame(part, clew_icicle_carry_over(part, icicle, halo))->name),
        ==, "main");
}

static void test_icicle_by_stack(void) {
    g_autoptr(ClewHistory) history = open_bundle("tests/bundles/version-2.clew");
    g_autoptr(ClewCosts) costs = clew_costs_new(history, NULL, NULL);
    g_autoptr(ClewIcicle) icicle = clew_icicle_new(costs);
    for (ClewCall call = 0; call < history->calls.count; call++) {
        const ClewCallSite *from = clew_call_site(&history->calls, call);
        const ClewIcicleFrame *frame = clew_icicle_frame(icicle, clew_icicle_find(icicle, call));
        g_assert_cmpuint(frame->name, ==, from->call);
        g_assert_cmpuint(frame->place, ==, from->site);
        g_assert_cmpuint(clew_icicle_frame(icicle, frame->caller)->name, ==, from->routine);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/profile/views/table", test_table);
    g_test_add_func("/profile/views/order", test_order);
    g_test_add_func("/profile/views/ranges", test_ranges);
    g_test_add_data_func("/profile/views/cuts-1", "tests/bundles/version-1.clew", test_cuts);
    g_test_add_data_func("/profile/views/cuts-2", "tests/bundles/version-2.clew", test_cuts);
    g_test_add_func("/profile/views/logical-calls", test_logical_calls);
    g_test_add_func("/profile/views/same-as-command", test_same_as_command);
    g_test_add_func("/profile/views/icicle-by-callpath", test_icicle_by_callpath);
    g_test_add_func("/profile/views/icicle-by-stack", test_icicle_by_stack);
    return test_run();
}
