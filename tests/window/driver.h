/* Drives the real window, on an X server of its own, with real pointer and key events. */
#pragma once

#include "support.h"
#include "widgets/picture.h"
#include "window.h"

/* In place of test_init() and test_run(). */
void driver_init(int *argc, char ***argv);
int driver_run(void);

/* Returns when the trace is open and its script has run. Either may be NULL. */
ClewWindow *driver_open_as_is(const char *trace, const char *script);

/* The same, and goes on to the sheet where the window would show the overview. */
ClewWindow *driver_open(const char *trace, const char *script);

/* Until a second window has opened its trace. */
ClewWindow *driver_await_other(ClewWindow *first);

/* The name of the main page in view. */
const char *driver_page(ClewWindow *window);

/* Gives up unsaved work. */
void driver_close(ClewWindow *window);

/* Runs the main loop until a condition holds, and fails the test after half a minute. */
#define await(condition)                                                                           \
    for (gint64 start = g_get_monotonic_time(); !(condition);)                                     \
    driver_turn(start, #condition)

void driver_turn(gint64 start, const char *awaited);

/* Until the window has no work left and has painted. */
void driver_settle(ClewWindow *window);

/* These wait for a widget to be on the screen: by its id in a template or its type's name, or by
 * the text of a label. `within` may be NULL for any window. */
gpointer driver_find(gpointer within, const char *name);
gpointer driver_find_label(const char *text);
gpointer driver_find_part(gpointer within, const char *part);

/* Finds a widget at once, on the screen or not, or returns NULL. */
gpointer driver_find_hidden(gpointer within, const char *name);

/* A cell of the sheet, or NULL. The column of names is "". */
GtkWidget *driver_find_cell(ClewWindow *window, guint32 row, const char *column);

/* `then` is a command of xdotool, such as "mousedown 1". */
void driver_point_at(gpointer widget, double x, double y, const char *then);
void driver_click_at(gpointer widget, double x, double y, int button);
void driver_click(gpointer widget);
void driver_choose(const char *label);
void driver_type(const char *text);
void driver_press(const char *key);

/* The last statement of the window's script. */
const char *driver_last_statement(ClewWindow *window);

/* The picture in a view of that type, and where it has drawn a subject. */
ClewPicture *driver_picture(const char *view);
cairo_rectangle_t driver_box_of(ClewPicture *picture, guint32 subject);
void driver_click_subject(const char *view, guint32 subject);

/* Its picture, once that is up to date. */
ClewPicture *driver_timeline(void);

/* Where the timeline has a time, on the clock that it shows, in the middle of a rank. */
graphene_point_t driver_timeline_point(double time, guint32 rank);

/* Clicks the bar of a row of the history. */
void driver_click_row(ClewEvent row);

/* Drags over the timeline, and returns once the document has a range. */
void driver_drag_range(ClewWindow *window, double left, double right, guint32 first_rank,
                       guint32 last_rank);

/* Gives the open file chooser a name in the scratch folder. */
void driver_answer_chooser(const char *name);

/* Presses Ctrl+C, and returns what that puts on the clipboard. */
char *driver_copy(void);

gboolean driver_is_gone(int process);
gboolean driver_shows_text(gpointer text_view, const char *part);

/* Fails for any control on the screen that a screen reader could not name. */
void driver_assert_all_named(gpointer widget);
