#include "profile/timing.h"

enum { MOST_RANKS_SAID = 3 };

#define LEAST_SHARE_SAID 0.01

ClewEvent clew_timing_latecomer(const ClewTiming *timing, ClewEvent event) {
    const ClewHistory *history = timing->context->history;
    const ClewInstance *instance = clew_history_instance(history, event);
    if (!instance)
        return history->link[event];
    ClewEvent late = clew_history_type(history, event) == CLEW_READ
                         ? instance->root
                         : timing->last_arrivals[instance - history->instances];
    return late == event ? CLEW_NONE : late;
}

void clew_timing_charge(GHashTable *seconds_by_rank, guint32 pid, double seconds) {
    double *sum = g_hash_table_lookup(seconds_by_rank, GUINT_TO_POINTER(pid));
    if (!sum)
        g_hash_table_insert(seconds_by_rank, GUINT_TO_POINTER(pid), sum = g_new0(double, 1));
    *sum += seconds;
}

static int compare_charges(gconstpointer a, gconstpointer b, gpointer seconds_by_rank) {
    int by_seconds = CLEW_COMPARE(*(const double *)g_hash_table_lookup(seconds_by_rank, b),
                                  *(const double *)g_hash_table_lookup(seconds_by_rank, a));
    return by_seconds ? by_seconds : CLEW_COMPARE(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

const char *clew_timing_blame(ClewDraft *draft, GHashTable *seconds_by_rank, double total) {
    g_autoptr(GList) ranks = g_list_sort_with_data(g_hash_table_get_keys(seconds_by_rank),
                                                   compare_charges, seconds_by_rank);
    g_autoptr(GString) shares = g_string_new(NULL);
    guint n_said = 0;
    double unsaid = 0;
    for (const GList *rank = ranks; rank; rank = rank->next) {
        double share = *(const double *)g_hash_table_lookup(seconds_by_rank, rank->data) / total;
        clew_draft_add_rank(draft, GPOINTER_TO_UINT(rank->data), CLEW_CULPRIT);
        if (n_said == 0 || (n_said < MOST_RANKS_SAID && share >= LEAST_SHARE_SAID))
            g_string_append_printf(shares, "%srank %u (%.0f%%)", n_said++ ? ", " : "",
                                   GPOINTER_TO_UINT(rank->data), 100 * share);
        else
            unsaid += share;
    }
    guint n_others = g_hash_table_size(seconds_by_rank) - n_said;
    if (n_others > 0 && unsaid >= LEAST_SHARE_SAID)
        g_string_append_printf(shares, " and %s",
                               clew_words_count(draft->words, n_others, "other"));
    return clew_words_format(draft->words, "%s", shares->str);
}
