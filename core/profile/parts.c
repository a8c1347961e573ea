/* Adds up the profiles of a run's parts. */
#include "formats/parts/parts.h"
#include "formats/bundle/bundle.h"
#include "history/dropped.h"
#include "history/identities.h"
#include "profile/profile.h"

/* A cell by identities, or with a site of 0 a rank's time in MPI. */
typedef struct {
    guint64 rank;
    guint64 site;
    guint64 comm;
    ClewCost cost;
} Sum;

typedef struct {
    double start;
    double end;
    GArray *sums;
} Adding;

static int compare_sums(gconstpointer one, gconstpointer other) {
    const Sum *a = one;
    const Sum *b = other;
    return a->rank != b->rank   ? CLEW_COMPARE(a->rank, b->rank)
           : a->site != b->site ? CLEW_COMPARE(a->site, b->site)
                                : CLEW_COMPARE(a->comm, b->comm);
}

static void merge(GArray *sums) {
    g_array_sort(sums, compare_sums);
    Sum *all = (Sum *)sums->data;
    guint n_kept = 0;
    for (guint i = 0; i < sums->len; i++)
        if (n_kept > 0 && compare_sums(&all[n_kept - 1], &all[i]) == 0)
            clew_cost_add(&all[n_kept - 1].cost, all[i].cost);
        else
            all[n_kept++] = all[i];
    g_array_set_size(sums, n_kept);
}

static void add_part(gpointer data, const ClewHistory *part) {
    const Adding *adding = data;
    g_autoptr(ClewProfile) profile = clew_profile_new_within(
        part, (ClewProfileScope){0, part->n_procs, adding->start, adding->end, .has_paths = TRUE,
                                 .is_followed = TRUE});
    g_autofree guint64 *sites = clew_list_site_identities(part);
    g_autoptr(GHashTable) comms = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < part->comms->len; i++) {
        ClewComm *comm = &g_array_index(part->comms, ClewComm, i);
        g_hash_table_insert(comms, GUINT_TO_POINTER(comm->name), comm);
    }
    for (guint i = 0; i < profile->cells->len; i++) {
        const ClewProfileCell *cell = profile->cells->pdata[i];
        const ClewComm *comm =
            g_hash_table_lookup(comms, GUINT_TO_POINTER(cell->keys[CLEW_BY_COMM]));
        Sum sum = {cell->keys[CLEW_BY_RANK], sites[cell->keys[CLEW_BY_PATH]],
                   comm ? comm->identity : G_MAXUINT64, cell->cost};
        g_array_append_val(adding->sums, sum);
    }
    for (guint32 pid = 0; pid < part->n_procs; pid++)
        if (profile->ranks[pid].mpi_time > 0)
            g_array_append_vals(adding->sums,
                                &(Sum){pid, .cost.time = profile->ranks[pid].mpi_time}, 1);
    merge(adding->sums);
}

/* The last part knows every call site and communicator, by the totals of its abridgements. */
static GArray *resolve(const GArray *sums, const ClewHistory *last) {
    GArray *costs = g_array_new(FALSE, FALSE, sizeof(ClewEarlierCost));
    if (sums->len == 0)
        return costs;
    g_autoptr(GHashTable) sites = clew_index_sites_by_identity(last);
    g_autoptr(GHashTable) comms = clew_index_comms_by_identity(last);
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = &g_array_index(sums, Sum, i);
        const ClewCallSite *site = sum->site ? g_hash_table_lookup(sites, &sum->site) : NULL;
        const ClewComm *comm = g_hash_table_lookup(comms, &sum->comm);
        ClewCallSite from = site ? *site : (ClewCallSite){0};
        ClewEarlierCost cost = {{from.call, from.site, from.routine, comm ? comm->name : 0,
                                 (guint32)sum->rank, from.location},
                                sum->cost};
        if (site || !sum->site)
            g_array_append_val(costs, cost);
    }
    return costs;
}

ClewProfile *clew_profile_trace(const char *path, double start, double end, ClewExchange *exchange,
                                const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(Sum));
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewHistory) last = clew_trace_read_in_parts(
        path, &(ClewPartsWish){add_part, &(Adding){start, end, sums}, exchange}, progress,
        &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if ((exchange && !clew_exchange_gather(exchange, sums, error)) || !last)
        return NULL;
    g_autoptr(GArray) earlier = resolve(sums, last);
    gboolean is_live = clew_diagnostics_find(last->gaps, CLEW_GAP_OF_LIVE_RANKS) != NULL;
    ClewProfile *profile = clew_profile_new_within(
        last, (ClewProfileScope){0, last->n_procs, start, end, .is_from_start = is_live,
                                 .earlier = earlier});
    profile->is_spread = exchange != NULL;
    return profile;
}
