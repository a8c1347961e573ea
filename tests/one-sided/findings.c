/* The findings about windows and files, and about loads and stores, in real runs. */
#include "../mpi/recording.h"
#include "check/check.h"
#include "formats/formats.h"
#include "history/one-sided/handovers.h"
#include "history/order/order.h"

typedef struct {
    const char *kind;
    const char *mark; /* of a line among its sites */
    const char *words;
} Expected;

#define RACE "one-sided-race"
#define EPOCH "one-sided-epoch"

static const Expected races[] = {
    {RACE, "epoch", "writes bytes 8 to 11 of rank 0's window"},
    {RACE, "column", "writes bytes 64 to 67 of rank 0's window"},
    {RACE, "locked", "shared locks do not keep each other out"},
    {RACE, "flush", "comes first, but is complete only after MPI_Win_unlock_all"},
    {RACE, "exposure", "comes first, but is complete only after MPI_Win_wait"},
    {RACE, "types", "only with one datatype"},
    {RACE, "reductions", "only with one reduction"},
    {RACE, "origin", "share bytes with the origin buffer of MPI_Get"},
    {RACE, "changed", "changed the origin buffer of MPI_Put"},
    {RACE, "dynamic", "the same bytes of rank 0's window"},
    {RACE, "message", "in the send buffer of MPI_Send"},
    {0}};

static const Expected survivable_epochs[] = {
    {EPOCH, "no put", "Rank 1 asserts MPI_MODE_NOPUT"},
    {EPOCH, "exposed", "while rank 1 may have its window exposed"},
    {EPOCH, "flush", "probably names the wrong rank"},
    {"type-mismatch", "types", "MPI_INT at the origin, but MPI_FLOAT at the target"},
    {"buffer-lifetime", "returned", "returned from expose_local"},
    {"buffer-lifetime", "freed", "Rank 1 freed the memory of MPI_Win_create"},
    {0}};

static const Expected files[] = {{"file-race", "place", "bytes 12 to 15 of one file"},
                                 {"file-race", "sync", "One comes after the other"},
                                 {"file-race", "atomic", "Nothing orders the two"},
                                 {"file-race", "views", "bytes 16 to 19 of one file"},
                                 {"file-race", "opens", "bytes 0 to 3 of one file"},
                                 {"file-race", "handles", "One comes after the other"},
                                 {"file-race", "library", "Nothing orders the two"},
                                 {"file-race", "request", "in MPI_File_iwrite_at"},
                                 {0}};

static const Expected touches[] = {
    {"buffer-modified", "load", "Rank 0 read the receive buffer of MPI_Irecv"},
    {"buffer-modified", "store", "Rank 0 wrote to the send buffer of MPI_Isend"},
    {RACE, "copy", "Rank 0 read the origin buffer of MPI_Get"},
    {RACE, "ghost", "bytes 184 to 187 of rank 1's window"},
    {RACE, "thread", "in a store at"},
    {RACE, "last", "Nothing orders the two"},
    {EPOCH, "no store", "Rank 0 asserts MPI_MODE_NOSTORE"},
    {0}};

static const Expected nothing[] = {{0}};

static gboolean fits(const ClewDiagnostic *finding, const char *source, const Expected *expected) {
    g_autofree char *relative = g_strconcat("../../one-sided/programs/", source, NULL);
    g_autofree char *path = marked_line(relative, expected->mark);
    g_autofree char *line = g_path_get_basename(path);
    return g_str_equal(clew_diagnostic_name(finding), expected->kind) &&
           clew_ids_contain(finding->sites, clew_intern(line)) &&
           strstr(finding->message, expected->words);
}

static void assert_found(const GPtrArray *findings, const char *source, const Expected *expected) {
    for (guint i = 0; i < findings->len; i++)
        if (fits(findings->pdata[i], source, expected))
            return;
    for (guint i = 0; i < findings->len; i++)
        g_test_message("%s", clew_diagnostics_get(findings, i)->message);
    g_error("no %s at the line marked %s", expected->kind, expected->mark);
}

