#include "view/figure-export.h"

#include "export/redaction/redactor.h"
#include "plot/draw.h"

static ClewValue redact(ClewRedactor *redactor, ClewValue value, ClewArena *arena) {
    if (!clew_value_has_items(value))
        return clew_redact_value(redactor, value);
    ClewValue *items = clew_arena_new(arena, ClewValue, value.count);
    for (guint32 i = 0; i < value.count; i++)
        items[i] = redact(redactor, value.items[i], arena);
    value.items = items;
    return value;
}

/* Values are changed, not labels, since a label that is cut short would hide a host from the
 * redactor. The copies share all else with the figure, and live only while it is drawn. */
gboolean clew_figure_export(const ClewFigure *figure, const GArray *alarms, ClewPrivacy privacy,
                            const char *path, GError **error) {
    if (privacy & CLEW_WITH_COMMAND)
        return clew_figure_save_with(figure, alarms, path, error);
    ClewFigure shown = *figure;
    ClewPlot plot = *figure->plot;
    ClewClasses classes = *plot.classes;
    g_autoptr(ClewRedactor) redactor = clew_redactor_new(plot.nodes.tree->history);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autofree char *title = clew_redact_paths(plot.title);
    g_auto(ClewArena) arena = {0};
    for (guint32 i = 0; !classes.numeric && i < classes.values->len; i++) {
        ClewValue *value = clew_arena_new(&arena, ClewValue, 1);
        *value = redact(redactor, clew_classes_value(&classes, i), &arena);
        g_ptr_array_add(values, value);
    }
    classes.values = classes.numeric ? classes.values : values;
    plot.classes = &classes;
    plot.title = title;
    shown.plot = &plot;
    return clew_figure_save_with(&shown, alarms, path, error);
}
