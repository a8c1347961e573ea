#include "start-page.h"

#include "base/io/paths.h"
#include "widgets/toolkit.h"

enum { MOST_RECENT = 4 };

struct _ClewStartPage {
    AdwBin parent;
    GtkLabel *problem;
    AdwPreferencesGroup *recent;
    AdwPreferencesGroup *examples;
};

G_DEFINE_FINAL_TYPE(ClewStartPage, clew_start_page, ADW_TYPE_BIN)

void clew_start_page_show_problem(ClewStartPage *self, const char *message) {
    gtk_label_set_text(self->problem, message);
    gtk_widget_show(GTK_WIDGET(self->problem));
}

static char *recent_list_path(void) {
    return g_build_filename(g_get_user_state_dir(), "clew", "recent", NULL);
}

/* Their URIs, one a line, the latest first. */
static GStrv read_recent(void) {
    g_autofree char *path = recent_list_path();
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return g_strsplit(text ? text : "", "\n", -1);
}

void clew_remember_trace(const char *path) {
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autoptr(GString) text = g_string_new(uri);
    g_auto(GStrv) earlier = read_recent();
    for (guint i = 0, n = 1; earlier[i] && n < MOST_RECENT; i++) {
        if (!g_str_equal(earlier[i], uri)) {
            g_string_append_printf(text, "\n%s", earlier[i]);
            n++;
        }
    }
    g_autofree char *list = recent_list_path();
    g_autofree char *folder = g_path_get_dirname(list);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(list, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void add_row(AdwPreferencesGroup *group, const char *title, const char *subtitle,
                    const char *action, const char *target) {
    g_autofree char *title_markup = g_markup_escape_text(title, -1);
    g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle",
                                     subtitle_markup, "subtitle-lines", 1, "activatable", TRUE,
                                     "action-target", g_variant_new_string(target), NULL);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), action);
    adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
    adw_preferences_group_add(group, GTK_WIDGET(row));
    gtk_widget_show(GTK_WIDGET(group));
}

static void list_recent(ClewStartPage *self) {
    g_auto(GStrv) uris = read_recent();
    for (char **uri = uris; *uri; uri++) {
        g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);
        if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *shown = g_filename_display_name(path);
        g_autofree char *name = g_path_get_basename(shown);
        g_autofree char *folder = g_path_get_dirname(shown);
        add_row(self->recent, name, folder, "win.open-uri", *uri);
    }
}

static void list_examples(ClewStartPage *self) {
    static const char *const examples[][3] = {
        {"image", "Image Compression", "A wildcard receive takes a message out of turn"},
        {"permutation", "Permutation", "Half the ranks hang"},
        {"compression", "Array Compression", "Some messages are never read"},
        {"diffusion", "Heat Diffusion", "One rank sends a value that is slightly wrong"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *program = clew_own_path(CLEW_FOLDER_EXAMPLES, examples[i][0]);
        if (g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
            add_row(self->examples, examples[i][1], examples[i][2], "win.example", examples[i][0]);
    }
}

static void clew_start_page_class_init(ClewStartPageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "start-page.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewStartPage, problem);
    gtk_widget_class_bind_template_child(widget_class, ClewStartPage, recent);
    gtk_widget_class_bind_template_child(widget_class, ClewStartPage, examples);
}

static void clew_start_page_init(ClewStartPage *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    list_recent(self);
    list_examples(self);
}
