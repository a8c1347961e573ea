/* What the timeline draws, without a window. */
#include "../scale/workloads.h"
#include "formats/formats.h"
#include "formats/parts/slice.h"
#include "history/locations.h"
#include "profile/critical-path.h"
#include "support.h"
#include "timeline/framing.h"
#include "timeline/totals.h"
#include "view/snapshot.h"

enum { WIDTH = 700, HEIGHT = 400 };

/* Rank 1 waits 3 s for rank 0, and then rank 0 waits 2 s for its answer. */
#define PING_PONG                                                                                  \
    "pid,type,peer,bytes,time,duration,wait,call "                                                 \
    "0,U,,,0,0,, 0,W,1,100,4,1,0,MPI_Send 0,R,1,50,6,3,2,MPI_Wait "                                \
    "1,R,0,100,1,5,3,MPI_Recv 1,W,0,50,8,0.5,0,MPI_Isend"

typedef struct {
    ClewSnapshot *snapshot;
    ClewTimeline wanted;
    ClewTimeline *timeline;
    ClewDrawing drawing;
} View;

/* Takes over the history. */
static View open_view(ClewHistory *history, const char *script) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *said = test_query(session, script);
    g_assert_null(strstr(said, "error:"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    ClewClock clock = clew_clock_make(history, TRUE);
    clew_history_unref(history);
    View view = {clew_snapshot_new(state, NULL, clew_transcript_new(NULL))};
    view.wanted = clew_timeline_plain(view.snapshot->state, &clock);
    view.wanted.table = view.snapshot->tables->len ? view.snapshot->tables->pdata[0] : NULL;
    view.wanted.shows_messages = FALSE;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    view.drawing = (ClewDrawing){cairo_create(surface),
                                 &clew_light_theme,
                                 WIDTH,
                                 HEIGHT,
                                 CLEW_ZOOMED_OUT,
                                 .targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget))};
    cairo_surface_destroy(surface);
    return view;
}

static void close_view(View *view) {
    g_clear_pointer(&view->timeline, clew_timeline_unref);
    clew_snapshot_unref(view->snapshot);
    g_array_unref(view->drawing.targets);
    cairo_destroy(view->drawing.cr);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, close_view)

static ClewHistory *open_sample(void) {
    g_autofree char *path = test_source_path("tests/bundles/version-2.clew");
    return clew_history_open(path, NULL, NULL);
}

