#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/collective-ops.h"
#include "formats/otf2/tables.h"

#include <string.h>

struct ClewOtf2Definitions {
    ClewOtf2Tables tables;
    ClewArena arena;
    GArray *locations;
    GPtrArray *calls;
    GHashTable *calls_by_name;
    GPtrArray *groups; /* of world ranks; communicators share them */
    guint32 n_ranks;
    double nanoseconds_per_tick;
    const ClewOtf2Entry *recent_regions[256]; /* by the id's low byte; most records name one */
    const ClewOtf2Entry *recent_comms[256];
};

const GArray *clew_otf2_locations(const ClewOtf2Definitions *definitions) {
    return definitions->locations;
}

const GPtrArray *clew_otf2_calls(const ClewOtf2Definitions *definitions) {
    return definitions->calls;
}

gint64 clew_otf2_nanoseconds(const ClewOtf2Definitions *definitions, OTF2_TimeStamp time) {
    const double limit = 0x1p61;
    gint64 ticks = (gint64)(time - definitions->tables.first_tick);
    double nanoseconds = (double)ticks * definitions->nanoseconds_per_tick + 0.5;
    return (gint64)CLAMP(nanoseconds, -limit, limit);
}

const char *clew_otf2_string(const ClewOtf2Definitions *definitions, OTF2_StringRef id) {
    return g_hash_table_lookup(definitions->tables.strings, GUINT_TO_POINTER(id));
}

static const char *text_of(const ClewOtf2Definitions *definitions, OTF2_StringRef id) {
    const char *text = clew_otf2_string(definitions, id);
    return text ? text : "";
}

const char *clew_otf2_attribute_name(const ClewOtf2Definitions *definitions, OTF2_AttributeRef id) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_ATTRIBUTES, id);
    return entry ? clew_otf2_string(definitions, entry->name) : NULL;
}

static ClewQuark place_of(const ClewOtf2Definitions *definitions, const ClewOtf2Entry *entry) {
    const char *file = text_of(definitions, entry->file);
    if (!*file || entry->line == 0 || entry->line == OTF2_UNDEFINED_UINT32)
        return 0;
    g_autofree char *base = g_path_get_basename(file);
    g_autofree char *place = g_strdup_printf("%s:%u", base, entry->line);
    return clew_intern_text(place, -1);
}

ClewQuark clew_otf2_site(const ClewOtf2Definitions *definitions, OTF2_SourceCodeLocationRef id) {
    ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_SITES, id);
    if (entry && !entry->resolved)
        entry->resolved = GUINT_TO_POINTER(place_of(definitions, entry));
    return entry ? GPOINTER_TO_UINT(entry->resolved) : 0;
}

static gboolean is_collective(const char *name) {
    return clew_collective_op_find(name) >= 0 ||
           (g_str_has_prefix(name, "neighbor_") && !g_str_has_suffix(name, "_init"));
}

/* `name` is in lower case and lacks "mpi_". */
static ClewRegionKind kind_of_call(const char *name) {
    static const char *const sends[] = {"send",   "bsend",  "ssend", "rsend",    "isend", "ibsend",
                                        "issend", "irsend", "start", "startall", NULL};
    static const char *const receives[] = {"recv", "irecv", "mrecv", "imrecv", NULL};
    if (g_strv_contains(sends, name))
        return CLEW_REGION_SEND;
    if (g_strv_contains(receives, name) || strstr(name, "sendrecv"))
        return CLEW_REGION_RECEIVE;
    if (is_collective(name))
        return CLEW_REGION_COLLECTIVE;
    if (*name == 'i' && is_collective(name + 1))
        return CLEW_REGION_NONBLOCKING_COLLECTIVE;
    if (g_str_has_prefix(name, "wait"))
        return CLEW_REGION_WAIT;
    return g_str_equal(name, "pcontrol") ? CLEW_REGION_PHASE : CLEW_REGION_OTHER_CALL;
}

