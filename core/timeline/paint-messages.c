/* Arrows for messages, remote accesses and handovers, and no more of them than leave the bars to be
 * seen. */
#include "base/containers/hash.h"
#include "base/units.h"
#include "history/one-sided/direction.h"
#include "timeline/scene.h"

enum { PIXELS_AN_ARROW = 2200, MOST_STRIDE = 32, MOST_EVENTS = 20000, LEAST_PITCH = 4, HEAD = 6 };

enum { COLUMN = 8 /* pixels */, MOST_HEIGHTS_A_COLUMN = 2 };

typedef struct {
    double x;
    double y;
} Point;

static Point point_of(const ClewScene *scene, ClewEvent row) {
    return (Point){clew_painter_x(&scene->painter, clew_clock_moment(&scene->bars->clock, row)),
                   clew_scene_y(scene, clew_history_pid(scene->history, row))};
}

typedef struct {
    Point tail;
    Point tip;
} Arrow;

/* A remote access is both ends of its edge. Its target has no event, so the arrow leans a little
 * from where the call began. */
static Arrow arrow_of(const ClewScene *scene, ClewEdge edge) {
    const ClewHistory *history = scene->history;
    Arrow arrow = {point_of(scene, edge.from), point_of(scene, edge.to)};
    if (clew_history_type(history, edge.from) == CLEW_ONE_SIDED)
        arrow.tail.x = clew_painter_x(
            &scene->painter, clew_row_time(history, edge.from, scene->bars->clock.in_seconds));
    guint32 target = edge.from == edge.to ? clew_history_target(history, edge.to) : CLEW_NONE;
    if (target == CLEW_NONE)
        return arrow;
    (clew_history_direction(history, edge.to) == CLEW_INWARD ? &arrow.tail : &arrow.tip)->y =
        clew_scene_y(scene, target);
    if (arrow.tip.y != arrow.tail.y)
        arrow.tip.x = fmax(arrow.tip.x, arrow.tail.x + HEAD);
    else
        arrow.tip.x = arrow.tail.x;
    return arrow;
}

/* Moves `end` along the line towards `other`, until cairo can draw it. */
static Point within_reach(Point end, Point other) {
    double excess = fmax(fmax((fabs(end.x) - CLEW_FARTHEST) / fabs(end.x - other.x),
                              (fabs(end.y) - CLEW_FARTHEST) / fabs(end.y - other.y)),
                         0);
    excess = fmin(excess, 1);
    return (Point){end.x + (other.x - end.x) * excess, end.y + (other.y - end.y) * excess};
}

/* Clocks of two hosts may disagree, but no arrow runs backwards for that. */
void clew_scene_paint_arrow(const ClewScene *scene, ClewEvent from, ClewEvent to, double head) {
    cairo_t *cr = scene->painter.cr;
    Arrow arrow = arrow_of(scene, (ClewEdge){from, to});
    Point tail = arrow.tail;
    Point tip = arrow.tip;
    if (!isfinite(tail.x) || !isfinite(tip.x))
        return;
    tip.x = fmax(tip.x, tail.x);
    tail = within_reach(tail, tip);
    tip = within_reach(tip, tail);
    double length = hypot(tip.x - tail.x, tip.y - tail.y);
    if (!(length > 0) || fabs(tip.x) + fabs(tip.y) > 3 * CLEW_FARTHEST)
        return;
    cairo_save(cr);
    cairo_translate(cr, tip.x, tip.y);
    cairo_rotate(cr, atan2(tip.y - tail.y, tip.x - tail.x));
    if (from != to && clew_history_type(scene->history, to) == CLEW_ONE_SIDED)
        cairo_set_dash(cr, (const double[]){4, 3}, 2, 0); /* a handover moves no data */
    cairo_move_to(cr, -length, 0);
    cairo_line_to(cr, -fmin(head, length), 0);
    cairo_stroke(cr);
    cairo_move_to(cr, 0, 0);
    cairo_line_to(cr, -head, head * 0.4);
    cairo_line_to(cr, -head, -head * 0.4);
    cairo_fill(cr);
    cairo_restore(cr);
}

/* The message or multicast that ends at a Read or leaves from a Write, or the access or handover
 * that ends at an O. `from` is CLEW_NONE if there is none. */
