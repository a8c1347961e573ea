/* How long the main loop is held up with 10 million events open, of which a million are children
 * of one node. Clew's share is its longest handler, less the time in which the list answers a
 * change of rows. GTK's is that time and the longest frame that follows, with its drawing. */
#include "driver.h"
#include "spreadsheet/sheet-view.h"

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

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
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
    printf("%-22s %10s %10s %12s\n", "ms, in 5 rounds", "worst Clew", "worst GTK", "mean to done");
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
    return driver_run();
}
