#include "report/page.h"
#include "timeline/framing.h"

#include <string.h>

enum {
    LARGEST_SVG = 300000,
    TIMELINE_WIDTH = 940,
    TIMELINE_FRAME = 110,
    LANE_HEIGHT = 26,
    MOST_TALL_LANES = 12,
};

/* Cairo gives every picture the same ids, and writes no text but as outlines. */
static void append_svg(GString *out, const GByteArray *bytes, const ClewImage *image,
                       const char *prefix) {
    static const char *const leads[] = {" id=\"", "href=\"#", "url(#"};
    g_autoptr(GString) svg = g_string_new_len((const char *)bytes->data, bytes->len);
    for (gsize i = 0; i < G_N_ELEMENTS(leads); i++) {
        g_autofree char *unique = g_strconcat(leads[i], prefix, NULL);
        g_auto(GStrv) pieces = g_strsplit(svg->str, leads[i], -1);
        g_autofree char *joined = g_strjoinv(unique, pieces);
        g_string_assign(svg, joined);
    }
    g_string_append_printf(out, "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\"%s",
                           image->width, image->height, image->width, image->height,
                           strchr(strstr(svg->str, "<svg"), '>'));
}

static void append_png(GString *out, const GByteArray *bytes, const ClewImage *image) {
    g_autofree char *encoded = g_base64_encode(bytes->data, bytes->len);
    g_string_append_printf(
        out, "<img alt=\"\" width=\"%d\" height=\"%d\" src=\"data:image/png;base64,%s\">",
        image->width, image->height, encoded);
}

static GString *render(ClewImage image, guint number) {
    GString *out = g_string_new(NULL);
    for (int is_dark = 0; is_dark < 2; is_dark++) {
        g_autofree char *prefix = g_strdup_printf("p%u-", 2 * number + (guint)is_dark);
        image.theme = is_dark ? &clew_dark_theme : &clew_light_theme;
        g_autoptr(GByteArray) bytes = clew_image_encode(&image, NULL);
        g_string_append_printf(out, "<div class=\"%s\" aria-hidden=\"true\">",
                               is_dark ? "dark" : "light");
        if (bytes && image.format == CLEW_IMAGE_SVG)
            append_svg(out, bytes, &image, prefix);
        else if (bytes)
            append_png(out, bytes, &image);
        g_string_append(out, "</div>\n");
    }
    return out;
}

void clew_page_add_picture(ClewPage *page, ClewImage image, const char *caption) {
    image.format = CLEW_IMAGE_SVG;
    g_autoptr(GString) html = page->picture_bytes ? render(image, page->n_pictures++) : NULL;
    if (html && html->len > 2 * (gsize)LARGEST_SVG) {
        g_string_free(html, TRUE);
        image.format = CLEW_IMAGE_PNG;
        html = render(image, 0);
    }
    gboolean fits = html && html->len <= page->picture_bytes;
    page->picture_bytes = fits ? page->picture_bytes - html->len : 0;
    page->limit += fits ? html->len : 0;
    g_string_append_printf(page->html, "<figure>%s<figcaption>", fits ? html->str : "");
    clew_page_add_briefly(page, NULL, caption);
    g_string_append_printf(page->html, "%s</figcaption></figure>\n",
                           fits ? "" : ": left out, to keep this file small");
}

static void draw_timeline(gconstpointer timeline, ClewDrawing *drawing) {
    clew_timeline_draw(timeline, drawing);
}

void clew_page_add_timeline(ClewPage *page, const GArray *rows, const char *caption) {
    const ClewHistory *history = page->history;
    ClewClock clock = clew_clock_make(history, clew_history_has_times(history));
    ClewTimeline wanted = clew_timeline_plain(page->wish->state, &clock);
    wanted.pointed_out = (GArray *)rows;
    ClewTimeline *timeline = clew_timeline_new(&wanted);
    clew_timeline_prepare(timeline, page->timeline);
    g_clear_pointer(&page->timeline, clew_timeline_unref);
    page->timeline = timeline;
    ClewTimeRange range = rows ? clew_timeline_range_of_rows(timeline, rows) : (ClewTimeRange){0};
    ClewZoom zoom = rows ? clew_timeline_frame(timeline, &range) : clew_timeline_first_zoom(&clock);
    int n_lanes = (int)CLAMP(zoom.y.size * history->n_procs, 2, MOST_TALL_LANES);
    clew_page_add_picture(page,
                          (ClewImage){draw_timeline, timeline, TIMELINE_WIDTH,
                                      TIMELINE_FRAME + LANE_HEIGHT * n_lanes, zoom},
                          caption);
}
