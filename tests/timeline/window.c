/* The timeline under the pointer and the keys. */
#include "driver.h"
#include "timeline/framing.h"

enum { RANKS = 4, STEPS = 10, WHEEL_UP = 4 };

/* Step k sends from k to k + 0.2 s, and receives until k + 0.7 s. */
static void write_ring(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,time,duration,wait,callpath\n");
    for (int rank = 0; rank < RANKS; rank++)
        for (int step = 0; step < STEPS; step++)
            g_string_append_printf(
                table, "%d,W,%d,100,%d,0.2,0,main => <b>&\n%d,R,%d,100,%d.2,0.5,0.25,main\n", rank,
                (rank + 1) % RANKS, step, rank, (rank + RANKS - 1) % RANKS, step);
    test_write_file("ring.csv", table->str);
    test_write_file("ring.ari", "pch step = W R onall PROCS; match run = step*; restore");
}

static ClewWindow *open_timeline(const char *trace, const char *script) {
    ClewWindow *window = driver_open(trace, script);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "timeline");
    driver_settle(window);
    return window;
}

static const ClewTimeline *shown(void) {
    return clew_picture_get_scene(driver_timeline());
}

static ClewInterval in_view(void) {
    return clew_timeline_view(shown(), clew_picture_get_zoom(driver_timeline()).x);
}

static void click_part(ClewPartKind kind, guint32 id, int button) {
    cairo_rectangle_t box =
        driver_box_of(driver_timeline(), clew_timeline_subject(shown(), (ClewPart){kind, id}));
    driver_click_at(driver_timeline(), box.x + box.width / 2, box.y + box.height / 2, button);
}

static void test_range(void) {
    ClewWindow *window = open_timeline("ring.csv", "ring.ari");
    ClewDocument *document = clew_window_get_document(window);
    g_assert_true(shown()->clock.in_seconds);
    driver_drag_range(window, 2.85, 3.85, 1, 2);
    driver_find_part(window, "on ranks 1–2: 4 calls, 2 messages");
    driver_find_label("200 B sent, 1.40 s in MPI, 500 ms waiting");
    driver_assert_all_named(window);
    driver_choose("Zoom");
    g_assert_cmpfloat_with_epsilon(in_view().start, 2.85, 0.05);
    g_assert_cmpfloat_with_epsilon(clew_picture_get_zoom(driver_timeline()).y.size, 0.5, 1e-9);
    driver_choose("Set Cursors");
    g_assert_true(g_str_has_suffix(driver_last_statement(window), " on {1..2}"));
    g_assert_cmpuint(clew_ids_get(shown()->state->left_cursor, 1), ==, 6);
    g_assert_cmpuint(clew_ids_get(shown()->state->right_cursor, 1), ==, 8);
    driver_press("Escape");
    await(!clew_document_get_range(document));

    driver_click_row(2 * STEPS + 6);
    /* Each key starts from what the one before has left in the picture. */
    const char *const keys[] = {"space", "Down", "Right", "space"};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        await(clew_picture_is_current(driver_timeline()));
        driver_press(keys[i]);
    }
    driver_find_label("700 ms on ranks 1–2: 4 calls, 2 messages");
    driver_click(driver_find_part(driver_find(window, "ClewRangeBar"), "Profile"));
    driver_find(window, "ClewProfileView");
    int least;
    gtk_widget_measure(driver_find_hidden(window, "ClewTimelineView"), GTK_ORIENTATION_HORIZONTAL,
                       -1, &least, NULL, NULL, NULL);
    g_assert_cmpint(least, <=, 530);
    driver_close(window);
}

