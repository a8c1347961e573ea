/* Listing and copying the sheet's rows, off the main thread when they may be many. */
#include "spreadsheet/sheet-private.h"

enum { MOST_NODES_LISTED_AT_ONCE = 20000 };

typedef struct {
    ClewSheetView *sheet; /* stops its worker before it goes */
    ClewOutline *outline;
    ClewOutline *earlier;
    GArray *rows;
    GArray *columns;
    char *text;
} RowsJob;

static void free_job(gpointer data) {
    RowsJob *job = data;
    g_clear_pointer(&job->outline, clew_outline_unref);
    g_clear_pointer(&job->earlier, clew_outline_unref);
    g_clear_pointer(&job->rows, g_array_unref);
    g_clear_pointer(&job->columns, g_array_unref);
    g_free(job->text);
    g_free(job);
}

static void copy_choices(gpointer data) {
    RowsJob *job = data;
    ClewSheetView *self = job->sheet;
    self->is_stale = FALSE;
    job->outline = self->outline ? clew_outline_copy(self->outline) : NULL;
    job->earlier = self->context.outline ? clew_outline_ref(self->context.outline) : NULL;
}

static void list(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    RowsJob *job = data;
    if (job->outline)
        clew_outline_list(job->outline, job->earlier);
}

static void show_filter_error(ClewSheetView *self, const GError *error) {
    GtkWidget *filter = GTK_WIDGET(self->filter);
    clew_widget_set_class(filter, "error", error != NULL);
    gtk_widget_set_tooltip_text(filter, error ? error->message : NULL);
}

static void show_listing(gpointer data) {
    RowsJob *job = data;
    ClewSheetView *self = job->sheet;
    if (self->is_stale || !job->outline)
        return;
    /* The listing has opened the groups above a revealed node. */
    clew_outline_unref(self->outline);
    self->outline = clew_outline_copy(job->outline);
    g_clear_pointer(&self->context.outline, clew_outline_unref);
    self->context.outline = clew_outline_ref(job->outline);
    clew_rows_replace(self->rows, job->outline->rows);
    show_filter_error(self, job->outline->filter_error);
    gtk_widget_set_visible(self->ungroup_button, job->outline->grouped_by != 0);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
    if (self->scrolls_when_listed)
        clew_sheet_view_scroll_to_current(self);
    self->scrolls_when_listed = FALSE;
}

void clew_sheet_view_list_rows(ClewSheetView *self) {
    static const ClewJobKind kind = {copy_choices, list, show_listing, free_job};
    if (self->is_stale)
        return;
    RowsJob *job = g_new0(RowsJob, 1);
    job->sheet = self;
    self->is_stale = TRUE;
    if (self->outline && self->outline->table->tree->n_nodes > MOST_NODES_LISTED_AT_ONCE)
        clew_worker_add(self->worker, &kind, job);
    else
        clew_worker_add_quick(self->worker, &kind, job);
}

/* A row that is copied alone brings those that are open below it. */
static void add_rows_below(const ClewOutline *outline, GArray *rows) {
    guint32 top = clew_ids_get(rows, 0);
    guint depth = clew_outline_depth(outline, top);
    guint position = 0;
    while (clew_ids_get(outline->rows, position) != top)
        position++;
    while (++position < outline->rows->len &&
           clew_outline_depth(outline, clew_ids_get(outline->rows, position)) > depth)
        clew_ids_add(rows, clew_ids_get(outline->rows, position));
}

static void write_rows(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    RowsJob *job = data;
    if (job->rows->len == 1)
        add_rows_below(job->outline, job->rows);
    job->text = clew_outline_text(job->outline, job->rows, job->columns);
}

static void fill_clipboard(gpointer data) {
    const RowsJob *job = data;
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(job->sheet)), job->text);
}

void clew_sheet_view_copy_rows(ClewSheetView *self) {
    static const ClewJobKind kind = {NULL, write_rows, fill_clipboard, free_job};
    if (!self->context.outline)
        return;
    RowsJob *job = g_new0(RowsJob, 1);
    *job = (RowsJob){self, clew_outline_ref(self->context.outline),
                     .rows = clew_rows_list_marked(self->rows),
                     .columns = clew_sheet_columns_list(self)};
    clew_worker_add(self->worker, &kind, job);
}
