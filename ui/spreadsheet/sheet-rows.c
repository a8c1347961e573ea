/* Listing and copying the sheet's rows, off the main thread when they may be many. */
#include "spreadsheet/sheet-private.h"

enum { MOST_NODES_LISTED_AT_ONCE = 20000 };

typedef struct {
    ClewSheetView *sheet; /* stops its worker before it goes */
    ClewOutline *outline;
    ClewOutline *earlier;
    GArray *rows;
    char *text;
} RowsJob;

static void free_job(gpointer data) {
    RowsJob *job = data;
    g_clear_pointer(&job->outline, clew_outline_unref);
    g_clear_pointer(&job->earlier, clew_outline_unref);
    g_clear_pointer(&job->rows, g_array_unref);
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

/* A heading that was chosen stays the current row for as long as it shows. */
static void mark_selection(ClewSheetView *self, gboolean has_same_groups) {
    guint32 row = self->context.row;
    if (!has_same_groups || !clew_row_is_heading(row) ||
        clew_rows_find(self->rows, row) == CLEW_NONE)
        row = clew_outline_row_for(self->context.outline, self->context.outline->selected);
    if (row != self->context.row || clew_rows_get_selected(self->rows) == CLEW_NONE)
        clew_sheet_view_mark(self, row, self->context.column);
    clew_cell_refresh_all(GTK_WIDGET(self->view));
    if (self->scrolls_when_listed)
        clew_sheet_scroll_to_current(self);
    self->scrolls_when_listed = FALSE;
    clew_sheet_scroll_to_column(self, self->wanted_column);
    self->wanted_column = 0;
}

static void show_listing(gpointer data) {
    RowsJob *job = data;
    ClewSheetView *self = job->sheet;
    const ClewOutline *listed = job->outline;
    if (self->is_stale || !listed)
        return;
    /* The listing has opened what hid the selection. */
    clew_outline_unref(self->outline);
    self->outline = clew_outline_copy(listed);
    g_autoptr(ClewOutline) old = self->context.outline;
    self->context.outline = clew_outline_ref(listed);
    gboolean has_same_groups = old && old->pivot == listed->pivot;
    /* A column makes a cell for every row widget, so it comes or goes while those are fewest. */
    if (old && listed->rows->len < old->rows->len) {
        clew_sheet_scroll_within(self, listed->rows->len);
        clew_rows_replace(self->rows, listed->rows);
    }
    clew_sheet_columns_update(self, !has_same_groups || old->table != listed->table);
    clew_rows_replace(self->rows, listed->rows);
    clew_sheet_groups_update(self);
    show_filter_error(self, listed->filter_error);
    mark_selection(self, has_same_groups);
    gboolean drops_selection =
        self->is_regrouping && clew_outline_leaves_out(listed, listed->selected);
    self->is_regrouping = FALSE;
    if (drops_selection) {
        clew_document_select(clew_pane_document(self), 0, 0);
        clew_sheet_view_list_rows(self);
    }
}

/* New groups may change the selection, which has to wait until all panes have the new table. */
static gboolean can_list_at_once(const ClewSheetView *self) {
    const ClewOutline *outline = self->outline;
    const ClewOutline *listed = self->context.outline;
    return !outline ||
           (outline->table->tree->n_nodes <= MOST_NODES_LISTED_AT_ONCE && !self->is_regrouping &&
            outline->search == (listed ? listed->search : NULL));
}

void clew_sheet_view_list_rows(ClewSheetView *self) {
    static const ClewJobKind kind = {copy_choices, list, show_listing, free_job};
    if (self->is_stale)
        return;
    RowsJob *job = g_new0(RowsJob, 1);
    job->sheet = self;
    self->is_stale = TRUE;
    (can_list_at_once(self) ? clew_worker_add_quick : clew_worker_add)(self->worker, &kind, job);
}

void clew_sheet_view_rearrange(ClewSheetView *self) {
    self->scrolls_when_listed = TRUE;
    clew_sheet_view_list_rows(self);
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
    job->text = clew_outline_text(job->outline, job->rows);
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
                     .rows = clew_rows_list_marked(self->rows)};
    clew_worker_add(self->worker, &kind, job);
}
