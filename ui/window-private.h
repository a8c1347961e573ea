/* What the window and its actions share. */
#pragma once

#include "pictures/live-view.h"
#include "start-page.h"
#include "widgets/progress-bar.h"
#include "window.h"
#include "workbench.h"

struct _ClewWindow {
    AdwApplicationWindow parent;
    AdwWindowTitle *title;
    AdwHeaderBar *header;
    GtkWidget *tools;
    AdwToastOverlay *toasts;
    GWeakRef toast; /* the latest */
    GtkStack *pages;
    ClewStartPage *start_page;
    ClewLiveView *live;
    GtkWidget *examine_button;
    ClewWorkbench *workbench;
    ClewProgressBar *progress;
    ClewDocument *document;
    gboolean closes_when_saved;
    char *waiting_script;   /* whose trace is being chosen, or still runs */
    ClewExportFunc *export; /* whose file is being chosen */
    ClewFindingsForm form;
};

void clew_window_add_actions(ClewWindow *self);
void clew_window_enable_actions(ClewWindow *self);

void clew_window_recall_state(ClewWindow *self);
void clew_window_remember_state(ClewWindow *self);

/* Asks where, if the work has no place yet. */
void clew_window_save(ClewWindow *self);

/* As clew_window_take_path() does. Returns FALSE for a remote file. */
gboolean clew_window_take_file(ClewWindow *self, GFile *file);

/* For the run that it follows: the first opens it here, and the second in a new window. */
void clew_window_open_ended(ClewWindow *self);
void clew_window_examine_run(ClewWindow *self);

/* Closes without asking. */
void clew_window_close_now(ClewWindow *self);
