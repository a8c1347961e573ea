/* The words of findings, on event tables, and the output of `clew check`. */
#include "check/check.h"
#include "check/context.h"
#include "history/attributes.h"
#include "history/details/signatures.h"
#include "support.h"

#include <signal.h>
#include <time.h>

typedef struct {
    const char *name;
    const char *table;
    const char *expected; /* each finding as KIND RANKS: MESSAGE */
} Case;

#define HUNG "pid,type,peer,tag,name,comm,pending "

static const Case cases[] = {
    {"nothing", "pid,type,peer 0,W,1 1,R,0", ""},
    {"self", HUNG "0,R,0,,,,1",
     "deadlock 0: Rank 0 waits for itself. Rank 0 waits in a receive for a message from rank 0.\n"},
    {"all-listen", HUNG "0,P,,,,, 1,R,,,,,1 2,R,,,,,1 3,R,,,,,1 4,R,3,,,,1",
     "deadlock 1,2,3,4: Ranks {1..3} wait for a message, but every rank that could send one has "
     "finished or waits too. Rank 1 waits in a receive for a message from any rank. Blocked behind "
     "that: rank 4 in a receive.\n"},
    {"other-comm", HUNG "0,W,1,5,,world, 1,R,0,5,,rows,1",
     "deadlock 0,1: Rank 1 waits in a receive for a message from rank 0 with tag 5 on rows. Rank 0 "
     "reached MPI_Finalize, and will never "
     "answer. A near miss: rank 0 sent on world; rank 1 waits on rows. That message, from a send, "
     "is unread.\n"},
    {"other-destination", HUNG "0,W,2,,,, 1,R,0,,,,1",
     "deadlock 0,1: Rank 1 waits in a receive for a message from rank 0. Rank 0 reached "
     "MPI_Finalize, and will never answer. "
     "A near miss: rank 0 sent to rank 2, not to rank 1. That message, from a send, is unread.\n"
     "unread-message 0,2: Rank 0 sent a message in a send, and rank 2 finished without receiving "
     "it.\n"},
    {"about-to-return", HUNG "0,W,1,,,, 0,R,1,,,,1 1,R,0,,,,1",
     "incomplete 0,1: The run was stopped while its ranks could still make progress. Ranks {0,1}: "
     "in a receive.\n"},
    {"lone-barrier", HUNG "1,C,,,barrier,,1 0,P,,,,, 2,P,,,,,",
     "collective-mismatch 1,0,2: Ranks {0,2} reached MPI_Finalize without the barrier that rank 1 "
     "entered.\n"},
    {"only-the-first-out-of-step",
     "pid,type,name 0,C,barrier 0,C,allreduce 0,C,barrier 1,C,barrier 1,C,allreduce 1,C,barrier "
     "2,C,allreduce 2,C,barrier",
     "collective-mismatch 2,0,1: The members of one collective disagree on its operation. Rank 2: "
     "allreduce. Ranks {0,1}: barrier.\n"},
    {"part-of-the-world", "pid,type,name,comm 0,C,barrier,7 1,C,barrier,7 2,C,barrier,8", ""},
    {"named-types",
     "pid,type,peer,datatype,bytes,capacity 0,W,1,MPI_INT,8, 1,R,0,MPI_FLOAT,4,4 0,W,1,particle,8, "
     "1,R,0,MPI_INT,8,8",
     "type-mismatch 1,0: Rank 1 receives MPI_FLOAT in a receive, but rank 0 sent MPI_INT in a "
     "send.\n"
     "truncation 1,0: Rank 1 has room for 4 bytes in a receive, but rank 0 sent 8 bytes in a "
     "send.\n"},
    {"no-send", "pid,type,peer 1,R,0",
     "incomplete 1: The trace has no send for what rank 1 got in a receive.\n"},
    {"waits",
     "pid,type,peer,name,time,duration,wait,site 0,R,1,,0,4,3,a:1 0,C,,barrier,4,4,4,a:2 "
     "1,W,0,,3,0,0,b:1 1,C,,barrier,5,3,3,a:2 "
     "2,P,,,0,0,0,c:1 2,C,,barrier,8,2,0,a:2",
     "wait 1,0: Late senders cost 3 s in all, over 1 wait in a receive at a:1. Late in a send at "
     "b:1: rank 1 (100%).\n"
     "wait 2,0: Late arrivals cost 7 s in all, over 2 waits in barrier at a:2. Late: rank 2 "
     "(100%).\n"
     "wait 2: The critical path takes 10 s, on rank 2 (100%).\n"},
    {"critical-path",
     "pid,type,peer,time,duration,wait 0,P,,0,0,0 0,W,1,6,0,0 1,R,0,5.99,0.01,0.01 1,P,,8,0,0",
     "wait 0,1: The critical path takes 8 s, on rank 0 (75%), rank 1 (25%).\n"},
};

