/* Colours, marks and drilling down, without a window. */
#include "formats/formats.h"
#include "infer/infer.h"
#include "plot/draw.h"
#include "plot/wording.h"
#include "support.h"
#include "view/drill.h"
#include "view/matrix.h"
#include "view/phrases.h"
#include "view/plot-marks.h"
#include "view/snapshot.h"

enum { WIDTH = 490, HEIGHT = 300 };

#define MODEL                                                                                      \
    "pch swap = W R onall PROCS\npch reduce = C onall PROCS\n"                                     \
    "ptch step = swap swap reduce\nmatch run = step*\n"
#define TOTAL(each) "with run foreach " each " compute total_bytes = " CLEW_TOTAL_BYTES "\n"

typedef struct {
    ClewSession *session;
    ClewSnapshot *snapshot;
    const ClewTable *table;
} Work;

static void clear_work(Work *work) {
    clew_snapshot_unref(work->snapshot);
    clew_session_free(work->session);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, clear_work)

/* The one that was shown last. */
static const ClewFigure *figure_of(const Work *work) {
    const GPtrArray *figures = work->snapshot->figures;
    return figures->pdata[figures->len - 1];
}

static void run(Work *work, const char *script) {
    g_autofree char *said = test_query(work->session, script);
    if (strstr(said, "error:"))
        g_error("%s\n%s", script, said);
    g_autoptr(ClewState) state = clew_session_dup_state(work->session);
    g_autoptr(ClewSnapshot) old = work->snapshot;
    work->snapshot = clew_snapshot_new(state, old, clew_transcript_new(NULL));
    const GPtrArray *figures = work->snapshot->figures;
    ClewQuark tree =
        figures->len ? clew_tree_name(figure_of(work)->plot->nodes.tree, 0) : clew_intern("run");
    work->table = clew_snapshot_find_table(work->snapshot, tree);
}

/* Takes over the history. */
static Work begin_with(ClewHistory *history, const char *script) {
    Work work = {clew_session_new(history)};
    clew_history_unref(history);
    run(&work, script);
    return work;
}

/* In each step a ring swaps twice and sums. A rank sends 100 bytes for each of its number plus 1,
 * or with `odd` always 100, but 108 in that rank's first message of step 2. */
static Work begin(guint n_ranks, guint odd, const char *script) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,time,duration,wait,op ");
    for (guint pid = 0; pid < n_ranks; pid++) {
        for (guint swap = 0; swap < 8; swap++) {
            guint bytes = odd == CLEW_NONE ? 100 * (pid + 1) : pid == odd && swap == 4 ? 108 : 100;
            g_string_append_printf(table, "%u,W,%u,%u,%u,0.25,0, %u,R,%u,,%u.25,0.25,0.125, ", pid,
                                   (pid + 1) % n_ranks, bytes, swap, pid,
                                   (pid + n_ranks - 1) % n_ranks, swap);
            if (swap % 2)
                g_string_append_printf(table, "%u,C,,8,%u.5,0.25,0,allreduce ", pid, swap);
        }
    }
    return begin_with(test_history(table->str), script);
}

static guint32 node_of(const Work *work, const char *name, guint32 index) {
    return clew_id_set_nth(clew_tree_named(work->table->tree, clew_intern(name)), index);
}

