/* Drawing the plots of a session. */
#include "api/objects.h"
#include "plot/draw.h"

struct LibclewPlot {
    ClewFigure *figure;
};

size_t libclew_count_plots(LibclewSession *session) {
    g_autoptr(ClewState) state = clew_session_dup_state(session->session);
    return state->plots->len;
}

LibclewPlot *libclew_plot_new(LibclewSession *session, size_t index) {
    g_autoptr(ClewState) state = clew_session_dup_state(session->session);
    if (index >= state->plots->len)
        return NULL;
    const ClewShownPlot *shown = &g_array_index(state->plots, ClewShownPlot, index);
    LibclewPlot *plot = g_new(LibclewPlot, 1);
    plot->figure = clew_figure_new(shown->plot, shown->style);
    return plot;
}

void libclew_plot_free(LibclewPlot *plot) {
    if (!plot)
        return;
    clew_figure_unref(plot->figure);
    g_free(plot);
}

const char *libclew_plot_title(const LibclewPlot *plot) {
    return plot->figure->plot->title;
}

void libclew_plot_draw(const LibclewPlot *plot, cairo_t *cr, double width, double height,
                       bool dark) {
    const ClewTheme *theme = dark ? &clew_dark_theme : &clew_light_theme;
    cairo_save(cr);
    cairo_new_path(cr);
    cairo_rectangle(cr, 0, 0, width, height);
    cairo_clip(cr);
    clew_figure_draw(plot->figure, CLEW_NONE,
                     &(ClewDrawing){cr, theme, width, height, CLEW_ZOOMED_OUT});
    cairo_restore(cr);
}

bool libclew_plot_save(const LibclewPlot *plot, const char *path, char **error) {
    g_autoptr(GError) failure = NULL;
    clew_figure_save(plot->figure, path, &failure);
    return clew_hand_over(failure, error);
}
