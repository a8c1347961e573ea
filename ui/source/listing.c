#include "source/listing.h"

#include "widgets/code.h"
#include "widgets/toolkit.h"

#include <math.h>
#include <string.h>

/* So much goes into the buffer in one turn of the main loop. */
enum { PIECE_BYTES = 256 << 10, AFTER_LINE_NUMBERS = 0 };

struct _ClewListing {
    GtkWidget parent;
    GtkTextView *source;
    GtkAdjustment *across;
    GtkAdjustment *down;
    ClewCostGutter *gutter;
    GtkSourceSearchSettings *words;
    GtkSourceSearchContext *finds;
    GBytes *text;
    gsize n_loaded;
    guint loader;
    guint line;
    gboolean centres; /* on that line, until the user takes over */
    guint centrer;
};

G_DEFINE_FINAL_TYPE(ClewListing, clew_listing, GTK_TYPE_WIDGET)

ClewCostGutter *clew_listing_get_gutter(ClewListing *self) {
    return self->gutter;
}

static gboolean centre(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                       gpointer data G_GNUC_UNUSED) {
    ClewListing *self = CLEW_LISTING(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->source);
    GtkTextIter line;
    int top;
    int height;
    gtk_text_buffer_get_iter_at_mark(buffer, &line, gtk_text_buffer_get_insert(buffer));
    gtk_text_view_get_line_yrange(self->source, &line, &top, &height);
    if (self->centres && !self->loader && height > 0) {
        gtk_adjustment_set_value(
            self->down, round(top + (height - gtk_adjustment_get_page_size(self->down)) / 2));
        gtk_adjustment_set_value(self->across, 0);
    }
    self->centrer = 0;
    return G_SOURCE_REMOVE;
}

/* The view scrolls to where a line is before those above it are laid out, and that takes a while.
 */
static void keep_centred(ClewListing *self) {
    if (self->centres && !self->centrer)
        self->centrer = gtk_widget_add_tick_callback(GTK_WIDGET(self), centre, NULL, NULL);
}

static gboolean on_event(ClewListing *self, GdkEvent *event) {
    GdkEventType type = gdk_event_get_event_type(event);
    if (type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN || type == GDK_SCROLL ||
        type == GDK_KEY_PRESS)
        self->centres = FALSE;
    return GDK_EVENT_PROPAGATE;
}

static void mark_line(ClewListing *self) {
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->source);
    GtkTextIter start;
    GtkTextIter end;
    gtk_text_buffer_get_bounds(buffer, &start, &end);
    gtk_text_buffer_remove_tag_by_name(buffer, "current", &start, &end);
    if (gtk_text_buffer_get_iter_at_line(buffer, &start, (int)self->line - 1)) {
        gtk_text_buffer_get_iter_at_line(buffer, &end, (int)self->line);
        gtk_text_buffer_apply_tag_by_name(buffer, "current", &start, &end);
    }
    gtk_text_buffer_place_cursor(buffer, &start);
    if (self->centres)
        gtk_text_view_scroll_to_mark(self->source, gtk_text_buffer_get_insert(buffer), 0, TRUE, 1,
                                     0.5);
    keep_centred(self);
}

void clew_listing_go_to(ClewListing *self, guint line, gboolean centres) {
    self->line = line;
    self->centres = centres || self->loader;
    if (!self->loader)
        mark_line(self);
}

static gboolean load_piece(gpointer data) {
    ClewListing *self = data;
    gsize size;
    const char *text = g_bytes_get_data(self->text, &size);
    gsize from = self->n_loaded;
    const char *newline = size - from > PIECE_BYTES
                              ? memchr(text + from + PIECE_BYTES, '\n', size - from - PIECE_BYTES)
                              : NULL;
    self->n_loaded = newline ? (gsize)(newline - text) : size;
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->source);
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(buffer, &end);
    if (size > 0)
        gtk_text_buffer_insert(buffer, &end, text + from, (int)(self->n_loaded - from));
    if (newline)
        return G_SOURCE_CONTINUE;
    self->loader = 0;
    mark_line(self);
    return G_SOURCE_REMOVE;
}

/* The view goes to the top first: it loses its place if it moves among lines that have no height
 * yet. */
