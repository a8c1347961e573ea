#include "panes/console.h"

#include "panes/script-editor.h"
#include "widgets/code-entry.h"
#include "widgets/log-view.h"
#include "widgets/remembered.h"

enum { LEAST_HEIGHT = 100, USUAL_HEIGHT = 220, GREATEST_HEIGHT = 10000 };

struct _ClewConsole {
    ClewPane parent;
    GtkStack *pages;
    ClewLogView *output;
    GtkWidget *script;
    ClewCodeEntry *prompt;
    GtkToggleButton *output_tab;
    GtkToggleButton *script_tab;
    GtkButton *fold_button;

    int height; /* while it is unfolded */
    gboolean has_started;
    gboolean likes_open; /* the user's last choice, as against what an error has made of it */
    GPtrArray *typed;    /* earlier input, oldest first */
    guint recalled;
    char *running; /* the text that was last sent */
};

G_DEFINE_FINAL_TYPE(ClewConsole, clew_console, CLEW_TYPE_PANE)

static const char *const tags[] = {
    [CLEW_TONE_STATEMENT] = "statement",
    [CLEW_TONE_RESULT] = "result",
    [CLEW_TONE_FAILURE] = "failure",
    [CLEW_TONE_ERROR] = "failure",
};

static gboolean is_open(ClewConsole *self) {
    return gtk_widget_get_visible(GTK_WIDGET(self->pages));
}

/* The page that is in front while it is open. */
static GtkWidget *front_of(ClewConsole *self) {
    return gtk_stack_get_visible_child(self->pages);
}

static void show_state(ClewConsole *self) {
    const char *action = is_open(self) ? "Fold the Console" : "Unfold the Console";
    gtk_toggle_button_set_active(self->output_tab, is_open(self) && front_of(self) != self->script);
    gtk_toggle_button_set_active(self->script_tab, is_open(self) && front_of(self) == self->script);
    gtk_button_set_icon_name(self->fold_button,
                             is_open(self) ? "pan-down-symbolic" : "pan-up-symbolic");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->fold_button), action);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->fold_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   action, -1);
}

/* It lies at the bottom of one. */
static GtkWidget *paned_of(ClewConsole *self) {
    return gtk_widget_get_ancestor(GTK_WIDGET(self), GTK_TYPE_PANED);
}

static void note_height(ClewConsole *self) {
    if (is_open(self) && gtk_widget_get_height(GTK_WIDGET(self)) >= LEAST_HEIGHT)
        self->height = gtk_widget_get_height(GTK_WIDGET(self));
}

/* The divider is measured from the top, so it has to wait until there is a height. */
static gboolean place_divider(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                              gpointer nothing G_GNUC_UNUSED) {
    ClewConsole *self = CLEW_CONSOLE(widget);
    int room = gtk_widget_get_height(paned_of(self));
    gboolean is_placed;
    g_object_get(paned_of(self), "position-set", &is_placed, NULL);
    if (room > 0 && is_open(self) && !is_placed)
        gtk_paned_set_position(GTK_PANED(paned_of(self)), MAX(room - self->height - 1, room / 4));
    return room == 0;
}

static void unfold(ClewConsole *self, gpointer page) {
    gtk_stack_set_visible_child(self->pages, page);
    gtk_widget_show(GTK_WIDGET(self->pages));
    gtk_widget_add_tick_callback(GTK_WIDGET(self), place_divider, NULL, NULL);
    show_state(self);
}

/* A divider without a position of its own leaves the console the least that it needs. */
static void fold(ClewConsole *self) {
    note_height(self);
    if (gtk_widget_get_focus_child(GTK_WIDGET(self->pages)))
        clew_console_focus_prompt(self);
    gtk_widget_hide(GTK_WIDGET(self->pages));
    gtk_paned_set_position(GTK_PANED(paned_of(self)), -1);
    show_state(self);
}

static void on_divider_placed(ClewConsole *self) {
    gboolean is_placed;
    g_object_get(paned_of(self), "position-set", &is_placed, NULL);
    if (is_placed && !is_open(self))
        unfold(self, front_of(self));
}