static void draw(View *view) {
    g_autoptr(ClewTimeline) earlier = view->timeline;
    view->timeline = clew_timeline_new(&view->wanted);
    clew_timeline_prepare(view->timeline, earlier);
    g_array_set_size(view->drawing.targets, 0);
    clew_timeline_draw(view->timeline, &view->drawing);
    g_assert_cmpint(cairo_status(view->drawing.cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_surface_flush(cairo_get_target(view->drawing.cr));
}

static guint32 pixel_of(ClewColour colour) {
    return (guint32)(lround(colour.red * 255) << 16 | lround(colour.green * 255) << 8 |
                     lround(colour.blue * 255));
}

static guint32 pixel_at(const View *view, double x, double y) {
    const guint32 *pixels =
        (guint32 *)cairo_image_surface_get_data(cairo_get_target(view->drawing.cr));
    return pixels[(int)y * WIDTH + (int)x] & 0xffffff;
}

/* Below the labels of a tall lane. */
static guint32 shown_at(const View *view, double time, guint32 rank) {
    double x;
    double y;
    clew_timeline_locate(view->timeline, &view->drawing, time, rank, &x, &y);
    return pixel_at(view, x, view->timeline->state->history->n_procs < 5 ? y + 11 : y);
}

static guint count_pixels(const View *view, guint32 pixel) {
    const cairo_rectangle_t *area = &view->drawing.area;
    guint count = 0;
    for (int y = 0; y < (int)area->height; y++)
        for (int x = 0; x < (int)area->width; x++)
            count += pixel_at(view, area->x + x, area->y + y) == pixel;
    return count;
}

static const ClewSwatch *swatch_of(const View *view, ClewEvent row) {
    const ClewTimelineIndexes *indexes = &view->timeline->indexes;
    return clew_bar_swatch(indexes->colouring, clew_bar_of_row(indexes->bars, row));
}

static const char *class_of(const View *view, ClewEvent row) {
    return clew_quark_text(swatch_of(view, row)->label);
}

static const ClewTarget *target_of(const View *view, ClewPart part) {
    for (guint i = view->drawing.targets->len; i-- > 0;)
        if (g_array_index(view->drawing.targets, ClewTarget, i).subject ==
            clew_timeline_subject(view->timeline, part))
            return &g_array_index(view->drawing.targets, ClewTarget, i);
    return NULL;
}

static void assert_spans(const View *view, ClewPart part, double start, double end) {
    const ClewTarget *target = target_of(view, part);
    g_assert_nonnull(target);
    ClewTimeRange range = clew_timeline_range_at(view->timeline, &view->drawing, target->box);
    double slack = clew_interval_length(view->timeline->clock.axis) / 200;
    g_assert_cmpfloat_with_epsilon(range.start, start, slack);
    g_assert_cmpfloat_with_epsilon(range.end, end, slack);
}

static void test_bars(void) {
    g_auto(View) view = open_view(test_history(PING_PONG), "");
    draw(&view);
    assert_spans(&view, (ClewPart){CLEW_PART_ROW, 3}, 1, 6);
    g_assert_cmpfloat(target_of(&view, (ClewPart){CLEW_PART_ROW, 1})->box.y, <,
                      target_of(&view, (ClewPart){CLEW_PART_ROW, 3})->box.y);
    g_assert_cmpstr(class_of(&view, 0), ==, "mark");
    g_assert_cmpstr(class_of(&view, 1), ==, "send");
    g_assert_cmpstr(class_of(&view, 2), ==, "wait or test");
    g_assert_cmphex(shown_at(&view, 3, 1), ==, pixel_of(swatch_of(&view, 3)->colour));
    g_autofree char *told = clew_timeline_describe(view.timeline, 3);
    assert_contains(told, "it waited 3");
    assert_contains(told, "Receives 100 B from rank 0");

    view.wanted.colour_by = CLEW_COLOUR_BY_WAITING;
    draw(&view);
    g_assert_cmpstr(class_of(&view, 1), ==, "no wait");
    g_assert_cmpstr(class_of(&view, 3), ==, "from 1 s");

    view.wanted.clock = clew_clock_make(view.wanted.state->history, FALSE);
    view.wanted.colour_by = CLEW_COLOUR_BY_KIND;
    draw(&view);
    g_assert_cmpstr(class_of(&view, 2), ==, "receive");
}

static void test_every_call_is_a_bar(void) {
    g_auto(View) view = open_view(open_sample(), "");
    const ClewHistory *history = view.wanted.state->history;
    guint n_without_event = 0;
    guint n_pending = 0;
    for (ClewCall call = 0; call < history->calls.count; call++) {
        ClewPart part = {CLEW_PART_CALL, call};
        view.wanted.call = call;
        draw(&view);
        g_assert_nonnull(target_of(&view, part));
        g_autofree char *told =
            clew_timeline_describe(view.timeline, target_of(&view, part)->subject);
        g_assert_true(
            g_str_has_prefix(told, clew_quark_text(clew_call_site(&history->calls, call)->call)));
        n_without_event += clew_history_row_of_call(history, call) == CLEW_NONE;
        if (strstr(told, "MPI_Sendrecv") && strstr(told, "never returned")) {
            assert_spans(&view, part, clew_clock_call(&view.wanted.clock, call).start,
                         view.wanted.clock.end);
            n_pending++;
        }
    }
    g_assert_cmpuint(n_without_event, >, 5);
    g_assert_cmpuint(n_pending, ==, 1);
    g_assert_cmpuint(count_pixels(&view, pixel_of(clew_light_theme.alarm)), >, 100);
}

/* The leftmost and rightmost pixels that arrows change, as times. */
static ClewInterval extent_of_arrows(const char *table) {
    g_auto(View) plain = open_view(test_history(table), "");
    g_auto(View) view = open_view(test_history(table), "");
    view.wanted.shows_messages = TRUE;
    draw(&plain);
    draw(&view);
    ClewInterval extent = CLEW_NO_INTERVAL;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            double time =
                clew_timeline_range_at(view.timeline, &view.drawing, (cairo_rectangle_t){x}).start;
            if (pixel_at(&view, x, y) != pixel_at(&plain, x, y))
                clew_interval_widen(&extent, (ClewInterval){time, time});
        }
    }
    return extent;
}