/* TAU writes "MPI_Send() C", and from Fortran EZTrace writes "mpi_send_". */
static ClewOtf2Call *call_named(ClewOtf2Definitions *definitions, const char *written) {
    gsize length = strcspn(written, "( ");
    while (length > 0 && written[length - 1] == '_')
        length--;
    g_autofree char *lower = g_ascii_strdown(written, (gssize)length);
    gboolean is_mpi = g_str_has_prefix(lower, "mpi_") && lower[strlen("mpi_")];
    const char *rest = is_mpi ? lower + strlen("mpi_") : "";
    g_autofree char *name =
        is_mpi ? g_strdup_printf("MPI_%c%s", g_ascii_toupper(*rest), rest + 1) : g_strdup(written);
    ClewQuark quark = clew_intern_text(name, -1);
    ClewOtf2Call *call = g_hash_table_lookup(definitions->calls_by_name, GUINT_TO_POINTER(quark));
    if (call)
        return call;
    call = clew_arena_new(&definitions->arena, ClewOtf2Call, 1);
    *call = (ClewOtf2Call){quark, is_collective(rest) ? clew_intern_text(rest, -1) : 0,
                           kind_of_call(rest)};
    g_hash_table_insert(definitions->calls_by_name, GUINT_TO_POINTER(quark), call);
    g_ptr_array_add(definitions->calls, call);
    return call;
}

const ClewOtf2Region *clew_otf2_region(ClewOtf2Definitions *definitions, OTF2_RegionRef id) {
    const ClewOtf2Entry **recent = &definitions->recent_regions[(guint8)id];
    if (*recent && (*recent)->id == id)
        return (*recent)->resolved;
    ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_REGIONS, id);
    *recent = entry;
    if (!entry || entry->resolved)
        return entry ? entry->resolved : NULL;
    const char *name = text_of(definitions, entry->name);
    ClewOtf2Region region = {0};
    /* Not by paradigm: EZTrace never says MPI, and TAU says so of "compile". */
    if (g_ascii_strncasecmp(name, "MPI_", strlen("MPI_")) == 0)
        region.call = call_named(definitions, name);
    else if (!(region.site = place_of(definitions, entry)))
        region.site = clew_intern_text(name, -1);
    return entry->resolved = clew_arena_copy(&definitions->arena, &region, sizeof region);
}

const ClewOtf2Region *clew_otf2_context(ClewOtf2Definitions *definitions, OTF2_CallingContextRef id,
                                        ClewQuark *site) {
    const ClewOtf2Entry *context = clew_otf2_entry(&definitions->tables, CLEW_OTF2_CONTEXTS, id);
    if (!context)
        return NULL;
    const ClewOtf2Entry *caller =
        clew_otf2_entry(&definitions->tables, CLEW_OTF2_CONTEXTS, context->line);
    *site = caller ? clew_otf2_site(definitions, caller->file) : 0;
    return clew_otf2_region(definitions, context->parent);
}

ClewOtf2Comm *clew_otf2_comm(ClewOtf2Definitions *definitions, OTF2_CommRef id) {
    const ClewOtf2Entry **recent = &definitions->recent_comms[(guint8)id];
    if (!*recent || (*recent)->id != id)
        *recent = clew_otf2_entry(&definitions->tables, CLEW_OTF2_COMMS, id);
    return *recent ? (*recent)->resolved : NULL;
}

guint32 clew_otf2_world_rank(const ClewOtf2Definitions *definitions, ClewOtf2Comm *comm,
                             guint32 caller, guint32 peer) {
    if (comm->is_self)
        return peer == 0 ? caller : CLEW_NONE;
    if (comm->has_world_ranks)
        return peer < definitions->n_ranks ? peer : CLEW_NONE;
    if (comm->groups[1] && comm->sided_rank != caller) {
        comm->sided_rank = caller;
        comm->remote_side = (guint)clew_ids_contain(comm->groups[0], caller);
    }
    const GArray *peers = comm->groups[comm->remote_side];
    return peer < peers->len ? clew_ids_get(peers, peer) : CLEW_NONE;
}

static GArray *ranks_of_group(ClewOtf2Definitions *definitions, ClewOtf2Entry *group) {
    if (!group || group->resolved)
        return group ? group->resolved : NULL;
    GArray *ranks = clew_ids_new();
    for (guint i = 0; i < group->members->len; i++) {
        guint64 rank = g_array_index(group->members, guint64, i);
        clew_ids_add(ranks, rank < definitions->n_ranks ? (guint32)rank : CLEW_NONE);
    }
    g_ptr_array_add(definitions->groups, ranks);
    return group->resolved = ranks;
}

/* Most have no name in the trace, and two may have the same. */
static ClewQuark name_comm(const char *given, guint32 id, GHashTable *taken) {
    if (g_str_equal(given, "MPI_COMM_WORLD") || g_str_equal(given, "MPI_COMM_SELF"))
        given = g_str_has_suffix(given, "WORLD") ? "world" : "self";
    ClewQuark name = clew_intern_text(given, -1);
    if (name && g_hash_table_add(taken, GUINT_TO_POINTER(name)))
        return name;
    g_autofree char *numbered =
        g_strdup_printf("%s%s%u", name ? given : "comm", name ? "#" : "", id);
    return clew_intern_text(numbered, -1);
}

