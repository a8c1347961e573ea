#include "widgets/dialogs.h"

#include <adwaita.h>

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
