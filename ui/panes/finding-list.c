#include "panes/finding-list.h"

#include "base/text.h"
#include "diagnostics/render.h"
#include "view/recorded.h"
#include "widgets/wrapping.h"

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

static GtkWidget *new_wrapping_label(const char *text, const char *class) {
    g_autofree char *markup = clew_markup_keeping_places(text);
    GtkWidget *label = new_label(NULL, class);
    gtk_label_set_markup(GTK_LABEL(label), markup);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    return label;
}

static GtkWidget *new_paragraph(const char *text, const char *class) {
    g_autoptr(GString) brief = g_string_new(text);
    clew_shorten(brief, 0, LONGEST_TEXT);
    g_string_replace(brief, ". ", ".\n", 0);
    return new_wrapping_label(brief->str, class);
}

/* What a row keeps of its diagnostic. */
typedef struct {
    char *message;
    char *label; /* all its words, for a search */
    GArray *events;
    GArray *ranks;
    ClewDiagnosticKind kind;
} Kept;

static void free_kept(gpointer data) {
    Kept *kept = data;
    g_free(kept->message);
    g_free(kept->label);
    g_array_unref(kept->events);
    g_array_unref(kept->ranks);
    g_free(kept);
}

static const Kept *kept_by(GtkListBoxRow *row) {
    return g_object_get_data(G_OBJECT(row), "kept");
}

static gboolean is_found(const Kept *kept, const ClewSearch *search) {
    for (guint i = 0; i < kept->events->len; i++)
        if (clew_id_set_has(search->rows, clew_ids_get(kept->events, i)))
            return TRUE;
    return clew_search_finds(search, kept->label, kept->ranks);
}

static void mark_find(ClewFindingList *self, GtkListBoxRow *row) {
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    clew_widget_set_class(row, "found", search && kept_by(row) && is_found(kept_by(row), search));
}

static void mark_finds(ClewFindingList *self) {
    GtkListBoxRow *row;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)); i++)
        mark_find(self, row);
}

/* Takes over `kept`, which may be NULL. */
static void add_row(ClewFindingList *self, GtkWidget *child, Kept *kept) {
    gboolean has_events = kept && kept->events->len > 0;
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, "activatable", has_events,
                                  "selectable", has_events, NULL);
    g_object_set_data_full(G_OBJECT(row), "kept", kept, kept ? free_kept : NULL);
    mark_find(self, GTK_LIST_BOX_ROW(row));
    gtk_list_box_append(self->list, row);
    gtk_widget_show(GTK_WIDGET(self));
}

/* Only a run with a manifest can be made again. */
static void offer_exploring(ClewFindingList *self, const ClewDiagnostic *finding, GtkBox *box) {
    if (finding->kind != CLEW_FINDING_MESSAGE_RACE &&
        finding->kind != CLEW_FINDING_UNSAFE_BUFFERING)
        return;
    g_autoptr(ClewInvocation) recorded =
        clew_recorded_read(clew_document_get_path(clew_pane_document(self)));
    if (recorded)
        gtk_box_append(box, g_object_new(GTK_TYPE_BUTTON, "label", "Explore…", "action-name",
                                         "win.explore", "halign", GTK_ALIGN_START, "tooltip-text",
                                         "Run the Program in Other Orders That MPI Allows", NULL));
}

void clew_finding_list_add(ClewFindingList *self, const ClewDiagnostic *diagnostic,
                           const char *title) {
    static const char *const looks[][2] = {
        [CLEW_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
        [CLEW_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
        [CLEW_SEVERITY_NOTE] = {"dialog-information-symbolic", "dim-label"},
    };
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[diagnostic->severity][0]);
    const char *place = clew_quark_text(clew_diagnostic_site(diagnostic));
    GtkWidget *site = new_wrapping_label(place, "dim-label");
    title = title ? title : clew_diagnostic_title(diagnostic);
    GtkBox *top = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    GtkBox *whole = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
    gtk_widget_add_css_class(icon, looks[diagnostic->severity][1]);
    gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   clew_severity_name(diagnostic->severity), -1);
    g_object_set(site, "hexpand", TRUE, "xalign", 1.0, NULL);
    gtk_box_append(top, icon);
    gtk_box_append(top, new_label(title, "heading"));
    gtk_box_append(top, site);
    gtk_box_append(whole, GTK_WIDGET(top));
    gtk_box_append(whole, new_paragraph(diagnostic->message, NULL));
    if (diagnostic->explanation) {
        gtk_box_append(whole, new_paragraph(diagnostic->explanation, NULL));
        g_autofree char *both =
            g_strdup_printf("Expected %s. Found %s.", diagnostic->expected, diagnostic->found);
        gtk_box_append(whole, new_paragraph(both, "dim-label"));
    }
    g_autoptr(GString) stack = g_string_new(NULL);
    clew_diagnostic_append_stack(stack, diagnostic, "");
    if (stack->len > 0)
        gtk_box_append(whole, new_wrapping_label(g_strchomp(stack->str), "dim-label"));
    offer_exploring(self, diagnostic, whole);
    Kept kept = {g_strdup(diagnostic->message),
                 g_strjoin(" ", title, diagnostic->message, stack->str, place, NULL),
                 g_array_ref(diagnostic->events), g_array_ref(diagnostic->ranks), diagnostic->kind};
    add_row(self, GTK_WIDGET(whole), g_memdup2(&kept, sizeof kept));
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

static gboolean choose(ClewFindingList *self, GtkListBoxRow *row) {
    if (!row || !gtk_list_box_row_get_selectable(row))
        return FALSE;
    g_signal_emit_by_name(clew_pane_document(self), "finding-chosen", kept_by(row)->kind);
    clew_document_mark(clew_pane_document(self), kept_by(row)->events);
    gtk_list_box_select_row(self->list, row);
    return TRUE;
}

static void on_activated(ClewFindingList *self, GtkListBoxRow *row) {
    clew_document_show_page(clew_pane_document(self), "timeline");
    choose(self, row);
}

gboolean clew_finding_list_choose_first(ClewFindingList *self) {
    return choose(self, gtk_list_box_get_row_at_index(self->list, 0));
}

void clew_finding_list_mark_first(ClewFindingList *self) {
    GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, 0);
    if (!row || !gtk_list_box_row_get_selectable(row))
        return;
    g_signal_emit_by_name(clew_pane_document(self), "pointed-out", kept_by(row)->events);
    gtk_list_box_select_row(self->list, row);
}

gboolean clew_finding_list_choose(ClewFindingList *self, const ClewDiagnostic *diagnostic) {
    GtkListBoxRow *row;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)); i++) {
        if (kept_by(row) && g_str_equal(kept_by(row)->message, diagnostic->message)) {
            choose(self, row);
            return TRUE;
        }
    }
    return FALSE;
}

/* Whoever points out events takes the highlight from every other row. */
static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "searched", G_CALLBACK(mark_finds));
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
