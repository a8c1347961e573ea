/* How long the main loop is held up with 10 million events open, of which a million are children
 * of one node. Clew's share is its longest handler, less the time in which the list answers a
 * change of rows. GTK's is that time and the longest frame that follows, with its drawing.
 * The timeline is timed on bundles of as many events, with their calls. */
#include "../scale/workloads.h"
#include "driver.h"
#include "spreadsheet/sheet-view.h"
#include "timeline/timeline.h"

#include <stdio.h>

enum { RANKS = 10, EVENTS_A_RANK = 1000000, ROUNDS = 5 };

static void write_trace(void) {
    FILE *file = fopen("large.csv", "w");
    g_assert_nonnull(file);
    fputs("pid,type,peer,bytes\n", file);
    for (int pid = 0; pid < RANKS; pid++)
        for (int i = 0; i < EVENTS_A_RANK / 2; i++)
            fprintf(file, "%d,W,%d,%d\n%d,R,%d,\n", pid, (pid + 1) % RANKS, 8 << i % 5, pid,
                    (pid + RANKS - 1) % RANKS);
    g_assert_no_errno(fclose(file));
    test_write_file("large.ari", "match all = REMAINDER\n"
                                 "with all foreach W compute size = bytes\n"
                                 "with all show size(W) wrt W as scatter\n");
}

static double milliseconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / 1000;
}

typedef struct {
    ClewWindow *window;
    GtkColumnView *sheet;
    ClewSheetView *sheet_view;
    ClewPicture *picture;
    guint round;
    gint64 change_began;
    double in_list;
    double clew;
    double toolkit;
} Bench;

/* A hook runs before every handler of its signal. */
static gboolean before_change(GSignalInvocationHint *hint G_GNUC_UNUSED, guint n G_GNUC_UNUSED,
                              const GValue *values, gpointer data) {
    Bench *bench = data;
    if (g_value_get_object(values) == gtk_column_view_get_model(bench->sheet))
        bench->change_began = g_get_monotonic_time();
    return TRUE;
}

static void after_change(Bench *bench) {
    bench->in_list += milliseconds_since(bench->change_began);
}

/* A turn of the main loop that paints no frame is Clew taking a result from another thread. */
static void time_turns(Bench *bench) {
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(bench->window));
    gint64 last = gdk_frame_clock_get_frame_counter(clock) + 3;
    gdk_frame_clock_begin_updating(clock);
    for (gint64 frame; (frame = gdk_frame_clock_get_frame_counter(clock)) < last;) {
        if (!clew_picture_is_current(bench->picture) ||
            !clew_sheet_view_is_current(bench->sheet_view) ||
            clew_worker_is_busy(clew_document_get_worker(clew_window_get_document(bench->window))))
            last = frame + 3;
        gint64 start = g_get_monotonic_time();
        bench->in_list = 0;
        gboolean was_idle = !g_main_context_iteration(NULL, FALSE);
        double turn = milliseconds_since(start);
        double own = gdk_frame_clock_get_frame_counter(clock) == frame ? turn - bench->in_list : 0;
        bench->clew = fmax(bench->clew, own);
        bench->toolkit = fmax(bench->toolkit, turn - own);
        if (was_idle)
            g_usleep(1000);
    }
    gdk_frame_clock_end_updating(clock);
}

/* The rows are the root, the p-chain and then its first proc. */
static void toggle(const Bench *bench) {
    g_signal_emit_by_name(bench->sheet, "activate", 2);
}

static void scroll(const Bench *bench) {
    GtkAdjustment *extent = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(bench->sheet));
    gtk_adjustment_set_value(extent,
                             gtk_adjustment_get_upper(extent) * (bench->round + 1) / (ROUNDS + 1));
}

static void select_leaf(const Bench *bench) {
    clew_document_select(clew_window_get_document(bench->window),
                         EVENTS_A_RANK / (bench->round + 1), 0);
}

static void zoom(const Bench *bench) {
    gtk_widget_activate_action(GTK_WIDGET(bench->picture), "picture.zoom", "i", 2);
}

