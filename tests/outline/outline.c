/* The sheet's rows, groups, totals and columns, without a window. */
#include "formats/formats.h"
#include "support.h"
#include "view/outline/cells.h"
#include "view/outline/filter.h"
#include "view/snapshot.h"

/* Two steps, in each of which rank 0 sends to rank 1, and then both meet at a barrier. */
#define RUN                                                                                        \
    "pid,type,peer,tag,bytes,wait,op,site "                                                        \
    "0,W,1,7,10,0,,a.c:1 0,C,,,0,1,barrier,a.c:3 0,W,1,7,200,0,,a.c:1 0,C,,,0,2,barrier,a.c:3 "    \
    "1,R,0,7,10,4,,a.c:2 1,C,,,0,0,barrier,a.c:3 1,R,0,7,200,8,,a.c:2 1,C,,,0,0,barrier,a.c:3"
#define STEPS "pch step = (W + R) C onall PROCS\nmatch run = step*\n"
#define ON_ALL(formula)                                                                            \
    "with run foreach run compute " formula "\nwith run foreach step compute " formula             \
    "\nwith run foreach proc compute " formula "\n"
#define WAITS ON_ALL("waited = sum(wait(leaf))")

typedef struct {
    ClewSession *session;
    ClewOutline *choices;
    ClewOutline *listed;
} Sheet;

static void clear_sheet(Sheet *sheet) {
    g_clear_pointer(&sheet->listed, clew_outline_unref);
    clew_outline_unref(sheet->choices);
    clew_session_free(sheet->session);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, clear_sheet)

static ClewState *run(ClewSession *session, const char *script) {
    g_autofree char *said = test_query(session, script);
    g_assert_cmpstr(strstr(said, "error:"), ==, NULL);
    return clew_session_dup_state(session);
}

/* Takes over the history. */
static Sheet open_tree(ClewHistory *history, const char *script, const char *name) {
    Sheet sheet = {clew_session_new(history)};
    g_autoptr(ClewState) state = run(sheet.session, script);
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewMatch *match = state->matches->pdata[i];
        if (clew_tree_name(match->tree, 0) != clew_intern(name))
            continue;
        g_autoptr(ClewTable) table = clew_table_new(match, state->sheet, NULL);
        sheet.choices = clew_outline_new(table);
    }
    clew_history_unref(history);
    if (!sheet.choices)
        g_error("there is no tree %s", name);
    return sheet;
}

static Sheet open_run(const char *script) {
    return open_tree(test_history(RUN), script, "run");
}

static Sheet open_file(const char *file, const char *script, const char *tree) {
    g_autofree char *path = test_source_path(file);
    return open_tree(clew_history_open(path, NULL, NULL), script, tree);
}

/* As the menus do. `then` may be NULL. */
static void group(Sheet *sheet, const char *by, const char *then) {
    const ClewTable *table = sheet->choices->table;
    g_autofree char *statement =
        clew_phrase_group(table, clew_table_find(table, clew_intern(by)), CLEW_NONE);
    g_autoptr(ClewState) state = run(sheet->session, statement);
    ClewGrouping grouping = clew_grouping_of(
        table, &g_array_index(state->partitions, ClewPartition, state->partitions->len - 1));
    grouping.keys[1] = clew_quark_find(then);
    clew_outline_group(sheet->choices, grouping);
}

static void list(Sheet *sheet) {
    g_autoptr(ClewOutline) earlier = sheet->listed;
    sheet->listed = clew_outline_copy(sheet->choices);
    clew_outline_list(sheet->listed, earlier);
    clew_outline_unref(sheet->choices);
    sheet->choices = clew_outline_copy(sheet->listed);
}

static guint32 row_at(const Sheet *sheet, guint position) {
    return clew_ids_get(sheet->listed->rows, position);
}

static void open_row(Sheet *sheet, guint position) {
    list(sheet);
    clew_outline_set_open(sheet->choices, sheet->listed, row_at(sheet, position), TRUE);
}

static void select_node(Sheet *sheet, const char *name, guint32 index) {
    const ClewTree *tree = sheet->choices->table->tree;
    sheet->choices->selected = clew_id_set_nth(clew_tree_named(tree, clew_intern(name)), index);
    sheet->choices->reveals = TRUE;
}

