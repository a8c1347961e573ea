/* What the window shows, without a window. */
#include "base/quoting.h"
#include "plot/draw.h"
#include "support.h"
#include "view/diagram.h"
#include "view/matrix.h"
#include "view/phrases.h"
#include "view/recorded.h"
#include "view/saved.h"
#include "view/snapshot.h"
#include "view/stripes.h"

#include <glib/gstdio.h>

enum { WIDTH = 500, HEIGHT = 300 };

#define STEPS                                                                                      \
    "pch step = W @ R onall PROCS\n"                                                               \
    "match run = step*\n"
#define SIZES "with run foreach proc compute size = bytes(W)\n"

/* A ring. Each message has 8 bytes, but that of the rank `odd` in the step `odd_step` has 9. */
static ClewHistory *ring(guint n_ranks, guint n_steps, guint odd, guint odd_step) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes ");
    for (guint pid = 0; pid < n_ranks; pid++)
        for (guint step = 0; step < n_steps; step++)
            g_string_append_printf(table, "%u,W,%u,%d %u,R,%u, ", pid, (pid + 1) % n_ranks,
                                   pid == odd && step == odd_step ? 9 : 8, pid,
                                   (pid + n_ranks - 1) % n_ranks);
    return test_history(table->str);
}

/* Takes over the history. */
static ClewSnapshot *snapshot_after(ClewHistory *history, const char *script) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *said = test_query(session, script);
    g_assert_null(strstr(said, "error:"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    clew_history_unref(history);
    return clew_snapshot_new(state, NULL, clew_transcript_new(NULL));
}

static guint32 node_of(const ClewTable *table, const char *name, guint32 index) {
    return clew_id_set_nth(clew_tree_named(table->tree, clew_intern(name)), index);
}

static void assert_boxes(const ClewTable *table, guint32 selected, const char *expected) {
    g_auto(ClewDiagram) diagram = {0};
    clew_diagram_init(&diagram, table, selected, clew_intern("total"), (ClewDiagramAids){0});
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < diagram.boxes->len; i++)
        g_string_append_printf(text, "%s|", clew_diagram_box(&diagram, i)->label);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_diagram(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(
        ring(4, 100, 1, 40), STEPS "with run foreach step compute total = sum(bytes(W))");
    const ClewTable *table = snapshot->tables->pdata[0];
    assert_boxes(
        table, 0,
        "run|step[0]|ranks {0..3}|39 more|step[40]|ranks {0..3}|58 more|step[99]|ranks {0..3}|");
    assert_boxes(table, node_of(table, "step", 1),
                 "run|step[0]|ranks {0..3}|step[1]|ranks {0..3}|38 more|step[40]|ranks {0..3}|58 "
                 "more|step[99]|ranks {0..3}|");
}

static void test_odd_one_below(void) {
    g_autoptr(ClewSnapshot) snapshot =
        snapshot_after(ring(4, 100, 1, 40), STEPS "with run foreach proc compute total = bytes(W)");
    assert_boxes(
        snapshot->tables->pdata[0], 0,
        "run|step[0]|ranks {0..3}|39 more|step[40]|ranks {0..3}|58 more|step[99]|ranks {0..3}|");
}

static void test_shapes(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(test_history("pid,type 0,U 1,U 1,U 2,U"),
                                                      "pch all = U+ onall PROCS\nmatch run = all");
    assert_boxes(snapshot->tables->pdata[0], 1, "run|all[0]|3 ranks, 2 shapes|ranks {0,2}|rank 1|");
}

static void test_matrix(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(ring(3, 2, 1, 0), STEPS);
    const ClewTable *table = snapshot->tables->pdata[0];
    const ClewHistory *history = snapshot->state->history;
    g_autoptr(ClewMatrix) all = clew_matrix_new(&(ClewMatrixQuery){history, CLEW_BY_BYTES});
    const double bytes[] = {0, 16, 0, 0, 0, 17, 16, 0, 0};
    for (guint cell = 0; cell < G_N_ELEMENTS(bytes); cell++)
        g_assert_cmpfloat(all->cells[cell], ==, bytes[cell]);
    const double one[] = {0, 1, 0, 0, 0, 0, 0, 0, 0};
    const char *const holders[] = {"proc", "W", "R"};
    for (guint i = 0; i < G_N_ELEMENTS(holders); i++) {
        g_autoptr(ClewMatrix) part = clew_matrix_new(
            &(ClewMatrixQuery){history, CLEW_BY_MESSAGES, table, node_of(table, holders[i], 0)});
        for (guint cell = 0; cell < G_N_ELEMENTS(one); cell++)
            g_assert_cmpfloat(part->cells[cell], ==, one[cell]);
    }
}

static void test_matrix_of_few_among_many(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(ring(1000, 1, 0, 1), STEPS);
    const ClewTable *table = snapshot->tables->pdata[0];
    g_autoptr(ClewMatrix) matrix = clew_matrix_new(&(ClewMatrixQuery){
        snapshot->state->history, CLEW_BY_BYTES, table, node_of(table, "proc", 700)});
    g_autofree char *text = clew_matrix_describe(matrix, 1);
    g_assert_cmpuint(matrix->side, ==, 2);
    g_assert_cmpstr(text, ==, "From rank 700 to rank 701\nbytes: 8 B");
}

static ClewDrawing begin_drawing(void) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    return (ClewDrawing){
        cr,     &clew_light_theme, WIDTH,
        HEIGHT, CLEW_ZOOMED_OUT,   .targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget))};
}

