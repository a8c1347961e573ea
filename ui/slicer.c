#include "slicer.h"

#include "document/child.h"
#include "view/dialogs/opening.h"
#include "widgets/dialogs.h"
#include "widgets/toolkit.h"

/* Each field is the option of its name. */
static const char *const options[] = {"from", "to", "last", "finding", "ranks"};

enum { FROM, TO, LAST, FINDING, RANKS, N_OPTIONS };

struct _ClewSlicer {
    AdwWindow parent;
    GtkWidget *form;
    GtkWidget *slice_button;
    GtkSpinner *spinner;
    GtkEditable *trace;
    GtkEditable *output;
    GtkLabel *problem;
    ClewChild *child; /* NULL unless it is at work */
};

G_DEFINE_FINAL_TYPE(ClewSlicer, clew_slicer, ADW_TYPE_WINDOW)

static GtkEditable *field_of(ClewSlicer *self, int option) {
    return GTK_EDITABLE(
        gtk_widget_get_template_child(GTK_WIDGET(self), CLEW_TYPE_SLICER, options[option]));
}

static void show_state(ClewSlicer *self) {
    gtk_widget_set_sensitive(self->form, !self->child);
    gtk_widget_set_sensitive(self->slice_button, !self->child);
    gtk_spinner_set_spinning(self->spinner, self->child != NULL);
}

/* The first line says what is wrong, and the rest is for a terminal. */
static void show_problem(ClewSlicer *self, const char *line) {
    const char *colon = g_str_has_prefix(line, "clew") ? strstr(line, ": ") : NULL;
    g_autofree char *message = g_utf8_make_valid(colon ? colon + 2 : line, -1);
    if (!gtk_widget_get_visible(GTK_WIDGET(self->problem)))
        gtk_label_set_text(self->problem, message);
    gtk_widget_show(GTK_WIDGET(self->problem));
}

static void on_ended(ClewSlicer *self) {
    g_clear_object(&self->child);
    show_state(self);
    if (gtk_widget_get_visible(GTK_WIDGET(self->problem)))
        return;
    clew_window_open(CLEW_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self))),
                     gtk_editable_get_text(self->output), NULL);
    gtk_window_destroy(GTK_WINDOW(self));
}

static GPtrArray *list_arguments(ClewSlicer *self) {
    GPtrArray *arguments = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_ptr_array_add(arguments, g_strdup("slice"));
    g_ptr_array_add(arguments, g_strconcat("--output=", gtk_editable_get_text(self->output), NULL));
    for (int i = 0; i < N_OPTIONS; i++) {
        g_autofree char *value = g_strstrip(g_strdup(gtk_editable_get_text(field_of(self, i))));
        if (*value)
            g_ptr_array_add(arguments, g_strdup_printf("--%s=%s", options[i], value));
    }
    g_ptr_array_add(arguments, g_strdup("--"));
    g_ptr_array_add(arguments, g_strdup(gtk_editable_get_text(self->trace)));
    return arguments;
}

static void on_slice(ClewSlicer *self) {
    g_autoptr(GPtrArray) arguments = list_arguments(self);
    g_autoptr(GError) error = NULL;
    gtk_widget_hide(GTK_WIDGET(self->problem));
    if (!*gtk_editable_get_text(self->trace) || !*gtk_editable_get_text(self->output)) {
        show_problem(self, "Name both the bundle and the part to make.");
        return;
    }
    self->child = clew_child_new((const char *const *)arguments->pdata, NULL,
                                 G_SUBPROCESS_FLAGS_STDERR_MERGE, &error);
    show_state(self);
    if (!self->child) {
        show_problem(self, error->message);
        return;
    }
    g_signal_connect_object(self->child, "printed", G_CALLBACK(show_problem), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->child, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}

/* A field holds only UTF-8, so a name in any other encoding will be reported as missing. */
static void set_trace(gpointer data, const char *path) {
    ClewSlicer *self = data;
    g_autofree char *whole = clew_opening_find_trace(path);
    g_autofree char *trace = g_filename_display_name(whole);
    const char *ending = g_strrstr(trace, ".clew");
    int length = (int)(ending && !strchr(ending, '/') ? (gsize)(ending - trace) : strlen(trace));
    g_autofree char *output = g_strdup_printf("%.*s-part.clew", length, trace);
    for (guint number = 2; g_file_test(output, G_FILE_TEST_EXISTS); number++) {
        g_free(output);
        output = g_strdup_printf("%.*s-part-%u.clew", length, trace, number);
    }
    gtk_editable_set_text(self->trace, trace);
    gtk_editable_set_text(self->output, output);
}

static void on_choose_trace(ClewSlicer *self) {
    clew_choose_trace(GTK_WIDGET(self), "Choose the Bundle", set_trace);
}

static void suggest_range(ClewSlicer *self, const ClewTimeRange *range) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *ranks = g_strdup_printf("%u-%u", range->first_rank, range->end_rank - 1);
    gtk_editable_set_text(field_of(self, RANKS), ranks);
    if (!range->in_seconds)
        return;
    gtk_editable_set_text(field_of(self, FROM),
                          g_ascii_formatd(number, sizeof number, "%.9f", range->start));
    gtk_editable_set_text(field_of(self, TO),
                          g_ascii_formatd(number, sizeof number, "%.9f", range->end));
}

void clew_slicer_present(ClewWindow *owner, const char *trace, const ClewTimeRange *range) {
    ClewSlicer *self = g_object_new(CLEW_TYPE_SLICER, "transient-for", owner, "application",
                                    g_application_get_default(), NULL);
    if (trace)
        set_trace(self, trace);
    if (range)
        suggest_range(self, range);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(GTK_WIDGET(trace ? field_of(self, FROM) : self->trace));
}

static void dispose(GObject *object) {
    g_clear_pointer(&CLEW_SLICER(object)->child, clew_child_dismiss);
    G_OBJECT_CLASS(clew_slicer_parent_class)->dispose(object);
}

static void clew_slicer_class_init(ClewSlicerClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "slicer.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, form);
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, slice_button);
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, trace);
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, output);
    gtk_widget_class_bind_template_child(widget_class, ClewSlicer, problem);
    for (int i = 0; i < N_OPTIONS; i++)
        gtk_widget_class_bind_template_child_full(widget_class, options[i], FALSE, 0);
    gtk_widget_class_bind_template_callback(widget_class, on_slice);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_trace);
}

static void clew_slicer_init(ClewSlicer *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
