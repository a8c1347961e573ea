/* Plants one fault in each of many simulated runs, and counts how often `diff` finds its place. */
#include "checks.h"
#include "infer/diff.h"
#include "kernels.h"
#include "support.h"

/* The sanitizer is after other faults, and makes each run five times as slow. */
#ifdef __SANITIZE_ADDRESS__
enum { N_RUNS = 84 };
#else
enum { N_RUNS = 500 };
#endif

typedef enum { PEER, TAG, SIZE, DROPPED, DOUBLED, SWAPPED, SKIPPED, N_FAULTS } FaultKind;

static const char *const fault_names[N_FAULTS] = {
    "wrong peer", "wrong tag", "wrong size", "dropped", "doubled", "swapped", "skipped collective"};

typedef struct {
    FaultKind kind;
    int pid;
    guint call;
    int iteration;
} Fault;

static gboolean swap_with_next_send(GArray *calls, guint i) {
    Call *all = &g_array_index(calls, Call, 0);
    for (guint j = i + 1; j < calls->len; j++) {
        if (all[j].type == 'W') {
            Call first = all[i];
            all[i] = all[j];
            all[j] = first;
            return all[i].peer != LAST_SOURCE || first.peer == LAST_SOURCE;
        }
    }
    return FALSE;
}

/* Returns FALSE if that fault cannot be in that call. */
static gboolean plant(Program *program, Fault fault, GRand *random) {
    GArray *calls = program->pdata[fault.pid];
    Call *call = &g_array_index(calls, Call, fault.call);
    Call copy = *call;
    int n_ranks = (int)program->len;
    gboolean names_source =
        call->type == 'R' && fault.kind <= TAG && call->peer != ANY && call->tag != ANY;
    if (fault.kind == SKIPPED ? call->type != 'C' && call->type != 'M'
                              : call->type != 'W' && !names_source)
        return FALSE;
    if (fault.kind == PEER)
        call->peer = (MAX(call->peer, 0) + g_rand_int_range(random, 1, n_ranks)) % n_ranks;
    else if (fault.kind == TAG)
        call->tag += g_rand_int_range(random, 1, 10);
    else if (fault.kind == SIZE)
        call->bytes = g_rand_boolean(random) ? call->bytes / 2 : call->bytes + 8;
    else if (fault.kind == DOUBLED)
        g_array_insert_val(calls, fault.call, copy);
    else if (fault.kind == SWAPPED)
        return swap_with_next_send(calls, fault.call);
    else
        g_array_remove_index(calls, fault.call);
    return TRUE;
}

/* Draws a call that the run comes to. Returns NULL if the fault does not apply or changes nothing.
 */
static char *try_fault(Design design, Setting setting, Fault *fault, GRand *random) {
    g_autoptr(GPtrArray) program = make_program(design);
    g_autofree guint *made = g_new(guint, program->len);
    g_autofree char *sound = simulate(program, setting, made);
    fault->pid = g_rand_int_range(random, 0, design.n_ranks);
    for (int n_draws = 0; n_draws < 20; n_draws++) {
        g_autoptr(GPtrArray) faulty = make_program(design);
        fault->call = (guint)g_rand_int_range(random, 0, (int)made[fault->pid]);
        fault->iteration =
            g_array_index((GArray *)program->pdata[fault->pid], Call, fault->call).iteration;
        g_autofree char *table =
            plant(faulty, *fault, random) ? simulate(faulty, setting, NULL) : NULL;
        if (table && !g_str_equal(table, sound))
            return g_steal_pointer(&table);
    }
    return NULL;
}

/* The programs have one loop. A check after every third iteration makes it look like two, and then
 * the overall count is the program's. */
static gboolean names_place(const GPtrArray *departures, Design design, Fault fault) {
    const ClewDiagnostic *first = departures->len ? departures->pdata[0] : NULL;
    if (!first)
        return FALSE;
    guint32 iteration = design.check_every == 3 && first->overall != CLEW_NONE
                            ? first->overall
                            : first_iteration(first);
    return (int)clew_diagnostic_rank(first) == fault.pid &&
           (iteration == CLEW_NONE ? OUTSIDE_LOOP : (int)iteration) == fault.iteration;
}

