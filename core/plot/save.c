/* Writes a drawing as PNG, SVG or PDF. */
#include "base/error.h"
#include "base/io/draft.h"
#include "plot/draw.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { WIDTH = 760, HEIGHT = 440, PNG_SCALE = 2 };

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int length) {
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(const char *path, GByteArray *bytes, int width, int height) {
    const char *ending = strrchr(path, '.') ? strrchr(path, '.') : "";
    if (g_ascii_strcasecmp(ending, ".svg") == 0)
        return cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
    if (g_ascii_strcasecmp(ending, ".pdf") == 0)
        return cairo_pdf_surface_create_for_stream(append_bytes, bytes, width, height);
    if (g_ascii_strcasecmp(ending, ".png") != 0)
        return NULL;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * PNG_SCALE, height * PNG_SCALE);
    cairo_surface_set_device_scale(image, PNG_SCALE, PNG_SCALE);
    return image;
}

gboolean clew_drawing_save(ClewDrawFunc draw, gconstpointer subject, int width, int height,
                           const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_access(folder, W_OK) != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface = create_surface(path, bytes, width, height);
    if (!surface)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "the name of a plot's file ends in .png, .svg or .pdf");
    cairo_t *cr = cairo_create(surface);
    draw(subject, &(ClewDrawing){cr, &clew_light_theme, width, height, CLEW_ZOOMED_OUT});
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    if (status)
        return clew_fail(error, CLEW_ERROR_INPUT, "cannot draw %s: %s", path,
                         cairo_status_to_string(status));
    return clew_file_write(path, bytes->data, bytes->len, error);
}

typedef struct {
    const ClewFigure *figure;
    ClewPlotOverlay overlay;
} Subject;

static void draw_figure(gconstpointer data, ClewDrawing *drawing) {
    const Subject *subject = data;
    clew_figure_draw_with(subject->figure, &subject->overlay, drawing);
}

gboolean clew_figure_save_with(const ClewFigure *figure, const GArray *alarms, const char *path,
                               GError **error) {
    Subject subject = {figure, {CLEW_NONE, alarms}};
    return clew_drawing_save(draw_figure, &subject, WIDTH, HEIGHT, path, error);
}

gboolean clew_figure_save(const ClewFigure *figure, const char *path, GError **error) {
    return clew_figure_save_with(figure, NULL, path, error);
}
