#include "infer/model/event-key.h"

#include "history/attributes.h"
#include "history/one-sided/direction.h"

#include <string.h>

/* A Read that never completed has no instance, but it names its multicast. */
static gboolean reads_multicast(const ClewHistory *history, ClewEvent row, ClewQuark op) {
    if (history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return TRUE;
    const char *name = op ? clew_quark_text(op) : "";
    return op && (strstr(name, "bcast") || strstr(name, "scatter"));
}

static void add_root(ClewEventKey *key, const ClewHistory *history, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(history, row);
    ClewEvent root = key->type == CLEW_MULTICAST ? row : instance ? instance->root : CLEW_NONE;
    key->type = CLEW_MULTICAST;
    if (root == CLEW_NONE)
        return;
    /* A member may have named another root than the one that it was paired with. */
    if (root == row || key->peer == CLEW_NONE)
        key->peer = clew_history_pid(history, root);
    key->op = clew_history_quark(history, CLEW_FIELD_OP, root);
}

/* A receive of what a wildcard probe found names its source, but the program did not choose it. */
static gboolean is_wildcard(const ClewHistory *history, ClewEvent row) {
    return clew_history_integer(history, CLEW_FIELD_WILDCARD, row) == 1 ||
           clew_history_has_trait(history, row, CLEW_TRAIT_ANY_SOURCE | CLEW_TRAIT_ANY_TAG);
}

ClewEventKey clew_event_key_of(const ClewHistory *history, ClewEvent row) {
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    ClewEventKey key = {
        .type = clew_history_type(history, row),
        .op = clew_history_quark(history, CLEW_FIELD_OP, row),
        .peer = peer >= 0 && peer < history->n_procs ? (guint32)peer : CLEW_NONE,
        .size = clew_history_integer(history, CLEW_FIELD_BYTES, row),
        .capacity = CLEW_NO_SIZE,
        .comm = clew_history_quark(history, CLEW_FIELD_COMM, row),
        .site = clew_history_quark(history, CLEW_FIELD_SITE, row),
    };
    key.is_wildcard = key.type == CLEW_READ && is_wildcard(history, row);
    if (key.type == CLEW_READ)
        key.capacity = clew_history_integer(history, CLEW_FIELD_CAPACITY, row);
    if (key.type == CLEW_MULTICAST ||
        (key.type == CLEW_READ && reads_multicast(history, row, key.op))) {
        add_root(&key, history, row);
    } else if (key.type == CLEW_COLLECTIVE || clew_type_is_access(key.type)) {
        const ClewAttributes *attributes = clew_history_attributes(history, row);
        key.reduction =
            attributes && clew_reduction_name(attributes->reduction) ? attributes->reduction : 0;
    } else {
        key.label = clew_type_is_mark(key.type) && key.op
                        ? clew_string(key.op)
                        : clew_history_get(history, CLEW_FIELD_TAG, row);
        key.op = 0;
    }
    return key;
}

gboolean clew_key_moves_data(const ClewEventKey *key) {
    return key->type == CLEW_WRITE ||
           (key->type == CLEW_ONE_SIDED && !clew_function_of_op(key->op)->epoch);
}

/* A table has no traits, but it may name the call. */
gboolean clew_is_chosen(const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    if (type != CLEW_READ && type != CLEW_COLLECTIVE)
        return FALSE;
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    return clew_history_has_trait(history, row, CLEW_TRAIT_CHOSEN) ||
           (call && (strstr(call, "any") || strstr(call, "some") || strstr(call, "Test")));
}

gboolean clew_comm_is_world(ClewQuark comm) {
    static gsize world;
    if (g_once_init_enter(&world))
        g_once_init_leave(&world, clew_intern("world"));
    return !comm || comm == world;
}