static void test_arrows(void) {
    ClewInterval arrow = extent_of_arrows("pid,type,peer,time,duration 0,W,1,4,1 1,R,0,1,8");
    g_assert_cmpfloat_with_epsilon(arrow.start, 4, 0.1);
    g_assert_cmpfloat_with_epsilon(arrow.end, 9, 0.1);
    ClewInterval skewed = extent_of_arrows("pid,type,peer,time,duration 0,W,1,8,1 1,R,0,1,2");
    g_assert_cmpfloat_with_epsilon(skewed.start, 8, 0.1);
    g_assert_cmpfloat_with_epsilon(skewed.end, 8, 0.1);
}

static void test_attribute_colours(void) {
    g_auto(View) view =
        open_view(test_history(PING_PONG), "match all = REMAINDER; with all foreach proc compute "
                                           "size = 7; with all foreach W compute size = bytes");
    const ClewTable *table = view.snapshot->tables->pdata[0];
    const ClewTableColumn *column = clew_table_find(table, clew_intern("size"));
    view.wanted.colour_by = CLEW_COLOUR_BY_ATTRIBUTE;
    view.wanted.attribute = column->name;
    draw(&view);
    for (ClewEvent event = 0; event < table->tree->history->n_events; event++) {
        guint32 holder = clew_table_holder(table, column, clew_tree_leaf_of(table->tree, event));
        g_assert_cmphex(
            pixel_of(swatch_of(&view, event)->colour), ==,
            pixel_of(clew_shade_colour(column->classes, clew_table_shade(table, column, holder))));
    }
    g_assert_cmpstr(class_of(&view, 2), ==, "7 B");
    view.wanted.attribute = clew_intern("bytes");
    draw(&view);
    g_assert_cmpstr(class_of(&view, 0), ==, "no value");
    g_assert_cmpstr(class_of(&view, 3), ==, "100 B");
}

/* Each rank spends 0.7 of every second in a collective, and a little in a mark. */
static ClewHistory *crowd(guint n_ranks, guint n_steps, guint odd_rank, guint odd_step) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,time,duration,call ");
    for (guint rank = 0; rank < n_ranks; rank++)
        for (guint step = 0; step < n_steps; step++)
            g_string_append_printf(
                table, "%u,U,,%u,0.7,MPI_Barrier %u,U,,%u.8,0.0%s ", rank, step, rank, step,
                rank == odd_rank && step == odd_step ? "001,MPI_File_write" : "1,");
    return test_history(table->str);
}