/* The subject has the colour in the picture, and is what a click there finds. */
static void end_drawing(ClewDrawing *drawing, guint32 subject, ClewColour colour) {
    g_assert_cmpint(cairo_status(drawing->cr), ==, CAIRO_STATUS_SUCCESS);
    guint n_found = 0;
    for (guint i = 0; i < drawing->targets->len; i++) {
        const ClewTarget *target = &g_array_index(drawing->targets, ClewTarget, i);
        if (target->subject != subject)
            continue;
        double x = target->box.x + target->box.width / 2;
        double y = target->box.y + target->box.height / 2;
        const guint32 *pixels =
            (guint32 *)cairo_image_surface_get_data(cairo_get_target(drawing->cr));
        g_assert_cmpuint(clew_targets_find(drawing->targets, x, y)->subject, ==, subject);
        g_assert_cmpfloat_with_epsilon(pixels[(int)y * WIDTH + (int)x] >> 16 & 0xff,
                                       colour.red * 255, 2);
        n_found++;
    }
    g_assert_cmpuint(n_found, ==, 1);
    g_array_unref(drawing->targets);
    cairo_destroy(drawing->cr);
}

static void test_rare_class_wins(void) {
    g_autoptr(ClewSnapshot) snapshot =
        snapshot_after(ring(4096, 3, 2000, 1), STEPS SIZES "with run show size(proc) wrt step");
    const ClewPlot *plot = ((const ClewFigure *)snapshot->figures->pdata[0])->plot;
    for (ClewPlotStyle style = 0; style < CLEW_PLOT_HISTOGRAM; style++) {
        g_autoptr(ClewFigure) figure = clew_figure_new(plot, style);
        ClewDrawing drawing = begin_drawing();
        clew_figure_draw(figure, CLEW_NONE, &drawing);
        end_drawing(&drawing, 4096 + 2000, clew_plot_colour(plot, 1));
    }
}

static void test_outlier_on_a_gradient_wins(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(
        ring(4096, 3, 2000, 1), STEPS "with run foreach proc compute size = bytes(W) + index / "
                                      "100000\nwith run show size(proc) wrt step as heatmap");
    const ClewTable *table = snapshot->tables->pdata[0];
    ClewDrawing drawing = begin_drawing();
    clew_figure_draw(snapshot->figures->pdata[0], CLEW_NONE, &drawing);
    end_drawing(&drawing, 4096 + 2000, clew_gradient_colour(1));
    g_autoptr(GArray) shades = clew_table_shades_below(table, clew_table_column(table, 0), 0);
    g_assert_cmpuint(clew_ids_get(shades, shades->len - 1), ==, CLEW_N_GRADIENT_SHADES - 1);
}

static void test_zoom(void) {
    ClewRange range = clew_range_zoom((ClewRange){0, 1}, 4, 0.5);
    g_assert_cmpfloat(range.start, ==, 0.375);
    g_assert_cmpfloat(clew_range_pan(range, 9).start, ==, 0.75);
    g_assert_cmpfloat(clew_range_zoom(range, 0.01, 1).size, ==, 1);
}