/* Each row is its label, and its cell in `column` unless that is NULL. */
static void assert_rows(Sheet *sheet, const char *column, const char *expected) {
    list(sheet);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < sheet->listed->rows->len; i++) {
        g_autofree char *label = clew_outline_label(sheet->listed, row_at(sheet, i));
        g_autofree char *cell =
            clew_outline_cell(sheet->listed, row_at(sheet, i), clew_quark_find(column));
        g_string_append_printf(text, "%s%s%s%s", i ? "; " : "", label, *cell ? ": " : "", cell);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void assert_columns(Sheet *sheet, const char *expected) {
    list(sheet);
    g_autoptr(GArray) none = clew_ids_new();
    g_autofree char *header = clew_outline_text(sheet->listed, none);
    g_assert_cmpstr(g_strchomp(g_strdelimit(header, "\t", ' ')), ==, expected);
}

static void assert_note(const Sheet *sheet, guint position, const char *expected) {
    g_autofree char *note = clew_outline_note(sheet->listed, row_at(sheet, position), FALSE);
    g_assert_cmpstr(note, ==, expected);
}

static void set_filter(Sheet *sheet, const char *test) {
    g_clear_pointer(&sheet->choices->filter, g_ref_string_release);
    sheet->choices->filter = g_ref_string_new(test);
}

static void test_rows_and_columns(void) {
    g_auto(Sheet) sheet = open_run(STEPS WAITS);
    assert_rows(&sheet, "waited", "run: 15.0 s; step[0]: 5.00 s; step[1]: 10.0 s");
    assert_columns(&sheet, "node waited");
    select_node(&sheet, "R", 0);
    sheet.choices->sorted_by = clew_intern("waited");
    sheet.choices->descends = TRUE;
    assert_rows(&sheet, "waited",
                "run: 15.0 s; step[1]: 10.0 s; step[0]: 5.00 s; rank 1: 4.00 s; "
                "receive from 0: 4.00 s; barrier: 0 s; rank 0: 1.00 s");
    assert_columns(&sheet, "node waited rank peer tag site");
    clew_outline_show_column(sheet.choices, clew_intern("tag"), FALSE);
    clew_outline_show_column(sheet.choices, clew_intern("bytes"), TRUE);
    assert_columns(&sheet, "node waited rank peer bytes site");
}

static void test_filter(void) {
    g_auto(Sheet) sheet = open_run(STEPS WAITS);
    const ClewTable *table = sheet.choices->table;
    open_row(&sheet, 2);
    set_filter(&sheet, "wait > 7000 ms");
    assert_rows(&sheet, NULL, "run; step[1]; rank 1");
    set_filter(&sheet, "bytes >= 0.2kB");
    assert_rows(&sheet, NULL, "run; step[1]; rank 0; rank 1");
    set_filter(&sheet, "rank == 0");
    select_node(&sheet, "proc", 3);
    assert_rows(&sheet, NULL, "run; step[0]; step[1]; rank 1; rank 0");
    assert_note(&sheet, 3, "outside the filter");
    g_assert_null(clew_table_filter(table, "weight > 1", NULL));
    g_assert_null(clew_table_filter(table, "waited", NULL));
}

static void test_across_steps(void) {
    g_auto(Sheet) sheet = open_run(STEPS WAITS);
    group(&sheet, "pid", NULL);
    open_row(&sheet, 2);
    assert_rows(&sheet, "waited",
                "run: 15.0 s; rank 0: 3.00 s; rank 1: 12.0 s; step[0]: 4.00 s; step[1]: 8.00 s");
    assert_columns(&sheet, "node Count waited bytes");
    group(&sheet, "site", NULL);
    sheet.choices->sorted_by = clew_intern("waited");
    sheet.choices->descends = TRUE;
    open_row(&sheet, 1);
    assert_rows(&sheet, "waited",
                "run: 15.0 s; a.c:2: 12.0 s; step[1] › receive from 0: 8.00 s; "
                "step[0] › receive from 0: 4.00 s; a.c:3: 3.00 s; a.c:1: 0 s");
    group(&sheet, "tag", NULL);
    assert_rows(&sheet, "(count)", "run: 8; tag 7: 4; no tag: 4");
    group(&sheet, "site", NULL);
    assert_rows(&sheet, "pid", "run; a.c:2: 1; a.c:3; a.c:1: 0");
    assert_rows(&sheet, "tag", "run; a.c:2: 7; a.c:3; a.c:1: 7");
    g_autofree char *copied = clew_outline_text(sheet.listed, sheet.listed->rows);
    assert_contains(copied, "\na.c:1\t2\t0\t0\t1\t7\t210\n");
}

static void test_order_of_sites(void) {
    g_auto(Sheet) sheet = open_tree(test_history("pid,type,site 0,U,a.c:100 0,U, 0,U,a.c:99"),
                                    "match run = REMAINDER", "run");
    group(&sheet, "site", NULL);
    assert_rows(&sheet, NULL, "run; a.c:99; a.c:100; no site");
}

static void test_two_keys_and_filter(void) {
    g_auto(Sheet) sheet = open_run(STEPS WAITS);
    group(&sheet, "pid", "site");
    select_node(&sheet, "C", 2);
    assert_rows(
        &sheet, "waited",
        "run: 15.0 s; rank 0: 3.00 s; a.c:1: 0 s; a.c:3: 3.00 s; step[0] › barrier: 1.00 s; "
        "step[1] › barrier: 2.00 s; rank 1: 12.0 s");
    g_assert_cmpuint(clew_outline_depth(sheet.listed, sheet.listed->selected), ==, 3);
    group(&sheet, "pid", NULL);
    set_filter(&sheet, "tag == 7");
    select_node(&sheet, "step", 1);
    assert_rows(&sheet, "waited", "run: 12.0 s; step[1]: 10.0 s; rank 0: 0 s; rank 1: 12.0 s");
    assert_note(&sheet, 1, "in no group");
}

static void test_totals_follow_formulas(void) {
    static const char *const cases[][3] = {
        {"2 * sum(bytes(W)) + count(C)", "pid", "run: 424; rank 0: 422; rank 1: 2"},
        {"2 * sum(bytes(W)) + count(C)", "site", "run: 424; a.c:1: 420; a.c:2; a.c:3: 4"},
        {"max(wait(leaf))", "pid", "run: max 8.00 s; rank 0: max 2.00 s; rank 1: max 8.00 s"},
        {"max(wait(leaf))", "tag", "run: max 8.00 s; tag 7: max 8.00 s; no tag: max 2.00 s"},
        {"bytes(R)", "pid", "run: 210 B; rank 0; rank 1: 210 B"},
        {"sum(bytes(leaf) > 10)", "pid", "run: 2; rank 0: 1; rank 1: 1"},
        {"sum(bytes(leaf) > 10)", "tag", "run; tag 7; no tag"},
        {"mean(wait(leaf))", "pid", "run; rank 0; rank 1"},
        {"sum(tag(leaf))", "pid", "run: 7; rank 0: 7; rank 1: 7"},
        {"pid + 1", "pid", "run; rank 0: 1; rank 1: 2"},
        {"sum(map(parent, wait(leaf)))", "pid", "run; rank 0; rank 1"},
        {"count(step)", "pid", "run: 1; rank 0: 1; rank 1: 1"},
        {"count(W)", "x", "run: 2; x = 0: 0; x = 1: 2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strconcat(STEPS "with run foreach proc compute x = ", cases[i][0], NULL);
        g_test_message("%s by %s", cases[i][0], cases[i][1]);
        g_auto(Sheet) sheet = open_run(script);
        group(&sheet, cases[i][1], NULL);
        assert_rows(&sheet, "x", cases[i][2]);
    }
}

/* The receive belongs to rank 1, though the chain that has it is rank 0's. */
static void test_chain_over_two_ranks(void) {
    g_auto(Sheet) sheet =
        open_run("pch message = W @ R onall {0}\nmatch run = message* wrt {W, R}\n"
                 "with run foreach proc compute waited = sum(wait(leaf))");
    group(&sheet, "pid", NULL);
    assert_rows(&sheet, "waited", "run: 12.0 s; rank 0: 0 s; rank 1: 12.0 s");
}

static double total_of(const Sheet *sheet, const char *column) {
    return clew_value_to_real(clew_outline_value(sheet->listed, 0, clew_intern(column)));
}

/* All routines lie within main, so however they are grouped, both times add up to its own. */
static void test_routines(void) {
    g_auto(Sheet) sheet = open_file("tests/structure/stored.clew", "", "calls");
    const char *const keys[] = {"routine", "pid"};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        group(&sheet, keys[i], NULL);
        list(&sheet);
        g_assert_cmpfloat_with_epsilon(total_of(&sheet, "inclusive"), 0.058734004, 1e-9);
        g_assert_cmpfloat_with_epsilon(total_of(&sheet, "exclusive"), 0.058734004, 1e-9);
    }
    group(&sheet, "routine", NULL);
    assert_rows(&sheet, "calls", "calls: 13; main: 1; prepare: 1; run_frames: 1; swap: 2; work: 8");
    open_row(&sheet, 4);
    assert_rows(&sheet, NULL, "calls; main; prepare; run_frames; swap; rank 0 › swap; work");
    assert_note(&sheet, 5, "in run_frames");
}

static void test_frames(void) {
    g_auto(Sheet) sheet = open_file("tests/structure/profile.json", "", "profile");
    group(&sheet, "pid", NULL);
    assert_rows(&sheet, "wall_step", "profile: 9.00 s; rank 0: 4.50 s; rank 1: 4.50 s");
    assert_rows(&sheet, "step", "profile; rank 0; rank 1");
    g_assert_cmpint(clew_outline_rule(sheet.listed, clew_intern("rss_bytes"))->kind, ==,
                    CLEW_TOTAL_MAX);
    g_assert_cmpint(clew_outline_rule(sheet.listed, clew_intern("`cells/s`"))->kind, ==,
                    CLEW_TOTAL_COMMON);
}

static void test_places(void) {
    g_auto(Sheet) sheet = open_run(
        "pch pass = W + R onall PROCS\npch meet = C onall PROCS\nmatch run = (pass meet)*");
    open_row(&sheet, 2);
    open_row(&sheet, 1);
    assert_rows(&sheet, NULL,
                "run; pass[0]; rank 0; rank 1; meet[0]; rank 0; rank 1; pass[1]; meet[1]");
    const char *const notes[] = {NULL, NULL, "a.c:1", "a.c:2", "a.c:3", NULL};
    for (guint i = 0; i < G_N_ELEMENTS(notes); i++)
        assert_note(&sheet, i, notes[i]);
}

static void assert_finds(Sheet *sheet, const char *expected) {
    list(sheet);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < sheet->listed->rows->len; i++)
        g_string_append_printf(text, "%u",
                               clew_outline_count_finds(sheet->listed, row_at(sheet, i)));
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_finds(void) {
    g_auto(Sheet) sheet = open_run(STEPS);
    sheet.choices->search = clew_search_new(sheet.choices->table->tree->history, "tag 7", NULL);
    assert_finds(&sheet, "022");
    select_node(&sheet, "W", 0);
    assert_finds(&sheet, "0001012");
    group(&sheet, "site", NULL);
    assert_finds(&sheet, "0220");
}

static void test_decimal_point(void) {
    gsize point;
    gsize unit;
    g_assert_true(clew_cell_split("max 1,234.50 ms", &point, &unit));
    g_assert_cmpuint(point, ==, 9);
    g_assert_cmpuint(unit, ==, 12);
    g_assert_true(clew_cell_split("-32 B", &point, &unit));
    g_assert_cmpuint(point, ==, 3);
    g_assert_cmpuint(unit, ==, 3);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/outline/rows-and-columns", test_rows_and_columns);
    g_test_add_func("/outline/filter", test_filter);
    g_test_add_func("/outline/across-steps", test_across_steps);
    g_test_add_func("/outline/order-of-sites", test_order_of_sites);
    g_test_add_func("/outline/two-keys-and-filter", test_two_keys_and_filter);
    g_test_add_func("/outline/totals-follow-formulas", test_totals_follow_formulas);
    g_test_add_func("/outline/chain-over-two-ranks", test_chain_over_two_ranks);
    g_test_add_func("/outline/routines", test_routines);
    g_test_add_func("/outline/frames", test_frames);
    g_test_add_func("/outline/places", test_places);
    g_test_add_func("/outline/finds", test_finds);
    g_test_add_func("/outline/decimal-point", test_decimal_point);
    return test_run();
}
