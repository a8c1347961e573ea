/* What ranks have to agree on, and the modes of sends, in faulty runs and their correct twins. */
#include "../mpi/recording.h"
#include "check/check.h"

#include <signal.h>

#define MISMATCH CLEW_FINDING_COLLECTIVE_MISMATCH
#define UNSAFE CLEW_FINDING_UNSAFE_BUFFERING

typedef struct {
    const char *mark; /* of the culprit's line */
    ClewDiagnosticKind kind;
    guint32 culprit;
    const char *words;
} Expected;

typedef struct {
    const char *program;
    const char *scenario;
    const Expected *findings; /* up to one without a mark */
} Case;

static const Expected none[] = {{0}};

static const Expected parts[] = {
    {"gatherv", MISMATCH, 2, "Rank 2 has 12 bytes with MPI_FLOAT for rank 1 in MPI_Gatherv"},
    {"scatterv", MISMATCH, 3, "Rank 3 expects 20 bytes from rank 0 in MPI_Scatterv"},
    {"allgatherv", MISMATCH, 3, "The same goes for 5 other pairs"},
    {"alltoallw", MISMATCH, 2, "Rank 2 expects 8 bytes with MPI_FLOAT from rank 1"},
    {"reduce_scatter", MISMATCH, 3, "Rank 0 has 8 bytes for rank 3 in MPI_Ireduce_scatter"},
    {"rounds", MISMATCH, 1, "There are 2 such cases"},
    {"init", MISMATCH, 2, "Rank 2 expects 12 bytes from rank 0 in MPI_Alltoallv_init"},
    {"between", MISMATCH, 2, "Rank 0 has 8 bytes for rank 2"},
    {"block", CLEW_FINDING_TYPE_MISMATCH, 0, "rank 0 gave MPI_UNSIGNED"},
    {"line", MISMATCH, 2, "Rank 2 expects 12 bytes from rank 1"},
    {"torus", MISMATCH, 1, "Rank 1 has 8 bytes with MPI_FLOAT"},
    {"ring", MISMATCH, 3, "Rank 3 expects 12 bytes from rank 2"},
    {"narrow", MISMATCH, 1, "Rank 1 expects 16 bytes from rank 0"},
    {0},
};

static const Expected setups[] = {
    {"dims", MISMATCH, 1, "Rank 1: {4, 1} in MPI_Cart_create"},
    {"periods", MISMATCH, 2, "Ranks {0,1,3}: {1, 0}"},
    {"remain", MISMATCH, 3, "disagree on its remain_dims"},
    {"graph", MISMATCH, 1, "one graph of 4 nodes and 4 edges"},
    {"edges", MISMATCH, 2, "Rank 2 does not have rank 1 as a source"},
    {"group", MISMATCH, 2, "Ranks {0,1}: another group"},
    {"mode", MISMATCH, 1, "Rank 1: MPI_MODE_WRONLY | MPI_MODE_CREATE"},
    {"size", MISMATCH, 2, "Rank 2: 32 bytes"},
    {"preallocate", MISMATCH, 3, "Ranks {0..2}: 128 bytes"},
    {"etype", MISMATCH, 1, "Ranks {0,2,3}: 4 bytes"},
    {"representation", MISMATCH, 2, "Rank 2: external32"},
    {"atomicity", MISMATCH, 3, "Rank 3: false"},
    {"name", MISMATCH, 3, "disagree on its file"},
    {"rput", CLEW_FINDING_LEAKED_REQUEST, 1, "MPI_Rput"},
    {"iwrite", CLEW_FINDING_LEAKED_REQUEST, 2, "MPI_File_iwrite_at"},
    {"before sync", UNSAFE, CLEW_NONE, "Rank 0 would wait in MPI_File_sync"},
    {0},
};

static const Expected send_modes[] = {
    {"rsend", UNSAFE, 0, "Rank 0 starts a ready send in MPI_Rsend"},
    {"irsend", UNSAFE, 0, "Rank 1 posts that in MPI_Irecv"},
    {"start", UNSAFE, 0, "Rank 0 starts a ready send in MPI_Start"},
    {"bsend", UNSAFE, 0, "2 earlier messages may still take"},
    {0},
};

#define ONLY(...) ((const Expected[]){{__VA_ARGS__}, {0}})

