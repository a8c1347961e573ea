/* The harness for scripts, which runs them as a stranger's on a small history. */
#include "harness.h"
#include "support.h"

/* A short script may ask for any amount of work, and is cancelled as a user would cancel it. So an
 * input that times out has found work that cannot be interrupted. */
enum { MOST_PROGRESS_REPORTS = 300 };

typedef struct {
    GCancellable *cancellable;
    guint n_reports;
} Patience;

static const char table[] =
    "pid,type,peer,tag,name,id,bytes,time,duration,pending,tries "
    "0,P,,,step,,,0,0,, 0,W,1,7,,,8,1,1,, 0,R,3,7,,,8,2,1,, 0,M,,,bcast,m,4,3,1,, "
    "0,C,,,barrier,c,,4,1,, 0,W,1,1,,,16,5,1,, 0,W,2,2,,,16,6,1,, "
    "1,P,,,step,,,0,0,, 1,W,2,7,,,8,1,1,, 1,R,0,7,,,8,2,1,, 1,R,0,,bcast,m,4,3,1,, "
    "1,C,,,barrier,c,,4,1,, 1,R,0,1,,,16,5,1,, 1,U,,,log,,,6,0,,2.5 "
    "2,P,,,step,,,0,0,, 2,W,3,7,,,8,1,1,, 2,R,1,7,,,8,2,1,, 2,R,0,,bcast,m,4,3,1,, "
    "2,C,,,barrier,c,,4,1,, 2,U,,,retry,,,5,0,,many "
    "3,P,,,step,,,0,0,, 3,W,0,7,,,8,1,1,, 3,R,2,7,,,8,2,1,, 3,R,0,,bcast,m,4,3,1,, "
    "3,C,,,barrier,c,,4,1,, 3,R,2,7,,,,5,,1,";

static void count_report(const char *stage G_GNUC_UNUSED, double fraction G_GNUC_UNUSED,
                         gpointer data) {
    Patience *patience = data;
    if (++patience->n_reports == MOST_PROGRESS_REPORTS)
        g_cancellable_cancel(patience->cancellable);
}

static void check_report(const ClewReport *report, gpointer data G_GNUC_UNUSED) {
    g_assert_true(g_utf8_validate_len(report->text->str, report->text->len, NULL));
    g_assert_nonnull(json_object_to_json_string(report->json));
}

static void check_error(const GError *error, gpointer data G_GNUC_UNUSED) {
    is_accepted(NULL, error);
    g_assert_true(error->domain != CLEW_ERROR || clew_error_get_place(error));
}

static void run(const ClewSource *source) {
    static ClewHistory *history;
    if (!history)
        history = test_history(table);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autoptr(GError) error = NULL;
    ClewRunOptions options = {
        .files = CLEW_FILES_CONFINED,
        .wants_json = TRUE,
        .progress = &(ClewProgress){cancellable, count_report, &(Patience){cancellable}},
        .on_report = check_report,
        .on_error = check_error,
    };
    if (!clew_session_run(session, source, &options, NULL, &error))
        check_error(error, NULL);
}

/* To print a set of a million takes as long as ten thousand other inputs. tests/limits has them. */
static gboolean has_long_range(const ClewSource *source) {
    for (const char *dots = source->text; (dots = strstr(dots, "..")); dots++)
        if (g_ascii_strtod(dots + 2, NULL) > 10000)
            return TRUE;
    return FALSE;
}

void feed_script(const guint8 *bytes, gsize size) {
    g_autoptr(GError) error = NULL;
    test_write_bytes("script.ari", bytes, size);
    g_autoptr(ClewSource) source = clew_source_load("script.ari", &error);
    if (is_accepted(source, error) && !has_long_range(source))
        run(source);
}
