/* Whatever is done on several cores gives what one gives. */
#include "../formats/histories.h"
#include "base/parallel.h"
#include "workloads.h"

static ClewHistory *open_with(const char *n_workers, const char *path) {
    g_setenv("CLEW_THREADS", n_workers, TRUE);
    return open_history(path);
}

/* Few tables have so many columns that they are read row by row; empty ones make any table one of
 * them. */
static void write_both_ways(const char *header, const char *body) {
    g_autoptr(GString) wide = g_string_new(header);
    for (int i = 0; i < 100; i++)
        g_string_append_printf(wide, ",unused%d", i);
    g_autofree char *chunked = g_strconcat(header, "\n", body, NULL);
    g_autofree char *by_rows = g_strconcat(wide->str, "\n", body, NULL);
    test_write_file("chunked.csv", chunked);
    test_write_file("by-rows.csv", by_rows);
}

static void assert_same_links(const ClewHistory *one, const ClewHistory *other) {
    g_assert_cmpuint(one->n_rows, ==, other->n_rows);
    for (ClewEvent row = 0; row < one->n_rows; row++) {
        g_assert_cmpuint(one->flags[row], ==, other->flags[row]);
        g_assert_cmpuint(one->link[row], ==, other->link[row]);
    }
}

static void assert_same_rows(const ClewHistory *one, const ClewHistory *other) {
    g_assert_cmpuint(one->n_procs, ==, other->n_procs);
    assert_same_links(one, other);
    for (guint field = 0; field < one->fields->len; field++) {
        for (ClewEvent row = 0; row < one->n_rows; row++) {
            ClewValue own = clew_history_get(one, field, row);
            ClewValue expected = clew_history_get(other, field, row);
            g_assert_true(own.kind == expected.kind && clew_value_equal(&own, &expected));
        }
    }
}

#define PICK(rand, list) (list)[g_rand_int_range(rand, 0, G_N_ELEMENTS(list))]

/* Most rows are plain, so that chunks get far before an odd one. */
static char *make_body(GRand *rand, guint n_rows) {
    static const char *const types[] = {"W", "M", "P", "U", "send", "\"U\""};
    static const char *const names[] = {
        "", "Barrier", "barrier", "\"a,b\"", "\"say \"\"x\"\"\"", " padded ", "NA", "12", "größe"};
    static const char *const times[] = {
        "", "3", "0.125", "12.5", "1.250", "1e-3", "0.1234567890123456789", "7.", "NaN"};
    static const char *const values[] = {"",
                                         "7",
                                         "007",
                                         "-3",
                                         "2.5",
                                         "4.0",
                                         "text",
                                         "99999999999999999999",
                                         "NA",
                                         "'5",
                                         "1234567890123456"};
    static const char *const oddities[] = {
        "", "# a remark", ",,,,,,,", "1,U", "2,U,\"two\n3,W,lines\",,,,,", "0,R,,1,,,,1"};
    GString *body = g_string_new(NULL);
    for (guint i = 0; i < n_rows; i++) {
        if (g_rand_int_range(rand, 0, 8000) == 0)
            g_string_append_printf(body, "%s\n", PICK(rand, oddities));
        const char *name = PICK(rand, names);
        g_string_append_printf(body, "%d,%s,%s,%d,%s,%s,%s,%s%s", g_rand_int_range(rand, 0, 300),
                               PICK(rand, types), strstr(name, "\"\"") && i % 5000 ? "" : name,
                               g_rand_int_range(rand, 0, 4), PICK(rand, times), PICK(rand, values),
                               PICK(rand, values), i % 7 ? "" : "0", i % 11 ? "\n" : "\r\n");
    }
    return g_string_free(body, FALSE);
}

static void test_chunks_read_as_rows_do(void) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree char *body = make_body(rand, 60000);
    write_both_ways("pid,type,name,peer,time,tag,extra,pending", body);
    g_autoptr(ClewHistory) expected = open_with("1", "by-rows.csv");
    g_autoptr(ClewHistory) alone = open_with("1", "chunked.csv");
    g_autoptr(ClewHistory) shared = open_with("4", "chunked.csv");
    g_assert_cmpuint(expected->n_rows, >=, 60000);
    assert_same_rows(alone, expected);
    assert_same_rows(shared, expected);
}

static void test_late_faults_keep_their_lines(void) {
    static const char *const faults[][2] = {
        {"1,X,,,,", "type is 'X'"},
        {"1,U,9999999,,,", "peer is '9999999'"},
        {"1,U,,,1,", "posted is '1', but must be a whole number from 0 to 0"},
        {"1,W,,5,,", "id '5' has two senders"},
    };
    g_setenv("CLEW_THREADS", "3", TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GString) table = g_string_new("pid,type,peer,id,posted,time\n");
        for (int row = 0; row < 50000; row++)
            g_string_append_printf(table, "0,W,1,%d,%d,0.5\n", row, row);
        test_write_file("late.csv",
                        g_string_append(g_string_append(table, faults[i][0]), "\n0,U,,,,\n")->str);
        g_autofree char *refusal = refusal_of("late.csv");
        g_autofree char *expected = g_strconcat("late.csv:50002: ", faults[i][1], NULL);
        assert_contains(refusal, expected);
    }
}

/* Long ranks are added in parts, side by side. With a tag for each step, no operations are alike.
 */
