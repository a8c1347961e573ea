/* Writes a drawing as PNG, SVG or PDF. */
#include "base/error.h"
#include "base/io/draft.h"
#include "plot/draw.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { PNG_SCALE = 2 };

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int length) {
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(const ClewImage *image, GByteArray *bytes) {
    int width = image->width;
    int height = image->height;
    if (image->format == CLEW_IMAGE_SVG)
        return cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
    if (image->format == CLEW_IMAGE_PDF)
        return cairo_pdf_surface_create_for_stream(append_bytes, bytes, width, height);
    cairo_surface_t *raster =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * PNG_SCALE, height * PNG_SCALE);
    cairo_surface_set_device_scale(raster, PNG_SCALE, PNG_SCALE);
    return raster;
}

GByteArray *clew_image_encode(const ClewImage *image, GError **error) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface = create_surface(image, bytes);
    cairo_t *cr = cairo_create(surface);
    image->draw(image->subject,
                &(ClewDrawing){cr, image->theme, image->width, image->height, image->zoom});
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && image->format == CLEW_IMAGE_PNG)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    if (!status)
        return g_steal_pointer(&bytes);
    clew_fail(error, CLEW_ERROR_INPUT, "cannot draw: %s", cairo_status_to_string(status));
    return NULL;
}

gboolean clew_drawing_save(ClewDrawFunc draw, gconstpointer subject, int width, int height,
                           const char *path, GError **error) {
    static const char *const endings[] = {
        [CLEW_IMAGE_PNG] = ".png", [CLEW_IMAGE_SVG] = ".svg", [CLEW_IMAGE_PDF] = ".pdf"};
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_access(folder, W_OK) != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    const char *ending = strrchr(path, '.') ? strrchr(path, '.') : "";
    ClewImage image = {draw, subject, width, height, CLEW_ZOOMED_OUT, &clew_light_theme};
    while (g_ascii_strcasecmp(ending, endings[image.format]) != 0)
        if (++image.format == G_N_ELEMENTS(endings))
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "the name of a plot's file ends in .png, .svg or .pdf");
    g_autoptr(GByteArray) bytes = clew_image_encode(&image, error);
    return bytes && clew_file_write(path, bytes->data, bytes->len, error);
}

static void draw_figure(gconstpointer figure, ClewDrawing *drawing) {
    clew_figure_draw(figure, CLEW_NONE, drawing);
}

gboolean clew_figure_save(const ClewFigure *figure, const char *path, GError **error) {
    return clew_drawing_save(draw_figure, figure, CLEW_FIGURE_WIDTH, CLEW_FIGURE_HEIGHT, path,
                             error);
}
