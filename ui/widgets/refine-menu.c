#include "widgets/refine-menu.h"

#include "modelling/new-names.h"

#include <adwaita.h>

static void add_offer(GMenu *menu, const ClewRefinement *offer) {
    g_autoptr(GString) label = g_string_new(offer->text);
    g_string_replace(label, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target(item, "win.refine", "(uu)", offer->kind, offer->number);
    g_menu_append_item(menu, item);
}

static guint count_offers(const GArray *offers, ClewRefinementKind kind) {
    guint count = 0;
    for (guint i = 0; i < offers->len; i++)
        count += g_array_index(offers, ClewRefinement, i).kind == kind;
    return count;
}

void clew_refine_menu_fill(GMenu *menu, ClewDocument *document) {
    g_autoptr(GArray) offers = clew_document_list_refinements(document);
    GMenu *into = menu;
    for (guint i = 0; i < offers->len; i++) {
        const ClewRefinement *offer = &g_array_index(offers, ClewRefinement, i);
        if (i == 0 || offer->kind != offer[-1].kind)
            into = offer->kind == CLEW_REFINE_ORDER ? clew_menu_add_submenu(menu, "Assert _Order")
                   : count_offers(offers, offer->kind) > 1 ? clew_menu_add_submenu(menu, "Sp_lit")
                                                           : menu;
        add_offer(into, offer);
    }
    guint32 node = clew_document_get_selection(document).node;
    if (node != 0 && clew_tree_count_leaves(clew_document_get_table(document)->tree, node) > 0)
        clew_menu_add(menu, "Make Pattern of These Events", "win.make-pattern-of-node", NULL);
}

static ClewDocument *document_of(gpointer dialog) {
    return g_object_get_data(dialog, "document");
}

static GtkEditable *entry_of(AdwMessageDialog *dialog) {
    return GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog));
}

static void check_name(AdwMessageDialog *dialog) {
    const char *name = gtk_editable_get_text(entry_of(dialog));
    g_autoptr(GError) error = NULL;
    gboolean is_free =
        clew_check_new_name(clew_document_get_snapshot(document_of(dialog))->state, name, &error);
    adw_message_dialog_set_response_enabled(dialog, "name", is_free);
    adw_message_dialog_set_body(
        dialog, error && *name ? error->message
                               : "All nodes of this kind get the name, here and in the script.");
}

static void on_named(AdwMessageDialog *dialog) {
    clew_document_refine(
        document_of(dialog),
        (ClewRefinement){CLEW_REFINE_NAME, 0, (char *)gtk_editable_get_text(entry_of(dialog))});
}

static void ask_name(GtkWindow *window, ClewDocument *document) {
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, "Name It", NULL));
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "activates-default", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, "Name",
                                   -1);
    g_object_set_data_full(G_OBJECT(dialog), "document", g_object_ref(document), g_object_unref);
    adw_message_dialog_set_extra_child(dialog, entry);
    adw_message_dialog_add_responses(dialog, "close", "_Cancel", "name", "_Name", NULL);
    adw_message_dialog_set_response_appearance(dialog, "name", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "name");
    check_name(dialog);
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(check_name), dialog);
    g_signal_connect(dialog, "response::name", G_CALLBACK(on_named), NULL);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(entry);
}

static void on_refine(GSimpleAction *action G_GNUC_UNUSED, GVariant *target, gpointer window) {
    guint32 kind;
    guint32 number;
    g_variant_get(target, "(uu)", &kind, &number);
    if (!clew_document_get_table(document_of(window)))
        return;
    if (kind == CLEW_REFINE_NAME)
        ask_name(window, document_of(window));
    else
        clew_document_refine(document_of(window),
                             (ClewRefinement){(ClewRefinementKind)kind, number});
}

static void on_make_pattern(GSimpleAction *action, GVariant *target G_GNUC_UNUSED,
                            gpointer window) {
    clew_document_make_pattern(document_of(window),
                               g_str_has_suffix(g_action_get_name(G_ACTION(action)), "-of-node"));
}

void clew_refine_actions_add(GtkApplicationWindow *window, ClewDocument *document) {
    static const GActionEntry actions[] = {
        {"refine", on_refine, "(uu)"},
        {"make-pattern", on_make_pattern},
        {"make-pattern-of-node", on_make_pattern},
    };
    g_object_set_data(G_OBJECT(window), "document", document);
    g_action_map_add_action_entries(G_ACTION_MAP(window), actions, G_N_ELEMENTS(actions), window);
}