static void test_rare_on_top(void) {
    enum {
        RANKS = 4096,
        STEPS = 8,
        ODD_RANK = 2777,
        ODD_STEP = 5,
        ODD = 2 * (ODD_RANK * STEPS + ODD_STEP) + 1
    };
    g_auto(View) view = open_view(crowd(RANKS, STEPS, ODD_RANK, ODD_STEP), "");
    draw(&view);
    g_assert_cmpstr(class_of(&view, ODD), ==, "file");
    g_assert_cmphex(shown_at(&view, 2.3, 1000), ==, pixel_of(swatch_of(&view, 0)->colour));
    cairo_rectangle_t box = target_of(&view, (ClewPart){CLEW_PART_ROW, ODD})->box;
    g_assert_cmphex(pixel_at(&view, box.x, box.y), ==, pixel_of(swatch_of(&view, ODD)->colour));
    ClewTimeRange place = clew_timeline_range_at(view.timeline, &view.drawing, box);
    g_assert_cmpuint(place.first_rank, <=, ODD_RANK);
    g_assert_cmpuint(place.end_rank, >, ODD_RANK);

    g_auto(View) tall = open_view(crowd(1, 9000, 0, 4000), "");
    draw(&tall);
    g_assert_cmpuint(count_pixels(&tall, pixel_of(swatch_of(&view, ODD)->colour)), >, 20);
    g_assert_cmphex(shown_at(&tall, 2000, 0), !=, pixel_of(swatch_of(&tall, 1)->colour));
}

/* What lies before a slice is hatched, and no message is marked for having its other end there. */
static void test_gap(void) {
    workload_write_bundle((Workload){WORKLOAD_HALO, 4, 100}, "sliced.clew");
    g_assert_true(
        clew_slice("sliced.clew", &(ClewSliceWish){0.01005, 0.01505}, "part.clew", NULL, NULL));
    g_auto(View) view = open_view(clew_history_open("part.clew", NULL, NULL), "");
    draw(&view);
    const ClewHistory *history = view.timeline->state->history;
    guint n_unlinked = 0;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        n_unlinked += history->link[event] == CLEW_NONE;
        g_assert_false(clew_is_unmatched(history, event));
    }
    g_assert_cmpuint(n_unlinked, >, 0);
    double x, y;
    guint n_changes = 0;
    clew_timeline_locate(view.timeline, &view.drawing, 0.002, 2, &x, &y);
    for (int i = 0; i < 40; i++)
        n_changes += pixel_at(&view, x + i, y) != pixel_at(&view, x + i + 1, y);
    g_assert_cmpuint(n_changes, >=, 8);
}

static void test_unmatched_among_many(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer ");
    for (guint i = 0; i < 20000; i++)
        g_string_append(table, i == 7000 ? "0,W,1 " : "0,U, ");
    g_auto(View) view = open_view(test_history(table->str), "");
    draw(&view);
    g_assert_cmpuint(view.drawing.targets->len, <, WIDTH);
    cairo_rectangle_t box = target_of(&view, (ClewPart){CLEW_PART_ROW, 7000})->box;
    g_assert_cmphex(pixel_at(&view, box.x + 1, box.y + box.height / 2), ==,
                    pixel_of(clew_light_theme.alarm));
}

/* The first third is mostly collectives, and the rest mostly sends. */
static void test_summary(void) {
    enum { RANKS = 8, STEPS = 900, CELLS = 30 };
    g_autoptr(GString) table = g_string_new("pid,type,time,duration,call ");
    for (guint i = 0; i < RANKS * STEPS; i++)
        g_string_append_printf(table, "%u,U,%u,0.%d,MPI_Barrier %u,U,%u.5,0.3,MPI_Send ", i / STEPS,
                               i % STEPS, i % STEPS < STEPS / 3 ? 5 : 1, i / STEPS, i % STEPS);
    g_auto(View) view = open_view(test_history(table->str), "");
    draw(&view);
    const ClewColouring *colouring = view.timeline->indexes.colouring;
    g_autoptr(ClewSummary) summary = clew_summary_new(colouring, 4, 200, NULL);
    double edges[CELLS + 1];
    for (guint i = 0; i <= CELLS; i++)
        edges[i] = (double)i * STEPS / CELLS;
    ClewStrip strip = {colouring, edges, CELLS, 2, 6, CLEW_NONE};
    ClewTimeCell exact[CELLS];
    ClewTimeCell summed[CELLS];
    clew_strip_blend(&strip, NULL, exact);
    clew_strip_blend(&strip, summary, summed);
    for (guint i = 0; i < CELLS; i++) {
        g_assert_cmpuint(exact[i].tone, ==, colouring->tones[i >= CELLS / 3]);
        g_assert_cmpuint(summed[i].tone, ==, exact[i].tone);
        g_assert_cmpfloat_with_epsilon(exact[i].busy / 255.0, i < CELLS / 3 ? 0.8 : 0.4, 0.03);
        g_assert_cmpfloat_with_epsilon(summed[i].busy / 255.0, exact[i].busy / 255.0, 0.08);
    }
}

