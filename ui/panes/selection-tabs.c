#include "panes/selection-tabs.h"

#include "panes/inspector.h"
#include "source/frames.h"
#include "source/source-view.h"

struct _ClewSelectionTabs {
    ClewPane parent;
    GtkStack *tabs;
    GtkWidget *partner_button;
};

G_DEFINE_FINAL_TYPE(ClewSelectionTabs, clew_selection_tabs, CLEW_TYPE_PANE)

static void show_tab(ClewSelectionTabs *self, const char *name) {
    if (name && gtk_stack_get_child_by_name(self->tabs, name))
        gtk_stack_set_visible_child_name(self->tabs, name);
}

static void on_source_wanted(ClewSelectionTabs *self) {
    show_tab(self, "source");
}

static ClewEvent find_partner(ClewSelectionTabs *self) {
    ClewEvent row = clew_document_get_event(clew_pane_document(self));
    return row < clew_pane_history(self)->n_events
               ? clew_history_other_end(clew_pane_history(self), row)
               : CLEW_NONE;
}

static void on_partner(ClewSelectionTabs *self) {
    clew_document_select_event(clew_pane_document(self), find_partner(self));
}

static void update(ClewPane *pane) {
    ClewSelectionTabs *self = CLEW_SELECTION_TABS(pane);
    gtk_widget_set_visible(self->partner_button, find_partner(self) != CLEW_NONE);
}

static void on_opened(ClewSelectionTabs *self) {
    if (!clew_history_has_sites(clew_pane_history(self)))
        show_tab(self, "details");
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "opened", G_CALLBACK(on_opened));
    clew_pane_answer(pane, "page-wanted", G_CALLBACK(show_tab));
    clew_pane_answer(pane, "source-wanted", G_CALLBACK(on_source_wanted));
}

static void save(ClewPane *pane, json_object *view) {
    clew_member_set_text(view, "selection_tab",
                         gtk_stack_get_visible_child_name(CLEW_SELECTION_TABS(pane)->tabs));
}

static void restore(ClewPane *pane, json_object *view) {
    show_tab(CLEW_SELECTION_TABS(pane), clew_member_text(view, "selection_tab"));
}

static void clew_selection_tabs_class_init(ClewSelectionTabsClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->update = update;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_INSPECTOR);
    g_type_ensure(CLEW_TYPE_SOURCE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "selection-tabs.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSelectionTabs, tabs);
    gtk_widget_class_bind_template_child(widget_class, ClewSelectionTabs, partner_button);
    gtk_widget_class_bind_template_callback(widget_class, on_partner);
}

static void clew_selection_tabs_init(ClewSelectionTabs *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