static void on_fold_clicked(ClewConsole *self) {
    self->likes_open = !is_open(self);
    if (self->likes_open)
        unfold(self, front_of(self));
    else
        fold(self);
}

static void on_tab_clicked(ClewConsole *self, GtkToggleButton *tab) {
    GtkWidget *page = tab == self->script_tab ? self->script : GTK_WIDGET(self->output);
    self->likes_open = !is_open(self) || front_of(self) != page;
    if (self->likes_open)
        unfold(self, page);
    else
        fold(self);
    if (self->likes_open && page == self->script)
        gtk_widget_grab_focus(page);
}

static void on_script_edited(ClewConsole *self) {
    gboolean has_draft = clew_document_get_draft(clew_pane_document(self)) != NULL;
    gtk_button_set_label(GTK_BUTTON(self->script_tab), has_draft ? "• Script" : "Script");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->script_tab),
                                has_draft ? "It has edits that have not been run" : NULL);
}

static void on_page_wanted(ClewConsole *self, const char *name) {
    GtkWidget *page = name ? gtk_stack_get_child_by_name(self->pages, name) : NULL;
    if (page)
        unfold(self, page);
}

static void on_started(ClewConsole *self) {
    self->has_started = TRUE;
}

/* A match that fails in the first script is for the banner to tell, and a script that is being
 * edited keeps its place in front. */
static void on_reported(ClewConsole *self, const char *text, ClewTone tone) {
    gboolean is_urgent =
        tone == CLEW_TONE_ERROR || (tone == CLEW_TONE_FAILURE && self->has_started);
    if (is_urgent && !gtk_widget_get_mapped(self->script))
        unfold(self, self->output);
    g_autofree char *whole = g_strconcat(tone == CLEW_TONE_STATEMENT ? "? " : "", text, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(whole), "\n", -1);
    for (char **line = lines; *line; line++)
        clew_log_view_append(
            self->output, *line,
            tone == CLEW_TONE_FAILURE && g_str_has_prefix(*line, "  ") ? "result" : tags[tone]);
}

/* What ran leaves the prompt, and the rest stays there to be finished or mended. */
static void on_ran(gpointer data, const GError *error, guint32 stopped_at) {
    ClewConsole *self = data;
    g_autofree char *ran = g_steal_pointer(&self->running);
    g_autofree char *now = clew_code_entry_dup_text(self->prompt);
    gboolean is_unfinished = g_error_matches(error, CLEW_ERROR, CLEW_ERROR_INCOMPLETE);
    if (!g_str_has_prefix(now, ran)) {
        if (error)
            clew_code_entry_show_error(self->prompt, error, G_MAXUINT);
        return;
    }
    g_autofree char *rest =
        g_strconcat(now + (error ? stopped_at : strlen(ran)), is_unfinished ? "\n" : "", NULL);
    clew_code_entry_set_text(self->prompt, rest);
    if (error)
        clew_code_entry_show_error(self->prompt, error, stopped_at);
}

static void on_activate(ClewConsole *self) {
    g_autofree char *text = clew_code_entry_dup_text(self->prompt);
    if (self->running || !*text)
        return;
    g_ptr_array_add(self->typed, g_strdup(text));
    self->recalled = self->typed->len;
    self->running = g_steal_pointer(&text);
    unfold(self, self->output);
    clew_document_run_typed(clew_pane_document(self), self->running, on_ran, self);
}

static void on_recall(ClewConsole *self, int direction) {
    guint next = self->recalled + (guint)direction;
    if (next > self->typed->len)
        return;
    self->recalled = next;
    clew_code_entry_set_text(self->prompt, next < self->typed->len ? self->typed->pdata[next] : "");
}

void clew_console_focus_prompt(ClewConsole *self) {
    gtk_widget_grab_focus(GTK_WIDGET(self->prompt));
}

static void on_handed_back(ClewConsole *self, const char *text) {
    g_autofree char *now = clew_code_entry_dup_text(self->prompt);
    g_autofree char *both = g_strconcat(now, *now ? "\n" : "", text, NULL);
    clew_code_entry_set_text(self->prompt, both);
    clew_console_focus_prompt(self);
}