static int compare_entries(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewOtf2Entry *)a)->id, ((const ClewOtf2Entry *)b)->id);
}

static void resolve_comms(ClewOtf2Definitions *definitions) {
    const ClewOtf2Tables *tables = &definitions->tables;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) entries =
        g_list_sort(g_hash_table_get_values(tables->entries[CLEW_OTF2_COMMS]), compare_entries);
    for (const GList *item = entries; item; item = item->next) {
        ClewOtf2Entry *entry = item->data;
        ClewOtf2Entry *group = clew_otf2_entry(tables, CLEW_OTF2_GROUPS, entry->groups[0]);
        ClewOtf2Entry *other = clew_otf2_entry(tables, CLEW_OTF2_GROUPS, entry->groups[1]);
        if (!group)
            continue;
        ClewOtf2Comm comm = {
            .id = (guint32)entry->id,
            .name = name_comm(text_of(definitions, entry->name), (guint32)entry->id, taken),
            .is_self = group->type == OTF2_GROUP_TYPE_COMM_SELF && !other,
            .has_world_ranks = (group->line & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0,
            .groups = {ranks_of_group(definitions, group), ranks_of_group(definitions, other)},
            .sided_rank = CLEW_NONE};
        entry->resolved = clew_arena_copy(&definitions->arena, &comm, sizeof comm);
    }
}

static int compare_by_process(gconstpointer a, gconstpointer b) {
    int order =
        CLEW_COMPARE(((const ClewOtf2Entry *)a)->parent, ((const ClewOtf2Entry *)b)->parent);
    return order ? order : compare_entries(a, b);
}

/* Without MPI, each process counts as a rank. */
static GArray *first_locations(GArray *locations) {
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint i = 0; i < locations->len; i++) {
        const ClewOtf2Entry *location = &g_array_index(locations, ClewOtf2Entry, i);
        if (i == 0 || location->parent != location[-1].parent)
            g_array_append_val(ids, location->id);
    }
    return ids;
}

static gboolean names_distinct_locations(const GArray *ids, const GArray *locations) {
    g_autoptr(GHashTable) unnamed = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < locations->len; i++)
        g_hash_table_add(unnamed, &g_array_index(locations, ClewOtf2Entry, i).id);
    for (guint i = 0; i < ids->len; i++)
        if (!g_hash_table_remove(unnamed, &g_array_index(ids, guint64, i)))
            return FALSE;
    return TRUE;
}

/* Some versions of TAU list wrong locations for the ranks, but number the processes by rank. */
static void settle_rank_locations(ClewOtf2Tables *tables) {
    GArray *listed = tables->rank_locations;
    g_autoptr(GArray) firsts = first_locations(tables->locations);
    if (listed &&
        (listed->len != firsts->len || names_distinct_locations(listed, tables->locations)))
        return;
    g_clear_pointer(&tables->rank_locations, g_array_unref);
    tables->rank_locations = g_steal_pointer(&firsts);
}

static int compare_locations(gconstpointer a, gconstpointer b) {
    const ClewOtf2Location *one = a;
    const ClewOtf2Location *other = b;
    int order = CLEW_COMPARE(one->rank, other->rank);
    return order ? order : CLEW_COMPARE(one->thread, other->thread);
}

static ClewQuark host_of(const ClewOtf2Definitions *definitions, const ClewOtf2Entry *location) {
    const ClewOtf2Tables *tables = &definitions->tables;
    const ClewOtf2Entry *process = clew_otf2_entry(tables, CLEW_OTF2_PROCESSES, location->parent);
    const ClewOtf2Entry *node =
        process ? clew_otf2_entry(tables, CLEW_OTF2_NODES, process->parent) : NULL;
    /* The root of the tree is the whole machine. */
    if (!node || node->parent == OTF2_UNDEFINED_SYSTEM_TREE_NODE)
        return 0;
    return clew_intern_text(text_of(definitions, node->name), -1);
}

