/* How long the main loop is held up with 10 million events open, of which a million are children
 * of one node. Clew's share is its handler, less the time in which the list answers a change of
 * rows. GTK's is that time and the longest turn of the main loop that follows, with its drawing. */
#include "driver.h"
#include "picture.h"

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

static double longest_turn(ClewWindow *window, ClewPicture *picture) {
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    gint64 frame = gdk_frame_clock_get_frame_counter(clock);
    double longest = 0;
    gdk_frame_clock_begin_updating(clock);
    while (gdk_frame_clock_get_frame_counter(clock) < frame + 3 ||
           !clew_picture_is_current(picture)) {
        gint64 start = g_get_monotonic_time();
        if (g_main_context_iteration(NULL, FALSE))
            longest = fmax(longest, milliseconds_since(start));
        else
            g_usleep(1000);
    }
    gdk_frame_clock_end_updating(clock);
    return longest;
}

typedef struct {
    ClewWindow *window;
    GtkColumnView *sheet;
    ClewPicture *picture;
    guint round;
    gint64 change_began;
    double in_list;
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

static void measure(Bench *bench, const char *name, void (*act)(const Bench *bench)) {
    double call = 0;
    double toolkit = 0;
    gint64 first = g_get_monotonic_time();
    for (bench->round = 0; bench->round < ROUNDS; bench->round++) {
        gint64 start = g_get_monotonic_time();
        bench->in_list = 0;
        act(bench);
        call = fmax(call, milliseconds_since(start) - bench->in_list);
        toolkit = fmax(toolkit, bench->in_list + longest_turn(bench->window, bench->picture));
    }
    printf("%-22s %10.1f %10.1f %12.0f\n", name, call, toolkit, milliseconds_since(first) / ROUNDS);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_trace();
    ClewWindow *window = driver_open("large.csv", "large.ari");
    Bench bench = {window, driver_find(window, "GtkColumnView"),
                   driver_find(driver_find(window, "ClewCanvas"), "picture")};
    clew_document_select(clew_window_get_document(window), 2, 0);
    longest_turn(window, bench.picture);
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
    measure(&bench, "zoom the plot", zoom);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "timeline");
    bench.picture = driver_find(driver_find(window, "ClewTimelineView"), "picture");
    longest_turn(window, bench.picture);
    measure(&bench, "zoom the timeline", zoom);
    g_signal_remove_emission_hook(changed, hook);
    driver_close(window);
    return driver_run();
}