static const Case cases[] = {
    {"parts", "all", none},
    {"parts", "all bug", parts},
    {"setups", "all", none},
    {"setups", "survivable bug", setups},
    {"setups", "closing bug", ONLY("write", MISMATCH, 1, "Ranks {0,2,3}: MPI_File_close")},
    {"send-modes", "all", none},
    {"send-modes", "all bug", send_modes},
    {"send-modes", "no-buffer", ONLY("no buffer", UNSAFE, 0, "has attached no buffer")},
};

/* Their words show once all ranks have come. */
static const Case hangs[] = {
    {"setups", "order bug", ONLY("early", MISMATCH, 2, "Ranks {0,1,3}: MPI_Ibcast")},
    {"setups", "constructors bug", ONLY("dup", MISMATCH, 3, "Ranks {0..2}: MPI_Comm_split")},
    {"setups", "barrier bug", ONLY("barrier", MISMATCH, 1, "Ranks {0,2,3}: MPI_Comm_dup")},
    {"setups", "fence bug", ONLY("free", MISMATCH, 2, "Ranks {0,1,3}: MPI_Win_fence")},
    {"setups", "merge bug", ONLY("high", MISMATCH, 3, "Ranks {1,2}: true")},
    {"setups", "leader bug", ONLY("leader", MISMATCH, 2, "Ranks {1,3}: 0 in MPI_Intercomm_create")},
};

static gboolean is_of_interest(const ClewDiagnostic *finding) {
    return finding->kind == MISMATCH || finding->kind == UNSAFE ||
           finding->kind == CLEW_FINDING_TYPE_MISMATCH || finding->kind == CLEW_FINDING_DEADLOCK ||
           finding->kind == CLEW_FINDING_LEAKED_REQUEST;
}

static void assert_found(const GPtrArray *findings, const char *program, const Expected *expected) {
    g_autofree char *file = g_strdup_printf("../../agreement/programs/%s.c", program);
    g_autofree char *path = marked_line(file, expected->mark);
    g_autofree char *line = g_path_get_basename(path);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (finding->kind != expected->kind || !clew_ids_contain(finding->sites, clew_intern(line)))
            continue;
        assert_contains(finding->message, expected->words);
        if (expected->culprit != CLEW_NONE)
            g_assert_cmpuint(clew_diagnostic_rank(finding), ==, expected->culprit);
        return;
    }
    g_error("no finding at %s, marked %s", line, expected->mark);
}

static void assert_findings(const char *program, const Expected *expected) {
    g_autoptr(ClewHistory) history = open_bundle();
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    guint n_expected = 0;
    guint n_found = 0;
    for (; expected[n_expected].mark; n_expected++)
        assert_found(findings, program, &expected[n_expected]);
    for (guint i = 0; i < findings->len; i++)
        n_found += is_of_interest(findings->pdata[i]) ? 1 : 0;
    g_assert_cmpuint(n_found, ==, n_expected);
}

static char *command_for(const char *program, const char *scenario) {
    g_autofree char *words = g_strdup_printf("%s %s", program, scenario);
    return record_command((Run){NULL, 4, "--yield --stop-on-deadlock", words, "../agreement"});
}

/* How a faulty run ends is up to MPI. */
static void test_case(gconstpointer data) {
    const Case *own = data;
    g_autofree char *command = command_for(own->program, own->scenario);
    g_auto(TestResult) run = run_shell("%s", command);
    if (own->findings == none)
        g_assert_cmpint(run.status, ==, 0);
    assert_findings(own->program, own->findings);
}

static void test_hang(gconstpointer data) {
    const Case *own = data;
    g_autofree char *command = command_for(own->program, own->scenario);
    g_autofree char *script = g_strconcat("exec ", command, " >/dev/null 2>&1", NULL);
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *condition =
        g_strdup_printf("'%s' check " BUNDLE " 2>&1 | grep -qF '%s'", clew, own->findings->words);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell(condition);
    g_subprocess_send_signal(process, SIGTERM);
    g_subprocess_wait(process, NULL, NULL);
    assert_findings(own->program, own->findings);
}

static void add_cases(const Case *list, gsize n, GTestDataFunc test) {
    for (const Case *own = list; own < list + n; own++) {
        g_autofree char *path = g_strdup_printf("/agreement/%s/%s", own->program, own->scenario);
        g_test_add_data_func(g_strdelimit(path, " ", '-'), own, test);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    add_cases(cases, G_N_ELEMENTS(cases), test_case);
    add_cases(hangs, G_N_ELEMENTS(hangs), test_hang);
    return test_run();
}
