/* Plans of a stored bundle, whole and damaged at every byte. */
#include "support.h"

#include "replay/halting.h"

#include <glib/gstdio.h>

#define COPY "copy.clew"

static char *copy_stream(const char *name, gsize *size) {
    g_autofree char *folder = test_source_path("tests/bundles/version-1.clew");
    g_autofree char *from = g_build_filename(folder, name, NULL);
    g_autofree char *to = g_build_filename(COPY, name, NULL);
    char *data;
    g_mkdir(COPY, 0777);
    g_assert_true(g_file_get_contents(from, &data, size, NULL));
    g_assert_true(g_file_set_contents(to, data, (gssize)*size, NULL));
    return data;
}

static const char *halting_call(const ClewPlan *plan, guint32 rank) {
    const ClewRankPlan *own = &plan->ranks[rank];
    return clew_plan_call(plan, clew_plan_step_of_item(own, own->halt));
}

/* The program is `sample` in tests/mpi/programs/endings.c. */
static void test_version_1(void) {
    g_autofree char *bundle = test_source_path("tests/bundles/version-1.clew");
    g_autoptr(ClewPlan) plan = clew_plan_read(bundle, NULL, NULL);
    g_autoptr(GArray) cut = clew_ids_new();
    g_assert_false(plan->has_finished);
    g_assert_true(plan->is_whole);
    clew_ids_add(cut, 0);
    clew_ids_add(cut, 3); /* through the broadcast, which needs rank 0 in the collective before */
    g_autoptr(ClewHalting) halting = clew_plan_halt_at(plan, cut);
    g_assert_cmpstr(halting_call(plan, 0), ==, "MPI_Neighbor_allgather");
    g_assert_cmpstr(halting_call(plan, 1), ==, "MPI_Start");
    g_assert_cmpuint(clew_ids_get(halting->cut, 0), ==, 1);
    g_assert_cmpuint(halting->extended->len, ==, 1);
}

/* The library indexes by these numbers without asking. */
static void assert_sound(const ClewPlan *plan, const ClewRankPlan *rank) {
    guint32 n_items = 0;
    for (guint32 i = 0; i < rank->steps->len; i++) {
        const ClewPlanStep *step = clew_plan_step(rank, i);
        g_assert_true(step->first_item == n_items && step->n_items > 0);
        g_assert_true(step->name < plan->names->len && step->thread < rank->n_threads);
        for (; n_items < step->first_item + step->n_items; n_items++) {
            const ClewItem *item = clew_plan_item(rank, n_items);
            g_assert_cmpuint(item->request, <=, rank->n_requests);
            if (item->treatment == CLEW_MUST_LIVE || item->treatment == CLEW_MUST_BE)
                g_assert_cmpint(item->index, <, step->signature.size);
        }
    }
    g_assert_true(n_items == rank->items->len && rank->halt <= n_items);
}

/* Returns whether there is a plan. */
static gboolean plan_damaged(gsize seed) {
    g_autoptr(ClewPlan) plan = clew_plan_read(COPY, NULL, NULL);
    if (!plan)
        return FALSE;
    g_autoptr(GArray) cut = clew_ids_new();
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++)
        clew_ids_add(cut, (guint32)(seed + rank) % (plan->ranks[rank].events->len + 1));
    g_autoptr(ClewHalting) halting = clew_plan_halt_at(plan, cut);
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++) {
        assert_sound(plan, &plan->ranks[rank]);
        g_assert_cmpuint(clew_ids_get(halting->cut, rank), >=, clew_ids_get(cut, rank));
    }
    return TRUE;
}

static void test_damage(void) {
    static const guint8 flips[] = {0x01, 0x04, 0x80};
    gsize size;
    gsize n_plans = 0;
    g_free(copy_stream("rank-1.stream", &size));
    g_autofree char *data = copy_stream("rank-0.stream", &size);
    for (gsize i = 0; i < size * G_N_ELEMENTS(flips); i++) {
        char *byte = &data[i / G_N_ELEMENTS(flips)];
        *byte = (char)(*byte ^ flips[i % G_N_ELEMENTS(flips)]);
        test_write_bytes(COPY "/rank-0.stream", data, size);
        *byte = (char)(*byte ^ flips[i % G_N_ELEMENTS(flips)]);
        n_plans += plan_damaged(i) ? 1 : 0;
    }
    g_assert_cmpuint(n_plans, >, size);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/plans/version-1", test_version_1);
    g_test_add_func("/plans/damage", test_damage);
    return test_run();
}
