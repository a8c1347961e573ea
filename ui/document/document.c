#include "document/document-private.h"

G_DEFINE_FINAL_TYPE(ClewDocument, clew_document, G_TYPE_OBJECT)

ClewWorker *clew_document_get_worker(ClewDocument *self) {
    return self->worker;
}

const char *clew_document_get_path(ClewDocument *self) {
    return self->path;
}

const ClewSnapshot *clew_document_get_snapshot(ClewDocument *self) {
    return self->snapshots->len ? self->snapshots->pdata[self->current] : NULL;
}

const ClewTable *clew_document_get_table(ClewDocument *self) {
    return self->match ? clew_snapshot_find_table(clew_document_get_snapshot(self), self->match)
                       : NULL;
}

void clew_document_show_match(ClewDocument *self, ClewQuark name) {
    if (name == self->match || !clew_snapshot_find_table(clew_document_get_snapshot(self), name))
        return;
    self->match = name;
    self->selection = (ClewSelection){0};
    g_signal_emit_by_name(self, "changed");
}

void clew_document_show_page(ClewDocument *self, const char *name) {
    g_signal_emit_by_name(self, "page-wanted", name);
}

void clew_document_show_source(ClewDocument *self, GArray *frames) {
    g_signal_emit_by_name(self, "source-wanted", frames);
}

void clew_document_hand_back(ClewDocument *self, const char *text) {
    g_signal_emit_by_name(self, "handed-back", text);
}

void clew_document_halt_at(ClewDocument *self, GArray *cut) {
    g_signal_emit_by_name(self, "halted", cut);
}

void clew_document_report(ClewDocument *self, const char *text, ClewTone tone) {
    g_signal_emit_by_name(self, "reported", text, tone);
}

void clew_document_tell(ClewDocument *self, const char *message) {
    if (!self->is_closed)
        g_signal_emit_by_name(self, "told", message);
}

void clew_document_report_error(ClewDocument *self, const GError *error) {
    g_autofree char *text = clew_error_format(error);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    clew_document_report(self, valid, CLEW_TONE_ERROR);
    clew_document_tell(self, message);
}

static void finalize(GObject *object) {
    ClewDocument *self = CLEW_DOCUMENT(object);
    g_object_unref(self->worker);
    g_ptr_array_unref(self->snapshots);
    g_clear_pointer(&self->session, clew_session_free);
    g_clear_pointer(&self->named_script, clew_source_unref);
    clew_saved_clear(&self->saved);
    g_free(self->range);
    g_clear_pointer(&self->search, clew_search_unref);
    g_free(self->recovered);
    g_free(self->clean_script);
    g_free(self->save_path);
    g_clear_pointer(&self->inference, clew_inference_free);
    g_ptr_array_unref(self->inferred_matches);
    clew_provenance_free(self->provenance);
    g_free(self->draft);
    g_free(self->clean_draft);
    g_free(self->path);
    G_OBJECT_CLASS(clew_document_parent_class)->finalize(object);
}

static void add_signal(const char *name, guint n_params, GType first, GType second) {
    g_signal_new(name, CLEW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 n_params, first, second);
}

static void clew_document_class_init(ClewDocumentClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    add_signal("opened", 0, 0, 0);
    add_signal("started", 0, 0, 0);
    add_signal("halted", 1, G_TYPE_POINTER, 0);
    add_signal("inferred", 0, 0, 0);
    add_signal("compared", 2, G_TYPE_POINTER, G_TYPE_POINTER);
    add_signal("finding-chosen", 1, G_TYPE_UINT, 0);
    add_signal("checked", 1, G_TYPE_POINTER, 0);
    add_signal("finding-wanted", 1, G_TYPE_POINTER, 0);
    add_signal("costs-wanted", 1, G_TYPE_UINT, 0);
    add_signal("changed", 0, 0, 0);
    add_signal("modified-changed", 0, 0, 0);
    add_signal("selected", 0, 0, 0);
    add_signal("ranged", 0, 0, 0);
    add_signal("searched", 0, 0, 0);
    add_signal("page-wanted", 1, G_TYPE_STRING, 0);
    add_signal("source-wanted", 1, G_TYPE_POINTER, 0);
    add_signal("pointed-out", 1, G_TYPE_POINTER, 0);
    add_signal("told", 1, G_TYPE_STRING, 0);
    add_signal("reported", 2, G_TYPE_STRING, G_TYPE_UINT);
    add_signal("saving", 1, G_TYPE_POINTER, 0);
    add_signal("restoring", 1, G_TYPE_POINTER, 0);
    add_signal("handed-back", 1, G_TYPE_STRING, 0);
}

static void clew_document_init(ClewDocument *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->provenance = clew_provenance_new();
    self->inferred_matches = g_ptr_array_new_with_free_func((GDestroyNotify)clew_match_unref);
    self->loose_event = self->call = CLEW_NONE;
    self->snapshots = g_ptr_array_new_with_free_func((GDestroyNotify)clew_snapshot_unref);
}
