#include "explore/agenda.h"

/* Many candidates turn out to be orders that some run has had. */
enum { QUEUED_A_RUN = 16 };

static void free_topic(gpointer data) {
    ClewTopic *topic = data;
    g_queue_clear_full(&topic->candidates, g_free);
    g_array_unref(topic->race.ranks);
    g_free(topic);
}

ClewAgenda clew_agenda_make(guint most_runs) {
    return (ClewAgenda){g_ptr_array_new_with_free_func(free_topic), g_hash_table_new(NULL, NULL),
                        MIN(most_runs, G_MAXUINT / QUEUED_A_RUN) * QUEUED_A_RUN};
}

void clew_agenda_clear(ClewAgenda *agenda) {
    g_ptr_array_unref(agenda->topics);
    g_hash_table_unref(agenda->by_stack);
}

static ClewTopic *open_topic(ClewAgenda *agenda, const ClewRun *run, const ClewOption *option) {
    gpointer stack = GUINT_TO_POINTER(clew_run_stack(run, option->call));
    ClewTopic *topic = g_hash_table_lookup(agenda->by_stack, stack);
    if (!topic) {
        topic = g_new(ClewTopic, 1);
        *topic = (ClewTopic){{*clew_call_site(&run->history->calls, option->call), clew_ids_new()}};
        g_hash_table_insert(agenda->by_stack, stack, topic);
        g_ptr_array_add(agenda->topics, topic);
    }
    GArray *ranks = topic->race.ranks;
    if (ranks->len == 0 || clew_ids_get(ranks, ranks->len - 1) != option->rank)
        clew_ids_add(ranks, option->rank);
    return topic;
}

static gboolean queue(const ClewAgenda *agenda, ClewTopic *topic, const ClewStudy *study, guint i) {
    ClewCandidate candidate = {study->trial, g_array_index(study->options, ClewOption, i)};
    topic->race.n_left++;
    if (topic->candidates.length >= agenda->most_queued)
        return FALSE;
    g_queue_push_tail(&topic->candidates, g_memdup2(&candidate, sizeof candidate));
    return TRUE;
}

/* The first and the last, and then ever finer between them. A few runs so sample all ranks and all
 * of a long loop. */
static gboolean queue_evenly(const ClewAgenda *agenda, ClewTopic *topic, const ClewStudy *study,
                             const GArray *indexes) {
    guint last = indexes->len - 1;
    gboolean is_queued = queue(agenda, topic, study, clew_ids_get(indexes, 0));
    if (last > 0)
        queue(agenda, topic, study, clew_ids_get(indexes, last));
    for (gsize stride = (gsize)1 << g_bit_storage(last); stride > 1; stride /= 2)
        for (gsize i = stride / 2; i < last; i += stride)
            queue(agenda, topic, study, clew_ids_get(indexes, i));
    return is_queued;
}

gboolean clew_agenda_add(ClewAgenda *agenda, const ClewStudy *study) {
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < study->options->len; i++) {
        ClewTopic *topic =
            open_topic(agenda, study->run, &g_array_index(study->options, ClewOption, i));
        if (!g_hash_table_contains(lists, topic))
            g_hash_table_insert(lists, topic, clew_ids_new());
        clew_ids_add(g_hash_table_lookup(lists, topic), i);
    }
    gboolean is_queued = FALSE;
    for (guint i = 0; i < agenda->topics->len; i++) {
        ClewTopic *topic = agenda->topics->pdata[i];
        const GArray *indexes = g_hash_table_lookup(lists, topic);
        if (indexes)
            is_queued |= queue_evenly(agenda, topic, study, indexes);
        clew_ids_sort_unique(topic->race.ranks);
    }
    return is_queued;
}

ClewTopic *clew_agenda_next(const ClewAgenda *agenda) {
    ClewTopic *next = NULL;
    for (guint i = 0; i < agenda->topics->len; i++) {
        ClewTopic *topic = agenda->topics->pdata[i];
        if (topic->candidates.length > 0 && (!next || topic->race.n_runs < next->race.n_runs))
            next = topic;
    }
    return next;
}
