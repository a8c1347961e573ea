#include "view/timeline.h"

#include "history/describe.h"
#include "tree/node.h"
#include "view/timeline-scene.h"

/* With more events in view it shows their density, and with more rows no arcs of waiting. */
enum { MOST_DETAILED = 3000, MOST_WAITING_ROWS = 64 };

/* The least that a frame around some events takes in: processes, and events of each. */
enum { FRAMED_ROWS = 12, FRAMED_EVENTS = 12 };

/* In pixels. cairo's fixed-point coordinates overflow at a few million. */
enum { KEY_HEIGHT = 30, FARTHEST = 100000, LONGEST_ARROW = 1000000 };

static const ClewColour halo_colour = {0.96, 0.76, 0.07};
static const ClewColour halt_colour = {0, 0.62, 0.45};

/* A pending call has no logical time, so it stands just after its process's last event. */
static double time_of(const ClewTimeline *timeline, ClewEvent row) {
    const ClewHistory *history = timeline->state->history;
    if (timeline->in_seconds) {
        ClewValue time = clew_history_get(history, CLEW_FIELD_TIME, row);
        return clew_value_is_number(time) ? clew_value_to_real(time) : NAN;
    }
    if (row < history->n_events)
        return history->logical[row];
    const ClewEvent *first = &history->first[clew_history_pid(history, row)];
    return first[0] == first[1] ? 0 : history->logical[first[1] - 1] + 1.0;
}