/* Each error or warning has to be at an expected line. MPICH makes resized types for itself. */
static void assert_findings(const ClewHistory *history, const char *source, const Expected *all) {
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    for (const Expected *expected = all; expected->kind; expected++)
        assert_found(findings, source, expected);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        const Expected *expected = all;
        while (expected->kind &&
               !fits(finding, source, &(Expected){expected->kind, expected->mark, ""}))
            expected++;
        if (!expected->kind && (finding->severity != CLEW_SEVERITY_NOTE ||
                                strstr(finding->message, "MPI_Type_create_resized")))
            g_error("a false alarm: %s", finding->message);
    }
}

typedef struct {
    const char *program;
    int n_ranks;
    const Expected *faults;
    const char *mpi;
} Pair;

static void test_pair(gconstpointer data) {
    const Pair *pair = data;
    g_autofree char *source = g_strconcat(pair->program, ".c", NULL);
    for (int is_faulty = 0; is_faulty < 2; is_faulty++) {
        g_autofree char *words =
            g_strconcat(pair->program, is_faulty ? " faulty" : " correct", NULL);
        g_autoptr(ClewHistory) history =
            record((Run){pair->mpi, pair->n_ranks, "--yield", words, "../one-sided"}, 0);
        g_assert_cmpuint(history->gaps->len, ==, 0);
        assert_findings(history, source, is_faulty ? pair->faults : nothing);
    }
}

typedef struct {
    const char *scenario;
    Expected expected;
} Fatal;

static const Fatal fatals[] = {
    {"no-epoch", {EPOCH, "put", "outside any epoch, after MPI_MODE_NOSUCCEED"}},
    {"unclosed", {EPOCH, "put", "with no fence after MPI_Put"}},
    {"mixed", {EPOCH, "mixed", "before a fence has completed MPI_Put"}},
    {"other-lock", {EPOCH, "put", "without a lock on rank 1"}},
    {"beyond", {"invalid-argument", "put", "the data lies in bytes 256 to 259"}},
    {"no-precede", {EPOCH, "precede", "though it has to complete MPI_Put"}},
    {"no-succeed", {EPOCH, "succeed", "but rank 1 does not"}},
    {"no-check", {EPOCH, "check", "Rank 0 asserts MPI_MODE_NOCHECK"}},
    {"held-lock", {"deadlock", "held", "for rank 0 to give up the lock of MPI_Win_lock"}},
    {"no-complete", {"deadlock", "wait", "to call MPI_Win_complete"}},
};

/* Whether MPI ends the run, hangs or goes on, the cause comes first. */
static void test_fatal(gconstpointer data) {
    const Fatal *fatal = data;
    g_autofree char *words = g_strconcat("epochs faulty ", fatal->scenario, NULL);
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield --stop-on-deadlock", words, "../one-sided"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_assert_cmpint(result.status, !=, 124);
    g_autoptr(ClewHistory) history = open_bundle();
    g_autoptr(GPtrArray) findings = clew_check_errors(history, NULL, NULL);
    assert_found(findings, "epochs.c", &fatal->expected);
    g_assert_cmpstr(clew_diagnostic_name(findings->pdata[0]), ==, fatal->expected.kind);
}

static ClewEvent find_event(const ClewHistory *history, guint32 pid, const char *op) {
    ClewEvent event = history->first[pid];
    while (g_strcmp0(clew_history_text(history, CLEW_FIELD_OP, event), op) != 0)
        g_assert_cmpuint(++event, <, history->first[pid + 1]);
    return event;
}

static void test_order(void) {
    g_autoptr(ClewHistory) exposed =
        record((Run){NULL, 3, "--yield", "races correct exposures", "../one-sided"}, 0);
    g_autoptr(ClewOrder) order = clew_order_new(exposed);
    g_assert_true(clew_order_leads_to(order, find_event(exposed, 1, "put"),
                                      find_event(exposed, 2, "win_complete")));
    g_assert_false(clew_order_leads_to(order, find_event(exposed, 2, "put"),
                                       find_event(exposed, 1, "win_complete")));
    g_autoptr(ClewHistory) locked =
        record((Run){NULL, 2, "--yield", "epochs correct held-lock", "../one-sided"}, 0);
    g_assert_cmpuint(clew_history_handed_to(locked, find_event(locked, 0, "win_unlock")), ==,
                     find_event(locked, 1, "win_lock_exclusive"));
}

