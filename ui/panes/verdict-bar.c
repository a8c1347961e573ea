#include "panes/verdict-bar.h"

#include "session/offered-trees.h"

struct _ClewVerdictBar {
    ClewPane parent;
    GtkImage *icon;
    GtkLabel *text;
    GtkWidget *why_button;
    GtkDropDown *matches;
    gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(ClewVerdictBar, clew_verdict_bar, CLEW_TYPE_PANE)

static void list_matches(ClewVerdictBar *self, const ClewTable *shown) {
    const GPtrArray *tables = clew_pane_snapshot(self)->tables;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint index = 0;
    for (guint i = 0; i < tables->len; i++) {
        const ClewTable *table = tables->pdata[i];
        g_ptr_array_add(names, (gpointer)clew_quark_text(clew_tree_name(table->tree, 0)));
        index = table == shown ? i : index;
    }
    g_ptr_array_extend(names, clew_pane_snapshot(self)->offers, NULL, NULL);
    self->is_filling = TRUE;
    clew_drop_down_fill(self->matches, names, index);
    self->is_filling = FALSE;
    gtk_widget_set_visible(GTK_WIDGET(self->matches), names->len > 1);
}

/* The first exception to the inferred model, if that is what is shown and it has any. */
static const ClewDiagnostic *find_exception(ClewVerdictBar *self) {
    ClewDocument *document = clew_pane_document(self);
    if (!clew_document_shows_inference(document) ||
        clew_pane_table(self)->match->status != CLEW_MATCH_SUCCEEDED)
        return NULL;
    const GPtrArray *exceptions = clew_document_get_inference(document)->exceptions;
    return exceptions->len ? exceptions->pdata[0] : NULL;
}

static char *word_verdict(ClewVerdictBar *self, const ClewMatch *match) {
    if (match->tree->own_stored)
        return g_strconcat(
            clew_offered_tree_find(clew_quark_text(clew_tree_name(match->tree, 0)))->summary,
            " It takes formulas and plots as a match does.", NULL);
    if (match->tree->stored)
        return g_strdup(
            "This tree came with the trace. It takes formulas and plots as a match does.");
    if (find_exception(self))
        return g_strconcat("An exception to the inferred model: ", find_exception(self)->message,
                           NULL);
    if (match->status == CLEW_MATCH_SUCCEEDED &&
        clew_document_shows_inference(clew_pane_document(self)))
        return g_strdup("Clew inferred this model of the run, and found no exception to it.");
    return g_strdup(match->verdict->str);
}

static void show_verdict(ClewVerdictBar *self, const ClewMatch *match) {
    const char *look = find_exception(self) ? "warning" : "success";
    look = match->status == CLEW_MATCH_SUCCEEDED ? look : "error";
    gboolean is_fine = g_str_equal(look, "success");
    g_autofree char *text = word_verdict(self, match);
    g_autofree char *class = g_strconcat(look, "-verdict", NULL);
    gtk_label_set_text(self->text, text);
    gtk_image_set_from_icon_name(self->icon,
                                 is_fine ? "emblem-ok-symbolic" : "dialog-warning-symbolic");
    gtk_widget_set_css_classes(GTK_WIDGET(self->icon), (const char *[]){look, NULL});
    gtk_widget_set_css_classes(GTK_WIDGET(self), (const char *[]){"verdict", class, NULL});
    gtk_widget_set_visible(self->why_button, !is_fine || match->evidence->len > 0);
}

static void on_match_chosen(ClewVerdictBar *self) {
    GtkStringObject *name = gtk_drop_down_get_selected_item(self->matches);
    if (!name || self->is_filling)
        return;
    clew_document_show_tree(clew_pane_document(self), gtk_string_object_get_string(name));
}

static void changed(ClewPane *pane) {
    const ClewTable *table = clew_pane_table(pane);
    gtk_widget_set_visible(GTK_WIDGET(pane), table != NULL);
    if (table) {
        show_verdict(CLEW_VERDICT_BAR(pane), table->match);
        list_matches(CLEW_VERDICT_BAR(pane), table);
    }
}

/* Where no event shows it, as when nothing orders two nodes, the tree does. */
static void on_why(ClewVerdictBar *self) {
    if (find_exception(self)) {
        g_signal_emit_by_name(self, "exception-wanted");
        return;
    }
    const ClewMatch *match = clew_pane_table(self)->match;
    ClewDocument *document = clew_pane_document(self);
    if (match->evidence->len > 0)
        clew_document_point_out(document, match->evidence);
    else if (match->offences->len > 0)
        clew_document_select(document, g_array_index(match->offences, ClewOffence, 0).second, 0);
    /* A failure unfolds the console, and a witness needs the room more than the words. */
    clew_document_report(document, match->feedback->str,
                         match->status == CLEW_MATCH_SUCCEEDED || match->witness->len > 0
                             ? CLEW_TONE_RESULT
                             : CLEW_TONE_FAILURE);
    clew_document_show_page(document, match->evidence->len > 0 ? "timeline" : "diagram");
}

static void clew_verdict_bar_class_init(ClewVerdictBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->changed = changed;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "verdict-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewVerdictBar, icon);
    gtk_widget_class_bind_template_child(widget_class, ClewVerdictBar, text);
    gtk_widget_class_bind_template_child(widget_class, ClewVerdictBar, why_button);
    gtk_widget_class_bind_template_child(widget_class, ClewVerdictBar, matches);
    gtk_widget_class_bind_template_callback(widget_class, on_why);
    gtk_widget_class_bind_template_callback(widget_class, on_match_chosen);
    g_signal_new("exception-wanted", CLEW_TYPE_VERDICT_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void clew_verdict_bar_init(ClewVerdictBar *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
