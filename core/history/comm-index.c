#include "history/comm-index.h"

struct ClewCommIndex {
    const ClewHistory *history;
    GHashTable *comms;  /* by name */
    GHashTable *places; /* by a list of members, which duplicates share: each rank's place + 1 */
};

static GHashTable *places_in(const GArray *members) {
    GHashTable *places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < members->len; i++)
        g_hash_table_insert(places, GUINT_TO_POINTER(clew_ids_get(members, i)),
                            GUINT_TO_POINTER(i + 1));
    return places;
}

ClewCommIndex *clew_comm_index_new(const ClewHistory *history) {
    ClewCommIndex *index = g_new(ClewCommIndex, 1);
    *index = (ClewCommIndex){
        history, g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    for (guint i = 0; i < history->comms->len; i++) {
        ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        g_hash_table_insert(index->comms, GUINT_TO_POINTER(comm->name), comm);
        if (clew_comm_is_inter(comm) && !g_hash_table_contains(index->places, comm->members))
            g_hash_table_insert(index->places, comm->members, places_in(comm->members));
    }
    return index;
}

void clew_comm_index_free(ClewCommIndex *index) {
    g_hash_table_unref(index->comms);
    g_hash_table_unref(index->places);
    g_free(index);
}

/* A table may number its communicators, and its facts then have the number as a name. */
static ClewQuark name_of(ClewValue comm) {
    if (comm.kind != CLEW_INT)
        return comm.kind == CLEW_STRING ? comm.string : 0;
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, comm.integer);
    return clew_quark_find(digits);
}

const ClewComm *clew_comm_index_find(const ClewCommIndex *index, ClewEvent row) {
    if (index->history->comms->len == 0)
        return NULL;
    ClewQuark name = name_of(clew_history_get(index->history, CLEW_FIELD_COMM, row));
    return name ? g_hash_table_lookup(index->comms, GUINT_TO_POINTER(name)) : NULL;
}

guint32 clew_comm_index_group(const ClewCommIndex *index, const ClewComm *comm, gint64 pid) {
    if (!clew_comm_is_inter(comm) || pid < 0)
        return CLEW_NONE;
    GHashTable *places = g_hash_table_lookup(index->places, comm->members);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(pid)));
    return place ? place > comm->n_first_group : CLEW_NONE;
}