static void test_ready_made(void) {
    g_autoptr(ClewHistory) history =
        test_history("pid,type,peer,bytes,time,wait,wildcard 0,W,1,8,0,0, 1,R,0,8,1,0.5,1");
    for (const ClewReadyMade *row = clew_ready_made; row->title; row++) {
        g_autofree char *script = g_strdup_printf(
            "match run = REMAINDER\nwith run foreach R compute %s = %s", row->name, row->formula);
        g_autoptr(ClewSnapshot) snapshot = snapshot_after(clew_history_ref(history), script);
        const ClewTable *table = snapshot->tables->pdata[0];
        ClewValue value =
            clew_table_get(table, clew_table_column(table, 0), node_of(table, "R", 0));
        g_assert_true(value.kind != CLEW_NIL || row->needs == CLEW_FIELD_TIME);
    }
}

/* Restyling must not follow the selection elsewhere. */
static void test_plot_of_selection(void) {
    g_autoptr(ClewSnapshot) first = snapshot_after(ring(3, 2, 0, 0), STEPS);
    const ClewTable *table = first->tables->pdata[0];
    g_autoptr(ClewSession) session = clew_session_new(first->state->history);
    clew_session_set_state(session, first->state);
    g_autoptr(ClewSource) source = clew_source_new("test", "with select show pid(proc) wrt proc");
    ClewRunOptions options = {.selection = clew_node(table->tree, node_of(table, "step", 1))};
    g_assert_true(clew_session_run(session, source, &options, NULL, NULL));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    g_autofree char *phrase = clew_phrase_plot(g_array_index(state->plots, ClewShownPlot, 0).plot);
    g_assert_cmpstr(phrase, ==, "with map(run, step[1]) show pid(proc) wrt proc");
}

static void test_saving(void) {
    g_assert_no_errno(g_mkdir("a.clew", 0777));
    test_write_file("a.clew/session.ari", "print 1\n");
    test_write_file("a.clew/rank-0.stream", "calls");
    const char *const bad_views[] = {"", "[1]", "{\"version\": 99}", "{\"version\""};
    for (guint i = 0; i < G_N_ELEMENTS(bad_views); i++) {
        test_write_file("a.clew/view.json", bad_views[i]);
        g_auto(ClewSaved) saved = clew_saved_read("a.clew");
        g_assert_cmpstr(saved.script, ==, "print 1\n");
        g_assert_null(saved.view);
    }
    g_auto(ClewSaved) work = {g_strdup("print 2\n"), json_object_new_object()};
    g_assert_true(clew_saved_write_as(&work, "a.clew", "b.clew", NULL, NULL));
    g_assert_false(clew_saved_write_as(&work, "b.clew", "a.clew", NULL, NULL));
    const char *const files[][2] = {{"a.clew/session.ari", "print 1\n"},
                                    {"b.clew/session.ari", "print 2\n"},
                                    {"b.clew/session.ari~", "print 1\n"},
                                    {"b.clew/rank-0.stream", "calls"}};
    for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = test_read_file(files[i][0]);
        g_assert_cmpstr(text, ==, files[i][1]);
    }
}

static gboolean save_numbered(const char *bundle, int number) {
    g_auto(ClewSaved) work = {g_strdup_printf("print %d\n", number), json_object_new_object()};
    clew_member_set_int(work.view, "number", number);
    return clew_saved_write_as(&work, bundle, bundle, NULL, NULL);
}

static void assert_numbered(const char *bundle, int number) {
    g_auto(ClewSaved) saved = clew_saved_read(bundle);
    g_autofree char *script = g_strdup_printf("print %d\n", number);
    g_assert_cmpstr(saved.script, ==, script);
    g_assert_cmpint(clew_member_int(saved.view, "number", 0, 9, 0), ==, number);
}

/* Makes the folder as a crash would leave it, before and after the script is replaced. */
static void test_save_cut_short(void) {
    g_assert_no_errno(g_mkdir("old.clew", 0777));
    g_assert_no_errno(g_mkdir("new.clew", 0777));
    g_assert_true(save_numbered("old.clew", 1) && save_numbered("new.clew", 2));
    g_assert_no_errno(g_rename("new.clew/view.json", "old.clew/view.json.new"));
    assert_numbered("old.clew", 1);
    g_assert_no_errno(g_rename("new.clew/session.ari", "old.clew/session.ari"));
    assert_numbered("old.clew", 2);

    g_assert_no_errno(g_mkdir("old.clew/session.ari~", 0777));
    g_assert_false(save_numbered("old.clew", 3));
    assert_numbered("old.clew", 2);
    g_assert_false(g_file_test("old.clew/view.json.new", G_FILE_TEST_EXISTS));
}