static void test_addresses(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 3, "--yield", "races faulty dynamic", "../one-sided"}, 0);
    ClewEvent put = find_event(history, 1, "put");
    gint64 address = clew_history_integer(history, CLEW_FIELD_OFFSET, put);
    g_assert_cmpint(address, >, G_MAXUINT16);
    g_auto(TestResult) packed = test_clew("export", BUNDLE, "-o", "run.clewz");
    g_autoptr(ClewHistory) pack = clew_history_open("run.clewz", NULL, NULL);
    g_assert_cmpint(clew_history_integer(pack, CLEW_FIELD_OFFSET, put), !=, address);
    assert_findings(pack, "races.c", (const Expected[]){{RACE, "dynamic", "same bytes"}, {0}});
    g_auto(TestResult) exported = test_clew("export", BUNDLE, "-o", "run.csv");
    g_autofree char *table = test_read_file("run.csv");
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, address);
    g_assert_null(strstr(table, digits));
}

static gboolean is_of_a_call(ClewRecord type) {
    return type == CLEW_RECORD_ENTER || type >= CLEW_RECORD_MISUSE;
}

static void test_damage(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 3, "--yield", "races faulty", "../one-sided"}, 0);
    check_damaged_records(1, is_of_a_call, g_test_thorough() ? 1 : 6);
}

static void build_with_access(const char *compiler, const char *wrapper, const char *source) {
    g_autofree char *program = test_build_path(wrapper);
    g_autofree char *relative = g_strconcat("tests/one-sided/programs/", source, NULL);
    g_autofree char *path = test_source_path(relative);
    g_autofree char *config = g_strdup_printf("CLEW_CONFIG=%s-mpi-access", compiler);
    g_auto(TestResult) built =
        test_spawn((const char *const[]){"env", config, "CLEW_OPTIONS=--no-fallback", program,
                                         "-O2", "-pthread", path, "-o", "touches", NULL},
                   "");
    g_assert_cmpstr(built.err, ==, "");
    g_assert_cmpint(built.status, ==, 0);
}

static ClewHistory *record_touches(const char *how) {
    remove_bundle();
    g_auto(TestResult) result = test_clew("record", "-o", BUNDLE, "--yield", "--timeout", "120",
                                          "--", "mpiexec.mpich", "-n", "2", "./touches", how);
    g_assert_cmpint(result.status, ==, 0);
    return open_bundle();
}

static void test_touches(gconstpointer compiler) {
    build_with_access(compiler, "app/clew-cc", "touches.c");
    g_auto(TestResult) untraced = run_shell("timeout 120 mpiexec.mpich -n 2 ./touches correct");
    g_assert_cmpint(untraced.status, ==, 0);
    g_autoptr(ClewHistory) correct = record_touches("correct");
    assert_findings(correct, "touches.c", nothing);
    g_autoptr(ClewHistory) faulty = record_touches("faulty");
    assert_findings(faulty, "touches.c", touches);
}

static void test_fortran_touches(void) {
    build_with_access("gcc", "app/clew-fc", "touches.f90");
    g_autoptr(ClewHistory) history = record_touches("faulty");
    assert_findings(history, "touches.f90", (const Expected[]){touches[0], {0}});
}

int main(int argc, char **argv) {
    static const Pair pairs[] = {{"races", 3, races},
                                 {"epochs", 2, survivable_epochs},
                                 {"files", 2, files},
                                 {"races", 3, races, "openmpi"}};
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = g_strdup_printf(
            "/one-sided/%s/%s", pairs[i].mpi ? pairs[i].mpi : "mpich", pairs[i].program);
        if (!pairs[i].mpi || g_getenv("CLEW_TEST_OPEN_MPI"))
            g_test_add_data_func(name, &pairs[i], test_pair);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(fatals); i++) {
        g_autofree char *name = g_strconcat("/one-sided/fatal/", fatals[i].scenario, NULL);
        g_test_add_data_func(name, &fatals[i], test_fatal);
    }
    g_test_add_func("/one-sided/order", test_order);
    g_test_add_func("/one-sided/addresses", test_addresses);
    g_test_add_func("/one-sided/damage", test_damage);
    g_test_add_data_func("/one-sided/touches/gcc", "gcc", test_touches);
    g_test_add_data_func("/one-sided/touches/clang", "clang", test_touches);
    g_test_add_func("/one-sided/touches/fortran", test_fortran_touches);
    return test_run();
}
