#include "driver.h"

#include "application.h"
#include "panes/findings-view.h"
#include "spreadsheet/cell.h"
#include "timeline/framing.h"
#include "widgets/picture.h"
#include "widgets/remembered.h"

#include <gdk/x11/gdkx.h>
#include <signal.h>
#include <sys/prctl.h>

static AdwApplication *application;

static void die_with_parent(gpointer data G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* It picks a free display and says which when it is ready. */
static void start_server(void) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    g_autoptr(GSubprocess) server =
        g_subprocess_launcher_spawn(launcher, &error, "Xvfb", "-displayfd", "1", "-screen", "0",
                                    "1280x720x24", "-nolisten", "tcp", "-noreset", NULL);
    g_assert_no_error(error);
    g_autoptr(GDataInputStream) out = g_data_input_stream_new(g_subprocess_get_stdout_pipe(server));
    g_autofree char *number = g_data_input_stream_read_line(out, NULL, NULL, &error);
    g_assert_nonnull(number);
    g_autofree char *display = g_strconcat(":", number, NULL);
    g_setenv("DISPLAY", display, TRUE);
}

void driver_init(int *argc, char ***argv) {
    test_init(argc, argv);
    g_setenv("GDK_BACKEND", "x11", TRUE);
    g_setenv("GSK_RENDERER", "cairo", TRUE);
    g_setenv("GTK_A11Y", "test", TRUE);
    g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
    g_setenv("GIO_USE_VFS", "local", TRUE);
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
    start_server();
    application = clew_application_new();
    g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE,
                 "gtk-double-click-time", 0, NULL);
}

int driver_run(void) {
    int status = test_run();
    g_object_unref(application);
    return status;
}

void driver_turn(gint64 start, const char *awaited) {
    if (g_get_monotonic_time() - start > G_TIME_SPAN_MINUTE / 2)
        g_error("waited in vain for %s", awaited);
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(1000);
}

static void await_paint(GtkWidget *widget) {
    g_autoptr(GdkFrameClock) clock = g_object_ref(gtk_widget_get_frame_clock(widget));
    gint64 frame = gdk_frame_clock_get_frame_counter(clock);
    gdk_frame_clock_begin_updating(clock);
    await(gdk_frame_clock_get_frame_counter(clock) > frame + 1 || !gtk_widget_get_mapped(widget));
    gdk_frame_clock_end_updating(clock);
}

void driver_settle(ClewWindow *window) {
    await(!clew_worker_is_busy(clew_document_get_worker(clew_window_get_document(window))));
    await(!clew_findings_view_is_checking(driver_find_hidden(window, "ClewFindingsView")));
    await_paint(GTK_WIDGET(window));
}

ClewWindow *driver_open_as_is(const char *trace, const char *script) {
    ClewWindow *window = clew_window_new(GTK_APPLICATION(application));
    gtk_window_present(GTK_WINDOW(window));
    if (trace)
        clew_window_open(window, trace, script);
    driver_settle(window);
    return window;
}

const char *driver_page(ClewWindow *window) {
    return adw_view_stack_get_visible_child_name(driver_find_hidden(window, "views"));
}

ClewWindow *driver_open(const char *trace, const char *script) {
    ClewWindow *window = driver_open_as_is(trace, script);
    if (trace && g_strcmp0(driver_page(window), "overview") == 0) {
        clew_document_show_page(clew_window_get_document(window), "sheet");
        driver_settle(window);
    }
    return window;
}

void driver_close(ClewWindow *window) {
    gboolean asks = clew_document_is_modified(clew_window_get_document(window));
    g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
    gtk_window_close(GTK_WINDOW(window));
    if (asks)
        driver_choose("Discard");
    await(window == NULL);
    /* So that the next test starts as a new user does. */
    g_autoptr(GKeyFile) nothing = g_key_file_new();
    clew_remembered_store(nothing);
}

typedef gboolean (*Test)(GtkWidget *widget, gconstpointer wanted);

static GtkWidget *search(GtkWidget *widget, Test test, gconstpointer wanted) {
    if (!gtk_widget_get_mapped(widget))
        return NULL;
    GtkWidget *found = test(widget, wanted) && gtk_widget_get_width(widget) > 0 ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = search(child, test, wanted);
    return found;
}

static GtkWidget *search_all(GtkWidget *within, Test test, gconstpointer wanted) {
    if (within)
        return search(within, test, wanted);
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    GtkWidget *found = NULL;
    for (GList *window = windows; window && !found; window = window->next)
        found = search(window->data, test, wanted);
    return found;
}

static GtkWidget *await_widget(GtkWidget *within, Test test, const char *wanted) {
    for (gint64 start = g_get_monotonic_time(); !search_all(within, test, wanted);)
        driver_turn(start, wanted);
    return search_all(within, test, wanted);
}

