#include "spreadsheet/formula-bar.h"

#include "base/text.h"
#include "tree/label.h"
#include "view/phrases.h"
#include "widgets/code-entry.h"
#include "widgets/node-menu.h"

enum { LONGEST_LABEL = 32 };

struct _ClewFormulaBar {
    ClewPane parent;
    GtkMenuButton *node_button;
    GtkEditable *name;
    ClewCodeEntry *formula;

    char *foreach; /* the statement's words for the nodes to compute on */
    char *offered; /* the formula as it was before the user touched it */
    guint offset;  /* of the formula in the statement that is running */
    ClewQuark computing;
};

G_DEFINE_FINAL_TYPE(ClewFormulaBar, clew_formula_bar, CLEW_TYPE_PANE)

static void offer(ClewFormulaBar *self, const char *name, char *formula) {
    gtk_editable_set_text(self->name, name);
    clew_code_entry_set_text(self->formula, formula);
    g_free(self->offered);
    self->offered = formula;
}

static void show_selection(ClewFormulaBar *self, gboolean keeps_draft) {
    const ClewTable *table = clew_pane_table(self);
    gtk_widget_set_visible(GTK_WIDGET(self), table != NULL);
    if (!table)
        return;
    ClewSelection selection = clew_pane_selection(self);
    const ClewTableColumn *column = clew_table_find(table, selection.attribute);
    const ClewFormula *formula = column ? clew_table_formula(column, selection.node) : NULL;
    g_autoptr(GString) label = g_string_new(NULL);
    g_autofree char *whole = clew_node_label(table->tree, selection.node);
    clew_shorten(g_string_append(label, whole), 0, LONGEST_LABEL);
    g_autofree char *hint = g_strdup_printf(
        "Formula for every %s", clew_quark_text(clew_tree_name(table->tree, selection.node)));
    gtk_menu_button_set_label(self->node_button, label->str);
    clew_code_entry_set_placeholder(self->formula, hint);
    g_free(self->foreach);
    self->foreach = formula ? clew_phrase_foreach_of(formula)
                            : clew_phrase_foreach(table->tree, selection.node);

    g_autofree char *typed = clew_code_entry_dup_text(self->formula);
    gboolean is_draft = *typed && g_strcmp0(typed, self->offered) != 0;
    if (is_draft && (keeps_draft || !formula))
        return;
    GString *text = g_string_new(NULL);
    if (formula)
        clew_span_append(text, formula->statement->expr->span);
    offer(self,
          column && clew_table_column_is_computed(column) ? clew_quark_text(column->name) : "",
          g_string_free(text, FALSE));
}

static void changed(ClewPane *pane) {
    show_selection(CLEW_FORMULA_BAR(pane), TRUE);
}

static void selected(ClewPane *pane) {
    show_selection(CLEW_FORMULA_BAR(pane), FALSE);
}

void clew_formula_bar_start_new(ClewFormulaBar *self) {
    clew_document_select(clew_pane_document(self), clew_pane_selection(self).node, 0);
    gtk_widget_grab_focus(GTK_WIDGET(self->name));
}

static void on_ran(gpointer data, const GError *error, guint32 stopped_at G_GNUC_UNUSED) {
    ClewFormulaBar *self = data;
    if (error)
        clew_code_entry_show_error(self->formula, error, self->offset);
    else
        clew_document_select(clew_pane_document(self), clew_pane_selection(self).node,
                             self->computing);
}

/* The name that was typed, or else the first of a1, a2 and so on that is free. */
static ClewQuark choose_name(ClewFormulaBar *self) {
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->name)));
    for (guint number = 1; !*name; number++) {
        g_autofree char *next = g_strdup_printf("a%u", number);
        if (!clew_table_find(clew_pane_table(self), clew_quark_find(next)))
            return clew_intern(next);
    }
    return clew_intern(name);
}

static void on_compute(ClewFormulaBar *self) {
    g_autofree char *formula = clew_code_entry_dup_text(self->formula);
    if (!*formula) {
        gtk_widget_grab_focus(GTK_WIDGET(self->formula));
        return;
    }
    self->computing = choose_name(self);
    g_autofree char *statement = g_strdup_printf("%scompute %s = %s", self->foreach,
                                                 clew_quark_text(self->computing), formula);
    self->offset = (guint)(strlen(statement) - strlen(formula));
    clew_document_run(clew_pane_document(self), statement, on_ran, self);
}

static void make_node_menu(GtkMenuButton *button, gpointer self) {
    g_autoptr(GMenu) menu = clew_node_menu_new(self);
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    clew_remove_menu_arrows(GTK_WIDGET(button));
}

static void finalize(GObject *object) {
    g_free(CLEW_FORMULA_BAR(object)->foreach);
    g_free(CLEW_FORMULA_BAR(object)->offered);
    G_OBJECT_CLASS(clew_formula_bar_parent_class)->finalize(object);
}

static void clew_formula_bar_class_init(ClewFormulaBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    CLEW_PANE_CLASS(class)->changed = changed;
    CLEW_PANE_CLASS(class)->selected = selected;
    g_type_ensure(CLEW_TYPE_CODE_ENTRY);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "formula-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewFormulaBar, node_button);
    gtk_widget_class_bind_template_child(widget_class, ClewFormulaBar, name);
    gtk_widget_class_bind_template_child(widget_class, ClewFormulaBar, formula);
    gtk_widget_class_bind_template_callback(widget_class, on_compute);
}

static void clew_formula_bar_init(ClewFormulaBar *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_menu_button_set_create_popup_func(self->node_button, make_node_menu, self, NULL);
}
