/* The file chooser and the message dialog. Later versions of GTK replace both, so they are here. */
#pragma once

#include <gtk/gtk.h>

/* Not called if the user cancels. */
typedef void (*ClewChosenFunc)(gpointer widget, const char *path);

/* `name` is the one to suggest for a new file, or NULL. */
void clew_choose_file(GtkWidget *widget, GtkFileChooserAction action, const char *title,
                      const char *name, ClewChosenFunc chosen);

/* For any file, or a bundle's folder. */
void clew_choose_trace(GtkWidget *widget, const char *title, ClewChosenFunc chosen);

typedef enum { CLEW_ANSWER_CANCEL, CLEW_ANSWER_DISCARD, CLEW_ANSWER_KEEP } ClewAnswer;

typedef void (*ClewAnsweredFunc)(gpointer widget, ClewAnswer answer);

/* Asks whether to discard some work. `keep` is the label of the button that does not. */
void clew_ask_about_work(GtkWidget *widget, const char *heading, const char *body, const char *keep,
                         ClewAnsweredFunc answered);
