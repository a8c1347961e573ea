/* What the user has picked out: a node, an event or a call; a range; the finds of a search. */
#include "document/document-private.h"
#include "history/locations.h"

ClewSelection clew_document_get_selection(ClewDocument *self) {
    return self->selection;
}

void clew_document_select(ClewDocument *self, guint32 node, ClewQuark attribute) {
    const ClewTable *table = clew_document_get_table(self);
    if (!table || node >= table->tree->n_nodes)
        return;
    self->selection = (ClewSelection){node, attribute};
    self->loose_event = self->call = CLEW_NONE;
    g_signal_emit_by_name(self, "selected");
}

static void select_row(ClewDocument *self, ClewEvent row, ClewCall call) {
    const ClewTable *table = clew_document_get_table(self);
    gboolean is_event = row < clew_document_get_snapshot(self)->state->history->n_events;
    guint32 leaf = table && is_event ? clew_tree_leaf_of(table->tree, row) : CLEW_NONE;
    self->loose_event = leaf == CLEW_NONE ? row : CLEW_NONE;
    self->selection = (ClewSelection){leaf == CLEW_NONE ? 0 : leaf};
    self->call = call;
    g_signal_emit_by_name(self, "selected");
}

void clew_document_select_event(ClewDocument *self, ClewEvent row) {
    select_row(self, row, CLEW_NONE);
}

void clew_document_select_call(ClewDocument *self, ClewCall call) {
    const ClewHistory *history = clew_document_get_snapshot(self)->state->history;
    select_row(self, clew_history_row_of_call(history, call), call);
}

ClewCall clew_document_get_call(ClewDocument *self) {
    ClewEvent row = clew_document_get_event(self);
    if (self->call != CLEW_NONE || row == CLEW_NONE)
        return self->call;
    return clew_history_call_of(clew_document_get_snapshot(self)->state->history, row);
}

ClewEvent clew_document_get_event(ClewDocument *self) {
    const ClewTable *table = clew_document_get_table(self);
    if (table && clew_tree_is_leaf(table->tree, self->selection.node))
        return table->tree->subject[self->selection.node];
    return self->loose_event;
}

void clew_document_point_out(ClewDocument *self, GArray *rows) {
    if (rows->len > 0)
        clew_document_show_page(self, "timeline");
    clew_document_mark(self, rows);
}

void clew_document_mark(ClewDocument *self, GArray *rows) {
    if (rows->len == 0)
        return;
    g_signal_emit_by_name(self, "pointed-out", rows);
    clew_document_select_event(self, clew_ids_get(rows, 0));
}

void clew_document_set_range(ClewDocument *self, const ClewTimeRange *range) {
    g_autofree ClewTimeRange *old = self->range;
    self->range = range ? g_memdup2(range, sizeof *range) : NULL;
    if (old || range)
        g_signal_emit_by_name(self, "ranged");
}

const ClewTimeRange *clew_document_get_range(ClewDocument *self) {
    return self->range;
}

void clew_document_set_search(ClewDocument *self, const ClewSearch *search) {
    g_autoptr(ClewSearch) old = self->search;
    self->search = search ? clew_search_ref(search) : NULL;
    if (old || search)
        g_signal_emit_by_name(self, "searched");
}

const ClewSearch *clew_document_get_search(ClewDocument *self) {
    return self->search;
}