static ClewEdge message_of(const ClewHistory *history, ClewEvent event) {
    if (clew_history_type(history, event) == CLEW_ONE_SIDED)
        return (ClewEdge){clew_history_target(history, event) != CLEW_NONE
                              ? event
                              : clew_history_last_handover(history, event),
                          event};
    const ClewInstance *instance = clew_history_instance(history, event);
    ClewEvent other = clew_history_other_end(history, event);
    if (clew_history_type(history, event) == CLEW_READ)
        return (ClewEdge){instance ? instance->root : other, event};
    return (ClewEdge){other == CLEW_NONE ? CLEW_NONE : event, other};
}

/* Those of a rank whose bars are in view, as first..end-1. */
static ClewEdge events_in_view(const ClewScene *scene, guint32 rank) {
    const ClewBars *bars = scene->bars;
    ClewEdge ids = {CLEW_NONE, 0};
    for (guint32 track = bars->first_track[rank]; track < bars->first_track[rank + 1]; track++) {
        ClewTrack part = clew_bars_within(bars, track, scene->view);
        for (guint32 i = 0; i < 2 && part.first < part.end; i++) {
            guint32 id = clew_bar_id(bars, i ? part.end - 1 : part.first);
            ids = (ClewEdge){MIN(ids.from, id), MAX(ids.to, id + 1)};
        }
    }
    if (ids.from < ids.to && clew_clock_shows_calls(&bars->clock))
        ids = (ClewEdge){clew_first_event_from_call(scene->history, rank, ids.from),
                         clew_first_event_from_call(scene->history, rank, ids.to)};
    ids.to = MIN(ids.to, scene->history->first[rank + 1]);
    return (ClewEdge){MIN(ids.from, ids.to), ids.to};
}

/* The events at which they end, or NULL if there are too many events to look at. */
static GArray *list_messages(const ClewScene *scene) {
    g_autoptr(GArray) reads = clew_ids_new();
    guint64 n_events = 0;
    for (guint32 rank = scene->first_rank; rank < scene->end_rank; rank++) {
        ClewEdge events = events_in_view(scene, rank);
        n_events += events.to - events.from;
        if (n_events > MOST_EVENTS)
            return NULL;
        for (ClewEvent event = events.from; event < events.to; event++) {
            if (message_of(scene->history, event).from != CLEW_NONE)
                clew_ids_add(reads, message_of(scene->history, event).to);
            if (scene->history->flags[event] & CLEW_FLAG_LAUNCHES &&
                clew_history_handed_to(scene->history, event) != CLEW_NONE)
                clew_ids_add(reads, clew_history_handed_to(scene->history, event));
        }
    }
    clew_ids_sort_unique(reads);
    return g_steal_pointer(&reads);
}

/* How strong an arrow is, like the bars at its ends. */
static double strength_of(const ClewScene *scene, ClewEdge message) {
    const ClewTimelineIndexes *indexes = &scene->timeline->indexes;
    const ClewIdSet *set = indexes->found ? indexes->found : indexes->selected;
    const guint32 ends[] = {clew_bar_of_row(scene->bars, message.from),
                            clew_bar_of_row(scene->bars, message.to)};
    for (gsize i = 0; set && i < G_N_ELEMENTS(ends); i++)
        if (ends[i] != CLEW_NONE && clew_id_set_has(set, ends[i]))
            return 1;
    return set || indexes->colouring->wrong_rows ? 0.3 : 1;
}

/* Messages come in bursts, so each narrow column takes only some lengths of arrow. */
static gboolean claim_room(const ClewScene *scene, ClewEdge message, double *lengths) {
    const cairo_rectangle_t *area = &scene->painter.area;
    Arrow arrow = arrow_of(scene, message);
    Point tail = arrow.tail;
    Point tip = arrow.tip;
    if (!isfinite(tail.x) || !isfinite(tip.x))
        return FALSE;
    double middle = (tail.x + fmax(tip.x, tail.x)) / 2 - area->x;
    double *used = &lengths[(guint)(CLAMP(middle, 0, area->width) / COLUMN)];
    if (*used > MOST_HEIGHTS_A_COLUMN * area->height)
        return FALSE;
    *used +=
        fmin(fabs(tip.y - tail.y) + 2 * HEAD, area->height) * COLUMN / fmax(tip.x - tail.x, COLUMN);
    return TRUE;
}