static void widen(ClewAxis *axis, double value) {
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

static ClewAxis time_axis(const ClewTimeline *timeline) {
    const ClewHistory *history = timeline->state->history;
    ClewAxis axis = {timeline->in_seconds ? "seconds" : "logical time", INFINITY, -INFINITY,
                     !timeline->in_seconds};
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (history->first[pid] < history->first[pid + 1]) {
            widen(&axis, time_of(timeline, history->first[pid]));
            widen(&axis, time_of(timeline, history->first[pid + 1] - 1));
        }
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        widen(&axis, time_of(timeline, row));
    if (axis.low > axis.high)
        axis.low = axis.high = 0;
    double pad = axis.high > axis.low ? (axis.high - axis.low) * 0.03 : 1;
    axis.low -= pad;
    axis.high += pad;
    return axis;
}

static double x_of(const ClewScene *scene, ClewEvent row) {
    return clew_painter_x(&scene->painter, time_of(scene->timeline, row));
}

static double y_of(const ClewScene *scene, ClewEvent row) {
    return clew_painter_y(&scene->painter, clew_history_pid(scene->history, row));
}

static gboolean is_in_view(const ClewScene *scene, ClewEvent row) {
    double time = time_of(scene->timeline, row);
    return time >= scene->painter.x.low && time <= scene->painter.x.high;
}

static void paint_arrow(const ClewScene *scene, ClewEvent from, ClewEvent to, double head) {
    cairo_t *cr = scene->painter.cr;
    double dx = x_of(scene, to) - x_of(scene, from);
    double dy = y_of(scene, to) - y_of(scene, from);
    double length = hypot(dx, dy) - scene->radius;
    if (!(length > 0 && length < LONGEST_ARROW))
        return;
    cairo_save(cr);
    cairo_translate(cr, x_of(scene, from), y_of(scene, from));
    cairo_rotate(cr, atan2(dy, dx));
    cairo_move_to(cr, 0, 0);
    cairo_line_to(cr, length - head, 0);
    cairo_stroke(cr);
    cairo_move_to(cr, length, 0);
    cairo_line_to(cr, length - head, head * 0.4);
    cairo_line_to(cr, length - head, -head * 0.4);
    cairo_fill(cr);
    cairo_restore(cr);
}

/* Writes are full and Reads hollow; all else is square, and a pending call a hollow square. */
static void paint_symbol(const ClewScene *scene, ClewType type, gboolean is_pending, double x,
                         double y, double radius) {
    cairo_t *cr = scene->painter.cr;
    if (is_pending || type > CLEW_READ)
        cairo_rectangle(cr, x - radius, y - radius, 2 * radius, 2 * radius);
    else
        cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    cairo_set_line_width(cr, 1.3);
    (is_pending || type == CLEW_READ ? cairo_stroke : cairo_fill)(cr);
}

static void paint_event(const ClewScene *scene, ClewEvent row) {
    double x = x_of(scene, row);
    double y = y_of(scene, row);
    double radius = scene->radius;
    clew_scene_use(scene, clew_scene_emphasis(scene, row), 1);
    paint_symbol(scene, clew_history_type(scene->history, row), row >= scene->history->n_events, x,
                 y, radius);
    clew_painter_add_target(
        &scene->painter, (cairo_rectangle_t){x - radius, y - radius, 2 * radius, 2 * radius}, row);
}

/* A message is drawn from its Read, or from its Write if the Read is out of view. */
static void paint_message(const ClewScene *scene, ClewEvent row) {
    const ClewHistory *history = scene->history;
    const ClewInstance *instance = clew_history_instance(history, row);
    gboolean is_read = clew_history_type(history, row) == CLEW_READ;
    ClewEvent other = instance && is_read ? instance->root : clew_history_other_end(history, row);
    if (other == CLEW_NONE)
        return;
    guint32 pid = clew_history_pid(history, other);
    if (!is_read && is_in_view(scene, other) && pid >= scene->first_pid && pid < scene->end_pid)
        return;
    clew_scene_use(scene, MAX(clew_scene_emphasis(scene, row), clew_scene_emphasis(scene, other)),
                   0.6);
    cairo_set_line_width(scene->painter.cr, 1);
    paint_arrow(scene, is_read ? other : row, is_read ? row : other, scene->radius * 1.8);
}

static void paint_cut(const ClewScene *scene, const GArray *cut, double dash) {
    const ClewPainter *painter = &scene->painter;
    const cairo_rectangle_t *area = &painter->area;
    guint32 step = MAX((scene->end_pid - scene->first_pid) / (guint32)area->height, 1);
    for (guint32 pid = scene->first_pid; cut && pid < scene->end_pid; pid += step) {
        guint32 kept = clew_ids_get(cut, pid);
        double x = kept ? x_of(scene, scene->history->first[pid] + kept - 1) + 8 : area->x + 4;
        x = round(fmax(area->x - 2, fmin(x, area->x + area->width + 2))) + 0.5;
        cairo_line_to(painter->cr, x, clew_painter_y(painter, pid - 0.5));
        cairo_line_to(painter->cr, x, clew_painter_y(painter, pid + step - 0.5));
    }
    gboolean is_live = cut == scene->timeline->halted_at;
    clew_painter_use(painter, is_live ? halt_colour : painter->drawing->theme->ink,
                     is_live ? 1 : 0.55);
    cairo_set_line_width(painter->cr, is_live ? 2 : 1);
    cairo_set_dash(painter->cr, &dash, dash > 0, 0);
    cairo_stroke(painter->cr);
    cairo_set_dash(painter->cr, NULL, 0, 0);
}

/* A dashed arc joins a pending receive to the process that it waits for. */
static void paint_waiting(const ClewScene *scene, ClewEvent row) {
    const ClewHistory *history = scene->history;
    ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, row);
    if (clew_history_type(history, row) != CLEW_READ || peer.kind != CLEW_INT || peer.integer < 0 ||
        peer.integer >= history->n_procs || scene->end_pid - scene->first_pid > MOST_WAITING_ROWS)
        return;
    cairo_t *cr = scene->painter.cr;
    double x = x_of(scene, row);
    double from =
        fmax(-FARTHEST, fmin(clew_painter_y(&scene->painter, (double)peer.integer), FARTHEST));
    double to = y_of(scene, row);
    clew_scene_use(scene, CLEW_TROUBLED, 0.7);
    cairo_set_line_width(cr, 1);
    cairo_set_dash(cr, (double[]){3}, 1, 0);
    cairo_move_to(cr, x, from);
    cairo_curve_to(cr, x + copysign(18, to - from), from, x + copysign(18, to - from), to, x, to);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
}

static void paint_halos(const ClewScene *scene) {
    const GArray *rows = scene->timeline->pointed_out;
    for (guint i = 0; rows && i < MIN(rows->len, MOST_DETAILED); i++) {
        ClewEvent row = clew_ids_get(rows, i);
        cairo_new_sub_path(scene->painter.cr);
        if (is_in_view(scene, row) && fabs(y_of(scene, row)) < FARTHEST)
            cairo_arc(scene->painter.cr, x_of(scene, row), y_of(scene, row), scene->radius + 6, 0,
                      2 * G_PI);
    }
    clew_painter_use(&scene->painter, halo_colour, 0.45);
    cairo_fill(scene->painter.cr);
}