static void test_save_spares_the_trace(void) {
    g_auto(ClewSaved) work = {g_strdup(""), json_object_new_object()};
    test_write_file("own.csv", "pid,type\n0,U\n");
    g_assert_false(clew_saved_write_as(&work, "own.csv", "own.csv", NULL, NULL));
}

static void test_strange_zoom(void) {
    json_object *view = json_tokener_parse("{\"a\": [7, 0.5, NaN, 0], \"b\": \"x\"}");
    ClewZoom zoom = clew_member_zoom(view, "a");
    g_assert_cmpfloat(zoom.x.start, ==, 0.5);
    g_assert_cmpfloat(zoom.y.size, ==, 1);
    g_assert_cmpfloat(clew_member_zoom(view, "b").x.size, ==, 1);
    json_object_put(view);
}

static void test_classes_below(void) {
    g_autoptr(ClewSnapshot) snapshot = snapshot_after(ring(4096, 2, 2001, 1), STEPS SIZES);
    const ClewTable *table = snapshot->tables->pdata[0];
    for (guint32 step = 0; step < 2; step++) {
        g_autoptr(GArray) classes = clew_table_shades_below(table, clew_table_column(table, 0),
                                                            node_of(table, "step", step));
        g_assert_cmpuint(clew_ids_get(classes, classes->len - 1), ==, step);
        g_assert_cmpuint(clew_ids_get(classes, classes->len - 2), ==, 0);
    }
}

static void test_recorded_command(void) {
    static const char *const unusable[] = {"", "{\"command\": [], \"folder\": \"/\"}",
                                           "{\"command\": [null], \"folder\": \"/\"}",
                                           "{\"command\": [\"a\"], \"folder\": \"b\"}"};
    g_assert_no_errno(g_mkdir("c.clew", 0777));
    for (guint i = 0; i < G_N_ELEMENTS(unusable); i++) {
        test_write_file("c.clew/manifest.json", unusable[i]);
        g_autoptr(ClewInvocation) recorded = clew_recorded_read("c.clew");
        g_assert_null(recorded->command);
    }
    test_write_file("c.clew/manifest.json",
                    "{\"command\": [\"./a\", \"\", \"b\\\" c\\n\\u202e\"], \"folder\": \"/\"}");
    g_autoptr(ClewInvocation) recorded = clew_recorded_read("c.clew");
    g_autofree char *text = clew_quote_command(recorded->command);
    g_assert_cmpstr(text, ==, "./a '' $'b\\\" c\\n\\342\\200\\256'");
}

static void test_stripes(void) {
    g_autoptr(GArray) shades = clew_ids_new();
    for (guint i = 0; i < 1000; i++)
        clew_ids_add(shades, i < 999 ? 2 : 5);
    g_autoptr(GArray) stripes = clew_stripes_new(shades, 60);
    g_assert_cmpuint(stripes->len, ==, 2);
    const ClewStripe *rare = &g_array_index(stripes, ClewStripe, 1);
    g_assert_cmpuint(rare->shade, ==, 5);
    g_assert_cmpfloat_with_epsilon(rare->width, 3, 0.1);
    g_assert_cmpfloat_with_epsilon(rare->start + rare->width, 60, 1e-9);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/views/diagram", test_diagram);
    g_test_add_func("/views/shapes", test_shapes);
    g_test_add_func("/views/matrix", test_matrix);
    g_test_add_func("/views/matrix-of-few-among-many", test_matrix_of_few_among_many);
    g_test_add_func("/views/odd-one-below", test_odd_one_below);
    g_test_add_func("/views/rare-class-wins", test_rare_class_wins);
    g_test_add_func("/views/outlier-on-a-gradient-wins", test_outlier_on_a_gradient_wins);
    g_test_add_func("/views/zoom", test_zoom);
    g_test_add_func("/views/ready-made", test_ready_made);
    g_test_add_func("/views/plot-of-selection", test_plot_of_selection);
    g_test_add_func("/views/saving", test_saving);
    g_test_add_func("/views/save-cut-short", test_save_cut_short);
    g_test_add_func("/views/save-spares-the-trace", test_save_spares_the_trace);
    g_test_add_func("/views/strange-zoom", test_strange_zoom);
    g_test_add_func("/views/classes-below", test_classes_below);
    g_test_add_func("/views/recorded-command", test_recorded_command);
    g_test_add_func("/views/stripes", test_stripes);
    return test_run();
}