static void test_bands(void) {
    g_auto(View) view = open_view(test_history("pid,type,time,duration 0,U,0,1 0,P,1,1 0,U,4,1 "
                                               "0,P,6,4 1,U,0,1 1,P,1,5 1,U,6,1 1,P,8,1"),
                                  "pch work = U onall PROCS; pch rest = P onall PROCS; ptch step = "
                                  "work rest; match run = { step+ }");
    const ClewTree *tree = ((const ClewTable *)view.snapshot->tables->pdata[0])->tree;
    const ClewIdSet *steps = clew_tree_named(tree, clew_intern("step"));
    draw(&view);
    g_assert_cmpuint(view.timeline->indexes.bands->n_rows, ==, 2);
    assert_spans(&view, (ClewPart){CLEW_PART_NODE, clew_id_set_nth(steps, 0)}, 0, 5);
    assert_spans(&view, (ClewPart){CLEW_PART_NODE, clew_id_set_nth(steps, 1)}, 5, 10);
    guint32 plain = shown_at(&view, 3, 1);
    view.wanted.node = clew_id_set_nth(steps, 1);
    draw(&view);
    g_assert_cmphex(shown_at(&view, 8, 0), ==, plain);
    g_assert_cmphex(shown_at(&view, 3, 1), !=, plain);
}

static void test_search_dims_the_rest(void) {
    g_auto(View) view = open_view(test_history(PING_PONG), "");
    g_autoptr(ClewSearch) search = view.wanted.search =
        clew_search_new(view.wanted.state->history, "recv", NULL);
    draw(&view);
    g_assert_cmphex(shown_at(&view, 3, 1), ==, pixel_of(swatch_of(&view, 3)->colour));
    g_assert_cmpuint(count_pixels(&view, pixel_of(swatch_of(&view, 2)->colour)), ==, 0);
}

static void test_critical_path(void) {
    g_auto(View) view = open_view(test_history(PING_PONG), "");
    view.wanted.shows_path = TRUE;
    draw(&view);
    g_autoptr(GString) legs = g_string_new(NULL);
    for (guint i = view.timeline->indexes.path->len; i-- > 0;) {
        const ClewLeg *leg = &g_array_index(view.timeline->indexes.path, ClewLeg, i);
        g_string_append_printf(legs, "%u:%g-%g ", leg->rank, leg->start, leg->end);
    }
    g_assert_cmpstr(legs->str, ==, "0:0-4 1:4-8 0:8-9 ");
    double x;
    double y;
    clew_timeline_locate(view.timeline, &view.drawing, 7, 1, &x, &y);
    g_assert_cmphex(pixel_at(&view, x, round(y)) >> 16, <, 40);
}