static void assert_text(char *text, const char *expected) {
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

/* Returns FALSE at the bottom. */
static gboolean drill(Work *work, guint point) {
    const ClewPlot *plot = figure_of(work)->plot;
    g_assert_cmpuint(point, <, plot->points->len);
    g_autofree char *statements =
        clew_drill_down(work->table, plot, clew_plot_point(plot, point)->node);
    if (statements)
        run(work, statements);
    return statements != NULL;
}

static void assert_drill(Work *work, guint point, const char *heading) {
    g_assert_true(drill(work, point));
    assert_text(clew_plot_heading(figure_of(work)->plot), heading);
}

static void plot_ready_made(Work *work, guint32 node, const ClewReadyMade *row) {
    g_autofree char *statements = clew_phrase_ready_plot(work->table, node, row);
    run(work, statements);
}

static void test_down_to_a_message(void) {
    g_auto(Work) work = begin(8, CLEW_NONE, MODEL);
    plot_ready_made(&work, 0, &clew_ready_plots[0]);
    assert_drill(&work, 0, "Total bytes of each step");
    assert_text(clew_figure_describe_mark(figure_of(&work), 2), "total bytes: 7.26 kB\nstep[2]");
    assert_drill(&work, 2, "Total bytes by rank in step[2]");
    g_assert_cmpstr(figure_of(&work)->x.title, ==, "rank");
    g_assert_cmpfloat_with_epsilon(figure_of(&work)->x.low, 0, 0.5);
    g_assert_cmpfloat_with_epsilon(figure_of(&work)->x.high, 7, 0.5);
    g_assert_cmpfloat(figure_of(&work)->y.high, ==, 800 + 800 + 8);
    assert_text(clew_figure_describe_mark(figure_of(&work), 8 + 3),
                "total bytes: 400 B\nstep[2] › swap[5] › rank 3\nrank 3 in all: 808 B");
    assert_drill(&work, 8 + 3, "Bytes of each event in step[2] › swap[5] › rank 3");
    assert_text(clew_figure_tick_label(figure_of(&work), &figure_of(&work)->y, 0), "send to 4");
    g_assert_false(drill(&work, 0));
}

/* Whatever the formula, clicks end at an event, and change no value that was there. */
static void test_every_formula_drills(void) {
    static const char *const formulas[] = {
        "duration",
        "count(leaf)",
        "max(wait(R))",
        "sum(bytes(W)) / duration",
        "set(peer(leaf))",
        "index % 2",
        "(sum(bytes(W)) + 1) / (2)",
        "max(sent(proc))",
        "sum(bytes(W)) + 0 * other",
        "sizeof(pid(leaf))",
        "count(left(step))",
        "(sum(bytes(W)) # a comment\n / 2)",
        "\"text\"",
    };
    for (guint i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autofree char *script = g_strdup_printf(
            MODEL "with run foreach proc compute sent = sum(bytes(W))\n"
                  "with run foreach step compute other = 1\n"
                  "with run foreach step compute x = %s\nwith run foreach proc compute y = x\n"
                  "with run show x(step) wrt step",
            formulas[i]);
        g_auto(Work) work = begin(3, CLEW_NONE, script);
        g_autofree char *before = test_query(work.session, "print x(step)\nprint y(proc)");
        guint n_clicks = 0;
        while (drill(&work, 0))
            g_assert_cmpuint(++n_clicks, <=, 3);
        g_assert_true(
            clew_tree_is_leaf(work.table->tree, clew_plot_point(figure_of(&work)->plot, 0)->node));
        assert_text(test_query(work.session, "print x(step)\nprint y(proc)"), before);
    }
}

static void test_mixed_parts(void) {
    g_auto(Work) work = begin(1, CLEW_NONE,
                              "pch swap = W R onall PROCS\npch reduce = C onall PROCS\n"
                              "match run = < (swap swap reduce)* >");
    plot_ready_made(&work, 0, &clew_ready_plots[1]);
    g_assert_true(drill(&work, 0));
    g_assert_cmpuint(figure_of(&work)->n_marks, ==, 12);
    assert_text(clew_figure_tick_label(figure_of(&work), &figure_of(&work)->y, 2), "reduce[0]");
    g_autofree char *key = clew_phrase_plot(figure_of(&work)->plot);
    guint n_plots = work.snapshot->figures->len;
    run(&work, key);
    g_assert_cmpuint(work.snapshot->figures->len, ==, n_plots);
    g_autofree char *said = test_query(work.session, "with W[0] show bytes(child) wrt child");
    assert_contains(said, "error: 1:6: this has no child to plot");
}

static void test_stored_tree_drills(void) {
    g_auto(Work) work = begin(3, CLEW_NONE, "with mpi_profile show seconds(proc) wrt proc");
    assert_drill(&work, 1, "Time in MPI of each function in rank 1");
    g_assert_cmpfloat(figure_of(&work)->plot->most, ==, 2);
    g_assert_true(drill(&work, 0));
    g_assert_false(drill(&work, 0));
}

static void test_frames_drill(void) {
    test_write_file(
        "frames.json",
        "{\"schema_version\": 2, \"n_mpi_ranks\": 1, \"total_frames\": 2, \"frame_metric_names\": "
        "[\"step\", \"wall_step\"], \"region_paths\": [\"<b>&\"], \"ranks\": [{\"mpi_rank\": 0, "
        "\"n_frames\": 2, \"frames\": [{\"scalars\": [0, 3], \"regions\": {}}, {\"scalars\": [1, "
        "4], "
        "\"regions\": {\"<b>&\": {\"inclusive\": 0.5, \"exclusive\": 0.5}}}]}]}");
    ClewHistory *history = clew_history_open("frames.json", NULL, NULL);
    g_auto(Work) work = begin_with(history, clew_phrase_first_look(history));
    assert_drill(&work, 1, "Step time by rank in iteration[1]");
    assert_drill(&work, 0, "Inclusive time of the region in iteration[1] › rank 0");
    assert_text(clew_figure_describe_mark(figure_of(&work), 0),
                "inclusive time: 500 ms\niteration[1] › rank 0 › <b>&");
    g_assert_false(drill(&work, 0));
}

static guint32 shade_of(const Work *work, const char *column, guint32 node) {
    return clew_table_shade(work->table, clew_table_find(work->table, clew_intern(column)), node);
}

static void test_colours_down_a_column(void) {
    g_auto(Work) work =
        begin(12, CLEW_NONE,
              MODEL TOTAL("run") TOTAL("step") TOTAL("swap")
                  TOTAL("proc") "with run foreach proc compute share = 0.972 + pid / 5500\n"
                                "with swap[1] show total_bytes(proc) wrt proc");
    const ClewTableColumn *column = clew_table_column(work.table, 0);
    CLEW_FOREACH_NODE (a, column->holders)
        CLEW_FOREACH_NODE (b, column->holders)
            if (clew_table_get(work.table, column, a).integer <=
                clew_table_get(work.table, column, b).integer)
                g_assert_cmpuint(shade_of(&work, "total_bytes", a), <=,
                                 shade_of(&work, "total_bytes", b));
    guint32 first = node_of(&work, "proc", 0);
    guint32 last = node_of(&work, "proc", 11);
    g_assert_cmpuint(shade_of(&work, "total_bytes", last) - shade_of(&work, "total_bytes", first),
                     >, CLEW_N_GRADIENT_SHADES / 2);
    g_assert_cmpuint(shade_of(&work, "share", last) - shade_of(&work, "share", first), <=, 1);

    const ClewPlot *plot = figure_of(&work)->plot;
    g_assert_cmpfloat(plot->least, ==, 100);
    g_assert_cmpfloat(plot->most, ==, 1200);
    g_autoptr(ClewMatrix) matrix = clew_matrix_new(&(ClewMatrixQuery){
        work.table->tree->history, CLEW_BY_BYTES, work.table, node_of(&work, "swap", 1)});
    for (guint pid = 0; pid < 12; pid++) {
        const ClewPoint *point = clew_plot_point(plot, pid);
        ClewColour in_sheet =
            clew_shade_colour(column->classes, shade_of(&work, "total_bytes", point->node));
        g_assert_cmpfloat(clew_plot_colour(plot, point->class).green, ==, in_sheet.green);
        g_assert_cmpfloat(clew_matrix_colour(matrix, pid * 12 + (pid + 1) % 12).green, ==,
                          in_sheet.green);
    }
}

static void test_one_long_wait(void) {
    ClewScaleSurvey survey = CLEW_EMPTY_SURVEY;
    for (int i = 1; i <= 100; i++)
        clew_scale_survey_add(&survey, clew_real(i * 1e-5), TRUE);
    clew_scale_survey_add(&survey, clew_real(0.5), TRUE);
    ClewScale scale = clew_scale_fit(&survey, CLEW_UNIT_SECONDS);
    g_assert_cmpfloat(clew_scale_fraction(&scale, 1e-3) - clew_scale_fraction(&scale, 1e-5), >,
                      0.25);
    g_assert_cmpfloat(clew_scale_fraction(&scale, 0), ==, 0);
    g_assert_cmpfloat(clew_scale_fraction(&scale, 0.5), ==, 1);
}

/* How many pixels between the axes have the colour. Sets the box of a mark, if it has one. */
static guint count_pixels(const ClewFigure *figure, const ClewPlotOverlay *overlay,
                          ClewColour colour, guint mark, cairo_rectangle_t *box) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget));
    ClewDrawing drawing = {cairo_create(surface), &clew_light_theme, WIDTH, HEIGHT,
                           CLEW_ZOOMED_OUT,       .targets = targets};
    clew_figure_draw_with(figure, overlay, &drawing);
    cairo_surface_flush(surface);
    const guint32 *pixels = (guint32 *)cairo_image_surface_get_data(surface);
    guint count = 0;
    for (int y = (int)drawing.area.y; y < drawing.area.y + drawing.area.height; y++) {
        for (int x = (int)drawing.area.x; x < drawing.area.x + drawing.area.width; x++) {
            guint32 pixel = pixels[y * WIDTH + x];
            count += fabs((pixel >> 16 & 0xff) - colour.red * 255) +
                         fabs((pixel >> 8 & 0xff) - colour.green * 255) +
                         fabs((pixel & 0xff) - colour.blue * 255) <
                     6;
        }
    }
    for (guint i = 0; box && i < targets->len; i++)
        if (g_array_index(targets, ClewTarget, i).subject == mark)
            *box = g_array_index(targets, ClewTarget, i).box;
    cairo_destroy(drawing.cr);
    cairo_surface_destroy(surface);
    return count;
}

