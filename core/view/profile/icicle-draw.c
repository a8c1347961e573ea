#include "plot/painter.h"
#include "view/profile/icicle.h"

/* The first five are pixels. Zooming in leads to what lies past the last two. */
enum {
    MARGIN = 8,
    PADDING = 5,
    LOWEST_ROW = 19,
    HIGHEST_ROW = 26,
    WAIT_STRIP = 3,
    FEWEST_LETTERS = 4,
    MOST_CALLERS = 3,
    MOST_LEVELS = 48,
};

#define THINNEST_FRAME 0.5

static const ClewColour call_colour = {0.21, 0.52, 0.89};
static const ClewColour wait_colour = {0.90, 0.45, 0.10};
static const ClewColour found_colour = {0.96, 0.83, 0.18};

typedef struct {
    const ClewIcicle *icicle;
    ClewIcicleLook look;
    ClewPainter *painter;
    double row;
} Graph;

/* A trace without times has only its counts to show. */
static double weigh(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame) {
    ClewCost cost = clew_icicle_frame(icicle, frame)->total.cost;
    gboolean is_counted = look.kind == CLEW_COST_TIME && !icicle->costs->profile->has_times;
    return is_counted ? (double)cost.count : clew_cost_of(cost, look.kind);
}

static char *weight_text(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame) {
    double weight = weigh(icicle, look, frame);
    return look.kind == CLEW_COST_TIME && !icicle->costs->profile->has_times
               ? clew_quantity_text(weight, CLEW_UNIT_NONE)
               : clew_nanoseconds_text(weight);
}

static guint count_levels(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame,
                          guint most) {
    const GArray *callees = clew_icicle_frame(icicle, frame)->callees;
    guint below = 0;
    for (guint i = 0; i < callees->len && most > 1; i++) {
        guint32 callee = clew_ids_get(callees, i);
        gboolean shows = weigh(icicle, look, callee) * 2000 > weigh(icicle, look, look.zoomed);
        guint levels = shows ? count_levels(icicle, look, callee, most - 1) : 0;
        below = MAX(below, levels);
    }
    return below + 1;
}

static guint count_rows(const ClewIcicle *icicle, ClewIcicleLook look) {
    return MIN(clew_icicle_frame(icicle, look.zoomed)->depth, MOST_CALLERS) +
           count_levels(icicle, look, look.zoomed, MOST_LEVELS);
}

int clew_icicle_least_height(const ClewIcicle *icicle, ClewIcicleLook look) {
    return 2 * MARGIN + LOWEST_ROW * (int)count_rows(icicle, look);
}

static const char *name_of(const ClewIcicleFrame *frame) {
    return frame->name ? clew_quark_text(frame->name) : "unknown";
}

static char *place_of(const ClewIcicleFrame *frame) {
    return frame->place ? g_strconcat(frame->is_call ? " at " : " from ",
                                      clew_quark_text(frame->place), NULL)
                        : g_strdup("");
}

/* Only a name is shortened; the rest goes if it does not fit. */
static void write_label(const Graph *graph, guint32 index, cairo_rectangle_t box) {
    const ClewPainter *painter = graph->painter;
    const ClewIcicleFrame *frame = clew_icicle_frame(graph->icicle, index);
    double room = box.width - 2 * PADDING;
    double middle = box.y + (box.height - 1) / 2;
    if (room < FEWEST_LETTERS * 8)
        return;
    double used = clew_painter_text_width(painter, name_of(frame));
    clew_painter_use_ink(painter, 1);
    pango_layout_set_width(painter->layout, (int)room * PANGO_SCALE);
    clew_painter_text(painter, name_of(frame), box.x + PADDING, middle, 0, 0.5);
    pango_layout_set_width(painter->layout, -1);
    g_autofree char *place = place_of(frame);
    g_autofree char *weight = weight_text(graph->icicle, graph->look, index);
    double place_width = clew_painter_text_width(painter, place);
    clew_painter_use_ink(painter, 0.7);
    if (used + place_width <= room) {
        clew_painter_text(painter, place, box.x + PADDING + used, middle, 0, 0.5);
        used += place_width;
    }
    if (used + 2 * PADDING + clew_painter_text_width(painter, weight) <= room)
        clew_painter_text(painter, weight, box.x + box.width - PADDING, middle, 1, 0.5);
}

