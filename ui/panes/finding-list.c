#include "panes/finding-list.h"

#include "base/text.h"
#include "diagnostics/render.h"

enum { MOST_ROWS = 20, LONGEST_TEXT = 1200 };

struct _ClewFindingList {
    ClewPane parent;
    GtkLabel *title;
    GtkListBox *list;
    guint count;
};

G_DEFINE_FINAL_TYPE(ClewFindingList, clew_finding_list, CLEW_TYPE_PANE)

static GtkWidget *new_label(const char *text, const char *class) {
    return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "css-classes",
                        (const char *[]){class, NULL}, NULL);
}

static GtkWidget *new_paragraph(const char *text, const char *class) {
    g_autoptr(GString) brief = g_string_new(text);
    clew_shorten(brief, 0, LONGEST_TEXT);
    g_string_replace(brief, ". ", ".\n", 0);
    GtkWidget *label = new_label(brief->str, class);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    return label;
}

static void add_row(ClewFindingList *self, GtkWidget *child, GArray *events) {
    gboolean has_events = events && events->len > 0;
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, "activatable", has_events,
                                  "selectable", has_events, NULL);
    if (has_events)
        g_object_set_data_full(G_OBJECT(row), "events", g_array_ref(events),
                               (GDestroyNotify)g_array_unref);
    gtk_list_box_append(self->list, row);
    gtk_widget_show(GTK_WIDGET(self));
}

static void add_stack(GtkBox *box, const ClewDiagnostic *diagnostic) {
    g_autoptr(GString) text = g_string_new(NULL);
    clew_diagnostic_append_stack(text, diagnostic, "");
    if (text->len == 0)
        return;
    GtkWidget *label = new_label(g_strchomp(text->str), "dim-label");
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
    gtk_box_append(box, label);
}

void clew_finding_list_add(ClewFindingList *self, const ClewDiagnostic *diagnostic,
                           const char *title) {
    static const char *const looks[][2] = {
        [CLEW_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
        [CLEW_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
        [CLEW_SEVERITY_NOTE] = {"dialog-information-symbolic", "dim-label"},
    };
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[diagnostic->severity][0]);
    GtkWidget *site = new_label(clew_quark_text(clew_diagnostic_site(diagnostic)), "dim-label");
    GtkBox *top = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    GtkBox *whole = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
    gtk_widget_add_css_class(icon, looks[diagnostic->severity][1]);
    gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   clew_severity_name(diagnostic->severity), -1);
    g_object_set(site, "hexpand", TRUE, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_START, NULL);
    gtk_box_append(top, icon);
    gtk_box_append(top, new_label(title ? title : clew_diagnostic_title(diagnostic), "heading"));
    gtk_box_append(top, site);
    gtk_box_append(whole, GTK_WIDGET(top));
    gtk_box_append(whole, new_paragraph(diagnostic->message, NULL));
    add_stack(whole, diagnostic);
    add_row(self, GTK_WIDGET(whole), diagnostic->events);
    self->count += diagnostic->severity != CLEW_SEVERITY_NOTE;
}

void clew_finding_list_begin(ClewFindingList *self, const char *title) {
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    self->count = 0;
    gtk_label_set_text(self->title, title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                   -1);
    gtk_widget_hide(GTK_WIDGET(self));
}

void clew_finding_list_add_remark(ClewFindingList *self, const char *text) {
    add_row(self, new_paragraph(text, "dim-label"), NULL);
}

void clew_finding_list_add_some(ClewFindingList *self, const GPtrArray *diagnostics,
                                const char *first, const char *others) {
    for (guint i = 0; i < MIN(diagnostics->len, MOST_ROWS); i++)
        clew_finding_list_add(self, diagnostics->pdata[i], i ? others : first);
    g_autofree char *more = g_strdup_printf("And %u more.", diagnostics->len - MOST_ROWS);
    if (diagnostics->len > MOST_ROWS)
        clew_finding_list_add_remark(self, more);
}

guint clew_finding_list_count(ClewFindingList *self) {
    return self->count;
}

static void on_activated(ClewFindingList *self, GtkListBoxRow *row) {
    GArray *events = g_object_get_data(G_OBJECT(row), "events");
    if (!events)
        return;
    clew_document_point_out(clew_pane_document(self), events);
    gtk_list_box_select_row(self->list, row);
}

gboolean clew_finding_list_choose_first(ClewFindingList *self) {
    GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, 0);
    GArray *events = row ? g_object_get_data(G_OBJECT(row), "events") : NULL;
    if (!events)
        return FALSE;
    clew_document_mark(clew_pane_document(self), events);
    gtk_list_box_select_row(self->list, row);
    return TRUE;
}

/* Whoever points out events takes the highlight from every other row. */
static void attached(ClewPane *pane) {
    g_signal_connect_object(clew_pane_document(pane), "pointed-out",
                            G_CALLBACK(gtk_list_box_unselect_all), CLEW_FINDING_LIST(pane)->list,
                            G_CONNECT_SWAPPED);
}

static void clew_finding_list_class_init(ClewFindingListClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    CLEW_PANE_CLASS(class)->attached = attached;
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "finding-list.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewFindingList, title);
    gtk_widget_class_bind_template_child(widget_class, ClewFindingList, list);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
}

static void clew_finding_list_init(ClewFindingList *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
