#include "history/functions.h"

static const ClewFunction unknown;

/* The marks of clew.h, which travel through MPI_Pcontrol. */
static const ClewFunction marks[] = {
    {"clew_phase", CLEW_CALL_PHASE, CLEW_FORM_BLOCKING, CLEW_WAITS_NOBODY},
    {"clew_event", CLEW_CALL_EVENT, CLEW_FORM_BLOCKING, CLEW_WAITS_NOBODY},
};

/* MPI_Win_lock has the op of a shared lock. */
static const ClewFunction exclusive_lock = {"MPI_Win_lock",
                                            CLEW_CALL_ON_OBJECT,
                                            CLEW_FORM_BLOCKING,
                                            CLEW_WAITS_ALL,
                                            .op = CLEW_EXCLUSIVE_LOCK_OP,
                                            .object = CLEW_OBJECT_WINDOW,
                                            .epoch = CLEW_EPOCH_LOCK_EXCLUSIVE};

static void add(GHashTable *names, const char *name, const ClewFunction *function) {
    g_hash_table_insert(names, GUINT_TO_POINTER(clew_intern(name)), (gpointer)function);
}

static gpointer index_calls(gpointer unused G_GNUC_UNUSED) {
    GHashTable *calls = g_hash_table_new(NULL, NULL);
    for (const ClewFunction *row = clew_functions; row < clew_functions + CLEW_N_FUNCTIONS; row++) {
        g_autofree char *large = g_strconcat(row->name, "_c", NULL);
        add(calls, row->name, row);
        add(calls, large, row);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
        add(calls, marks[i].name, &marks[i]);
    return calls;
}

static gpointer index_ops(gpointer unused G_GNUC_UNUSED) {
    GHashTable *ops = g_hash_table_new(NULL, NULL);
    for (const ClewFunction *row = clew_functions; row < clew_functions + CLEW_N_FUNCTIONS; row++)
        if (row->op && row->form == CLEW_FORM_BLOCKING && !row->is_poll &&
            !(row->is_shmem && g_hash_table_contains(ops, GUINT_TO_POINTER(clew_intern(row->op)))))
            add(ops, row->op, row);
    add(ops, exclusive_lock.op, &exclusive_lock);
    return ops;
}

const ClewFunction *clew_function_of_call(ClewQuark call) {
    static GOnce once = G_ONCE_INIT;
    const ClewFunction *found =
        g_hash_table_lookup(g_once(&once, index_calls, NULL), GUINT_TO_POINTER(call));
    return found ? found : &unknown;
}

const ClewFunction *clew_function_of_op(ClewQuark op) {
    static GOnce once = G_ONCE_INIT;
    GHashTable *ops = g_once(&once, index_ops, NULL);
    const ClewFunction *found = g_hash_table_lookup(ops, GUINT_TO_POINTER(op));
    if (!found && op) {
        g_autofree char *lower = g_ascii_strdown(clew_quark_text(op), -1);
        found = g_hash_table_lookup(ops, GUINT_TO_POINTER(clew_quark_find(lower)));
    }
    return found ? found : &unknown;
}