static void test_moving_about(void) {
    ClewWindow *window = open_timeline("ring.csv", "ring.ari");
    ClewPicture *picture = driver_timeline();
    graphene_point_t point = driver_timeline_point(2, 1);
    driver_point_at(picture, point.x, point.y, "click --repeat 4 --delay 1 4");
    await(clew_picture_get_zoom(picture).x.size < 0.3);
    g_assert_cmpfloat(clew_picture_get_zoom(picture).y.size, ==, 1);
    g_assert_cmpfloat_with_epsilon(driver_timeline_point(2, 1).x, point.x, 3);
    driver_click_at(picture, 30, point.y, WHEEL_UP);
    await(clew_picture_get_zoom(picture).y.size < 1);

    double before = in_view().start;
    driver_point_at(picture, 400, point.y, "keydown shift mousedown 1");
    driver_point_at(picture, 200, point.y, "mouseup 1 keyup shift");
    await(in_view().start > before + 0.5);
    g_assert_null(clew_document_get_range(clew_window_get_document(window)));

    cairo_rectangle_t rail = clew_picture_get_drawing(picture)->x_rail;
    driver_point_at(picture, rail.x + rail.width * 0.7, rail.y + 5, "mousedown 1");
    driver_point_at(picture, rail.x + rail.width * 0.95, rail.y + 5, "mouseup 1");
    await(in_view().end > STEPS - 0.3);
    clew_document_select_event(clew_window_get_document(window), 2);
    g_assert_true(clew_intervals_meet(in_view(), (ClewInterval){1, 1.2}));
    driver_close(window);
}

static void test_bands(void) {
    ClewWindow *window = open_timeline("ring.csv", "ring.ari");
    const ClewIdSet *steps = clew_tree_named(shown()->table->tree, clew_intern("step"));
    click_part(CLEW_PART_NODE, clew_id_set_nth(steps, 3), GDK_BUTTON_PRIMARY);
    await(shown()->node == clew_id_set_nth(steps, 3));
    click_part(CLEW_PART_NODE, clew_id_set_nth(steps, 1), GDK_BUTTON_SECONDARY);
    driver_choose("Cursors");
    driver_choose("Right Cursor After");
    g_assert_cmpstr(driver_last_statement(window), ==, "cursor right after map(run, step[1])");
    driver_close(window);
}

static void test_calls_and_saving(void) {
    g_autofree char *sample = test_source_path("tests/bundles/version-2.clew");
    g_auto(TestResult) copied =
        test_spawn((const char *[]){"cp", "-r", sample, "sample.clew", NULL}, "");
    ClewWindow *window = open_timeline("sample.clew", NULL);
    ClewDocument *document = clew_window_get_document(window);
    const ClewCalls *calls = &shown()->state->history->calls;
    ClewCall call = calls->first[1];
    while (clew_call_function(calls, call) != &clew_functions[CLEW_MPI_Cart_create])
        call++;
    clew_picture_zoom_out(driver_timeline());
    click_part(CLEW_PART_CALL, call, GDK_BUTTON_PRIMARY);
    await(clew_document_get_call(document) == call);
    click_part(CLEW_PART_RANK, 1, GDK_BUTTON_PRIMARY);
    await(shown()->unfolded->len == 1);
    driver_choose("Critical Path");
    await(shown()->indexes.path);
    driver_choose("Kind of Call");
    driver_click(driver_find_part(driver_find(driver_find(window, "bar_colours"), "GtkListView"),
                                  "Waiting"));
    await(shown()->colour_by == CLEW_COLOUR_BY_WAITING);
    driver_choose("Save");
    driver_settle(window);
    driver_close(window);

    window = open_timeline("sample.clew", NULL);
    g_assert_cmpint(shown()->colour_by, ==, CLEW_COLOUR_BY_WAITING);
    g_assert_true(shown()->shows_path && shown()->clock.in_seconds);
    g_assert_cmpuint(clew_ids_get(shown()->unfolded, 0), ==, 1);
    driver_choose("Logical Time");
    await(!shown()->clock.in_seconds);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_ring();
    g_test_add_func("/window/timeline/range", test_range);
    g_test_add_func("/window/timeline/moving-about", test_moving_about);
    g_test_add_func("/window/timeline/bands", test_bands);
    g_test_add_func("/window/timeline/calls-and-saving", test_calls_and_saving);
    return driver_run();
}