static char *describe_findings(const ClewHistory *history) {
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        g_string_append(out, clew_diagnostic_name(finding));
        for (guint j = 0; j < finding->ranks->len; j++)
            g_string_append_printf(out, "%c%u", j ? ',' : ' ', clew_ids_get(finding->ranks, j));
        g_string_append_printf(out, ": %s\n", finding->message);
    }
    return g_string_free(out, FALSE);
}

static void test_case(gconstpointer data) {
    const Case *test = data;
    g_autoptr(ClewHistory) history = test_history(test->table);
    g_autofree char *found = describe_findings(history);
    g_assert_cmpstr(found, ==, test->expected);
}

#define LINES "pid,type,peer,tag,site,pending,datatype,bytes,capacity "
#define SENT(from, to, tag, site) #from ",W," #to "," #tag "," #site ",,,, "
#define GOT(by, from, tag, site) #by ",R," #from "," #tag "," #site ",,,, "
#define WAITS(by, from, tag, site) #by ",R," #from "," #tag "," #site ",1,,, "
#define PASSED(from, to, tag, out, in) SENT(from, to, tag, out) GOT(to, from, tag, in)

/* Rank 1 waits for rank 0, which has finished. `expected` is the near miss, or NULL for none. */
static const Case near_misses[] = {
    {"first-message", LINES SENT(0, 1, 3, s) WAITS(1, 0, 2, r), "rank 0 sent tag 3"},
    {"too-long", LINES "0,W,1,3,s,,,16, 1,R,0,2,r,1,,,8"},
    {"other-type", LINES "0,W,1,3,s,,MPI_INT,8, 1,R,0,2,r,1,MPI_DOUBLE,,8"},
    {"several-tags", LINES SENT(0, 1, 3, s) SENT(0, 1, 4, s) WAITS(1, 0, 2, r)},
    {"sender-changes-tag", LINES PASSED(0, 1, 2, s, r) SENT(0, 1, 3, s) WAITS(1, 0, 2, r),
     "rank 0 sent tag 3"},
    {"sender-unlike-others", LINES PASSED(2, 3, 2, s, r) SENT(0, 1, 3, s) WAITS(1, 0, 2, r),
     "rank 0 sent tag 3"},
    {"receiver-changes-tag",
     LINES PASSED(0, 1, 3, s, r) PASSED(0, 1, 3, s, r) SENT(0, 1, 3, s) WAITS(1, 0, 2, r),
     "rank 0 sent tag 3"},
    {"next-phase",
     LINES PASSED(0, 1, 2, s, r) PASSED(0, 1, 3, t, u) SENT(0, 1, 3, t) WAITS(1, 0, 2, r)},
    {"next-phase-of-others", LINES PASSED(2, 3, 3, t, u) SENT(0, 1, 3, t) WAITS(1, 0, 2, r)},
    {"tags-count-up", LINES PASSED(0, 1, 1, s, r) SENT(0, 1, 3, s) WAITS(1, 0, 2, r)},
    {"next-in-turn", LINES SENT(2, 1, 2, s) WAITS(1, 0, 2, r)},
    {"runs-ahead", LINES PASSED(2, 1, 2, s, r) SENT(2, 1, 2, s) WAITS(1, 0, 2, r)},
    {"usual-neighbours", LINES PASSED(2, 1, 2, s, r) PASSED(0, 1, 2, s, r) PASSED(2, 1, 2, s, r)
                             SENT(2, 1, 2, s) WAITS(1, 0, 2, r)},
    {"receiver-changes-source",
     LINES PASSED(2, 1, 2, s, r) PASSED(2, 1, 2, s, r) SENT(2, 1, 2, s) WAITS(1, 0, 2, r),
     "rank 2 sent to rank 1, which waits for rank 0"},
    {"sender-changes-destination",
     LINES PASSED(0, 1, 2, s, r) SENT(0, 2, 2, s) WAITS(1, 0, 2, r) WAITS(2, 1, 9, r),
     "rank 0 sent to rank 2, not to rank 1"},
    {"for-another-that-waits", LINES SENT(0, 2, 2, s) WAITS(1, 0, 2, r) WAITS(2, 1, 9, r)},
};

static void test_near_miss(gconstpointer data) {
    const Case *test = data;
    g_autofree char *table = g_strchomp(g_strdup(test->table));
    g_autoptr(ClewHistory) history = test_history(table);
    g_autofree char *found = describe_findings(history);
    assert_contains(found, "Rank 0 reached MPI_Finalize");
    if (test->expected)
        assert_contains(found, test->expected);
    else
        g_assert_null(strstr(found, "near miss"));
}