static void test_threads_and_stacks(void) {
    g_auto(View) view =
        open_view(test_history("pid,type,time,duration,thread,callpath 0,U,0,1,0,main "
                               "1,U,5,1,0,main 1,U,0,9,1, 1,U,2,1,1, 1,U,,,, 2,U,0,1,0,"),
                  "");
    g_autoptr(GArray) unfolded = view.wanted.unfolded = clew_ids_new();
    clew_ids_add(unfolded, 1);
    draw(&view);
    ClewRankLanes lanes = clew_timeline_lanes(view.timeline);
    g_assert_cmpuint(clew_lane_of_rank(&lanes, 2), ==, 6);
    g_assert_cmpuint(clew_lane_at(&lanes, 2).frame, ==, 0);
    g_assert_cmpuint(clew_bars_track(lanes.bars, clew_lane_at(&lanes, 5).track)->nesting, ==, 1);
    g_assert_cmpuint(clew_lane_at(&lanes, 6).rank, ==, 2);
    assert_spans(&view, (ClewPart){CLEW_PART_ROW, 3}, 2, 3);
    g_assert_null(target_of(&view, (ClewPart){CLEW_PART_ROW, 4}));
    g_assert_null(target_of(&view, (ClewPart){CLEW_PART_RANK, 2}));
}

