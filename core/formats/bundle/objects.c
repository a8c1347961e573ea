#include "formats/bundle/objects.h"

#include "base/containers/hash.h"

#include <xxhash.h>

/* Ranks make objects of the same lineage and members in the same order, so that order tells them
 * apart. Equal lists of ranks are one array, and the two sides of an inter-communicator are sorted.
 */
typedef struct {
    guint64 kind;
    guint64 parent;
    gint64 tag;
    const GArray *sides[2];
    guint64 n_earlier;
} Identity;

struct ClewObjects {
    ClewBuilder *builder;
    ClewRankBudget *budget;
    GHashTable *lists;   /* by their bytes in a stream */
    GHashTable *members; /* by two sides */
    GHashTable *shared;  /* ClewSharedObject, by Identity */
    guint32 n_named[CLEW_N_OBJECT_KINDS];
};

static GHashTable *new_table_by_bytes(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 free_value);
}

ClewObjects *clew_objects_new(ClewBuilder *builder, ClewRankBudget *budget) {
    ClewObjects *objects = g_new(ClewObjects, 1);
    *objects = (ClewObjects){builder, budget, new_table_by_bytes((GDestroyNotify)g_array_unref),
                             new_table_by_bytes((GDestroyNotify)g_array_unref),
                             new_table_by_bytes(g_free)};
    return objects;
}

void clew_objects_free(ClewObjects *objects) {
    g_hash_table_unref(objects->lists);
    g_hash_table_unref(objects->members);
    g_hash_table_unref(objects->shared);
    g_free(objects);
}

static const GArray *share_list(const ClewObjects *objects, ClewRankList list, guint32 n_procs) {
    g_autoptr(GBytes) key =
        g_bytes_new(list.stored.next, (gsize)(list.stored.end - list.stored.next));
    GArray *ranks = g_hash_table_lookup(objects->lists, key);
    if (!ranks) {
        clew_expand_ranks(list.stored, n_procs, ranks = clew_ids_new());
        clew_rank_budget_spend(objects->budget, ranks->len);
        g_hash_table_insert(objects->lists, g_bytes_ref(key), ranks);
    }
    return ranks;
}

static ClewQuark new_name(ClewObjects *objects, ClewObjectKind kind) {
    static const char *const names[] = {"comm", "world", "self", "win", "file"};
    if (kind == CLEW_OBJECT_WORLD || kind == CLEW_OBJECT_SELF)
        return clew_intern(names[kind]);
    g_autofree char *name = g_strdup_printf("%s%u", names[kind], ++objects->n_named[kind]);
    return clew_intern(name);
}

static void add_members(GArray *members, const GArray *side) {
    for (guint i = 0; i < side->len; i++)
        if (clew_ids_get(side, i) != CLEW_NONE)
            clew_ids_add(members, clew_ids_get(side, i));
}

/* A program may duplicate a large communicator any number of times. */
static GArray *share_members(const ClewObjects *objects, const GArray *local,
                             const GArray *remote) {
    const GArray *sides[] = {local, remote};
    g_autoptr(GBytes) key = g_bytes_new(sides, sizeof sides);
    GArray *members = g_hash_table_lookup(objects->members, key);
    if (!members) {
        members = clew_ids_new();
        add_members(members, local);
        add_members(members, remote);
        clew_rank_budget_spend(objects->budget, members->len);
        g_hash_table_insert(objects->members, g_bytes_ref(key), members);
    }
    return g_array_ref(members);
}

static guint32 count_members(const GArray *side) {
    guint32 count = 0;
    for (guint i = 0; i < side->len; i++)
        count += clew_ids_get(side, i) != CLEW_NONE;
    return count;
}

static guint64 hash_list(ClewRankList list) {
    return XXH3_64bits(list.stored.next, clew_bytes_length(list.stored));
}

static guint64 hash_identity(const Identity *identity, const ClewStreamObject *own) {
    guint64 sides = hash_list(own->group) + hash_list(own->remote);
    guint64 lineage =
        clew_hash_mix(clew_hash_mix(identity->parent, identity->kind), (guint64)identity->tag);
    return clew_hash_mix(clew_hash_mix(lineage, sides), identity->n_earlier);
}

static ClewSharedObject *add_object(ClewObjects *objects, guint64 identity, ClewObjectKind kind,
                                    ClewQuark parent, const GArray *local, const GArray *remote) {
    ClewSharedObject shared = {identity, local->len > 0 ? new_name(objects, kind) : 0};
    if (shared.name && kind != CLEW_OBJECT_SELF) {
        GArray *members = share_members(objects, local, remote);
        clew_builder_add_comm(objects->builder,
                              (ClewComm){shared.name, members,
                                         remote->len ? count_members(local) : 0, kind, parent,
                                         members->len < local->len + remote->len, identity});
    }
    return g_memdup2(&shared, sizeof shared);
}

/* `counts` has how many of each Identity, without `n_earlier`, the stream has had. */
static ClewSharedObject identify(ClewObjects *objects, GHashTable *counts, const ClewStream *stream,
                                 const ClewStreamObject *own, ClewSharedObject parent) {
    const GArray *local = share_list(objects, own->group, stream->process.n_procs);
    const GArray *remote = share_list(objects, own->remote, stream->process.n_procs);
    gboolean local_first = (guintptr)local < (guintptr)remote;
    Identity identity = {own->kind,
                         parent.identity,
                         own->tag,
                         {local_first ? local : remote, local_first ? remote : local}};
    GBytes *family = g_bytes_new(&identity, sizeof identity);
    identity.n_earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, family));
    g_hash_table_insert(counts, family, GSIZE_TO_POINTER(identity.n_earlier + 1));
    g_autoptr(GBytes) key = g_bytes_new(&identity, sizeof identity);
    if (!g_hash_table_contains(objects->shared, key))
        g_hash_table_insert(objects->shared, g_bytes_ref(key),
                            add_object(objects, hash_identity(&identity, own), own->kind,
                                       parent.name, local, remote));
    return *(const ClewSharedObject *)g_hash_table_lookup(objects->shared, key);
}

GArray *clew_objects_share(ClewObjects *objects, const ClewStream *stream) {
    g_autoptr(GHashTable) counts = new_table_by_bytes(NULL);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(ClewSharedObject));
    for (guint i = 0; i < stream->objects->len; i++) {
        const ClewStreamObject *own = clew_stream_object(stream, i);
        ClewSharedObject parent = own->parent
                                      ? g_array_index(shared, ClewSharedObject, own->parent - 1)
                                      : (ClewSharedObject){0};
        ClewSharedObject object = identify(objects, counts, stream, own, parent);
        if (!clew_rank_budget_holds(objects->budget))
            return NULL;
        g_array_append_val(shared, object);
    }
    return g_steal_pointer(&shared);
}