static void test_calls_fold(void) {
    g_autoptr(GString) table = g_string_new("pid,type,call,site");
    for (int i = 0; i < 16; i++)
        g_string_append_printf(table, " %d,P,MPI_Isend,a.c:%d", i / 8, i % 8);
    g_autoptr(ClewHistory) history = test_history(table->str);
    g_autoptr(ClewDrafts) drafts = clew_drafts_new();
    g_autoptr(ClewCheckContext) context =
        clew_check_context_new(history, &(ClewFindingsSoFar){drafts});
    for (ClewEvent event = 0; event < history->n_events; event++)
        clew_draft_add_call(
            clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_LEAKED_REQUEST}), event);
    g_autoptr(GPtrArray) findings = clew_drafts_finish(context->drafts);
    g_assert_cmpuint(findings->len, ==, 1);
    const ClewDiagnostic *finding = findings->pdata[0];
    g_assert_cmpuint(finding->sites->len, ==, 8);
    assert_contains(finding->message, "There are 16 such cases, from ranks {0,1}. They come from: "
                                      "ranks {0,1} in MPI_Isend at a.c:0; ");
    assert_contains(finding->message, "at a.c:5; and in 2 more places.");
}

/* Anything quadratic takes minutes here. `data` is the fate of the rank that the first waits for.
 */
static void test_many_pending(gconstpointer data) {
    enum { N_CALLS = 100000 };
    g_autoptr(GString) table =
        g_string_new("pid,type,peer,tag,pending,site,call,clew:facts\n0,P,,,,,,fate 0 cut-off\n");
    g_string_append_printf(table, "1,P,,,,,,fate 1 %s\n", (const char *)data);
    for (int pid = 0; pid < 2; pid++)
        for (int i = 0; i < N_CALLS; i++)
            g_string_append_printf(table, "%d,P,,,,a:1,,\n", pid);
    for (int pid = 0; pid < (g_str_equal(data, "finished") ? 1 : 2); pid++)
        for (int i = 0; i < N_CALLS; i++)
            g_string_append_printf(table, "%d,R,%d,%d,1,a:2,MPI_Waitany,\n", pid, 1 - pid, i);
    g_autoptr(ClewHistory) history = test_open_table(table->str);
    clock_t start = clock();
    g_autofree char *found = describe_findings(history);
    g_assert_true(g_str_has_prefix(found, "deadlock"));
    g_assert_cmpint(clock() - start, <, 10 * CLOCKS_PER_SEC);
}

static void test_gaps_take_the_blame(void) {
    test_write_file("gap.csv",
                    "pid,type,peer,pending,clew:facts\n0,W,2,,gap 3 calls left out\n1,R,0,1,\n");
    g_auto(TestResult) result = test_clew("check", "gap.csv");
    g_assert_cmpstr(result.out, ==,
                    "note: incomplete\n  The trace has gaps, so a fault may have gone unseen.\n"
                    "  Calls left out: 3.\n\n0 errors, 0 warnings, 1 note.\n");
    g_assert_cmpint(result.status, ==, 0);
}

/* Each of four ranks noted a signal, or none. They fell silent from the last to the first. */
static void assert_first_to_die(const int signals[4], int status, const char *expected) {
    g_autoptr(GString) table = g_string_new("pid,type,clew:facts\n");
    for (int pid = 0; pid < 4; pid++)
        g_string_append_printf(table, "%d,P,fate %d %s\n", pid, pid,
                               signals[pid] ? "signalled" : "cut-off");
    g_autoptr(ClewHistory) history = test_open_table(table->str);
    history->status = status;
    for (int pid = 0; pid < 4; pid++)
        history->processes[pid].exit =
            (ClewExitState){.active_until = 100 - 10 * pid, .signal = signals[pid]};
    g_autofree char *found = describe_findings(history);
    g_test_message("%s", found);
    g_assert_true(g_str_has_prefix(found, expected));
}

static void test_first_to_die(void) {
    enum { ERROR_CODE = 3, KILLED = 128 + SIGKILL, TERMINATED = 128 + SIGTERM };
    assert_first_to_die((int[]){0, 0, 0, 0}, SIGKILL, "crash 3");
    /* However many got to note Open MPI's request to end, it began with none of them. */
    assert_first_to_die((int[]){SIGTERM, 0, 0, 0}, ERROR_CODE, "crash 3");
    assert_first_to_die((int[]){SIGTERM, SIGTERM, SIGTERM, 0}, ERROR_CODE, "crash 3");
    assert_first_to_die((int[]){0, 0, 0, SIGTERM}, KILLED, "crash 2");
    assert_first_to_die((int[]){0, SIGTERM, 0, 0}, SIGTERM, "crash 1");
    assert_first_to_die((int[]){0, SIGTERM, 0, 0}, TERMINATED, "crash 1");
    assert_first_to_die((int[]){0, SIGINT, 0, 0}, SIGINT, "crash 1");
    assert_first_to_die((int[]){SIGTERM, SIGTERM, 0, 0}, TERMINATED, "incomplete");
}