static void test_totals_and_cursors(void) {
    g_autoptr(ClewHistory) history = test_history(PING_PONG);
    ClewTimeRange range = {TRUE, 2, 4.5, 0, 2};
    ClewRangeTotals totals = clew_range_totals(history, &range);
    g_autofree char *extent = clew_range_extent_text(&range, &totals);
    g_autofree char *sums = clew_range_totals_text(&totals);
    g_assert_cmpstr(extent, ==, "2.50 s on ranks 0–1: 2 calls, 1 message");
    g_assert_cmpstr(sums, ==, "100 B sent, 3.00 s in MPI, 2.00 s waiting");

    static const struct {
        ClewTimeRange range;
        const char *statement;
        const char *left;
    } cases[] = {{{TRUE, 2, 4.5, 0, 2}, "cursor seconds 2.0 to 4.5", "[W, R]\n"},
                 {{TRUE, 7, 9, 1, 2}, "cursor seconds 7.0 to 9.0 on 1", "W\n"},
                 {{FALSE, -0.5, 0.5, 0, 2}, "cursor ticks 0 to 0", "U\n"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *statement = clew_range_cursor_statement(history, &cases[i].range);
        g_assert_cmpstr(statement, ==, cases[i].statement);
        g_autofree char *script =
            g_strconcat(statement, "; match all = REMAINDER; print type(leaf)", NULL);
        g_autofree char *said = test_query_history(history, script);
        g_assert_true(g_str_has_suffix(said, cases[i].left));
    }
    static const char *const errors[][2] = {
        {"cursor seconds 20 to 30", "no event lies in this range"},
        {"cursor ticks 0 to \"x\"", "1:19: a time is one number"},
        {"cursor seconds 0 to 9 on {1..2}", "2 is no rank"},
        {"cursor seconds 1 2", "expected 'to'"}};
    for (gsize i = 0; i < G_N_ELEMENTS(errors); i++) {
        g_autofree char *said = test_query_history(history, errors[i][0]);
        assert_contains(said, errors[i][1]);
    }
}

/* Releases saved a zoom as a part of the span from the first event's start to the last one's. */
static void test_saved_zoom(void) {
    g_auto(View) view = open_view(test_history("pid,type,time,duration 0,U,0,1 0,U,100,900"), "");
    ClewRange zoom = clew_timeline_rebase(&view.wanted.clock, (ClewRange){0.5, 0.25});
    ClewInterval times = clew_timeline_view(&view.wanted, zoom);
    g_assert_cmpfloat_with_epsilon(times.start, 50, 1e-6);
    g_assert_cmpfloat_with_epsilon(times.end, 76.5, 1e-6);
}

static void test_first_zoom(void) {
    g_auto(View) hung =
        open_view(test_history("pid,type,peer,time,duration,pending 0,U,,0,1, 0,R,1,2,98,1"), "");
    ClewInterval times =
        clew_timeline_view(&hung.wanted, clew_timeline_first_zoom(&hung.wanted.clock).x);
    g_assert_true(times.start < 0 && times.end > 2.2 && times.end < 3);
    g_auto(View) busy = open_view(test_history(PING_PONG), "");
    g_assert_cmpfloat(clew_timeline_first_zoom(&busy.wanted.clock).x.size, ==, 1);
}

static void draw_every_way(ClewHistory *history) {
    g_auto(View) view = open_view(history, "match all = REMAINDER");
    g_autoptr(GArray) unfolded = view.wanted.unfolded = clew_ids_new();
    g_autoptr(GArray) names = clew_list_colouring_attributes(history, view.wanted.table);
    clew_ids_add(unfolded, 0);
    view.wanted.shows_messages = view.wanted.shows_path = TRUE;
    view.wanted.node = 1;
    for (guint i = 0; i < 2 * (CLEW_COLOUR_BY_ATTRIBUTE + names->len); i++) {
        view.wanted.clock = clew_clock_make(history, i % 2 == 0);
        view.wanted.colour_by = MIN(i / 2, CLEW_COLOUR_BY_ATTRIBUTE);
        view.wanted.attribute = i / 2 < CLEW_COLOUR_BY_ATTRIBUTE
                                    ? 0
                                    : clew_ids_get(names, i / 2 - CLEW_COLOUR_BY_ATTRIBUTE);
        view.drawing.zoom = (ClewZoom){clew_range_zoom((ClewRange){0, 1}, pow(30, i % 7), 0.4),
                                       clew_range_zoom((ClewRange){0, 1}, pow(9, i % 3 * 5), 0.7)};
        draw(&view);
        for (guint k = 0; k < view.drawing.targets->len; k += 1 + k / 8) {
            g_autofree char *told = clew_timeline_describe(
                view.timeline, g_array_index(view.drawing.targets, ClewTarget, k).subject);
            g_assert_cmpstr(told, !=, "");
        }
    }
}

static void test_odd_traces(void) {
    static const char *const tables[] = {
        "pid,type 0,U",
        "pid,type,time 3,U,5",
        "pid,type,peer,time,pending 0,R,1,,1 1,R,0,2,1",
        "pid,type,time,duration,tag 0,U,1e300,1e300,a 0,U,-1e17,-4,2 0,U,3,1e308,1.5",
        "pid,type,peer,time,duration,routine 0,W,1,1700000000.000001,0,<b>& "
        "1,R,0,1700000000.000002,1e-9,x",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        draw_every_way(test_history(tables[i]));
    draw_every_way(open_sample());
    workload_write_bundle((Workload){WORKLOAD_RING, 5, 40, TRUE, TRUE}, "ring.clew");
    draw_every_way(clew_history_open("ring.clew", NULL, NULL));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/timeline/bars", test_bars);
    g_test_add_func("/timeline/every-call-is-a-bar", test_every_call_is_a_bar);
    g_test_add_func("/timeline/arrows", test_arrows);
    g_test_add_func("/timeline/attribute-colours", test_attribute_colours);
    g_test_add_func("/timeline/rare-on-top", test_rare_on_top);
    g_test_add_func("/timeline/gap", test_gap);
    g_test_add_func("/timeline/unmatched-among-many", test_unmatched_among_many);
    g_test_add_func("/timeline/summary", test_summary);
    g_test_add_func("/timeline/bands", test_bands);
    g_test_add_func("/timeline/search", test_search_dims_the_rest);
    g_test_add_func("/timeline/critical-path", test_critical_path);
    g_test_add_func("/timeline/threads-and-stacks", test_threads_and_stacks);
    g_test_add_func("/timeline/totals-and-cursors", test_totals_and_cursors);
    g_test_add_func("/timeline/saved-zoom", test_saved_zoom);
    g_test_add_func("/timeline/first-zoom", test_first_zoom);
    g_test_add_func("/timeline/odd-traces", test_odd_traces);
    return test_run();
}
