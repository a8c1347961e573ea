/* The sentence for each outcome of a match, and the event that it leads to. */
#include "formats/formats.h"
#include "session/state.h"
#include "support.h"
#include "tree/label.h"

/* Rank 0 sends twice to rank 1, which then marks. Rank 2 only marks. */
#define RUN                                                                                        \
    "pid,type,peer,call,site,op 0,W,1,MPI_Send,a.c:1, 0,W,1,MPI_Send,a.c:2, "                      \
    "1,R,0,MPI_Recv,b.c:1, 1,R,0,MPI_Recv,b.c:2, 1,U,,,b.c:3,log 2,U,,,c.c:1,log"
#define PARTS "pch sends = W W onall {0}\npch takes = R R U onall {1}\npch marks = U onall {2}\n"

/* `evidence` is the first event's label and rank, or NULL for none. */
static void assert_verdict(ClewHistory *history, const char *script, const char *expected,
                           const char *evidence) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *said = test_query(session, script);
    g_assert_null(strstr(said, "error:"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    const ClewMatch *match = state->matches->pdata[state->matches->len - 1];
    g_assert_cmpstr(match->verdict->str, ==, expected);
    ClewEvent first = match->evidence->len ? clew_ids_get(match->evidence, 0) : CLEW_NONE;
    g_autofree char *label = first == CLEW_NONE ? NULL : clew_event_label(history, first);
    g_autofree char *found =
        label ? g_strdup_printf("%s, %u", label, clew_history_pid(history, first)) : NULL;
    g_assert_cmpstr(found, ==, evidence);
}

static void test_outcomes(void) {
    static const char *const cases[][3] = {
        {PARTS "match m = < sends takes > marks",
         "The pattern matches all 6 events, in the order that it asserts."},
        {PARTS "match m = sends REMAINDER",
         "The pattern matches 2 of the run’s 6 events. REMAINDER holds 4 events."},
        {"pch note = U onall {1}\nmatch m = FIND note",
         "The pattern matches 1 of the run’s 6 events."},
        {"pch one = R onall {1}\nmatch m = one*",
         "The pattern matches 2 of the run’s 6 events. It goes no further because rank 1 has log "
         "at b.c:3, where the pattern expects R.",
         "log, 1"},
        {PARTS "match m = < takes sends >", "sends[0] began before takes[0] had ended, on rank 1.",
         "MPI_Recv from 0, 1"},
        {PARTS "match m = < sends marks >",
         "Nothing makes marks[0] wait for sends[0]: no message leads from either to the other."},
        {PARTS "match m = |[ sends takes ]|",
         "sends[0] and takes[0] are not independent: MPI_Send to 1 on rank 0 leads to MPI_Recv "
         "from 0 on rank 1.",
         "MPI_Recv from 0, 1"},
        {"pch far = W[peer == 2] onall {0}\nmatch m = far",
         "The pattern fails at far: rank 0 has MPI_Send to 1 at a.c:1, where the pattern expects "
         "W[peer == 2].",
         "MPI_Send to 1, 0"},
        {PARTS "match m = sends marks END",
         "The pattern ends before the run does: rank 1 has MPI_Recv from 0 at b.c:1.",
         "MPI_Recv from 0, 1"},
    };
    g_autoptr(ClewHistory) history = test_history(RUN);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_verdict(history, cases[i][0], cases[i][1], cases[i][2]);
}

static void test_race(void) {
    g_autofree char *path = test_source_path("tests/releases/0.1.0/raced.clewz");
    g_autoptr(ClewHistory) history = clew_history_open(path, NULL, NULL);
    assert_verdict(history, "pch compr = W @ R W @ R onsome PROCS\nmatch m = < compr* >",
                   "compr[1] began before compr[0] had ended, on rank 0.", "MPI_Recv from 1, 0");
}

static void test_blocked(void) {
    g_autoptr(ClewHistory) history = test_history(
        "pid,type,peer,call,site,pending 0,R,1,MPI_Recv,a.c:7,1 1,R,0,MPI_Recv,a.c:7,1");
    assert_verdict(history, "pch take = R onall PROCS\nmatch m = take",
                   "The pattern fails at take: rank 0 is blocked in MPI_Recv from 1 at a.c:7, "
                   "where the pattern expects R; 1 more rank is alike.",
                   "MPI_Recv from 1, 0");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/verdicts/outcomes", test_outcomes);
    g_test_add_func("/verdicts/race", test_race);
    g_test_add_func("/verdicts/blocked", test_blocked);
    return test_run();
}