void clew_console_remember(ClewConsole *self, GKeyFile *state) {
    note_height(self);
    g_key_file_set_integer(state, "console", "height", self->height);
    g_key_file_set_integer(state, "console", "open", self->likes_open);
}

void clew_console_recall(ClewConsole *self, GKeyFile *state) {
    self->height = clew_remembered_int(state, "console", "height", LEAST_HEIGHT, GREATEST_HEIGHT,
                                       USUAL_HEIGHT);
    self->likes_open = clew_remembered_int(state, "console", "open", FALSE, TRUE, FALSE);
    if (self->likes_open)
        unfold(self, self->output);
}

static void attached(ClewPane *pane) {
    g_signal_connect_object(paned_of(CLEW_CONSOLE(pane)), "notify::position-set",
                            G_CALLBACK(on_divider_placed), pane, G_CONNECT_SWAPPED);
    clew_pane_answer(pane, "started", G_CALLBACK(on_started));
    clew_pane_answer(pane, "page-wanted", G_CALLBACK(on_page_wanted));
    clew_pane_answer(pane, "reported", G_CALLBACK(on_reported));
    clew_pane_answer(pane, "handed-back", G_CALLBACK(on_handed_back));
}

static void save(ClewPane *pane, json_object *view) {
    ClewConsole *self = CLEW_CONSOLE(pane);
    g_autofree char *text = clew_code_entry_dup_text(self->prompt);
    clew_member_set_text(view, "prompt", text);
    clew_member_set_flag(view, "console_open", is_open(self));
    clew_member_set_text(view, "console_page", gtk_stack_get_visible_child_name(self->pages));
}

/* A view that does not say is from when the console was always open. */
static void restore(ClewPane *pane, json_object *view) {
    ClewConsole *self = CLEW_CONSOLE(pane);
    if (clew_member_text(view, "prompt"))
        clew_code_entry_set_text(self->prompt, clew_member_text(view, "prompt"));
    unfold(self, self->output);
    on_page_wanted(self, clew_member_text(view, "console_page"));
    if (!clew_member_flag(view, "console_open", TRUE))
        fold(self);
}

static void finalize(GObject *object) {
    g_ptr_array_unref(CLEW_CONSOLE(object)->typed);
    g_free(CLEW_CONSOLE(object)->running);
    G_OBJECT_CLASS(clew_console_parent_class)->finalize(object);
}

static void clew_console_class_init(ClewConsoleClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_LOG_VIEW);
    g_type_ensure(CLEW_TYPE_CODE_ENTRY);
    g_type_ensure(CLEW_TYPE_SCRIPT_EDITOR);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "console.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, output);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, script);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, prompt);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, pages);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, output_tab);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, script_tab);
    gtk_widget_class_bind_template_child(widget_class, ClewConsole, fold_button);
    gtk_widget_class_bind_template_callback(widget_class, on_fold_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_tab_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_script_edited);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
    gtk_widget_class_bind_template_callback(widget_class, on_recall);
}

static void follow_style(GtkTextBuffer *buffer) {
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    GtkTextTagTable *table = gtk_text_buffer_get_tag_table(buffer);
    g_object_set(gtk_text_tag_table_lookup(table, "statement"), "foreground",
                 is_dark ? "#78aeed" : "#1c71d8", NULL);
    g_object_set(gtk_text_tag_table_lookup(table, "failure"), "foreground",
                 is_dark ? "#ff7b63" : "#c01c28", NULL);
}

static void clew_console_init(ClewConsole *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    self->typed = g_ptr_array_new_with_free_func(g_free);
    self->height = USUAL_HEIGHT;
    show_state(self);
    clew_code_entry_set_placeholder(self->prompt, "Type a statement, or help");
    GtkTextBuffer *buffer = clew_log_view_get_buffer(self->output);
    gtk_text_buffer_create_tag(buffer, "statement", NULL);
    gtk_text_buffer_create_tag(buffer, "result", NULL);
    gtk_text_buffer_create_tag(buffer, "failure", "weight", PANGO_WEIGHT_BOLD, NULL);
    follow_style(buffer);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_style), buffer, G_CONNECT_SWAPPED);
}
