/* The stretch of code in which a slow rank loses its time, named by the calls before and after. */
#include "base/containers/hash.h"
#include "profile/lifetime.h"
#include "profile/timing.h"

/* The others' usual time comes from this many ranks at most. */
enum { MOST_RANKS_COMPARED = 8 };

typedef struct {
    guint32 sites[2]; /* the call sites before and after; first, so that they serve as a key */
    double seconds;
    double others; /* the mean of the ranks that it is compared with */
} Stretch;

typedef struct {
    GHashTable *all;
    GPtrArray *in_order;
    Stretch **latest; /* by the site before, which spares nearly every look into the table */
} Stretches;

static guint hash_sites(gconstpointer key) {
    const guint32 *sites = key;
    return (guint)clew_hash_mix(sites[0], sites[1]);
}

static Stretch *find_stretch(const Stretches *stretches, guint32 before, guint32 after) {
    Stretch **latest = &stretches->latest[before];
    if (*latest && (*latest)->sites[1] == after)
        return *latest;
    Stretch wanted = {{before, after}};
    *latest = g_hash_table_lookup(stretches->all, &wanted);
    if (!*latest) {
        g_hash_table_add(stretches->all, *latest = g_memdup2(&wanted, sizeof wanted));
        g_ptr_array_add(stretches->in_order, *latest);
    }
    return *latest;
}

/* It follows the rank's first thread. What comes after a failed poll may be more polls. */
static void add_rank(const Stretches *stretches, const ClewHistory *history, guint32 pid,
                     double weight_as_other) {
    const ClewCalls *calls = &history->calls;
    ClewCall end = clew_end_of_traced_calls(history, pid);
    for (ClewCall before = calls->first[pid], after = before + 1; after < end; after++) {
        if (clew_call_thread(calls, after) != clew_call_thread(calls, before))
            continue;
        gint64 gap = clew_call_code(calls, CLEW_CALLS_ENTRY, after) - clew_call_end(calls, before);
        if (gap > 0 && !clew_history_abridgement_at(history, pid, after) &&
            clew_call_code(calls, CLEW_CALLS_MISSES, before) <= 0) {
            Stretch *stretch =
                find_stretch(stretches, (guint32)clew_call_code(calls, CLEW_CALLS_SITE, before),
                             (guint32)clew_call_code(calls, CLEW_CALLS_SITE, after));
            stretch->seconds += weight_as_other > 0 ? 0 : (double)gap / 1e9;
            stretch->others += weight_as_other * (double)gap / 1e9;
        }
        before = after;
    }
}

static const char *cite(ClewDraft *draft, guint32 pid, guint32 site) {
    ClewCallSite from = g_array_index(draft->words->history->calls.sites, ClewCallSite, site);
    clew_draft_add_site(draft, pid, from);
    return clew_words_call_site(draft->words, from);
}

/* The longest stretch may be as long on every rank, so the excess over the others counts. */
void clew_say_slowest_stretch(ClewDraft *draft, guint32 pid, double least_seconds) {
    const ClewHistory *history = draft->words->history;
    g_autoptr(GHashTable) all = g_hash_table_new(hash_sites, g_int64_equal);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
    g_autofree Stretch **latest = g_new0(Stretch *, history->calls.sites->len + 1);
    Stretches stretches = {all, in_order, latest};
    add_rank(&stretches, history, pid, 0);
    guint32 n_others = MIN(history->n_procs - 1, MOST_RANKS_COMPARED);
    for (guint32 i = 0; i < n_others; i++)
        add_rank(&stretches, history,
                 (pid + 1 + i * ((history->n_procs - 1) / n_others)) % history->n_procs,
                 1.0 / n_others);
    const Stretch *worst = NULL;
    for (guint i = 0; i < in_order->len; i++) {
        const Stretch *stretch = in_order->pdata[i];
        if (!worst || stretch->seconds - stretch->others > worst->seconds - worst->others)
            worst = stretch;
    }
    if (!worst || worst->seconds - worst->others < least_seconds)
        return;
    const char *before = cite(draft, pid, worst->sites[0]);
    const char *after = cite(draft, pid, worst->sites[1]);
    clew_draft_say(draft, "rank %u spends %s, where others spend %s, after %s and before %s", pid,
                   clew_words_duration(draft->words, worst->seconds),
                   clew_words_duration(draft->words, worst->others), before, after);
}
