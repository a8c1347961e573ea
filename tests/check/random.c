/* Holds the findings against what a naive MPI does with seeded random programs. */
#include "check/check.h"
#include "simulator.h"

#define KIND(name) (G_GUINT64_CONSTANT(1) << CLEW_FINDING_##name)
#define HANGS (KIND(DEADLOCK) | KIND(COLLECTIVE_MISMATCH))

G_STATIC_ASSERT(CLEW_GAP < 64);

/* Returns whether the program had the fault, so that a test can tell that it saw both sides. */
typedef gboolean (*Trial)(GRand *rand);

static GPtrArray *check_program(const Program *program, guint in_call) {
    g_autoptr(ClewHistory) history = program_trace(program, in_call);
    return clew_check(history, NULL, NULL);
}

static guint ranks_named(const GPtrArray *findings, guint64 kinds) {
    guint ranks = 0;
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        for (guint j = 0; kinds >> finding->kind & 1 && j < finding->ranks->len; j++)
            ranks |= 1U << clew_ids_get(finding->ranks, j);
    }
    return ranks;
}

static void run_out(Program *program, GRand *rand, gboolean buffers) {
    while (program_step(program, rand, buffers))
        continue;
}

static gboolean has_unread(const Program *program) {
    for (int pid = 0; pid < program->n_ranks; pid++) {
        for (int i = 0; i < program->next[pid]; i++) {
            const Call *call = &program->calls[pid][i];
            if (call->verb == SEND && !call->partner &&
                !(program_unfinished(program) >> call->peer & 1))
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean every_stuck_rank_is_named(GRand *rand) {
    Program program = program_make(rand, g_rand_boolean(rand));
    run_out(&program, rand, TRUE);
    guint stuck = program_unfinished(&program);
    g_autoptr(GPtrArray) findings = check_program(&program, stuck);
    g_assert_cmpuint(ranks_named(findings, HANGS) & (stuck ? stuck : ~0U), ==, stuck);
    g_assert_cmpint(ranks_named(findings, KIND(UNREAD_MESSAGE)) != 0, ==, has_unread(&program));
    return stuck != 0;
}

/* A near miss names its sender too, who need not be in a call. */
static gboolean no_rank_in_a_deadlock_goes_on(GRand *rand) {
    Program program = program_make(rand, g_rand_boolean(rand));
    for (int n = g_rand_int_range(rand, 0, 2 * MOST_CALLS); n > 0; n--)
        program_step(&program, rand, TRUE);
    g_autoptr(ClewHistory) history =
        program_trace(&program, g_rand_boolean(rand) ? ~0U : g_rand_int(rand));
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    Program before = program;
    run_out(&program, rand, TRUE);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        for (guint j = 0; HANGS >> finding->kind & 1 && j < finding->events->len; j++) {
            ClewEvent row = clew_ids_get(finding->events, j);
            guint32 pid = clew_history_pid(history, row);
            if (row >= history->n_events)
                g_assert_cmpint(program.next[pid], ==, before.next[pid]);
        }
    }
    return ranks_named(findings, HANGS) != 0;
}

static gboolean buffering_is_unsafe_if_it_is_needed(GRand *rand) {
    Program program = program_make(rand, FALSE);
    Program unbuffered = program;
    run_out(&program, rand, TRUE);
    run_out(&unbuffered, rand, FALSE);
    if (program_unfinished(&program) || has_unread(&program))
        return FALSE;
    g_autoptr(GPtrArray) findings = check_program(&program, 0);
    gboolean is_needed = program_unfinished(&unbuffered) != 0;
    g_assert_cmpint(ranks_named(findings, KIND(UNSAFE_BUFFERING)) != 0, ==, is_needed);
    return is_needed;
}

/* With wildcards, some order of matching has to stick. */
static gboolean a_warning_can_come_true(GRand *rand) {
    Program fresh = program_make(rand, TRUE);
    Program program = fresh;
    run_out(&program, rand, TRUE);
    g_autoptr(GPtrArray) findings = check_program(&program, 0);
    gboolean warns = !program_unfinished(&program) && ranks_named(findings, KIND(UNSAFE_BUFFERING));
    for (int n_tried = 0; warns && !program_unfinished(&program); n_tried++) {
        g_assert_cmpint(n_tried, <, 100000);
        program = fresh;
        run_out(&program, rand, FALSE);
    }
    return warns;
}

static gboolean is_raced(const Program *program, const Call *receive) {
    for (int pid = 0; receive->verb == RECEIVE && receive->peer == ANY && pid < program->n_ranks;
         pid++) {
        for (int i = 0; i < program->next[pid] && pid != receive->partner->pid; i++) {
            const Call *send = &program->calls[pid][i];
            if (send->verb == SEND && send->peer == receive->pid && send->tag == receive->tag &&
                (!send->partner || send->partner->index > receive->index) &&
                send->clock[receive->pid] <= receive->index)
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean has_race_at(const GPtrArray *findings, const Call *call) {
    g_autofree char *site = g_strdup_printf("%d:%d", call->pid, call->index);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (finding->kind == CLEW_FINDING_MESSAGE_RACE &&
            clew_ids_get(finding->sites, 0) == clew_intern(site))
            return TRUE;
    }
    return FALSE;
}

static gboolean races_are_those_of_vector_clocks(GRand *rand) {
    Program program = program_make(rand, TRUE);
    run_out(&program, rand, TRUE);
    g_autoptr(GPtrArray) findings = check_program(&program, ~0U);
    for (int pid = 0; pid < program.n_ranks; pid++)
        for (int i = 0; i < program.next[pid]; i++)
            g_assert_cmpint(has_race_at(findings, &program.calls[pid][i]), ==,
                            is_raced(&program, &program.calls[pid][i]));
    return ranks_named(findings, KIND(MESSAGE_RACE)) != 0;
}

static void test_trial(gconstpointer trial) {
    guint n_seeds = g_test_thorough() ? 100000 : 1500;
    guint n_faulty = 0;
    for (guint32 seed = 0; seed < n_seeds; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        n_faulty += (guint)(*(const Trial *)trial)(rand);
    }
    g_test_message("%u of %u programs had the fault", n_faulty, n_seeds);
    g_assert_cmpuint(n_faulty, >, n_seeds / 50);
    g_assert_cmpuint(n_faulty, <, n_seeds - n_seeds / 50);
}

int main(int argc, char **argv) {
    static const Trial trials[] = {every_stuck_rank_is_named, no_rank_in_a_deadlock_goes_on,
                                   buffering_is_unsafe_if_it_is_needed, a_warning_can_come_true,
                                   races_are_those_of_vector_clocks};
    test_init(&argc, &argv);
    g_test_add_data_func("/check/random/stuck", &trials[0], test_trial);
    g_test_add_data_func("/check/random/stopped", &trials[1], test_trial);
    g_test_add_data_func("/check/random/buffering", &trials[2], test_trial);
    g_test_add_data_func("/check/random/buffering-with-wildcards", &trials[3], test_trial);
    g_test_add_data_func("/check/random/races", &trials[4], test_trial);
    return test_run();
}