/* A hash picks them, so that an arrow stays while the view pans or zooms in. */
static char *paint_some(const ClewScene *scene) {
    const cairo_rectangle_t *area = &scene->painter.area;
    g_autoptr(GArray) reads = scene->pitch >= LEAST_PITCH ? list_messages(scene) : NULL;
    double most = fmax(area->width * area->height / PIXELS_AN_ARROW, MOST_STRIDE);
    if (!reads || reads->len > MOST_STRIDE * most)
        return g_strdup("zoom in for messages");
    guint stride = 1;
    while (reads->len > stride * most)
        stride *= 2;
    g_autofree double *lengths = g_new0(double, (gsize)(area->width / COLUMN) + 1);
    guint n_drawn = 0;
    gboolean are_messages = TRUE;
    cairo_set_line_width(scene->painter.cr, 1);
    for (guint i = 0; i < reads->len; i++) {
        ClewEdge message = message_of(scene->history, clew_ids_get(reads, i));
        are_messages &= clew_history_type(scene->history, message.to) != CLEW_ONE_SIDED;
        if (clew_hash_mix(0, message.to) % stride != 0 || !claim_room(scene, message, lengths))
            continue;
        clew_painter_use_ink(&scene->painter,
                             (stride > 1 ? 0.4 : 0.6) * strength_of(scene, message));
        clew_scene_paint_arrow(scene, message.from, message.to, stride > 1 ? HEAD - 1 : HEAD);
        n_drawn++;
    }
    g_autofree char *all = clew_quantity_text(reads->len, CLEW_UNIT_NONE);
    return n_drawn < reads->len
               ? g_strdup_printf("%u of %s %s", n_drawn, all, are_messages ? "messages" : "arrows")
               : NULL;
}

static int compare_times(gconstpointer a, gconstpointer b, gpointer history) {
    const guint32 *logical = ((const ClewHistory *)history)->logical;
    return CLEW_COMPARE(logical[*(const ClewEvent *)a], logical[*(const ClewEvent *)b]);
}

/* Wrong data spreads from few messages to many, so the earliest in view show the most. */
static void paint_wrong_data(const ClewScene *scene) {
    enum { MOST_ARROWS = 128 };
    const ClewIdSet *rows = scene->timeline->indexes.colouring->wrong_rows;
    g_autoptr(GArray) reads = rows ? list_messages(scene) : NULL;
    if (!reads)
        return;
    g_autoptr(GArray) wrong = clew_ids_new();
    for (guint i = 0; i < reads->len; i++)
        if (clew_id_set_has(rows, clew_ids_get(reads, i)))
            clew_ids_add(wrong, clew_ids_get(reads, i));
    g_array_sort_with_data(wrong, compare_times, (gpointer)scene->history);
    clew_painter_use(&scene->painter, CLEW_WRONG_DATA_COLOUR, 1);
    cairo_set_line_width(scene->painter.cr, 1.5);
    for (guint i = 0; i < MIN(wrong->len, MOST_ARROWS); i++) {
        ClewEdge message = message_of(scene->history, clew_ids_get(wrong, i));
        clew_scene_paint_arrow(scene, message.from, message.to, HEAD);
    }
}

/* Those of the selected call are always drawn. */
static void paint_selected(const ClewScene *scene) {
    const ClewHistory *history = scene->history;
    const ClewTimeline *timeline = scene->timeline;
    ClewEvent first = timeline->event;
    if (first >= history->n_events)
        return;
    ClewEvent end = first + 1;
    if (clew_clock_shows_calls(&timeline->clock) &&
        clew_history_timing_call(history, first) == timeline->call) {
        guint32 rank = clew_history_pid(history, first);
        first = MIN(first, clew_first_event_from_call(history, rank, timeline->call));
        end = MAX(end, clew_first_event_from_call(history, rank, timeline->call + 1));
    }
    clew_painter_use(&scene->painter, scene->theme->accent, 1);
    cairo_set_line_width(scene->painter.cr, 2);
    for (ClewEvent event = first; event < MIN(end, first + 4 * MOST_STRIDE); event++) {
        ClewEdge message = message_of(history, event);
        if (message.from != CLEW_NONE)
            clew_scene_paint_arrow(scene, message.from, message.to, 1.5 * HEAD);
        if (clew_history_handed_to(history, event) != CLEW_NONE)
            clew_scene_paint_arrow(scene, event, clew_history_handed_to(history, event),
                                   1.5 * HEAD);
    }
}

char *clew_scene_paint_messages(const ClewScene *scene) {
    char *note = paint_some(scene);
    paint_wrong_data(scene);
    paint_selected(scene);
    return note;
}