static void sort(const Bench *bench) {
    g_autoptr(GtkColumnViewColumn) column =
        g_list_model_get_item(gtk_column_view_get_columns(bench->sheet), 1);
    gtk_column_view_sort_by_column(bench->sheet, column,
                                   bench->round % 2 ? GTK_SORT_ASCENDING : GTK_SORT_DESCENDING);
}

static void filter(const Bench *bench) {
    GtkEditable *entry = driver_find(bench->sheet_view, "filter");
    gtk_editable_set_text(entry, bench->round % 2 ? "size > 8" : "");
    g_signal_emit_by_name(entry, "search-changed");
}

static void group(const Bench *bench) {
    if (bench->round % 2)
        g_signal_emit_by_name(driver_find(bench->sheet_view, "ungroup_button"), "clicked");
    else
        clew_document_run(clew_window_get_document(bench->window),
                          "with all foreach W create partition by_size wrt size", NULL, NULL);
}

static void measure(Bench *bench, const char *name, void (*act)(const Bench *bench)) {
    gint64 first = g_get_monotonic_time();
    bench->clew = bench->toolkit = 0;
    for (bench->round = 0; bench->round < ROUNDS; bench->round++) {
        gint64 start = g_get_monotonic_time();
        bench->in_list = 0;
        act(bench);
        bench->clew = fmax(bench->clew, milliseconds_since(start) - bench->in_list);
        bench->toolkit = fmax(bench->toolkit, bench->in_list);
        time_turns(bench);
    }
    printf("%-22s %10.1f %10.1f %12.0f\n", name, bench->clew, bench->toolkit,
           milliseconds_since(first) / ROUNDS);
}

static void print_heading(void) {
    printf("%-22s %10s %10s %12s\n", "ms, in 5 rounds", "worst Clew", "worst GTK", "mean to done");
}

static void bench_sheet(void) {
    write_trace();
    ClewWindow *window = driver_open("large.csv", "large.ari");
    Bench bench = {window, driver_find(window, "GtkColumnView"),
                   driver_find(window, "ClewSheetView"),
                   driver_find(driver_find(window, "ClewCanvas"), "ClewPicture")};
    clew_document_select(clew_window_get_document(window), 2, 0);
    time_turns(&bench);
    guint changed = g_signal_lookup("items-changed", G_TYPE_LIST_MODEL);
    gulong hook = g_signal_add_emission_hook(changed, 0, before_change, &bench, NULL);
    g_signal_connect_data(gtk_column_view_get_model(bench.sheet), "items-changed",
                          G_CALLBACK(after_change), &bench, NULL,
                          G_CONNECT_AFTER | G_CONNECT_SWAPPED);
    print_heading();
    measure(&bench, "expand and collapse", toggle);
    g_assert_cmpuint(g_list_model_get_n_items(G_LIST_MODEL(gtk_column_view_get_model(bench.sheet))),
                     >, EVENTS_A_RANK);
    measure(&bench, "scroll", scroll);
    measure(&bench, "select", select_leaf);
    measure(&bench, "sort", sort);
    measure(&bench, "filter", filter);
    measure(&bench, "group and ungroup", group);
    measure(&bench, "zoom the plot", zoom);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "timeline");
    bench.picture = driver_find(driver_find(window, "ClewTimelineView"), "ClewPicture");
    time_turns(&bench);
    measure(&bench, "zoom the timeline", zoom);
    g_signal_remove_emission_hook(changed, hook);
    driver_close(window);
}

static void choose_colours(const Bench *bench) {
    gtk_drop_down_set_selected(driver_find(bench->window, "bar_colours"), bench->round);
}

static void select_step(const Bench *bench) {
    ClewDocument *document = clew_window_get_document(bench->window);
    const ClewIdSet *steps =
        clew_tree_named(clew_document_get_table(document)->tree, clew_intern("step"));
    clew_document_select(document, clew_id_set_nth(steps, steps->count / (bench->round + 2)), 0);
}

