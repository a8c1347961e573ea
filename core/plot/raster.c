#include "plot/raster.h"

ClewRaster clew_raster_begin(const ClewPainter *painter) {
    const cairo_rectangle_t *area = &painter->area;
    ClewRaster raster = {
        .extent = {(int)area->x, (int)area->y, (int)area->width + 2, (int)area->height + 2}};
    raster.surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, raster.extent.width, raster.extent.height);
    raster.pixels = (guint32 *)cairo_image_surface_get_data(raster.surface);
    raster.stride = (gsize)cairo_image_surface_get_stride(raster.surface) / sizeof *raster.pixels;
    return raster;
}

static guint32 channel(double share) {
    return (guint32)(share * 255 + 0.5);
}

static gsize pixel_within(double place, int length) {
    return (gsize)CLAMP(place, 0, length);
}

void clew_raster_fill(const ClewRaster *raster, cairo_rectangle_t box, ClewColour colour,
                      double alpha) {
    const cairo_rectangle_int_t *extent = &raster->extent;
    guint32 pixel = channel(alpha) << 24 | channel(colour.red * alpha) << 16 |
                    channel(colour.green * alpha) << 8 | channel(colour.blue * alpha);
    gsize left = pixel_within(box.x - extent->x, extent->width);
    gsize right = pixel_within(box.x + box.width - extent->x, extent->width);
    gsize bottom = pixel_within(box.y + box.height - extent->y, extent->height);
    for (gsize y = pixel_within(box.y - extent->y, extent->height); raster->pixels && y < bottom;
         y++)
        for (gsize x = left; x < right; x++)
            raster->pixels[y * raster->stride + x] = pixel;
}

void clew_raster_end(ClewRaster *raster, const ClewPainter *painter) {
    cairo_surface_mark_dirty(raster->surface);
    cairo_save(painter->cr);
    cairo_set_source_surface(painter->cr, raster->surface, raster->extent.x, raster->extent.y);
    cairo_pattern_set_filter(cairo_get_source(painter->cr), CAIRO_FILTER_NEAREST);
    cairo_paint(painter->cr);
    cairo_restore(painter->cr);
    g_clear_pointer(&raster->surface, cairo_surface_destroy);
}