static gboolean has_name(GtkWidget *widget, gconstpointer name) {
    return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), name) == 0 ||
           g_str_equal(gtk_widget_get_name(widget), name) ||
           g_str_equal(G_OBJECT_TYPE_NAME(widget), name);
}

static gboolean has_text(GtkWidget *widget, gconstpointer text) {
    return GTK_IS_LABEL(widget) && g_str_equal(gtk_label_get_text(GTK_LABEL(widget)), text);
}

gpointer driver_find(gpointer within, const char *name) {
    return await_widget(within, has_name, name);
}

gpointer driver_find_hidden(gpointer within, const char *name) {
    gpointer found = has_name(within, name) ? within : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(within); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = driver_find_hidden(child, name);
    return found;
}

gpointer driver_find_label(const char *text) {
    return await_widget(NULL, has_text, text);
}

static gboolean is_cell(GtkWidget *widget, gconstpointer data) {
    const ClewSelection *cell = data;
    return CLEW_IS_CELL(widget) && clew_cell_get_row(CLEW_CELL(widget)) == cell->node &&
           clew_cell_get_column(CLEW_CELL(widget)) == cell->attribute;
}

GtkWidget *driver_find_cell(ClewWindow *window, guint32 row, const char *column) {
    return search(GTK_WIDGET(window), is_cell,
                  &(ClewSelection){row, *column ? clew_intern(column) : 0});
}

/* When this returns, the events that xdotool made have been handled. */
static void run_xdotool(const char *const *argv) {
    g_autoptr(GSubprocess) tool = g_subprocess_newv(argv, G_SUBPROCESS_FLAGS_NONE, NULL);
    g_assert_nonnull(tool);
    g_assert_true(g_subprocess_wait_check(tool, NULL, NULL));
    gdk_display_sync(gdk_display_get_default());
    await(!g_main_context_pending(NULL));
}

static char *x_window_of(gpointer native) {
    return g_strdup_printf("%lu", gdk_x11_surface_get_xid(gtk_native_get_surface(native)));
}

void driver_point_at(gpointer widget, double x, double y, const char *then) {
    GtkNative *native = gtk_widget_get_native(widget);
    double left;
    double top;
    await_paint(widget);
    gtk_native_get_surface_transform(native, &left, &top);
    g_assert_true(gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), x, y, &x, &y));
    g_autofree char *under = x_window_of(native);
    g_autofree char *root = x_window_of(gtk_widget_get_root(widget));
    g_autofree char *command =
        g_strdup_printf("xdotool windowfocus %s mousemove --window %s %d %d %s", root, under,
                        (int)(left + x), (int)(top + y), then);
    g_auto(GStrv) argv = g_strsplit(command, " ", -1);
    run_xdotool((const char *const *)argv);
}

void driver_click_at(gpointer widget, double x, double y, int button) {
    g_autofree char *click = g_strdup_printf("click --delay 0 %d", button);
    driver_point_at(widget, x, y, click);
}

void driver_click(gpointer widget) {
    driver_click_at(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0,
                    GDK_BUTTON_PRIMARY);
}

void driver_choose(const char *label) {
    driver_click(driver_find_label(label));
}

void driver_type(const char *text) {
    run_xdotool((const char *[]){"xdotool", "type", "--delay", "2", text, NULL});
}

void driver_press(const char *key) {
    run_xdotool((const char *[]){"xdotool", "key", key, NULL});
}

const char *driver_last_statement(ClewWindow *window) {
    driver_settle(window);
    const GPtrArray *script =
        clew_document_get_snapshot(clew_window_get_document(window))->state->script;
    return script->len ? script->pdata[script->len - 1] : "";
}

ClewPicture *driver_picture(const char *view) {
    return driver_find(driver_find(NULL, view), "ClewPicture");
}

cairo_rectangle_t driver_box_of(ClewPicture *picture, guint32 subject) {
    cairo_rectangle_t box;
    await(clew_picture_locate(picture, subject, &box));
    return box;
}

void driver_click_subject(const char *view, guint32 subject) {
    ClewPicture *picture = driver_picture(view);
    cairo_rectangle_t box = driver_box_of(picture, subject);
    driver_click_at(picture, box.x + box.width / 2, box.y + box.height / 2, GDK_BUTTON_PRIMARY);
}

ClewPicture *driver_timeline(void) {
    ClewPicture *picture = driver_picture("ClewTimelineView");
    await_paint(GTK_WIDGET(picture));
    await(clew_picture_get_scene(picture) && clew_picture_is_current(picture));
    return picture;
}

void driver_click_row(ClewEvent row) {
    driver_click_subject("ClewTimelineView", clew_timeline_subject_of_row(
                                                 clew_picture_get_scene(driver_timeline()), row));
}

graphene_point_t driver_timeline_point(double time, guint32 rank) {
    ClewPicture *picture = driver_timeline();
    double x;
    double y;
    clew_timeline_locate(clew_picture_get_scene(picture), clew_picture_get_drawing(picture), time,
                         rank, &x, &y);
    return GRAPHENE_POINT_INIT((float)round(x), (float)round(y));
}