static void test_rank_0_is_on_top(void) {
    g_auto(Work) work = begin(
        4, CLEW_NONE, MODEL TOTAL("proc") "with run show total_bytes(proc) wrt parent as heatmap");
    cairo_rectangle_t boxes[2] = {0};
    for (guint i = 0; i < 2; i++)
        count_pixels(figure_of(&work), &(ClewPlotOverlay){CLEW_NONE}, (ClewColour){0}, 3 * i,
                     &boxes[i]);
    g_assert_cmpfloat(boxes[0].y + boxes[0].height, <, boxes[1].y);
    g_assert_cmpstr(figure_of(&work)->y.title, ==, "rank");
    g_assert_cmpfloat(figure_of(&work)->x.high, ==, 11.5);
}

/* The first plot is of waits, in which the odd rank is like all others. */
static void test_exception_is_marked(void) {
    g_auto(Work) work = begin(1024, 700, "");
    const ClewHistory *history = work.snapshot->state->history;
    g_autoptr(ClewInference) inference = clew_infer(history, NULL, NULL);
    run(&work, inference->script);
    run(&work, inference->sheet);
    g_assert_cmpuint(inference->exceptions->len, ==, 1);
    for (ClewPlotStyle style = 0; style < CLEW_N_PLOT_STYLES; style++) {
        g_autoptr(ClewFigure) figure = clew_figure_new(figure_of(&work)->plot, style);
        g_auto(ClewAlarms) alarms;
        clew_alarms_init(&alarms, figure, work.table->match, inference->exceptions);
        g_assert_cmpuint(alarms.marks->len, ==, 1);
        if (style != CLEW_PLOT_HISTOGRAM)
            g_assert_cmpuint(clew_plot_point(figure->plot, clew_ids_get(alarms.marks, 0))->row, ==,
                             700);
        g_assert_cmpuint(
            count_pixels(figure, &(ClewPlotOverlay){CLEW_NONE}, clew_light_theme.alarm, 0, NULL),
            ==, 0);
        g_assert_cmpuint(count_pixels(figure, &(ClewPlotOverlay){CLEW_NONE, alarms.marks},
                                      clew_light_theme.alarm, 0, NULL),
                         >, 10);
    }
}