static void test_json(void) {
    test_write_file("lost.csv", "pid,type,peer,site\n1,W,0,\"a\"\"<b>.c:7\"\n");
    g_auto(TestResult) result = test_clew("check", "lost.csv", "--json");
    json_object *report = json_tokener_parse(result.out);
    g_assert_cmpstr(json_object_to_json_string_ext(report, JSON_C_TO_STRING_PLAIN), ==,
                    "{\"findings\":[{\"kind\":\"unread-message\",\"severity\":\"error\",\"ranks\":["
                    "1,0],\"sites\":[\"a\\\"<b>.c:7\"],"
                    "\"message\":\"Rank 1 sent a message in a send at a\\\"<b>.c:7, and rank 0 "
                    "finished without receiving it.\",\"stacks\":[]}]}");
    json_object_put(report);
    g_assert_cmpint(result.status, ==, 1);
    g_auto(TestResult) missing = test_clew("check", "absent.csv");
    g_assert_cmpint(missing.status, ==, 2);
}

/* Each rank waits for both neighbours, which makes as many cycles as there are pairs. */
static void test_many_cycles_fold(void) {
    enum { N_RANKS = 20000 };
    g_autoptr(GString) table = g_string_new("pid,type,peer,pending");
    for (int pid = 0; pid < N_RANKS; pid++)
        g_string_append_printf(table, " %d,R,%d,1 %d,R,%d,1", pid,
                               pid + 1 < N_RANKS ? pid + 1 : pid - 1, pid, pid ? pid - 1 : 1);
    g_autoptr(ClewHistory) history = test_history(table->str);
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    g_assert_cmpuint(findings->len, ==, 1);
    g_assert_cmpuint(((ClewDiagnostic *)findings->pdata[0])->ranks->len, ==, N_RANKS);
    g_assert_cmpuint(strlen(((ClewDiagnostic *)findings->pdata[0])->message), <, 500);
}

static guint32 make_struct(ClewSignatures *signatures, ClewSignaturePart first,
                           ClewSignaturePart second) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(ClewSignaturePart));
    g_array_append_val(parts, first);
    g_array_append_val(parts, second);
    return clew_signature_of_parts(signatures, parts);
}

static void test_signatures(void) {
    ClewSignatures *signatures = clew_signatures_new();
    guint32 ints = clew_signature_of_basic(signatures, clew_intern("MPI_INT"), 4);
    guint32 doubles = clew_signature_of_basic(signatures, clew_intern("MPI_DOUBLE"), 8);
    guint32 located = clew_signature_of_basic(signatures, clew_intern("MPI_DOUBLE_INT"), 12);
    g_assert_cmpuint(
        make_struct(signatures, (ClewSignaturePart){doubles, 8}, (ClewSignaturePart){ints, 4}), ==,
        located);
    g_assert_cmpuint(
        make_struct(signatures, (ClewSignaturePart){ints, 8}, (ClewSignaturePart){doubles, 0}), ==,
        ints);
    guint32 thrice =
        make_struct(signatures, (ClewSignaturePart){located, 24}, (ClewSignaturePart){located, 12});
    guint32 padded =
        make_struct(signatures, (ClewSignaturePart){located, 24}, (ClewSignaturePart){ints, 4});
    g_assert_cmpuint(clew_signatures_compare(signatures, thrice, located).offset, ==, G_MAXUINT64);
    g_assert_cmpuint(clew_signatures_compare(signatures, padded, thrice).offset, ==, 24);
    g_assert_cmpuint(clew_signatures_compare(signatures, doubles, located).offset, ==, 8);
    g_assert_cmpuint(make_struct(signatures, (ClewSignaturePart){located, 12000000},
                                 (ClewSignaturePart){ints, 4}),
                     ==, CLEW_ANY_SIGNATURE);
    clew_signatures_free(signatures);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/check/tables/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(near_misses); i++) {
        g_autofree char *path = g_strconcat("/check/near-miss/", near_misses[i].name, NULL);
        g_test_add_data_func(path, &near_misses[i], test_near_miss);
    }
    g_test_add_func("/check/calls-fold", test_calls_fold);
    g_test_add_data_func("/check/many-pending/cycle", "cut-off", test_many_pending);
    g_test_add_data_func("/check/many-pending/desertion", "finished", test_many_pending);
    g_test_add_func("/check/gaps", test_gaps_take_the_blame);
    g_test_add_func("/check/first-to-die", test_first_to_die);
    g_test_add_func("/check/json", test_json);
    g_test_add_func("/check/many-cycles", test_many_cycles_fold);
    g_test_add_func("/check/signatures", test_signatures);
    return test_run();
}