static void replace_buffer(ClewListing *self, const char *path) {
    g_autoptr(GtkSourceBuffer) buffer =
        g_object_new(GTK_SOURCE_TYPE_BUFFER, "enable-undo", FALSE, NULL);
    g_autofree char *name = g_filename_display_basename(path);
    gtk_text_buffer_create_tag(GTK_TEXT_BUFFER(buffer), "current", "paragraph-background",
                               "rgba(53, 132, 228, 0.25)", NULL);
    gtk_adjustment_set_value(self->down, 0);
    gtk_text_view_set_buffer(self->source, GTK_TEXT_BUFFER(buffer));
    clew_code_highlight(GTK_SOURCE_VIEW(self->source),
                        gtk_source_language_manager_guess_language(
                            gtk_source_language_manager_get_default(), name, NULL));
    g_clear_object(&self->finds);
    self->finds = gtk_source_search_context_new(buffer, self->words);
}

void clew_listing_show(ClewListing *self, GBytes *text, const char *path) {
    if (text == self->text)
        return;
    g_clear_handle_id(&self->loader, g_source_remove);
    g_clear_pointer(&self->text, g_bytes_unref);
    self->text = g_bytes_ref(text);
    self->n_loaded = 0;
    self->centres = TRUE;
    replace_buffer(self, path);
    if (load_piece(self))
        self->loader = g_idle_add_full(GDK_PRIORITY_REDRAW + 1, load_piece, self, NULL);
}

/* Numbers name ranks, tags and lines, and are not looked for in the text. */
static char *write_pattern(const char *sought) {
    g_autoptr(GRegex) numbers =
        g_regex_new("(?<!\\S)((rank|tag|line)[\\s=]+)?\\d+(?!\\S)", G_REGEX_CASELESS, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(numbers, sought, -1, 0, "", 0, NULL);
    g_auto(GStrv) words = g_strsplit_set(rest ? rest : "", " \t=", -1);
    GString *pattern = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *escaped = g_regex_escape_string(*word, -1);
        g_string_append_printf(pattern, "%s%s", pattern->len && **word ? "|" : "", escaped);
    }
    return g_string_free(pattern, FALSE);
}

void clew_listing_mark(ClewListing *self, const ClewSearch *search) {
    g_autofree char *pattern = search ? write_pattern(search->text) : NULL;
    gtk_source_search_settings_set_search_text(self->words, pattern);
    clew_cost_gutter_mark(self->gutter, search);
}

static void choose_line(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                        GVariant *argument G_GNUC_UNUSED) {
    ClewListing *self = CLEW_LISTING(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->source);
    GtkTextIter cursor;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    clew_cost_gutter_choose(self->gutter, (guint)gtk_text_iter_get_line(&cursor) + 1);
}

/* The view colours its lines while it is drawn, which can move the sliders. GTK does not draw one
 * that has just moved, so the scrollbars go first. */
static void snapshot(GtkWidget *widget, GtkSnapshot *picture) {
    for (GtkWidget *child = gtk_widget_get_last_child(widget); child;
         child = gtk_widget_get_prev_sibling(child))
        gtk_widget_snapshot_child(widget, child, picture);
}

static void dispose(GObject *object) {
    ClewListing *self = CLEW_LISTING(object);
    self->centres = FALSE;
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self)));)
        gtk_widget_unparent(child);
    g_clear_handle_id(&self->loader, g_source_remove);
    g_clear_pointer(&self->text, g_bytes_unref);
    g_clear_object(&self->finds);
    g_clear_object(&self->words);
    G_OBJECT_CLASS(clew_listing_parent_class)->dispose(object);
}

static void clew_listing_class_init(ClewListingClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget_class->snapshot = snapshot;
    gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_GRID_LAYOUT);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "listing.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewListing, source);
    gtk_widget_class_bind_template_child(widget_class, ClewListing, across);
    gtk_widget_class_bind_template_child(widget_class, ClewListing, down);
    gtk_widget_class_bind_template_callback(widget_class, keep_centred);
    gtk_widget_class_bind_template_callback(widget_class, on_event);
    gtk_widget_class_install_action(widget_class, "listing.choose", NULL, choose_line);
}

static void clew_listing_init(ClewListing *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    self->words = g_object_new(GTK_SOURCE_TYPE_SEARCH_SETTINGS, "regex-enabled", TRUE, NULL);
    self->gutter = g_object_new(CLEW_TYPE_COST_GUTTER, NULL);
    gtk_source_gutter_insert(
        gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self->source), GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER(self->gutter), AFTER_LINE_NUMBERS);
    replace_buffer(self, "none");
}
