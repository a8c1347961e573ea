#include "formats/bundle/comms.h"

#include "base/limits.h"
#include "base/text.h"

/* Ranks make communicators of the same lineage and members in the same order, so that order tells
 * them apart. Equal lists of ranks are one array, and the two sides of an inter-communicator are
 * sorted. */
typedef struct {
    guint64 kind;
    guint64 parent;
    gint64 tag;
    const GArray *sides[2];
    guint64 n_earlier;
} Identity;

struct ClewComms {
    ClewBuilder *builder;
    ClewRankBudget *budget;
    GHashTable *lists;   /* by their bytes in a stream */
    GHashTable *members; /* by two sides */
    GHashTable *numbers; /* by Identity, from 1 */
    GArray *names;       /* by number - 1 */
    guint32 n_named[CLEW_N_OBJECT_KINDS];
};

struct ClewRankComms {
    ClewComms *all;
    guint32 n_procs;
    GPtrArray *numbered;
    GHashTable *counts; /* by Identity without `n_earlier` */
};

static GHashTable *new_table_by_bytes(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 free_value);
}

ClewComms *clew_comms_new(ClewBuilder *builder, ClewRankBudget *budget) {
    ClewComms *comms = g_new(ClewComms, 1);
    *comms = (ClewComms){builder,
                         budget,
                         new_table_by_bytes((GDestroyNotify)g_array_unref),
                         new_table_by_bytes((GDestroyNotify)g_array_unref),
                         new_table_by_bytes(NULL),
                         clew_ids_new()};
    return comms;
}

void clew_comms_free(ClewComms *comms) {
    g_hash_table_unref(comms->lists);
    g_hash_table_unref(comms->members);
    g_hash_table_unref(comms->numbers);
    g_array_unref(comms->names);
    g_free(comms);
}

ClewRankComms *clew_rank_comms_new(ClewComms *comms, guint32 n_procs) {
    ClewRankComms *own = g_new(ClewRankComms, 1);
    *own = (ClewRankComms){comms, n_procs, g_ptr_array_new_with_free_func(g_free),
                           new_table_by_bytes(NULL)};
    return own;
}

void clew_rank_comms_free(ClewRankComms *own) {
    g_ptr_array_unref(own->numbered);
    g_hash_table_unref(own->counts);
    g_free(own);
}

/* Only steps over the list if `ranks` is NULL. */
static void read_runs(ClewBytes *body, guint32 n_procs, GArray *ranks) {
    guint32 room = CLEW_MAX_PROCESSES;
    for (guint32 count; (count = clew_bytes_index(body, room + 1)) > 0; room -= count) {
        guint64 rank = (guint64)clew_bytes_signed(body);
        guint64 step = (guint64)clew_bytes_signed(body);
        for (guint32 i = 0; ranks && i < count; i++, rank += step)
            clew_ids_add(ranks, rank < n_procs ? (guint32)rank : CLEW_NONE);
    }
}

static const GArray *read_list(const ClewRankComms *own, ClewBytes *body) {
    ClewBytes again = *body;
    read_runs(body, own->n_procs, NULL);
    g_autoptr(GBytes) stored = g_bytes_new(again.next, (gsize)(body->next - again.next));
    GArray *ranks = g_hash_table_lookup(own->all->lists, stored);
    if (!ranks) {
        ranks = clew_ids_new();
        read_runs(&again, own->n_procs, ranks);
        clew_rank_budget_spend(own->all->budget, ranks->len);
        g_hash_table_insert(own->all->lists, g_bytes_ref(stored), ranks);
    }
    return ranks;
}

static ClewQuark new_name(ClewComms *comms, guint64 kind) {
    if (kind == CLEW_OBJECT_WORLD || kind == CLEW_OBJECT_SELF)
        return clew_intern(kind == CLEW_OBJECT_WORLD ? "world" : "self");
    g_autofree char *name = g_strdup_printf("%s%u", kind == CLEW_OBJECT_WINDOW ? "win" : "comm",
                                            ++comms->n_named[kind]);
    return clew_intern(name);
}