typedef struct {
    guint by_diff;
    guint by_infer; /* from the bad run alone */
} Score;

static void score_inference(const ClewHistory *bad, Design design, Fault fault, Score *score) {
    g_autoptr(ClewInference) inference = infer_and_check(bad);
    const GPtrArray *exceptions = inference->exceptions;
    if (names_place(exceptions, design, fault))
        score->by_infer++;
    else
        g_test_message("infer missed: %s on %d ranks, %s on rank %d in iteration %d: %s",
                       kernel_names[design.kernel], design.n_ranks, fault_names[fault.kind],
                       fault.pid, fault.iteration,
                       exceptions->len ? clew_diagnostics_get(exceptions, 0)->message : "none");
}

/* The good run has another schedule, and in a third of the cases another length. */
static void look_for_fault(guint32 seed, Kernel kernel, FaultKind kind, Score *score) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Fault fault = {kind};
    Design design;
    Setting setting;
    g_autofree char *table = NULL;
    while (!table) {
        design = random_design(random, kernel);
        setting.has_sites = g_rand_boolean(random);
        setting.seed = g_rand_int(random);
        table = try_fault(design, setting, &fault, random);
    }
    g_autoptr(ClewHistory) bad = test_open_table(table);
    if (g_rand_int_range(random, 0, 3) == 0)
        design.n_iterations = g_rand_int_range(random, 11, 31);
    g_autoptr(ClewHistory) good =
        run_design(design, (Setting){setting.has_sites, g_rand_int(random)});
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    const ClewDiagnostic *first = diff->departures->len ? diff->departures->pdata[0] : NULL;
    score_inference(bad, design, fault, score);
    if (names_place(diff->departures, design, fault))
        score->by_diff++;
    else
        g_test_message("missed, seed %u: %s, %s on rank %d in iteration %d: %s", seed,
                       kernel_names[kernel], fault_names[kind], fault.pid, fault.iteration,
                       first ? first->message : "no departure");
}

static void test_faults(void) {
    guint n_runs = g_test_thorough() ? 10 * N_RUNS : N_RUNS;
    Score score = {0};
    for (guint32 seed = 0; seed < n_runs; seed++)
        look_for_fault(seed, seed % (FARM + 1), seed % N_FAULTS, &score);
    g_test_message("diff named the right rank and iteration first in %u of %u runs (%.1f%%)",
                   score.by_diff, n_runs, 100.0 * score.by_diff / n_runs);
    g_test_message("infer, from the bad run alone, did so in %u (%.1f%%)", score.by_infer,
                   100.0 * score.by_infer / n_runs);
    g_assert_cmpuint(100 * score.by_diff, >=, 95 * n_runs);
    g_assert_cmpuint(100 * score.by_infer, >=, 75 * n_runs);
}

/* The counterpart: a comparison that always cries wolf would pass the test above. */
static void test_no_false_alarms(void) {
    for (guint32 seed = 0; seed < (g_test_thorough() ? 2000 : N_RUNS / 4); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Design design = random_design(random, seed % N_KERNELS);
        gboolean has_sites = g_rand_boolean(random);
        g_autoptr(ClewHistory) good = run_design(design, (Setting){has_sites, 1});
        design.n_iterations = g_rand_int_range(random, 11, 61);
        g_autoptr(ClewHistory) other = run_design(design, (Setting){has_sites, 2});
        g_autoptr(ClewDiff) diff = clew_diff(good, other, (ClewDiffOptions){0}, NULL, NULL);
        if (diff->departures->len > 0) {
            g_test_message("seed %u: %s: %s", seed, kernel_names[design.kernel],
                           clew_diagnostics_get(diff->departures, 0)->message);
            g_test_fail();
        }
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/faults/none", test_no_false_alarms);
    g_test_add_func("/faults/planted", test_faults);
    return test_run();
}