static void paint_findings(const ClewScene *scene) {
    const ClewState *state = scene->timeline->state;
    const ClewTable *table = scene->timeline->table;
    paint_cut(scene, state->left_cursor, 0);
    paint_cut(scene, state->right_cursor, 0);
    if (!scene->timeline->halted_at)
        paint_cut(scene, state->breakpoint, 3);
    paint_cut(scene, scene->timeline->halted_at, 0);
    for (ClewEvent row = scene->history->n_events; row < scene->history->n_rows; row++) {
        guint32 pid = clew_history_pid(scene->history, row);
        if (pid >= scene->first_pid && pid < scene->end_pid && is_in_view(scene, row)) {
            paint_waiting(scene, row);
            paint_event(scene, row);
        }
    }
    const GArray *witness = table ? table->match->witness : NULL;
    clew_scene_use(scene, CLEW_TROUBLED, 1);
    cairo_set_line_width(scene->painter.cr, 2.5);
    for (guint i = 1; witness && i < witness->len; i++)
        paint_arrow(scene, clew_ids_get(witness, i - 1), clew_ids_get(witness, i), 10);
    ClewEvent row = scene->timeline->ringed;
    clew_painter_use_ink(&scene->painter, 1);
    if (row != CLEW_NONE && is_in_view(scene, row))
        paint_symbol(scene, CLEW_READ, FALSE, x_of(scene, row), y_of(scene, row), 8);
}

static void paint_key(const ClewScene *scene, gboolean is_dense) {
    static const struct {
        const char *label;
        ClewType type;
        ClewEmphasis emphasis;
    } entries[] = {{"Write", CLEW_WRITE, CLEW_PLAIN},
                   {"Read", CLEW_READ, CLEW_PLAIN},
                   {"other", CLEW_USER, CLEW_PLAIN},
                   {"selected", CLEW_WRITE, CLEW_SELECTED},
                   {"witness, unmatched or pending", CLEW_WRITE, CLEW_TROUBLED}};
    const ClewPainter *painter = &scene->painter;
    double x = painter->area.x + 4;
    for (guint i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (is_dense && entries[i].emphasis == CLEW_PLAIN)
            continue;
        clew_scene_use(scene, entries[i].emphasis, 1);
        paint_symbol(scene, entries[i].type, FALSE, x, KEY_HEIGHT / 2.0, 4);
        clew_painter_use_ink(painter, 0.8);
        clew_painter_text(painter, entries[i].label, x + 9, KEY_HEIGHT / 2.0, 0, 0.5);
        x += clew_painter_text_width(painter, entries[i].label) + 28;
    }
    if (is_dense)
        clew_painter_text(painter, "Density; zoom in for messages", x, KEY_HEIGHT / 2.0, 0, 0.5);
    else if (scene->timeline->state->breakpoint && !scene->timeline->halted_at)
        clew_painter_text(painter, "┆ breakpoint", x - 8, KEY_HEIGHT / 2.0, 0, 0.5);
    clew_painter_use(painter, halt_colour, 1);
    if (scene->timeline->halted_at && !is_dense)
        clew_painter_text(painter, "┃ halted here", x - 8, KEY_HEIGHT / 2.0, 0, 0.5);
}

void clew_timeline_draw(const ClewTimeline *timeline, ClewDrawing *drawing) {
    const ClewHistory *history = timeline->state->history;
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    if (history->n_rows == 0) {
        clew_painter_use_ink(&painter, 0.6);
        clew_painter_text(&painter, "This trace has no events.", drawing->width / 2,
                          drawing->height / 2, 0.5, 0.5);
        return;
    }
    painter.x = time_axis(timeline);
    painter.y = (ClewAxis){"process", -0.5, MAX(history->n_procs, 1) - 0.5, TRUE};
    painter.y_runs_down = TRUE;
    if (!clew_painter_add_axes(&painter, KEY_HEIGHT, CLEW_MARGIN))
        return;
    double pitch = painter.area.height / (painter.y.high - painter.y.low);
    ClewScene scene = {timeline,
                       history,
                       painter,
                       (guint32)fmin(fmax(round(painter.y.low), 0), history->n_procs),
                       (guint32)fmin(round(painter.y.high) + 1, history->n_procs),
                       CLAMP(pitch * 0.3, 2, 4)};
    if (timeline->table && timeline->selected != 0 &&
        timeline->selected < timeline->table->tree->n_nodes) {
        scene.leaves = clew_tree_leaves_by_event(timeline->table->tree);
        scene.n_selected = timeline->table->tree->end[timeline->selected] - timeline->selected;
    }
    g_autoptr(GArray) events = clew_scene_list_events(&scene, MOST_DETAILED);
    gboolean is_dense = events->len > MOST_DETAILED;
    paint_key(&scene, is_dense);
    clew_painter_clip(&painter);
    paint_halos(&scene);
    if (is_dense)
        clew_scene_paint_density(&scene);
    for (guint i = 0; !is_dense && i < events->len; i++)
        paint_message(&scene, clew_ids_get(events, i));
    for (guint i = 0; !is_dense && i < events->len; i++)
        paint_event(&scene, clew_ids_get(events, i));
    paint_findings(&scene);
    cairo_restore(painter.cr);
}