void driver_drag_range(ClewWindow *window, double left, double right, guint32 first_rank,
                       guint32 last_rank) {
    ClewDocument *document = clew_window_get_document(window);
    ClewPicture *picture = driver_picture("ClewTimelineView");
    clew_document_set_range(document, NULL);
    graphene_point_t from = driver_timeline_point(left, first_rank);
    graphene_point_t to = driver_timeline_point(right, last_rank);
    driver_point_at(picture, from.x, from.y, "mousedown 1");
    driver_point_at(picture, to.x, to.y, "mouseup 1");
    await(clew_document_get_range(document));
}

void driver_answer_chooser(const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    GtkWidget *dialog = driver_find(NULL, "GtkFileChooserDialog");
    g_object_add_weak_pointer(G_OBJECT(dialog), (gpointer *)&dialog);
    if (gtk_file_chooser_get_action(GTK_FILE_CHOOSER(dialog)) != GTK_FILE_CHOOSER_ACTION_SAVE) {
        driver_point_at(dialog, 5, 5, "key ctrl+l");
    }
    GtkWidget *entry = driver_find(dialog, "GtkFileChooserEntry");
    driver_click(entry);
    gtk_editable_set_text(GTK_EDITABLE(entry), path);
    GtkWidget *accept = gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    await(gtk_widget_is_sensitive(accept));
    driver_press("Return");
    await(dialog == NULL);
}

static void store_text(GObject *clipboard, GAsyncResult *result, gpointer text) {
    *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

char *driver_copy(void) {
    GdkClipboard *clipboard = gdk_display_get_clipboard(gdk_display_get_default());
    char *text = NULL;
    gdk_clipboard_set_content(clipboard, NULL);
    driver_press("ctrl+c");
    await(gdk_clipboard_get_content(clipboard));
    gdk_clipboard_read_text_async(clipboard, NULL, store_text, &text);
    await(text);
    return text;
}

/* One that nobody has reaped yet is gone too. */
gboolean driver_is_gone(int process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process);
    g_autofree char *status = NULL;
    return !g_file_get_contents(path, &status, NULL, NULL) || strstr(status, ") Z ");
}

gboolean driver_shows_text(gpointer text_view, const char *part) {
    g_autofree char *text = NULL;
    g_object_get(gtk_text_view_get_buffer(text_view), "text", &text, NULL);
    return strstr(text, part) != NULL;
}

static gboolean has_part(GtkWidget *widget, gconstpointer part) {
    return GTK_IS_LABEL(widget) && strstr(gtk_label_get_text(GTK_LABEL(widget)), part);
}

gpointer driver_find_part(gpointer within, const char *part) {
    return await_widget(within, has_part, part);
}

static gboolean has_words(GtkWidget *widget, gconstpointer nothing G_GNUC_UNUSED) {
    return GTK_IS_LABEL(widget) && *gtk_label_get_text(GTK_LABEL(widget));
}

static gboolean is_named(GtkWidget *widget) {
    return gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget),
                                            GTK_ACCESSIBLE_PROPERTY_LABEL) ||
           gtk_test_accessible_has_relation(GTK_ACCESSIBLE(widget),
                                            GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

/* A button may go by its text, but a drop-down's text is only its present value. */
void driver_assert_all_named(gpointer widget) {
    gboolean is_button = GTK_IS_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget) ||
                         ADW_IS_SPLIT_BUTTON(widget) || ADW_IS_ENTRY_ROW(widget);
    gboolean is_field = GTK_IS_DROP_DOWN(widget) || GTK_IS_EDITABLE(widget) ||
                        GTK_IS_TEXT_VIEW(widget) || GTK_IS_COLUMN_VIEW(widget) ||
                        CLEW_IS_PICTURE(widget) || GTK_IS_LIST_VIEW(widget) ||
                        GTK_IS_PROGRESS_BAR(widget) || GTK_IS_SPINNER(widget);
    if (!gtk_widget_get_mapped(widget) || (is_button && search(widget, has_words, NULL)))
        return;
    if ((is_button || is_field) && !is_named(widget))
        g_test_fail_printf("a %s has no name; its tooltip is '%s'", G_OBJECT_TYPE_NAME(widget),
                           gtk_widget_get_tooltip_text(widget));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !is_button && !is_field;
         child = gtk_widget_get_next_sibling(child))
        driver_assert_all_named(child);
}

ClewWindow *driver_await_other(ClewWindow *first) {

    ClewWindow *other = NULL;
    for (gint64 start = g_get_monotonic_time(); !other; driver_turn(start, "another window"))
        for (GList *each = gtk_application_get_windows(GTK_APPLICATION(application)); each;
             each = each->next)
            other = CLEW_IS_WINDOW(each->data) && each->data != first ? each->data : other;
    await(clew_document_get_path(clew_window_get_document(other)));
    driver_settle(other);
    return other;
}
