#include "view/figure-export.h"

#include "export/redaction/redactor.h"
#include "plot/draw.h"

/* Values are changed, not labels, since a label that is cut short would hide a host from the
 * redactor. The copies share all else with the figure, and live only while it is drawn. */
void clew_shared_figure_draw(gconstpointer data, ClewDrawing *drawing) {
    const ClewSharedFigure *shared = data;
    ClewPlotOverlay overlay = {CLEW_NONE, shared->alarms};
    if (shared->privacy & CLEW_WITH_COMMAND) {
        clew_figure_draw_with(shared->figure, &overlay, drawing);
        return;
    }
    ClewFigure shown = *shared->figure;
    ClewPlot plot = *shown.plot;
    ClewClasses classes = *plot.classes;
    g_autoptr(ClewRedactor) redactor = clew_redactor_new(plot.nodes.tree->history);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autofree char *title = clew_redact_paths(plot.title);
    g_auto(ClewArena) arena = {0};
    for (guint32 i = 0; !classes.numeric && i < classes.values->len; i++) {
        ClewValue *value = clew_arena_new(&arena, ClewValue, 1);
        *value = clew_redact_items(redactor, clew_classes_value(&classes, i), &arena);
        g_ptr_array_add(values, value);
    }
    classes.values = classes.numeric ? classes.values : values;
    plot.classes = &classes;
    plot.title = title;
    shown.plot = &plot;
    clew_figure_draw_with(&shown, &overlay, drawing);
}

gboolean clew_figure_export(const ClewFigure *figure, const GArray *alarms, ClewPrivacy privacy,
                            const char *path, GError **error) {
    return clew_drawing_save(clew_shared_figure_draw, &(ClewSharedFigure){figure, alarms, privacy},
                             CLEW_FIGURE_WIDTH, CLEW_FIGURE_HEIGHT, path, error);
}
