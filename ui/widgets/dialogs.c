#include "widgets/dialogs.h"

#include "view/dialogs/opening.h"

#include <adwaita.h>

enum { WATCH_MILLISECONDS = 50, RESPONSE_BUNDLE = 1 };

typedef struct {
    GtkWidget *widget;
    ClewChosenFunc chosen;
    ClewAnsweredFunc answered;
} Question;

/* A question lasts as long as its dialog, and its handler no longer than its widget. */
static void connect_question(gpointer dialog, GCallback on_response, Question question) {
    g_object_set_data_full(dialog, "question", g_memdup2(&question, sizeof question), g_free);
    g_signal_connect_object(dialog, "response", on_response, question.widget, G_CONNECT_DEFAULT);
}

static void on_chosen(GtkFileChooser *chooser, int response, GtkWidget *widget) {
    const Question *question = g_object_get_data(G_OBJECT(chooser), "question");
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    if (file && g_file_peek_path(file))
        question->chosen(widget, g_file_peek_path(file));
    g_object_unref(chooser);
}

void clew_choose_file(GtkWidget *widget, GtkFileChooserAction action, const char *title,
                      const char *name, ClewChosenFunc chosen) {
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);
    g_autoptr(GFile) here = g_file_new_for_path(".");
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), here, NULL);
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    connect_question(chooser, G_CALLBACK(on_chosen), (Question){widget, .chosen = chosen});
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

typedef struct {
    GtkFileChooser *chooser;
    GFile *folder; /* where it was last seen */
    guint timer;
} Watch;

static void free_watch(gpointer data) {
    Watch *watch = data;
    g_clear_handle_id(&watch->timer, g_source_remove);
    g_object_unref(watch->folder);
    g_free(watch);
}

/* GTK has no signal for a change of folder. */
static gboolean watch_folder(gpointer data) {
    Watch *watch = data;
    g_autoptr(GFile) folder = gtk_file_chooser_get_current_folder(watch->chooser);
    if (!folder || g_file_equal(folder, watch->folder))
        return G_SOURCE_CONTINUE;
    g_set_object(&watch->folder, folder);
    if (!g_file_peek_path(folder) || !clew_opening_is_bundle(g_file_peek_path(folder)))
        return G_SOURCE_CONTINUE;
    watch->timer = 0;
    gtk_dialog_response(GTK_DIALOG(watch->chooser), RESPONSE_BUNDLE);
    return G_SOURCE_REMOVE;
}

static void on_trace_chosen(GtkFileChooser *chooser, int response, GtkWidget *widget) {
    const Question *question = g_object_get_data(G_OBJECT(chooser), "question");
    ClewChosenFunc chosen = question->chosen;
    g_autoptr(GFile) file = NULL;
    if (response == GTK_RESPONSE_ACCEPT)
        file = gtk_file_chooser_get_file(chooser);
    else if (response == RESPONSE_BUNDLE)
        file = gtk_file_chooser_get_current_folder(chooser);
    gtk_window_destroy(GTK_WINDOW(chooser));
    if (file && g_file_peek_path(file))
        chosen(widget, g_file_peek_path(file));
}

static void stop_watching(GObject *dialog) {
    g_object_set_data(dialog, "watch", NULL);
}

/* A chooser picks either files or folders. This one picks files, and takes a step into a bundle
 * for the choice of it. Only GTK's own dialog tells where it is, so it cannot be a native one. */
void clew_choose_trace(GtkWidget *widget, const char *title, ClewChosenFunc chosen) {
    GtkWidget *dialog = gtk_file_chooser_dialog_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)), GTK_FILE_CHOOSER_ACTION_OPEN, "_Cancel",
        GTK_RESPONSE_CANCEL, "_Open", GTK_RESPONSE_ACCEPT, NULL);
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){GTK_FILE_CHOOSER(dialog), g_file_new_for_path("."),
                     g_timeout_add(WATCH_MILLISECONDS, watch_folder, watch)};
    g_object_set_data_full(G_OBJECT(dialog), "watch", watch, free_watch);
    g_signal_connect(dialog, "unrealize", G_CALLBACK(stop_watching), NULL);
    gtk_file_chooser_set_current_folder(watch->chooser, watch->folder, NULL);
    connect_question(dialog, G_CALLBACK(on_trace_chosen), (Question){widget, .chosen = chosen});
    g_object_set(dialog, "modal", TRUE, "destroy-with-parent", TRUE, "default-width", 920,
                 "default-height", 560, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_answered(GObject *dialog, const char *response, GtkWidget *widget) {
    const Question *question = g_object_get_data(dialog, "question");
    /* The answer may close the window, which the dialog would outlive. */
    gtk_window_set_transient_for(GTK_WINDOW(dialog), NULL);
    ClewAnswer answer = g_str_equal(response, "keep") ? CLEW_ANSWER_KEEP : CLEW_ANSWER_CANCEL;
    question->answered(widget, g_str_equal(response, "discard") ? CLEW_ANSWER_DISCARD : answer);
}

void clew_ask_about_work(GtkWidget *widget, const char *heading, const char *body, const char *keep,
                         ClewAnsweredFunc answered) {
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), heading, body));
    adw_message_dialog_add_responses(dialog, "close", "_Cancel", "discard", "_Discard", "keep",
                                     keep, NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "keep", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "keep");
    connect_question(dialog, G_CALLBACK(on_answered), (Question){widget, .answered = answered});
    gtk_window_present(GTK_WINDOW(dialog));
}