static void test_failed_order_is_marked(void) {
    g_auto(Work) work = begin(4, CLEW_NONE,
                              "pch swap = W R onall PROCS\npch reduce = C onall PROCS\n"
                              "match run = |[ swap swap ]| REMAINDER\n"
                              "with run show duration(swap) wrt swap");
    g_auto(ClewAlarms) of_swaps;
    clew_alarms_init(&of_swaps, figure_of(&work), work.table->match, NULL);
    g_assert_cmpuint(of_swaps.marks->len, ==, 2);
    run(&work, "with run show duration(proc) wrt swap");
    g_auto(ClewAlarms) of_ranks;
    clew_alarms_init(&of_ranks, figure_of(&work), work.table->match, NULL);
    g_assert_cmpuint(of_ranks.marks->len, >=, 1);
}

/* Its eight dots alone have under 64 pixels each. */
static void test_lines_have_colours(void) {
    g_auto(Work) work =
        begin(2, CLEW_NONE, MODEL TOTAL("proc") "with run show total_bytes(proc) wrt swap as line");
    ClewColour dot =
        clew_plot_colour(figure_of(&work)->plot, clew_plot_point(figure_of(&work)->plot, 0)->class);
    g_assert_cmpuint(count_pixels(figure_of(&work), &(ClewPlotOverlay){CLEW_NONE}, dot, 0, NULL), >,
                     8 * 64);
}

