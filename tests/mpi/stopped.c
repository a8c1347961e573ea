/* The stacks of all threads, when a run is stopped, dies or is asked. */
#include "recording.h"

#include "formats/bundle/thread-stacks.h"
#include "formats/formats.h"
#include "formats/pack/pack.h"

#define SOURCE "stopping.c"

/* A line for each thread: "RANK: ", or "RANK faulted: ", and its places that have a line of source
 * or are an MPI function, innermost first. */
static char *describe(const ClewHistory *history) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < history->thread_stacks->len; i++) {
        ClewThreadStack thread = g_array_index(history->thread_stacks, ClewThreadStack, i);
        g_string_append_printf(text, "%u%s:", thread.pid, thread.has_faulted ? " faulted" : "");
        for (ClewStack at = thread.stack; at; at = clew_stack_caller(history->stacks, at)) {
            const char *place = clew_quark_text(clew_stack_top(history->stacks, at)->place);
            if (!strstr(place, "+0x"))
                g_string_append_printf(text, " %s", place);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static char *describe_bundle(void) {
    g_autoptr(ClewHistory) history = open_bundle();
    return describe(history);
}

/* In `pattern`, "<mark>" stands for the marked line of `file`. */
static char *expand(const char *file, const char *pattern) {
    g_auto(GStrv) parts = g_strsplit_set(pattern, "<>", -1);
    for (guint i = 1; parts[i - 1] && parts[i]; i += 2) {
        g_autofree char *mark = parts[i];
        parts[i] = marked_line(file, mark);
    }
    return g_strjoinv("", parts);
}

static void assert_has(const char *text, const char *pattern) {
    g_autofree char *expected = expand(SOURCE, pattern);
    assert_contains(text, expected);
}

static char *ask(void) {
    g_autoptr(GError) error = NULL;
    clew_bundle_ask_for_stacks(BUNDLE, NULL, &error);
    g_assert_no_error(error);
    return describe_bundle();
}

static void ask_until(const char *file, const char *pattern) {
    g_autofree char *expected = expand(file, pattern);
    gint64 deadline = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND;
    for (gboolean is_there = FALSE; !is_there;) {
        g_autofree char *text = ask();
        is_there = strstr(text, expected) != NULL;
        if (g_get_monotonic_time() > deadline)
            assert_contains(text, expected);
    }
}

static GSubprocess *start(const char *settings, Run run) {
    g_autofree char *command = record_command(run);
    g_autofree char *script = g_strdup_printf("ulimit -c 0; %s exec %s", settings, command);
    return start_shell(script);
}

#define WAITS "MPI_Recv <waits> <calls wait> "
#define SPINS "1: <spins> <calls spin> "
#define SLEEPS "1: <sleeps> <calls sleep>\n"

static void assert_hangs(const char *text) {
    assert_has(text, "0: " WAITS);
    assert_has(text, SPINS);
    assert_has(text, SLEEPS);
    g_assert_null(strstr(text, "faulted"));
}

static GSubprocess *start_hang(const char *settings, Run run) {
    GSubprocess *process = start(settings, run);
    await_shell("test -s ready-spinner-1 && test -s ready-waiter-0");
    ask_until(SOURCE, "0: " WAITS);
    ask_until(SOURCE, SLEEPS);
    return process;
}

#define LAUNCHER "$(cat /proc/$clew/task/$clew/children)"
#define RANKS "$(cat ready-spinner-1 ready-waiter-0)"

typedef struct {
    const char *mpi;
    const char *program;
    const char *kill; /* its arguments */
} Stop;

static const Stop stops[] = {
    {NULL, "stopping hangs", "-INT $clew"},
    {NULL, "stopping hangs", "-XCPU $clew"},
    {NULL, "stopping hangs", "-TERM " LAUNCHER},
    {NULL, "stopping hangs", "-TERM $(cat ready-spinner-1)"},
    {NULL, "stopping hangs", "-XCPU " RANKS},
    {NULL, "stopping hangs", "-TERM $clew " LAUNCHER " " RANKS},
    {NULL, "stopping exits-when-told", "-TERM " LAUNCHER},
    {"openmpi", "stopping hangs", "-TERM " LAUNCHER},
};

static void stop(GSubprocess *process, const char *arguments) {
    g_auto(TestResult) result =
        run_shell("clew=%s; kill %s", g_subprocess_get_identifier(process), arguments);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
}

static void test_stop(gconstpointer data) {
    const Stop *how = data;
    g_autoptr(GSubprocess) process = start_hang("", (Run){how->mpi, 2, "--yield", how->program});
    stop(process, how->kill);
    g_autofree char *text = describe_bundle();
    assert_hangs(text);
}

/* Nothing is left to do when SIGKILL follows. */
static void test_handler_goes_on(void) {
    g_autoptr(GSubprocess) process =
        start_hang("", (Run){NULL, 2, "--yield", "stopping stays-when-told"});
    g_auto(TestResult) told = run_shell("rm " BUNDLE "/*.stacks; kill -TERM " RANKS);
    await_shell("test -e " BUNDLE "/rank-0.stacks && test -e " BUNDLE "/rank-1.stacks");
    stop(process, "-KILL " RANKS);
    g_autofree char *text = describe_bundle();
    assert_hangs(text);
}

static void test_thread_that_cannot_answer(void) {
    g_autoptr(GSubprocess) process =
        start_hang("DEAF=1", (Run){NULL, 2, "--yield", "stopping hangs"});
    await_shell("test -s ready-deaf-1");
    stop(process, "-TERM $clew");
    g_autofree char *text = describe_bundle();
    assert_hangs(text);
}

/* A request from another host only changes the file. */
static void test_request_from_elsewhere(void) {
    g_autoptr(GSubprocess) process = start_hang("", (Run){NULL, 2, "--yield", "stopping hangs"});
    g_auto(TestResult) asked =
        run_shell("rm " BUNDLE "/*.stacks; printf '\\377\\177' | dd conv=notrunc of=" BUNDLE
                  "/" CLEW_REQUESTS_FILE);
    await_shell("test -e " BUNDLE "/rank-0.stacks && test -e " BUNDLE "/rank-1.stacks");
    g_autofree char *live = describe_bundle();
    assert_hangs(live);
    stop(process, "-KILL " RANKS);
    g_autofree char *ended = ask();
    g_assert_cmpstr(ended, ==, "");
}

typedef struct {
    const char *mpi;
    const char *settings;
    const char *stack;
} Death;

static const Death deaths[] = {
    {NULL, "WAY=fault", "<faults> <dies> "},
    {NULL, "WAY=handler", "<faults> <dies> "},
    {NULL, "WAY=abort", "<aborts> <dies> "},
    {NULL, "WAY=MPI_Abort", "MPI_Abort <aborts MPI> <dies> "},
    {NULL, "WAY=exit", "<exits> <dies> "},
    {NULL, "WAY=null", "<calls null> <dies> "},
    {NULL, "WAY=loader", "<faults in loader> "},
    {NULL, "WAY=wreck", "<wrecks>\n"},
    {"openmpi", "WAY=fault", "<faults> <dies> "},
};

/* UCX's own handler cannot cope with the worst of these. */
static char *record_death(const char *mpi, const char *settings) {
    g_autofree char *command = record_command((Run){mpi, 2, "--yield", "stopping dies"});
    g_auto(TestResult) result =
        run_shell("ulimit -c 0; ulimit -s 8192; UCX_HANDLE_ERRORS=none %s %s", settings, command);
    g_assert_cmpint(result.status, !=, 0);
    return describe_bundle();
}

static void test_death(gconstpointer data) {
    const Death *death = data;
    g_autofree char *text = record_death(death->mpi, death->settings);
    g_autofree char *pattern = g_strconcat("1 faulted: ", death->stack, NULL);
    assert_has(text, pattern);
    assert_has(text, " <outlives> ");
    g_assert_null(strstr(text, "0 faulted"));
}

static void test_overflow(gconstpointer settings) {
    g_autofree char *text = record_death(NULL, settings);
    assert_has(text, " <recurses> ... <recurses> ");
    assert_has(text, " <recurses> <overflows>");
    assert_contains(text, "1 faulted: ");
    g_assert_cmpuint(strlen(text), <, 300 * strlen(" " SOURCE ":999"));
}

static void test_exit_during_fault(void) {
    g_autofree char *command = record_command((Run){NULL, 1, "", "stopping exits-during-fault"});
    g_auto(TestResult) result = run_shell("ulimit -c 0; UCX_HANDLE_ERRORS=none %s", command);
    assert_contains(result.out, "(signal 11)");
}

/* The program aborts on any call that is cut short. */
static void test_asking_disturbs_nothing(void) {
    g_autoptr(GSubprocess) process = start("", (Run){NULL, 1, "", "stopping goes-on"});
    await_shell("test -s ready-main-0 && test -s ready-poller-0 && test -s ready-napper-0");
    ask_until(SOURCE, "0: <polls>\n");
    ask_until(SOURCE, "0: <goes on> ");
    for (int i = 0; i < 30; i++)
        clew_bundle_ask_for_stacks(BUNDLE, NULL, NULL);
    test_write_file("go", "");
    finish_shell(process, 0);
    g_autofree char *text = describe_bundle();
    g_assert_cmpstr(text, ==, "");
    g_assert_false(g_file_test(BUNDLE "/" CLEW_REQUESTS_FILE, G_FILE_TEST_EXISTS));
}

static void test_correct_run(gconstpointer program) {
    g_autoptr(ClewHistory) history = record((Run){NULL, 1, "", program}, 0);
    g_assert_cmpuint(history->thread_stacks->len, ==, 0);
}

static void test_last_thread(void) {
    test_correct_run("stopping leaves-main-thread");
    g_autofree char *written = test_read_file("unflushed");
    g_assert_cmpstr(written, ==, "kept");
}

static void test_python(void) {
    g_auto(TestResult) probe = run_shell("/usr/bin/python3 -c 'import mpi4py'");
    if (probe.status != 0) {
        g_test_skip("there is no mpi4py");
        return;
    }
    g_autofree char *command = record_command((Run){"openmpi", 1, "", "stopping"});
    g_autofree char *source = test_source_path("tests/mpi/programs/stopping.py");
    g_autofree char *quoted = g_shell_quote(source);
    *g_strrstr(command, " '") = '\0';
    g_autofree char *script = g_strdup_printf("exec %s /usr/bin/python3 %s", command, quoted);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell("test -e ready-spinner-0");
    ask_until("stopping.py", "0: <spins> <calls spin>\n");
    ask_until("stopping.py", "0: <sleeps> threading.py:");
    stop(process, "-TERM $clew");
    g_autofree char *text = describe_bundle();
    g_autofree char *spins = expand("stopping.py", "0: <spins> <calls spin>\n");
    assert_contains(text, spins);
}

/* The bundle outlives its program, and keeps nothing of its folder in a pack. */
static void test_pack(void) {
    g_autofree char *text = record_death(NULL, "WAY=fault");
    g_auto(TestResult) packed = test_clew("export", BUNDLE, "-o", "test.clewz");
    g_autoptr(ClewHistory) pack = clew_history_open("test.clewz", NULL, NULL);
    g_autofree char *from_pack = describe(pack);
    g_assert_cmpstr(from_pack, ==, text);
    g_assert_cmpuint(pack->gaps->len, ==, 0);
    g_autoptr(GBytes) answer = clew_pack_read_file("test.clewz", "rank-1.stacks", G_MAXSIZE);
    gsize size;
    const char *bytes = g_bytes_get_data(answer, &size);
    g_assert_nonnull(memmem(bytes, size, "mpich-stopping", strlen("mpich-stopping")));
    g_assert_null(memmem(bytes, size, "tests/mpi", strlen("tests/mpi")));
}

/* With a checksum to match, damage reaches the entries' reader. */
static void test_damage(void) {
    g_autofree char *whole = record_death(NULL, "WAY=fault");
    g_autofree char *bytes = NULL;
    gsize size;
    g_file_get_contents(BUNDLE "/rank-1.stacks", &bytes, &size, NULL);
    for (gsize i = 0; i < size; i++) {
        g_autofree guint8 *copy = g_memdup2(bytes, size);
        ClewAnswerHeader *header = (ClewAnswerHeader *)copy;
        copy[i] ^= 0x81;
        header->checksum = GUINT64_TO_LE(clew_answer_checksum(
            CLEW_EMPTY_CHECKSUM, copy + sizeof *header, size - sizeof *header));
        test_write_bytes(BUNDLE "/rank-1.stacks", copy, size);
        g_autoptr(ClewHistory) flipped = open_bundle();
        test_write_bytes(BUNDLE "/rank-1.stacks", bytes, i);
        g_autoptr(ClewHistory) cut = open_bundle();
        assert_overview_has(cut, "files of threads' stacks that are damaged");
        g_autofree char *ending = expand(SOURCE, "killed by SIGSEGV at <faults>");
        assert_overview_has(cut, ending);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    gboolean has_open_mpi = g_getenv("CLEW_TEST_OPEN_MPI") != NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(stops); i++) {
        g_autofree char *path = g_strdup_printf("/stopped/stop/%zu", i);
        if (!stops[i].mpi || has_open_mpi)
            g_test_add_data_func(path, &stops[i], test_stop);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(deaths); i++) {
        g_autofree char *path = g_strdup_printf("/stopped/death/%zu", i);
        if (!deaths[i].mpi || has_open_mpi)
            g_test_add_data_func(path, &deaths[i], test_death);
    }
    g_test_add_func("/stopped/handler-goes-on", test_handler_goes_on);
    g_test_add_func("/stopped/cannot-answer", test_thread_that_cannot_answer);
    g_test_add_func("/stopped/from-elsewhere", test_request_from_elsewhere);
    g_test_add_data_func("/stopped/overflow/main", "WAY=overflow", test_overflow);
    g_test_add_data_func("/stopped/overflow/thread", "WAY=thread-overflow", test_overflow);
    g_test_add_func("/stopped/exit-during-fault", test_exit_during_fault);
    g_test_add_func("/stopped/undisturbed", test_asking_disturbs_nothing);
    g_test_add_data_func("/stopped/outlives-signal", "stopping outlives-signal", test_correct_run);
    g_test_add_func("/stopped/last-thread", test_last_thread);
    if (has_open_mpi)
        g_test_add_func("/stopped/python", test_python);
    g_test_add_func("/stopped/pack", test_pack);
    g_test_add_func("/stopped/damage", test_damage);
    return test_run();
}
