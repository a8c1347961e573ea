#include "check/messages/loose-ends.h"

#include "base/containers/hash.h"
#include "history/attributes.h"
#include "history/dropped.h"

#include <string.h>

#define ANY CLEW_NIL_CODE

/* What a receive accepts, as the codes of the history's columns. */
typedef struct {
    gint64 destination;
    gint64 comm;
    gint64 source;
    gint64 tag;
} Pattern;

typedef struct {
    Pattern pattern;
    guint32 start;
    ClewEvent row;
} Receive;

static guint hash_pattern(gconstpointer key) {
    const Pattern *pattern = key;
    return (guint)clew_hash_mix(
        clew_hash_mix((guint64)pattern->destination, (guint64)pattern->comm),
        clew_hash_mix((guint64)pattern->source, (guint64)pattern->tag));
}

static gboolean equal_patterns(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(Pattern)) == 0;
}

gboolean clew_is_receive(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) == CLEW_READ &&
           clew_history_instance_index(history, row) == CLEW_NONE &&
           clew_history_code(history, CLEW_FIELD_OP, row) == CLEW_NIL_CODE;
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Receive *)a)->start, ((const Receive *)b)->start);
}

static GArray *list_receives(const ClewHistory *history) {
    GArray *receives = g_array_new(FALSE, FALSE, sizeof(Receive));
    for (ClewEvent row = history->n_events; row < history->n_operations; row++) {
        if (!clew_is_receive(history, row))
            continue;
        Receive receive = {{clew_history_pid(history, row),
                            clew_history_code(history, CLEW_FIELD_COMM, row),
                            clew_history_code(history, CLEW_FIELD_PEER, row),
                            clew_history_code(history, CLEW_FIELD_TAG, row)},
                           clew_history_start_number(history, row),
                           row};
        g_array_append_val(receives, receive);
    }
    g_array_sort(receives, compare_starts);
    return receives;
}

static GHashTable *queue_by_pattern(GArray *receives) {
    GHashTable *queues =
        g_hash_table_new_full(hash_pattern, equal_patterns, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < receives->len; i++) {
        Receive *receive = &g_array_index(receives, Receive, i);
        if (!g_hash_table_contains(queues, &receive->pattern))
            g_hash_table_insert(queues, &receive->pattern, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(queues, &receive->pattern), receive);
    }
    return queues;
}

/* Takes the earliest receive that accepts the send. */
static const Receive *take_receive(const ClewHistory *history, GHashTable *queues, ClewEvent send) {
    GQueue *best = NULL;
    enum { ANY_SOURCE = 1, ANY_TAG = 2 };
    for (int wild = 0; wild <= (ANY_SOURCE | ANY_TAG); wild++) {
        Pattern pattern = {clew_history_code(history, CLEW_FIELD_PEER, send),
                           clew_history_code(history, CLEW_FIELD_COMM, send),
                           wild & ANY_SOURCE ? ANY : clew_history_pid(history, send),
                           wild & ANY_TAG ? ANY : clew_history_code(history, CLEW_FIELD_TAG, send)};
        GQueue *queue = g_hash_table_lookup(queues, &pattern);
        if (queue && queue->head &&
            (!best || compare_starts(queue->head->data, best->head->data) < 0))
            best = queue;
    }
    return best ? g_queue_pop_head(best) : NULL;
}

static void match(ClewLooseEnds *ends, const ClewHistory *history) {
    g_autoptr(GArray) receives = list_receives(history);
    g_autoptr(GHashTable) queues = queue_by_pattern(receives);
    for (guint i = 0; i < ends->unread->len && receives->len > 0; i++) {
        ClewEvent send = clew_ids_get(ends->unread, i);
        const Receive *receive = take_receive(history, queues, send);
        if (!receive)
            continue;
        g_hash_table_add(ends->taken, GUINT_TO_POINTER(send));
        g_hash_table_insert(ends->offers, GUINT_TO_POINTER(receive->row), GUINT_TO_POINTER(send));
    }
}

ClewLooseEnds *clew_loose_ends_new(const ClewHistory *history) {
    ClewLooseEnds *ends = g_new(ClewLooseEnds, 1);
    *ends =
        (ClewLooseEnds){clew_ids_new(), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (history->link[event] == CLEW_NONE && clew_history_type(history, event) == CLEW_WRITE &&
            !clew_history_is_severed(history, event))
            clew_ids_add(ends->unread, event);
    match(ends, history);
    return ends;
}

void clew_loose_ends_free(ClewLooseEnds *ends) {
    g_array_unref(ends->unread);
    g_hash_table_unref(ends->taken);
    g_hash_table_unref(ends->offers);
    g_free(ends);
}

ClewEvent clew_loose_ends_offer(const ClewLooseEnds *ends, ClewEvent receive) {
    gpointer send;
    return g_hash_table_lookup_extended(ends->offers, GUINT_TO_POINTER(receive), NULL, &send)
               ? GPOINTER_TO_UINT(send)
               : CLEW_NONE;
}