static void paint_frame(const Graph *graph, guint32 index, cairo_rectangle_t box, double strength) {
    const ClewPainter *painter = graph->painter;
    const ClewIcicleFrame *frame = clew_icicle_frame(graph->icicle, index);
    ClewCost cost = frame->total.cost;
    gboolean is_wait = graph->look.kind == CLEW_COST_WAIT;
    clew_painter_add_target(painter, box, index);
    box.width -= box.width > 2;
    box.height--;
    if (frame->is_call && frame->total.is_found)
        clew_painter_use(painter, found_colour, 0.55);
    else if (frame->is_call)
        clew_painter_use(painter, is_wait ? wait_colour : call_colour, 0.38);
    else if (frame->total.is_found)
        clew_painter_use(painter, found_colour, 0.22 * strength);
    else
        clew_painter_use_ink(painter, 0.11 * strength);
    clew_painter_fill(painter, box);
    clew_painter_use(painter, wait_colour, 0.9);
    if (!is_wait && frame->is_call && cost.time > 0)
        clew_painter_fill(painter, (cairo_rectangle_t){box.x, box.y + box.height - WAIT_STRIP,
                                                       box.width * MIN(cost.wait / cost.time, 1),
                                                       WAIT_STRIP});
    write_label(graph, index, box);
    if (index != graph->look.selected)
        return;
    clew_painter_use(painter, painter->drawing->theme->accent, 1);
    cairo_set_line_width(painter->cr, 2);
    cairo_rectangle(painter->cr, box.x + 1, box.y + 1, MAX(box.width - 2, 0), box.height - 2);
    cairo_stroke(painter->cr);
}

static void paint_below(const Graph *graph, guint32 index, double x, double width, double y,
                        guint n_levels) {
    const GArray *callees = clew_icicle_frame(graph->icicle, index)->callees;
    double whole = weigh(graph->icicle, graph->look, index);
    double left = width > 2 ? round(x) : x;
    paint_frame(
        graph, index,
        (cairo_rectangle_t){left, y, width > 2 ? round(x + width) - left : width, graph->row}, 1);
    for (guint i = 0; i < callees->len && n_levels > 1 && whole > 0; i++) {
        double part = width * weigh(graph->icicle, graph->look, clew_ids_get(callees, i)) / whole;
        if (part >= THINNEST_FRAME)
            paint_below(graph, clew_ids_get(callees, i), x, part, y + graph->row, n_levels - 1);
        x += part;
    }
}

void clew_icicle_draw(const ClewIcicle *icicle, ClewIcicleLook look, ClewDrawing *drawing) {
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    double row = floor((drawing->height - 2 * MARGIN) / count_rows(icicle, look));
    Graph graph = {icicle, look, &painter, CLAMP(row, LOWEST_ROW, HIGHEST_ROW)};
    double width = drawing->width - 2 * MARGIN;
    guint n_callers = MIN(clew_icicle_frame(icicle, look.zoomed)->depth, MOST_CALLERS);
    pango_layout_set_ellipsize(painter.layout, PANGO_ELLIPSIZE_END);
    guint32 caller = look.zoomed;
    for (guint i = n_callers; i-- > 0;) {
        caller = i == 0 ? 0 : clew_icicle_frame(icicle, caller)->caller;
        paint_frame(&graph, caller,
                    (cairo_rectangle_t){MARGIN, MARGIN + i * graph.row, width, graph.row}, 0.4);
    }
    paint_below(&graph, look.zoomed, MARGIN, width, MARGIN + n_callers * graph.row, MOST_LEVELS);
}

static void append_cost(GString *out, const ClewIcicle *icicle, const ClewTotal *total,
                        ClewCostKind kind) {
    double whole = clew_cost_of(clew_icicle_frame(icicle, 0)->total.cost, kind);
    double part = clew_cost_of(total->cost, kind);
    if (part <= 0)
        return;
    g_autofree char *amount = clew_nanoseconds_text(part);
    g_autofree char *share = clew_quantity_text(part / whole, CLEW_UNIT_SHARE);
    g_string_append_printf(out, "\n%s %s, %s of all", amount,
                           kind == CLEW_COST_WAIT ? "of waiting" : "in MPI", share);
    if (total->spreads[kind].n_ranks > 1)
        g_string_append_printf(out, "; most on rank %u", total->spreads[kind].most_rank);
}

char *clew_icicle_describe(const ClewIcicle *icicle, ClewIcicleLook look, guint32 frame) {
    const ClewIcicleFrame *own = clew_icicle_frame(icicle, frame);
    g_autofree char *place = place_of(own);
    g_autofree char *count = clew_quantity_text((double)own->total.cost.count, CLEW_UNIT_NONE);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s%s\n%s MPI call%s", name_of(own), place, count,
                    own->total.cost.count == 1 ? "" : "s");
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS; kind++)
        append_cost(out, icicle, &own->total, kind);
    if (own->depth < clew_icicle_frame(icicle, look.zoomed)->depth)
        g_string_append(out, "\nClick to zoom out to here");
    else if (frame != look.zoomed)
        g_string_append(out, frame == look.selected ? "\nClick again to zoom in"
                                                    : "\nDouble-click to zoom in");
    return g_string_free(out, FALSE);
}
