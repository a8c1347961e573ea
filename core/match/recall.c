#include "match/recall.h"

#include "sheet/builtins.h"

enum { SLOTS_PER_PROCESS = 16 };

typedef struct {
    gint64 peer;
    gint64 tag;
    gboolean is_used;
    guint32 result;
} Slot;

struct ClewRecall {
    const ClewColumn *peers; /* or NULL if the formula does not read them */
    const ClewColumn *tags;
    Slot *slots;
    guint32 n_procs;
    guint32 per_process;
    guint64 n_hits;
    guint64 n_misses;
};

static gboolean reads_plain_field(ClewRecall *recall, const ClewHistory *history,
                                  const ClewExpr *expr) {
    const ClewBuiltin *builtin = expr->target;
    const char *name =
        builtin && !expr->is_computed && !expr->own_field && expr->n_args == 0 ? builtin->name : "";
    if (g_str_equal(name, "peer"))
        return !(recall->peers = clew_history_column(history, CLEW_FIELD_PEER))->kinds;
    if (g_str_equal(name, "tag"))
        return !(recall->tags = clew_history_column(history, CLEW_FIELD_TAG))->kinds;
    return g_str_equal(name, "pid");
}

static gboolean is_plain(ClewRecall *recall, const ClewHistory *history, const ClewExpr *expr,
                         GHashTable *functions) {
    switch (expr->kind) {
    case CLEW_EXPR_NODES:
    case CLEW_EXPR_LABEL:
        return FALSE;
    case CLEW_EXPR_ATTRIBUTE:
        return reads_plain_field(recall, history, expr);
    case CLEW_EXPR_BUILTIN:
        if (((const ClewBuiltin *)expr->target)->kind != CLEW_BUILTIN_FUNCTION)
            return FALSE;
        break;
    case CLEW_EXPR_USER_CALL:
        if (g_hash_table_add(functions, (gpointer)expr->target) &&
            !is_plain(recall, history, ((const ClewStatement *)expr->target)->expr, functions))
            return FALSE;
        break;
    default:
        break;
    }
    for (guint i = 0; i < expr->n_args; i++)
        if (!is_plain(recall, history, expr->args[i], functions))
            return FALSE;
    return TRUE;
}

ClewRecall *clew_recall_new(const ClewHistory *history, const ClewExpr *expr) {
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    ClewRecall recall = {0};
    /* With few events a rank, there is little to remember and much room to waste. */
    if (history->n_events / (4 * SLOTS_PER_PROCESS) < history->n_procs ||
        !is_plain(&recall, history, expr, functions))
        return NULL;
    recall.per_process = recall.peers || recall.tags ? SLOTS_PER_PROCESS : 1;
    recall.n_procs = history->n_procs;
    recall.slots = g_new0(Slot, recall.n_procs * recall.per_process);
    return g_memdup2(&recall, sizeof recall);
}

void clew_recall_free(ClewRecall *recall) {
    g_free(recall->slots);
    g_free(recall);
}

guint32 *clew_recall_find(ClewRecall *recall, guint32 pid, ClewEvent event) {
    gint64 peer = recall->peers ? clew_column_code(recall->peers, event) : 0;
    gint64 tag = recall->tags ? clew_column_code(recall->tags, event) : 0;
    if (recall->n_misses > recall->n_procs * recall->per_process + recall->n_hits / 8)
        return NULL;
    /* Most ranks need only their first slot, so those lie together. */
    Slot *slot = &recall->slots[pid];
    for (guint32 i = 0; i < recall->per_process; i++) {
        slot = &recall->slots[i * recall->n_procs + pid];
        if (slot->is_used && slot->peer == peer && slot->tag == tag) {
            recall->n_hits++;
            return &slot->result;
        }
        if (!slot->is_used)
            break;
    }
    recall->n_misses++;
    *slot = (Slot){peer, tag, TRUE, CLEW_NONE};
    return &slot->result;
}