static void test_finds_and_range(void) {
    g_auto(Work) work = begin(
        4, CLEW_NONE, MODEL TOTAL("proc") "with run show total_bytes(proc) wrt swap as heatmap");
    const ClewHistory *history = work.snapshot->state->history;
    g_autoptr(ClewSearch) search = clew_search_new(history, "rank 2", NULL);
    g_autofree guint64 *found = clew_figure_search(figure_of(&work), search);
    for (guint i = 0; i < figure_of(&work)->n_marks; i++)
        g_assert_cmpint(clew_bits_get(found, i), ==, i % 4 == 2);
    for (guint pid = 1; pid <= 2; pid++) {
        ClewColour colour = clew_plot_colour(figure_of(&work)->plot,
                                             clew_plot_point(figure_of(&work)->plot, pid)->class);
        g_assert_cmpint(count_pixels(figure_of(&work), &(ClewPlotOverlay){CLEW_NONE, NULL, found},
                                     colour, 0, NULL) > 0,
                        ==, pid == 2);
    }
    ClewTimeRange range = {TRUE, 0, 1.9, 0, 2};
    g_autoptr(ClewMatrix) matrix = clew_matrix_new(&(ClewMatrixQuery){
        history, CLEW_BY_MESSAGES, work.table, .range = &range, .search = search});
    const double counts[] = {0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 0, 0};
    for (guint cell = 0; cell < G_N_ELEMENTS(counts); cell++)
        g_assert_cmpfloat(matrix->cells[cell], ==, counts[cell]);
    g_autoptr(ClewMatrix) whole = clew_matrix_new(&(ClewMatrixQuery){history, .search = search});
    g_assert_cmphex(whole->found[0], ==, 1 << (1 * 4 + 2) | 1 << (2 * 4 + 3));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/figures/down-to-a-message", test_down_to_a_message);
    g_test_add_func("/figures/every-formula-drills", test_every_formula_drills);
    g_test_add_func("/figures/mixed-parts", test_mixed_parts);
    g_test_add_func("/figures/stored-tree-drills", test_stored_tree_drills);
    g_test_add_func("/figures/frames-drill", test_frames_drill);
    g_test_add_func("/figures/colours-down-a-column", test_colours_down_a_column);
    g_test_add_func("/figures/one-long-wait", test_one_long_wait);
    g_test_add_func("/figures/rank-0-is-on-top", test_rank_0_is_on_top);
    g_test_add_func("/figures/exception-is-marked", test_exception_is_marked);
    g_test_add_func("/figures/failed-order-is-marked", test_failed_order_is_marked);
    g_test_add_func("/figures/lines-have-colours", test_lines_have_colours);
    g_test_add_func("/figures/finds-and-range", test_finds_and_range);
    return test_run();
}