static void test_long_ranks(void) {
    for (int variant = 0; variant < 2; variant++) {
        Workload workload = {WORKLOAD_RING, 2, 45000, variant, !variant};
        const char *bundle = variant ? "tagged.clew" : "open.clew";
        workload_write_bundle(workload, bundle);
        workload_write_table(workload, "ring.csv");
        g_autoptr(ClewHistory) table = open_with("1", "ring.csv");
        g_autoptr(ClewHistory) alone = open_with("1", bundle);
        g_autoptr(ClewHistory) shared = open_with("3", bundle);
        assert_same_rows(shared, alone);
        assert_same_links(shared, table);
        for (guint field = CLEW_FIELD_PID; field <= CLEW_FIELD_BYTES; field++)
            for (ClewEvent row = 0; row < table->n_rows; row++)
                g_assert_cmpint(clew_history_code(shared, field, row), ==,
                                clew_history_code(table, field, row));
    }
}

static void test_archive(void) {
    Workload workload = {WORKLOAD_HALO, 13, 40};
    workload_write_archive(workload, "archive");
    workload_write_table(workload, "halo.csv");
    g_autoptr(ClewHistory) table = open_history("halo.csv");
    g_autoptr(ClewHistory) alone = open_with("1", "archive");
    g_autoptr(ClewHistory) shared = open_with("4", "archive");
    assert_same_history(shared, alone);
    assert_same_links(shared, table);
}

static void test_formulas(void) {
    static const char script[] =
        "pch step = W W R R C onall PROCS; match run = step*\n"
        "with run foreach proc compute sent = sum(bytes(W)) + pid\n"
        "with run foreach proc compute mixed = if(pid % 3, if(pid % 2, sent / 2, op(C)), "
        "peer(leaf))\n"
        "with run foreach step compute spread = max(sent(proc)) - min(sent(proc))\n"
        "with run foreach leaf compute late = precedes(left, self) + sent\n"
        "print sum(spread(step)); print mixed(proc[{17997..17999}]); print sum(late(leaf)) - 4 * "
        "sum(sent(proc))\n"
        "with run foreach proc compute sent = 1; print sum(spread(step))\n"
        "with run foreach step compute lost = bytes\n"
        "with run foreach proc compute bad = if(index == 9000, op(C) + 1, if(index == 17000, "
        "peer(W) + peer(leaf), 0))";
    workload_write_table((Workload){WORKLOAD_HALO, 60, 300}, "halo.csv");
    g_autoptr(ClewHistory) history = open_with("1", "halo.csv");
    g_autofree char *alone = test_query_history(history, script);
    g_setenv("CLEW_THREADS", "5", TRUE);
    g_autofree char *shared = test_query_history(history, script);
    g_assert_cmpstr(shared, ==, alone);
    assert_contains(shared, "\n17700\n[[56, 58, 58, 56], allreduce, 133.5]\n72000\n");
    assert_contains(shared, "\n0\n");
    assert_contains(shared, "bytes is defined on leaves, not on step");
    assert_contains(shared, "error: 9:");
    assert_contains(shared, "string");
}

/* Now and then two messages are read in the wrong order. The tree spans several batches and ranges.
 */
static void test_order(void) {
    enum { N_STEPS = 70000, APART = 4999 };
    g_autoptr(GString) table = g_string_new("pid,type,peer,tag\n");
    for (int step = 0; step < N_STEPS; step++)
        g_string_append_printf(table, "0,W,1,%d\n", step);
    for (int step = 0; step < N_STEPS; step++) {
        int swapped = step % APART == APART - 2   ? step + 1
                      : step % APART == APART - 1 ? step - 1
                                                  : step;
        g_string_append_printf(table, "1,R,0,%d\n", swapped);
    }
    test_write_file("late.csv", table->str);
    g_autoptr(ClewHistory) history = open_with("1", "late.csv");
    static const char script[] = "pch hop = W @ R onall {0}; match run = < hop* > END\n"
                                 "print count(hop); with hop[69999] foreach hop print count(leaf)";
    g_autofree char *alone = test_query_history(history, script);
    g_setenv("CLEW_THREADS", "5", TRUE);
    g_autofree char *shared = test_query_history(history, script);
    g_assert_cmpstr(shared, ==, alone);
    assert_contains(shared, "Precedes failure.\nhop[4997] overlaps hop[4998].\n");
    for (int late = 2 * APART - 2; late < 11 * APART; late += APART) {
        g_autofree char *line = g_strdup_printf("Also, hop[%d] overlaps hop[%d].", late, late + 1);
        assert_contains(shared, line);
    }
    g_assert_true(g_str_has_suffix(shared, "hop[54988].\n70000\n2\n"));
}

static void prepare_square(gpointer data, guint worker, guint item) {
    g_array_index((GArray *)data, guint32, worker) = item * item;
}

static gboolean commit_square(gpointer data, guint worker, guint item, GError **error) {
    clew_ids_add(data, clew_ids_get(data, worker));
    if (item == 900)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "enough");
    return item < 900;
}

static void test_pipeline_commits_in_order(void) {
    enum { N_WORKERS = 7 };
    g_autoptr(GArray) squares =
        g_array_set_size(g_array_sized_new(FALSE, TRUE, sizeof(guint32), 2000), N_WORKERS);
    g_autoptr(GError) error = NULL;
    g_assert_false(clew_pipeline_run(
        &(ClewPipeline){1000, N_WORKERS, prepare_square, commit_square, squares}, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_FAILED);
    g_assert_cmpuint(squares->len, ==, N_WORKERS + 901);
    for (guint32 item = 0; item <= 900; item++)
        g_assert_cmpuint(clew_ids_get(squares, N_WORKERS + item), ==, (guint64)item * item);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/workers/pipeline", test_pipeline_commits_in_order);
    g_test_add_func("/workers/table", test_chunks_read_as_rows_do);
    g_test_add_func("/workers/table-faults", test_late_faults_keep_their_lines);
    g_test_add_func("/workers/long-ranks", test_long_ranks);
    g_test_add_func("/workers/archive", test_archive);
    g_test_add_func("/workers/formulas", test_formulas);
    g_test_add_func("/workers/order", test_order);
    return test_run();
}