static void add_members(GArray *members, const GArray *side) {
    for (guint i = 0; i < side->len; i++)
        if (clew_ids_get(side, i) != CLEW_NONE)
            clew_ids_add(members, clew_ids_get(side, i));
}

/* A program may duplicate a large communicator any number of times. */
static GArray *share_members(ClewComms *comms, const GArray *local, const GArray *remote) {
    const GArray *sides[] = {local, remote};
    g_autoptr(GBytes) key = g_bytes_new(sides, sizeof sides);
    GArray *members = g_hash_table_lookup(comms->members, key);
    if (!members) {
        members = clew_ids_new();
        add_members(members, local);
        add_members(members, remote);
        clew_rank_budget_spend(comms->budget, members->len);
        g_hash_table_insert(comms->members, g_bytes_ref(key), members);
    }
    return g_array_ref(members);
}

static guint32 add_comm(ClewComms *comms, guint64 kind, const GArray *local, const GArray *remote) {
    gboolean is_real = local->len > 0;
    ClewQuark name = is_real ? new_name(comms, kind) : 0;
    clew_ids_add(comms->names, name);
    if (is_real && kind != CLEW_OBJECT_SELF)
        clew_builder_add_comm(comms->builder,
                              (ClewComm){name, share_members(comms, local, remote),
                                         remote->len ? local->len : 0, (ClewObjectKind)kind});
    return comms->names->len;
}

static guint32 identify(ClewRankComms *own, Identity identity, const GArray *local,
                        const GArray *remote) {
    gboolean local_first = (guintptr)local < (guintptr)remote;
    identity.sides[0] = local_first ? local : remote;
    identity.sides[1] = local_first ? remote : local;
    GBytes *family = g_bytes_new(&identity, sizeof identity);
    identity.n_earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(own->counts, family));
    g_hash_table_insert(own->counts, family, GSIZE_TO_POINTER(identity.n_earlier + 1));
    g_autoptr(GBytes) key = g_bytes_new(&identity, sizeof identity);
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(own->all->numbers, key));
    if (!number) {
        number = add_comm(own->all, identity.kind, local, remote);
        g_hash_table_insert(own->all->numbers, g_bytes_ref(key), GUINT_TO_POINTER(number));
    }
    return number;
}

void clew_rank_comms_read(ClewRankComms *own, ClewBytes *body) {
    Identity identity = {.kind = clew_bytes_index(body, CLEW_N_OBJECT_KINDS)};
    guint32 parent = clew_bytes_index(body, own->numbered->len + 1);
    identity.parent = parent ? ((ClewRankComm *)own->numbered->pdata[parent - 1])->number : 0;
    identity.tag = clew_bytes_signed(body);
    const GArray *local = read_list(own, body);
    const GArray *remote = read_list(own, body);
    ClewRankComm comm = {.peers = remote->len ? remote : local, .sources = read_list(own, body)};
    body->damaged |= !clew_rank_budget_holds(own->all->budget);
    if (body->damaged)
        return;
    comm.is_inter = remote->len > 0;
    comm.number = identify(own, identity, local, remote);
    comm.name = clew_ids_get(own->all->names, comm.number - 1);
    g_ptr_array_add(own->numbered, g_memdup2(&comm, sizeof comm));
}

guint32 clew_rank_comms_count(const ClewRankComms *own) {
    return own->numbered->len;
}

ClewRankComm *clew_rank_comms_at(const ClewRankComms *own, guint32 number) {
    return own->numbered->pdata[number];
}

ClewRankComm *clew_rank_comms_pick(const ClewRankComms *own, ClewBytes *body) {
    guint32 index = clew_bytes_index(body, own->numbered->len);
    return body->damaged ? NULL : own->numbered->pdata[index];
}

gint32 clew_comm_world_rank(const ClewRankComm *comm, gint64 rank) {
    if (rank < 0 && rank >= CLEW_STREAM_NO_ROOT)
        return (gint32)rank;
    if (rank < 0 || rank >= comm->peers->len || clew_ids_get(comm->peers, (gsize)rank) == CLEW_NONE)
        return CLEW_STREAM_NO_PROCESS;
    return (gint32)clew_ids_get(comm->peers, (gsize)rank);
}