char *clew_timeline_describe(const ClewTimeline *timeline, ClewEvent row) {
    const ClewHistory *history = timeline->state->history;
    GString *text = g_string_new(NULL);
    if (row >= history->n_events) {
        g_string_printf(text, "Process %u is left in ", clew_history_pid(history, row));
        clew_describe_call(text, history, row);
        return g_string_free(text, FALSE);
    }
    clew_describe_event(text, history, row);
    if (clew_is_unmatched(history, row))
        g_string_append(text, "\nIt has no partner.");
    guint32 leaf = timeline->table ? clew_tree_leaf_of(timeline->table->tree, row) : CLEW_NONE;
    if (leaf != CLEW_NONE)
        clew_node_append_path(g_string_append_c(text, '\n'), timeline->table->tree, leaf);
    return g_string_free(text, FALSE);
}

static ClewRange range_around(ClewAxis part, ClewAxis whole, double least) {
    double length = whole.high - whole.low;
    double size = fmin(fmax(1.5 * (part.high - part.low) / length, least), 1);
    double middle = ((part.low + part.high) / 2 - whole.low) / length;
    return clew_range_pan((ClewRange){middle - size / 2, size}, 0);
}

ClewZoom clew_timeline_frame(const ClewTimeline *timeline, const GArray *events) {
    const ClewHistory *history = timeline->state->history;
    ClewAxis times = {NULL, INFINITY, -INFINITY};
    ClewAxis pids = times;
    for (guint i = 0; i < events->len; i++) {
        widen(&times, time_of(timeline, clew_ids_get(events, i)));
        widen(&pids, clew_history_pid(history, clew_ids_get(events, i)));
    }
    if (times.low > times.high)
        return CLEW_ZOOMED_OUT;
    double n_procs = history->n_procs;
    return (ClewZoom){
        range_around(times, time_axis(timeline),
                     FRAMED_EVENTS * n_procs / MAX(history->n_events, 1)),
        range_around(pids, (ClewAxis){NULL, -0.5, n_procs - 0.5}, FRAMED_ROWS / n_procs)};
}

ClewTimeRange clew_timeline_range_at(const ClewTimeline *timeline, const ClewDrawing *drawing,
                                     cairo_rectangle_t box) {
    ClewAxis axis = time_axis(timeline);
    ClewZoom zoom = drawing->zoom;
    const cairo_rectangle_t *area = &drawing->area;
    double n_ranks = timeline->state->history->n_procs;
    double pace = (axis.high - axis.low) * zoom.x.size / area->width;
    double start = axis.low + (axis.high - axis.low) * zoom.x.start + (box.x - area->x) * pace;
    double top = n_ranks * (zoom.y.start + zoom.y.size * (box.y - area->y) / area->height);
    double bottom = top + n_ranks * zoom.y.size * box.height / area->height;
    return (ClewTimeRange){timeline->in_seconds, start, start + box.width * pace,
                           (guint32)CLAMP(top, 0, n_ranks - 1),
                           (guint32)CLAMP(bottom, 0, n_ranks - 1) + 1};
}

void clew_timeline_locate(const ClewTimeline *timeline, const ClewDrawing *drawing, double time,
                          guint32 rank, double *x, double *y) {
    ClewAxis axis = time_axis(timeline);
    ClewZoom zoom = drawing->zoom;
    *x = drawing->area.x + ((time - axis.low) / (axis.high - axis.low) - zoom.x.start) /
                               zoom.x.size * drawing->area.width;
    *y = drawing->area.y + ((rank + 0.5) / timeline->state->history->n_procs - zoom.y.start) /
                               zoom.y.size * drawing->area.height;
}
