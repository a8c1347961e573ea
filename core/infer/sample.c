/* What the rounds of a phase have in common. */
#include "base/hash.h"
#include "infer/model-private.h"

ClewPhase *clew_phase_new(void) {
    ClewPhase *phase = g_new(ClewPhase, 1);
    *phase = (ClewPhase){clew_ids_new(), clew_ids_new(),
                         .terms = g_array_new(FALSE, FALSE, sizeof(ClewTerm)),
                         .blocks = g_array_new(FALSE, FALSE, sizeof(ClewTermBlock))};
    return phase;
}

void clew_phase_free(ClewPhase *phase) {
    g_array_unref(phase->rounds);
    g_array_unref(phase->ranks);
    g_free(phase->typical);
    g_array_unref(phase->terms);
    g_array_unref(phase->blocks);
    g_clear_pointer(&phase->habits, g_ptr_array_unref);
    g_free(phase);
}

/* One rank in one phase. */
typedef struct {
    ClewMajority content;
    guint32 n_shares;
    guint32 n_alike;     /* with the typical content */
    guint32 n_reordered; /* of those */
} Record;

static gint64 content_of(const ClewModel *model, const ClewShare *share) {
    guint64 hash = 0;
    for (ClewEvent event = share->start; event < share->end; event++)
        hash += clew_hash_mix(0, model->census->channel_of[event]);
    return (gint64)hash;
}

static guint64 order_of(const ClewModel *model, const ClewShare *share) {
    guint64 hash = 0;
    for (ClewEvent event = share->start; event < share->end; event++)
        hash = hash * 1000003 + model->census->channel_of[event] + 1;
    return hash;
}

#define FOREACH_SHARE(number, model, phase)                                                        \
    for (guint round_ = 0; round_ < (phase)->rounds->len; round_++)                                \
        for (guint32                                                                               \
                 number = clew_round_at(&(model)->rounds, clew_ids_get((phase)->rounds, round_))   \
                              ->first,                                                             \
                 end_ =                                                                            \
                     clew_round_at(&(model)->rounds, clew_ids_get((phase)->rounds, round_))->end;  \
             (number) < end_; (number)++)

static void find_typical(const ClewModel *model, ClewPhase *phase, Record *records) {
    g_autofree ClewMajority *orders = g_new0(ClewMajority, model->history->n_procs);
    FOREACH_SHARE(number, model, phase) {
        const ClewShare *share = clew_share_at(&model->rounds, number);
        records[share->pid].n_shares++;
        clew_majority_vote(&records[share->pid].content, content_of(model, share));
    }
    FOREACH_SHARE(number, model, phase) {
        const ClewShare *share = clew_share_at(&model->rounds, number);
        if (content_of(model, share) != records[share->pid].content.value)
            continue;
        records[share->pid].n_alike++;
        if (clew_majority_vote(&orders[share->pid], (gint64)order_of(model, share)))
            phase->typical[share->pid] = number;
    }
    for (guint32 pid = 0; pid < model->history->n_procs; pid++)
        records[pid].n_reordered = (records[pid].n_alike - orders[pid].lead + 1) / 2;
}

static void judge(const ClewModel *model, ClewPhase *phase, const Record *records) {
    guint64 n_due = 0;
    guint64 n_odd = 0;
    guint64 n_reordered = 0;
    gboolean all_have_habits = TRUE;
    for (guint32 pid = 0; pid < model->history->n_procs; pid++) {
        const Record *record = &records[pid];
        if (record->n_shares == 0)
            continue;
        gboolean takes_part = 2 * record->n_shares >= phase->rounds->len;
        clew_ids_add(phase->ranks, pid);
        phase->typical[pid] = takes_part ? phase->typical[pid] : CLEW_NONE;
        n_due += phase->rounds->len;
        n_odd += takes_part ? phase->rounds->len - record->n_alike : record->n_shares;
        n_reordered += record->n_reordered;
        all_have_habits &= !takes_part || 2 * record->n_alike >= phase->rounds->len;
    }
    /* Three shares and a twentieth may be odd, but never over a quarter. */
    guint64 n_allowed = model->is_tolerant ? MIN(n_due / 4, 3 + n_due / 20) : 0;
    phase->is_steady = n_odd <= n_allowed && all_have_habits;
    phase->is_uniform = n_odd == 0 && n_reordered == 0;
    /* A reordering or two is a fault. Beyond one share in a hundred it is a habit. */
    phase->is_racy = phase->is_steady && n_reordered > MIN(n_allowed, 2 + n_due / 100);
}

static int compare_shares(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewShare *)a)->start, ((const ClewShare *)b)->start);
}

GArray *clew_phase_sample(const ClewModel *model, ClewPhase *phase) {
    guint32 n_procs = model->history->n_procs;
    g_autofree Record *records = g_new0(Record, n_procs);
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(ClewShare));
    phase->typical = g_new(guint32, n_procs);
    for (guint32 pid = 0; pid < n_procs; pid++)
        phase->typical[pid] = CLEW_NONE;
    find_typical(model, phase, records);
    judge(model, phase, records);
    const ClewRound *first = clew_round_at(&model->rounds, clew_ids_get(phase->rounds, 0));
    phase->is_steady &= !model->families.is_free[first->family];
    phase->is_uniform &= phase->is_steady;
    g_auto(ClewFlatMap) seen = {0};
    FOREACH_SHARE(number, model, phase) {
        const ClewShare *share = clew_share_at(&model->rounds, number);
        gboolean counts = !phase->is_steady || number == phase->typical[share->pid] ||
                          (phase->is_racy && phase->typical[share->pid] != CLEW_NONE &&
                           content_of(model, share) == records[share->pid].content.value);
        if (counts &&
            *clew_flat_map_at(&seen, clew_hash_mix(0, order_of(model, share)), number) == number)
            g_array_append_val(sample, *share);
    }
    g_array_sort(sample, compare_shares);
    return sample;
}

GArray *clew_sample_links(const ClewModel *model, const GArray *sample, const guint64 *sorts) {
    GArray *links = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    g_auto(ClewFlatMap) numbers = {0};
    g_autoptr(GArray) first_share = clew_ids_new();
    for (guint i = 0; i < sample->len; i++) {
        const ClewShare *share = &g_array_index(sample, ClewShare, i);
        for (ClewEvent event = share->start; event < share->end; event++) {
            const ClewSortChannel *channel = clew_channel_of(model->census, event);
            if (!clew_bits_get(sorts, channel->sort) || channel->peer == CLEW_NONE)
                continue;
            guint32 number =
                *clew_flat_map_at(&numbers, clew_hash_pair(share->pid, channel->peer), links->len);
            if (number == links->len) {
                g_array_append_vals(links, &(ClewLink){share->pid, channel->peer}, 1);
                clew_ids_add(first_share, i);
            }
            g_array_index(links, ClewLink, number).count += clew_ids_get(first_share, number) == i;
        }
    }
    return links;
}
