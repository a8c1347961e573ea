#include "recording.h"

#include "check/check.h"
#include "formats/bundle/bundle.h"
#include "formats/formats.h"
#include "formats/storage/folder.h"
#include "session/overview.h"

char *program_path(const char *name) {
    g_autofree char *folder = test_build_path("tests/mpi");
    g_autofree char *quoted = g_shell_quote(folder);
    return g_strconcat(quoted, "/", name, NULL);
}

/* Open MPI is told to stay on shared memory and loopback, and to run as whoever tests. */
char *launch_command(Run run) {
    g_autofree char *name = g_strconcat(run.folder ? run.folder : ".", "/",
                                        run.mpi ? run.mpi : "mpich", "-", run.program, NULL);
    g_autofree char *program = program_path(name);
    const char *launcher = run.mpi
                               ? "mpiexec.openmpi --allow-run-as-root --oversubscribe --mca pml "
                                 "ob1 --mca btl self,vader,tcp --mca btl_tcp_if_include lo "
                                 "--mca oob_tcp_if_include lo"
                               : "mpiexec.mpich";
    return g_strdup_printf("%s -n %d %s", launcher, run.n_ranks, program);
}

void remove_bundle(void) {
    clew_bundle_remove(BUNDLE, NULL);
}

char *record_command(Run run) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *quoted = g_shell_quote(clew);
    g_autofree char *launch = launch_command(run);
    remove_bundle();
    return g_strdup_printf("%s record -o " BUNDLE " --timeout 120 %s -- %s", quoted,
                           run.options ? run.options : "", launch);
}

TestResult run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return test_spawn((const char *const[]){"sh", "-c", command, NULL}, "");
}

GSubprocess *start_shell(const char *script) {
    g_auto(TestResult) removed = run_shell("rm -f ready* go");
    return g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                            NULL, "sh", "-c", script, NULL);
}

void finish_shell(GSubprocess *process, int status) {
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_cmpint(g_subprocess_get_exit_status(process), ==, status);
}

void await_shell(const char *condition) {
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    for (;; g_usleep(10000)) {
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
        g_auto(TestResult) result = run_shell("%s", condition);
        if (result.status == 0)
            return;
    }
}

char *marked_line(const char *file, const char *mark) {
    g_autofree char *relative = g_build_filename("tests/mpi/programs", file, NULL);
    g_autofree char *path = test_source_path(relative);
    g_autofree char *source = test_read_file(path);
    g_autofree char *comment = g_strdup_printf("/* %s */", mark);
    const char *found = strstr(source, comment);
    g_assert_nonnull(found);
    guint line = 1;
    for (const char *c = source; c < found; c++)
        line += *c == '\n';
    return g_strdup_printf("%s:%u", file, line);
}

gboolean skip_without(const char *command) {
    g_auto(TestResult) result = run_shell("%s true", command);
    if (result.status != 0)
        g_test_skip("this system allows no namespaces");
    return result.status != 0;
}

ClewHistory *open_bundle(void) {
    g_autoptr(GError) error = NULL;
    ClewHistory *history = clew_history_open(BUNDLE, NULL, &error);
    g_assert_no_error(error);
    return history;
}

ClewHistory *record(Run run, int status) {
    g_autofree char *command = record_command(run);
    g_auto(TestResult) result = run_shell("%s", command);
    if (result.status != status)
        g_printerr("%s%s", result.out, result.err);
    g_assert_cmpint(result.status, ==, status);
    return open_bundle();
}

void assert_prints(const ClewHistory *history, const char *statements, const char *expected) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_free(test_query(session, "match all = REMAINDER"));
    g_autofree char *printed = test_query(session, statements);
    g_assert_cmpstr(g_strchomp(printed), ==, expected);
}

void assert_overview_has(const ClewHistory *history, const char *part) {
    g_autofree char *overview = clew_overview_text(history);
    assert_contains(overview, part);
}

void assert_check_finds_no_error(const ClewHistory *history) {
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    if (clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR) > 0)
        g_assert_cmpstr(((const ClewDiagnostic *)findings->pdata[0])->message, ==, "no error");
}

static gint64 code_of(const ClewHistory *history, guint field, ClewEvent event) {
    return clew_column_code(clew_history_column(history, field), event);
}

static gboolean same_thread(const ClewHistory *history, ClewEvent a, ClewEvent b) {
    return clew_history_pid(history, a) == clew_history_pid(history, b) &&
           code_of(history, CLEW_FIELD_THREAD, a) == code_of(history, CLEW_FIELD_THREAD, b);
}

/* A thread's k-th note belongs to its k-th event of the type. */
static void assign_ids(const ClewHistory *history, ClewType type, const char *note, gint64 *ids) {
    guint field = clew_history_find_user_field(history, clew_intern("id"));
    for (ClewEvent mark = 0; mark < history->n_events; mark++) {
        if (g_strcmp0(clew_history_text(history, CLEW_FIELD_OP, mark), note) != 0)
            continue;
        ClewEvent event = history->first[clew_history_pid(history, mark)];
        while (event < history->n_events &&
               (ids[event] || clew_history_type(history, event) != type ||
                clew_history_instance(history, event) || !same_thread(history, event, mark)))
            event++;
        g_assert_cmpuint(event, <, history->n_events);
        ids[event] = code_of(history, field, mark);
    }
}

guint check_pairing(const ClewHistory *history) {
    g_autofree gint64 *ids = g_new0(gint64, history->n_events + 1);
    guint n_checked = 0;
    assign_ids(history, CLEW_WRITE, "sent", ids);
    assign_ids(history, CLEW_READ, "got", ids);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) > CLEW_READ || clew_history_instance(history, event))
            continue;
        g_assert_cmpint(ids[event], !=, 0);
        if (history->flags[event] & CLEW_FLAG_UNCERTAIN)
            continue;
        ClewEvent other = history->link[event];
        g_assert_cmpuint(other, !=, CLEW_NONE);
        g_assert_cmpint(ids[event], ==, ids[other]);
        g_assert_cmpint(code_of(history, CLEW_FIELD_PEER, event), ==,
                        clew_history_pid(history, other));
        n_checked += clew_history_type(history, event) == CLEW_READ;
    }
    return n_checked;
}

static void check_damaged(const char *path, const char *bytes, gsize size) {
    test_write_bytes(path, bytes, size);
    g_autoptr(ClewHistory) history = clew_bundle_read(BUNDLE, NULL, NULL);
    g_autoptr(GPtrArray) findings = clew_check_errors(history, NULL, NULL);
    g_assert_nonnull(
        clew_diagnostics_find(history->gaps, "streams that were changed or cut after the run"));
}

void check_damaged_records(guint32 rank, gboolean (*is_chosen)(ClewRecord), int one_in) {
    g_autofree char *path = clew_bundle_stream_path(BUNDLE, rank);
    g_auto(ClewRecords) records = {0};
    g_assert_true(clew_records_open(&records, path, NULL) &&
                  clew_records_load(&records, path, NULL));
    const char *bytes = (const char *)records.plain.data;
    gsize size = records.plain.size;
    ClewBytes rest = records.rest;
    ClewBytes body;
    for (ClewRecord type; (type = clew_bytes_record(&rest, &body));) {
        for (guint8 *byte = (guint8 *)body.next; is_chosen(type) && byte < body.end; byte++) {
            guint8 flipped = (guint8)(1 << g_test_rand_int_range(0, 8));
            if (g_test_rand_int_range(0, one_in) != 0)
                continue;
            *byte ^= flipped;
            check_damaged(path, bytes, size);
            *byte ^= flipped;
        }
    }
}