/* A rank is named by one location, its thread 0. The others of that process follow it. */
static void resolve_locations(ClewOtf2Definitions *definitions, ClewBuilder *builder) {
    const ClewOtf2Tables *tables = &definitions->tables;
    g_autoptr(GHashTable) by_location = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) by_process = g_hash_table_new(NULL, NULL);
    g_autofree guint32 *n_threads = g_new0(guint32, definitions->n_ranks);
    const ClewOtf2Entry *all = (const ClewOtf2Entry *)tables->locations->data;
    for (guint32 rank = 0; rank < definitions->n_ranks; rank++)
        g_hash_table_insert(by_location, &g_array_index(tables->rank_locations, guint64, rank),
                            GUINT_TO_POINTER(rank + 1));
    for (guint i = 0; i < tables->locations->len; i++)
        if (g_hash_table_contains(by_location, &all[i].id))
            g_hash_table_insert(by_process, GUINT_TO_POINTER(all[i].parent),
                                g_hash_table_lookup(by_location, &all[i].id));
    for (guint i = 0; i < tables->locations->len; i++) {
        gpointer own = g_hash_table_lookup(by_location, &all[i].id);
        gpointer found =
            own ? own : g_hash_table_lookup(by_process, GUINT_TO_POINTER(all[i].parent));
        clew_builder_add_gap(builder, "threads that belong to no rank", !found);
        if (!found || (i > 0 && all[i].id == all[i - 1].id))
            continue;
        guint32 rank = GPOINTER_TO_UINT(found) - 1;
        ClewOtf2Location location = {all[i].id, rank, own ? 0 : ++n_threads[rank]};
        g_array_append_val(definitions->locations, location);
        clew_builder_process(builder, rank)->host = host_of(definitions, &all[i]);
    }
    g_array_sort(definitions->locations, compare_locations);
}

static gboolean read_facts(const ClewOtf2Definitions *definitions, ClewBuilder *builder,
                           ClewFacts *facts) {
    facts->budget.n_bytes = 1 << 20; /* libotf2 does not tell */
    for (guint i = 0; i < definitions->tables.properties->len; i++) {
        const ClewOtf2Entry *entry =
            &g_array_index(definitions->tables.properties, ClewOtf2Entry, i);
        if (g_str_equal(text_of(definitions, entry->name), CLEW_OTF2_FACT) &&
            !clew_facts_read(facts, builder, text_of(definitions, entry->file)))
            return FALSE;
    }
    return TRUE;
}

static gboolean resolve(ClewOtf2Definitions *definitions, ClewBuilder *builder, ClewFacts *facts,
                        GError **error) {
    ClewOtf2Tables *tables = &definitions->tables;
    g_array_sort(tables->locations, compare_by_process);
    settle_rank_locations(tables);
    definitions->n_ranks = tables->rank_locations->len;
    if (definitions->n_ranks == 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "the archive defines no process");
    if (definitions->n_ranks > CLEW_MAX_PROCESSES)
        return clew_fail(error, CLEW_ERROR_LIMIT, "more than the limit of %d processes",
                         CLEW_MAX_PROCESSES);
    clew_builder_add_gap(builder, "clocks without a rate, taken as nanoseconds",
                         tables->ticks_per_second == 0);
    definitions->nanoseconds_per_tick =
        tables->ticks_per_second ? 1e9 / (double)tables->ticks_per_second : 1;
    clew_builder_process(builder, definitions->n_ranks - 1);
    resolve_locations(definitions, builder);
    resolve_comms(definitions);
    return read_facts(definitions, builder, facts) ||
           clew_fail(error, CLEW_ERROR_INPUT, "a property " CLEW_OTF2_FACT " is malformed");
}

ClewOtf2Definitions *clew_otf2_definitions_read(OTF2_Reader *reader, ClewBuilder *builder,
                                                ClewFacts *facts, GError **error) {
    ClewOtf2Definitions *definitions = g_new0(ClewOtf2Definitions, 1);
    definitions->locations = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Location));
    definitions->calls = g_ptr_array_new();
    definitions->calls_by_name = g_hash_table_new(NULL, NULL);
    definitions->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (!clew_otf2_tables_read(&definitions->tables, reader))
        clew_fail(error, CLEW_ERROR_INPUT, "the .def file beside the anchor cannot be read: %s",
                  clew_otf2_first_error() ? clew_otf2_first_error() : "it is damaged");
    else if (resolve(definitions, builder, facts, error))
        return definitions;
    clew_otf2_definitions_free(definitions);
    return NULL;
}

void clew_otf2_definitions_free(ClewOtf2Definitions *definitions) {
    clew_otf2_tables_clear(&definitions->tables);
    clew_arena_clear(&definitions->arena);
    g_array_unref(definitions->locations);
    g_ptr_array_unref(definitions->calls);
    g_hash_table_unref(definitions->calls_by_name);
    g_ptr_array_unref(definitions->groups);
    g_free(definitions);
}
