#include "replay/plan.h"

#include "base/error.h"
#include "formats/bundle/bundle.h"
#include "formats/formats.h"
#include "formats/pack/pack.h"
#include "formats/storage/manifest.h"
#include "replay/planner.h"

#include <stdio.h>
#include <string.h>

void clew_rank_plan_clear(ClewRankPlan *rank) {
    g_clear_pointer(&rank->steps, g_array_unref);
    g_clear_pointer(&rank->items, g_array_unref);
    g_clear_pointer(&rank->debts, g_array_unref);
    g_clear_pointer(&rank->needs, g_array_unref);
    g_clear_pointer(&rank->events, g_array_unref);
    g_clear_pointer(&rank->origins, g_array_unref);
    g_clear_pointer(&rank->calls, g_array_unref);
}

static void free_rank_planner(gpointer data) {
    ClewRankPlanner *own = data;
    if (!own)
        return;
    clew_rank_plan_clear(&own->plan);
    g_hash_table_unref(own->threads);
    g_array_unref(own->misses);
    g_array_unref(own->probes);
    g_hash_table_unref(own->partitioned);
    g_free(own);
}

void clew_plan_free(ClewPlan *plan) {
    for (guint32 rank = 0; plan->ranks && rank < plan->history->n_procs; rank++)
        clew_rank_plan_clear(&plan->ranks[rank]);
    g_free(plan->ranks);
    g_clear_pointer(&plan->history, clew_history_unref);
    g_array_unref(plan->members);
    g_array_unref(plan->names);
    g_hash_table_unref(plan->comms);
    g_clear_pointer(&plan->invocation, clew_invocation_free);
    g_free(plan);
}

static ClewInvocation *read_invocation(const char *bundle) {
    json_object *manifest = clew_manifest_load(bundle, NULL, NULL);
    ClewInvocation *invocation = clew_invocation_read(manifest);
    json_object_put(manifest);
    return invocation;
}

static int compare_needs(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewPlanNeed *)a)->item, ((const ClewPlanNeed *)b)->item);
}

static void link_ranks(ClewPlanner *planner, const char *bundle) {
    ClewPlan *plan = planner->plan;
    const ClewHistory *history = plan->history;
    for (guint i = 0; i < history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        g_hash_table_insert(plan->comms, GUINT_TO_POINTER(comm->name), (gpointer)comm);
    }
    clew_planner_follow_calls(planner);
    clew_planner_end_ranks(planner, bundle);
    clew_planner_link_collectives(planner);
    clew_planner_link_messages(planner);
    clew_planner_link_epochs(planner);
    clew_planner_link_polls(planner);
    plan->ranks = g_new(ClewRankPlan, history->n_procs);
    for (guint32 rank = 0; rank < history->n_procs; rank++) {
        ClewRankPlanner *own = clew_planner_rank(planner, rank);
        g_array_sort(own->plan.needs, compare_needs);
        plan->ranks[rank] = own->plan;
        own->plan = (ClewRankPlan){0};
    }
}

static ClewPlan *read_bundle(const char *bundle, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewPlan) plan = g_new0(ClewPlan, 1);
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(free_rank_planner);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    ClewPlanner planner = {plan, ranks, numbers};
    plan->members = g_array_new(FALSE, FALSE, sizeof(ClewMember));
    plan->names = clew_ids_new();
    plan->comms = g_hash_table_new(NULL, NULL);
    clew_ids_add(plan->names, 0);
    plan->history = clew_bundle_read_arguments(bundle, progress, error);
    if (!plan->history)
        return NULL;
    if (clew_calls_use_shmem(&plan->history->calls)) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: a run that uses OpenSHMEM cannot be replayed",
                  bundle);
        return NULL;
    }
    link_ranks(&planner, bundle);
    plan->invocation = read_invocation(bundle);
    return g_steal_pointer(&plan);
}

ClewPlan *clew_plan_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewScratch) unpacked = NULL;
    if (!clew_history_check(path, error) ||
        (clew_pack_recognise(path) && !(unpacked = clew_pack_unpack(path, progress, error))))
        return NULL;
    g_autofree char *bundle = unpacked ? clew_pack_find_trace(unpacked) : g_strdup(path);
    if (clew_bundle_recognise(bundle))
        return read_bundle(bundle, progress, error);
    clew_fail(error, CLEW_ERROR_INPUT,
              "%s: only a bundle from `clew record` can be replayed; other traces lack the calls "
              "beneath their events",
              path);
    return NULL;
}

const ClewPlanStep *clew_plan_step_of_item(const ClewRankPlan *rank, guint32 item) {
    guint32 low = 0;
    for (guint32 high = rank->steps->len; high - low > 1;) {
        guint32 middle = low + (high - low) / 2;
        if (clew_plan_step(rank, middle)->first_item <= item)
            low = middle;
        else
            high = middle;
    }
    return clew_plan_step(rank, low);
}

const char *clew_plan_call(const ClewPlan *plan, const ClewPlanStep *step) {
    return clew_quark_text(clew_ids_get(plan->names, step->name));
}

static void write_array(FILE *file, GArray *array) {
    if (array->len > 0)
        fwrite(array->data, g_array_get_element_size(array), array->len, file);
}

static gboolean write_rank(const ClewPlan *plan, const ClewRankPlan *rank, const char *path,
                           gboolean yields, GError **error) {
    ClewPlanHeader header = {plan->history->n_procs,
                             rank->steps->len,
                             rank->items->len,
                             rank->debts->len,
                             plan->names->len,
                             rank->n_requests,
                             rank->n_threads,
                             rank->halt,
                             yields != FALSE,
                             plan->orders_locks != FALSE,
                             plan->is_recorded != FALSE,
                             plan->synchronises != FALSE};
    FILE *file = fopen(path, "we");
    if (!file)
        return clew_fail_on_file(error, path);
    fwrite(&header, sizeof header, 1, file);
    write_array(file, rank->steps);
    write_array(file, rank->items);
    write_array(file, rank->debts);
    for (guint i = 0; i < plan->names->len; i++) {
        char name[CLEW_CALL_NAME_BYTES] = "";
        g_strlcpy(name, i ? clew_quark_text(clew_ids_get(plan->names, i)) : "", sizeof name);
        fwrite(name, sizeof name, 1, file);
    }
    gboolean failed = ferror(file);
    return (fclose(file) == 0 && !failed) || clew_fail_on_file(error, path);
}

gboolean clew_plan_write(const ClewPlan *plan, const char *folder, gboolean yields,
                         GError **error) {
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++) {
        g_autofree char *path = g_strdup_printf("%s/" CLEW_PLAN_FILE, folder, rank);
        if (!write_rank(plan, &plan->ranks[rank], path, yields, error))
            return FALSE;
    }
    return TRUE;
}