static void sweep(const Bench *bench) {
    cairo_rectangle_t box = clew_picture_get_drawing(bench->picture)->area;
    box.width /= bench->round + 1;
    g_signal_emit_by_name(bench->picture, "swept", &box);
}

static void unfold(const Bench *bench) {
    g_signal_emit_by_name(bench->picture, "picked",
                          clew_timeline_subject(clew_picture_get_scene(bench->picture),
                                                (ClewPart){CLEW_PART_RANK, 1}));
}

static void toggle_path(const Bench *bench) {
    gtk_toggle_button_set_active(driver_find(bench->window, "path_button"), bench->round % 2 == 0);
}

/* The worst of the rounds, at the size of the picture and with its targets. */
static double time_redraw(const Bench *bench, double time_factor, double rank_factor) {
    ClewDrawing drawing = *clew_picture_get_drawing(bench->picture);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)drawing.width, (int)drawing.height);
    double worst = 0;
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) targets = drawing.targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget));
        drawing.zoom =
            (ClewZoom){clew_range_zoom(CLEW_ZOOMED_OUT.x, time_factor, 0.1 + 0.2 * round),
                       clew_range_zoom(CLEW_ZOOMED_OUT.y, rank_factor, 0.5)};
        drawing.cr = cairo_create(surface);
        gint64 start = g_get_monotonic_time();
        clew_timeline_draw(clew_picture_get_scene(bench->picture), &drawing);
        worst = fmax(worst, milliseconds_since(start));
        cairo_destroy(drawing.cr);
    }
    cairo_surface_destroy(surface);
    return worst;
}

/* Zoomed in 7 times, it just stops drawing from the summary, which is the slowest. */
static void time_redraws(Bench *bench) {
    GtkDropDown *colours = driver_find(bench->window, "bar_colours");
    double n_ranks = clew_document_get_snapshot(clew_window_get_document(bench->window))
                         ->state->history->n_procs;
    printf("%-22s %10s %10s %10s %10s\n", "worst ms to redraw by", "zoomed out", "7 times",
           "1000 times", "20 ranks");
    for (bench->round = 0; bench->round < ROUNDS; bench->round++) {
        choose_colours(bench);
        time_turns(bench);
        printf("%-22s %10.1f %10.1f %10.1f %10.1f\n",
               gtk_string_object_get_string(gtk_drop_down_get_selected_item(colours)),
               time_redraw(bench, 1, 1), time_redraw(bench, 7, 1), time_redraw(bench, 1000, 1),
               time_redraw(bench, 100, n_ranks / 20));
    }
}

static void bench_timeline(guint n_ranks) {
    enum { EVENTS_A_STEP = 5 };
    g_autofree char *path = g_strdup_printf("halo-%u.clew", n_ranks);
    workload_write_bundle(
        (Workload){WORKLOAD_HALO, n_ranks, RANKS * EVENTS_A_RANK / EVENTS_A_STEP / n_ranks + 1},
        path);
    test_write_file("halo.ari", "pch step = W W R R C onall PROCS\n"
                                "match run = step*\n"
                                "with run foreach step compute waited = sum(wait(leaf))\n");
    ClewWindow *window = driver_open(path, "halo.ari");
    gint64 start = g_get_monotonic_time();
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "timeline");
    Bench bench = {window, .sheet_view = driver_find_hidden(window, "ClewSheetView"),
                   .picture = driver_timeline()};
    printf("\nBars on %u ranks, first shown after %.0f ms\n", n_ranks, milliseconds_since(start));
    time_redraws(&bench);
    print_heading();
    measure(&bench, "change the colours", choose_colours);
    measure(&bench, "select a step", select_step);
    measure(&bench, "select a range", sweep);
    measure(&bench, "show the critical path", toggle_path);
    measure(&bench, "zoom the timeline", zoom);
    measure(&bench, "unfold and fold a rank", unfold);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    bench_sheet();
    bench_timeline(4096);
    bench_timeline(RANKS);
    return driver_run();
}
