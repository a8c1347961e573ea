#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/otf2/tables.h"
#include "formats/table/header.h"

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
    gint64 origin;
    ClewOtf2Dialect dialect;
};

const GArray *clew_otf2_locations(const ClewOtf2Definitions *definitions) {
    return definitions->locations;
}

const GPtrArray *clew_otf2_calls(const ClewOtf2Definitions *definitions) {
    return definitions->calls;
}

ClewOtf2Dialect clew_otf2_dialect(const ClewOtf2Definitions *definitions) {
    return definitions->dialect;
}

gint64 clew_otf2_nanoseconds(const ClewOtf2Definitions *definitions, OTF2_TimeStamp time) {
    const double limit = 0x1p61;
    gint64 ticks = (gint64)(time - definitions->tables.first_tick);
    double nanoseconds = (double)ticks * definitions->nanoseconds_per_tick + 0.5;
    return (gint64)CLAMP(nanoseconds, -limit, limit) + definitions->origin;
}

const char *clew_otf2_string(ClewOtf2Definitions *definitions, OTF2_StringRef id) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_STRINGS, id);
    return entry ? entry->text : NULL;
}

ClewQuark clew_otf2_quark(ClewOtf2Definitions *definitions, OTF2_StringRef id) {
    ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_STRINGS, id);
    if (entry && !entry->resolved) {
        ClewQuark known = clew_quark_find(entry->text);
        entry->resolved = GUINT_TO_POINTER(known ? known : clew_intern_text(entry->text, -1));
    }
    return entry ? GPOINTER_TO_UINT(entry->resolved) : 0;
}

static const char *text_of(ClewOtf2Definitions *definitions, OTF2_StringRef id) {
    const char *text = clew_otf2_string(definitions, id);
    return text ? text : "";
}

int clew_otf2_role(ClewOtf2Definitions *definitions, OTF2_AttributeRef id) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_ATTRIBUTES, id);
    return entry ? GPOINTER_TO_INT(entry->resolved) : CLEW_COLUMN_UNNAMED;
}

static ClewQuark place_of(ClewOtf2Definitions *definitions, const ClewOtf2Entry *entry) {
    const char *file = text_of(definitions, entry->file);
    if (!*file || entry->line == 0 || entry->line == OTF2_UNDEFINED_UINT32)
        return 0;
    g_autofree char *base = g_path_get_basename(file);
    g_autofree char *place = g_strdup_printf("%s:%u", base, entry->line);
    return clew_intern_text(place, -1);
}

ClewQuark clew_otf2_site(ClewOtf2Definitions *definitions, OTF2_SourceCodeLocationRef id) {
    ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_SITES, id);
    if (entry && !entry->resolved)
        entry->resolved = GUINT_TO_POINTER(place_of(definitions, entry));
    return entry ? GPOINTER_TO_UINT(entry->resolved) : 0;
}

/* TAU writes "MPI_Send() C", and from Fortran EZTrace writes "mpi_send_". */
static ClewQuark standard_spelling(const char *written) {
    gsize length = strcspn(written, "( ");
    while (length > 0 && written[length - 1] == '_')
        length--;
    if (length <= strlen("MPI_"))
        return clew_intern_text(written, -1);
    g_autofree char *lower = g_ascii_strdown(written, (gssize)length);
    const char *rest = lower + strlen("MPI_");
    g_autofree char *name = g_strdup_printf("MPI_%c%s", g_ascii_toupper(*rest), rest + 1);
    return clew_intern_text(name, -1);
}

static ClewOtf2Call *call_named(ClewOtf2Definitions *definitions, ClewQuark quark) {
    ClewOtf2Call *call = g_hash_table_lookup(definitions->calls_by_name, GUINT_TO_POINTER(quark));
    if (call)
        return call;
    call = clew_arena_new(&definitions->arena, ClewOtf2Call, 1);
    *call = (ClewOtf2Call){quark, clew_function_of_call(quark)};
    g_hash_table_insert(definitions->calls_by_name, GUINT_TO_POINTER(quark), call);
    g_ptr_array_add(definitions->calls, call);
    return call;
}

/* In Clew's own archives, see write_contexts() in export/otf2/catalog.c. */
ClewOtf2Region clew_otf2_routine(ClewOtf2Definitions *definitions, OTF2_RegionRef id) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_REGIONS, id);
    if (!entry)
        return (ClewOtf2Region){0};
    ClewQuark name = clew_otf2_quark(definitions, entry->name);
    if (definitions->dialect < CLEW_OTF2_OWN_EVENTS) {
        ClewQuark place = place_of(definitions, entry);
        return (ClewOtf2Region){NULL, name, place ? place : name};
    }
    return (ClewOtf2Region){NULL, name == clew_intern(CLEW_OTF2_NO_ROUTINE) ? 0 : name,
                            clew_otf2_quark(definitions, entry->parent),
                            entry->type == OTF2_REGION_ROLE_WRAPPER ? CLEW_CODE_SYSTEM
                                                                    : CLEW_CODE_PROGRAM};
}

G_NO_INLINE static const ClewOtf2Region *resolve_region(ClewOtf2Definitions *definitions,
                                                        ClewOtf2Entry *entry) {
    const char *name = text_of(definitions, entry->name);
    ClewOtf2Region region = {0};
    /* Not by paradigm: EZTrace never says MPI, and TAU says so of "compile". */
    if (definitions->dialect >= CLEW_OTF2_OWN_EVENTS)
        region.call = call_named(definitions, clew_otf2_quark(definitions, entry->name));
    else if (g_ascii_strncasecmp(name, "MPI_", strlen("MPI_")) == 0)
        region.call = call_named(definitions, standard_spelling(name));
    else
        region = clew_otf2_routine(definitions, (OTF2_RegionRef)entry->id);
    return entry->resolved = clew_arena_copy(&definitions->arena, &region, sizeof region);
}

const ClewOtf2Region *clew_otf2_region(ClewOtf2Definitions *definitions, OTF2_RegionRef id) {
    ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_REGIONS, id);
    if (!entry || entry->resolved)
        return entry ? entry->resolved : NULL;
    return resolve_region(definitions, entry);
}

gboolean clew_otf2_context(ClewOtf2Definitions *definitions, OTF2_CallingContextRef id,
                           ClewOtf2Context *context) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables, CLEW_OTF2_CONTEXTS, id);
    if (entry)
        *context =
            (ClewOtf2Context){entry->parent, clew_otf2_site(definitions, entry->file), entry->line};
    return entry != NULL;
}

ClewOtf2Comm *clew_otf2_comm(ClewOtf2Definitions *definitions, guint64 key) {
    const ClewOtf2Entry *entry = clew_otf2_entry(&definitions->tables,
                                                 key & CLEW_OTF2_WINDOW_KEY ? CLEW_OTF2_WINDOWS
                                                 : key & CLEW_OTF2_FILE_KEY ? CLEW_OTF2_FILES
                                                                            : CLEW_OTF2_COMMS,
                                                 (guint32)key);
    return entry ? entry->resolved : NULL;
}

void clew_otf2_name_self_sides(ClewOtf2Comm *comm, const GArray *outsiders) {
    for (guint side = 0, n = 0; side < 2 && outsiders->len == comm->n_self_sides; side++)
        if (comm->groups[side]->len == 0 && n < outsiders->len)
            clew_ids_add(comm->groups[side], clew_ids_get(outsiders, n++));
    comm->n_self_sides = 0;
}

guint32 clew_otf2_world_rank(const ClewOtf2Definitions *definitions, ClewOtf2Comm *comm,
                             guint32 caller, guint32 peer) {
    if (comm->is_self)
        return peer == 0 ? caller : CLEW_NONE;
    if (comm->has_world_ranks)
        return peer < definitions->n_ranks ? peer : CLEW_NONE;
    if (comm->groups[1] && comm->sided_rank != caller) {
        comm->sided_rank = caller;
        gboolean is_in_first = comm->groups[0]->len > 0
                                   ? clew_ids_contain(comm->groups[0], caller)
                                   : !clew_ids_contain(comm->groups[1], caller);
        comm->remote_side = (guint)is_in_first;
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
    /* A self side is another rank in each communicator. */
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF)
        return g_array_set_size(ranks, 0);
    return group->resolved = ranks;
}

const GArray *clew_otf2_group(ClewOtf2Definitions *definitions, OTF2_GroupRef id) {
    ClewOtf2Entry *group = clew_otf2_entry(&definitions->tables, CLEW_OTF2_GROUPS, id);
    return group && group->type != OTF2_GROUP_TYPE_COMM_SELF ? ranks_of_group(definitions, group)
                                                             : NULL;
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

static GList *list_entries(const ClewOtf2Definitions *definitions, ClewOtf2Table table) {
    return g_list_sort(g_hash_table_get_values(definitions->tables.entries[table]),
                       compare_entries);
}

static guint is_self(const ClewOtf2Entry *group) {
    return group && group->type == OTF2_GROUP_TYPE_COMM_SELF;
}

static void resolve_comms(ClewOtf2Definitions *definitions, GHashTable *taken) {
    ClewOtf2Tables *tables = &definitions->tables;
    g_autoptr(GList) entries = list_entries(definitions, CLEW_OTF2_COMMS);
    for (const GList *item = entries; item; item = item->next) {
        ClewOtf2Entry *entry = item->data;
        ClewOtf2Entry *group = clew_otf2_entry(tables, CLEW_OTF2_GROUPS, entry->groups[0]);
        ClewOtf2Entry *other = clew_otf2_entry(tables, CLEW_OTF2_GROUPS, entry->groups[1]);
        if (!group)
            continue;
        ClewOtf2Comm comm = {
            .key = entry->id,
            .name = name_comm(text_of(definitions, entry->name), (guint32)entry->id, taken),
            .is_self = is_self(group) && !other,
            .n_self_sides = other ? is_self(group) + is_self(other) : 0,
            .has_world_ranks = (group->line & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0,
            .groups = {ranks_of_group(definitions, group), ranks_of_group(definitions, other)},
            .sided_rank = CLEW_NONE};
        entry->resolved = clew_arena_copy(&definitions->arena, &comm, sizeof comm);
    }
}

/* Windows and files are named as in a bundle, since tools give all windows one name. A tool may
 * define a handle for each rank, so those with one file and communicator are one. */
static void resolve_objects(ClewOtf2Definitions *definitions, ClewOtf2Table table,
                            GHashTable *taken) {
    gboolean are_files = table == CLEW_OTF2_FILES;
    g_autoptr(GList) entries = list_entries(definitions, table);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (const GList *item = entries; item; item = item->next) {
        ClewOtf2Entry *entry = item->data;
        const ClewOtf2Comm *comm = clew_otf2_comm(definitions, entry->parent);
        guint64 identity = are_files ? (guint64)entry->parent << 32 | entry->file : entry->id;
        entry->resolved = g_hash_table_lookup(known, &identity);
        if (!comm || comm->groups[1] || entry->resolved)
            continue;
        g_autofree char *name =
            g_strdup_printf("%s%u", are_files ? "file" : "win", g_hash_table_size(known) + 1);
        ClewOtf2Comm *object = entry->resolved =
            clew_arena_copy(&definitions->arena, comm, sizeof *comm);
        object->key = (are_files ? CLEW_OTF2_FILE_KEY : CLEW_OTF2_WINDOW_KEY) | entry->id;
        object->name = name_comm(name, (guint32)entry->id, taken);
        object->parent = comm->name;
        g_hash_table_insert(known, g_memdup2(&identity, sizeof identity), object);
    }
}

static int role_named(const char *name, ClewBuilder *builder) {
    for (int i = 0; i < CLEW_OTF2_N_ROLES; i++)
        if (g_str_equal(name, clew_otf2_role_names[i]))
            return CLEW_OTF2_FIRST_ROLE + i;
    if (!g_str_has_prefix(name, CLEW_OTF2_PREFIX))
        return CLEW_COLUMN_UNNAMED;
    name += strlen(CLEW_OTF2_PREFIX);
    int role = clew_table_role_of(name);
    if (role != CLEW_COLUMN_USER)
        return role;
    return (int)clew_builder_user_field(builder,
                                        clew_intern_text(clew_table_user_field_name(name), -1));
}

/* In order, so that every worker gives a user field the same number. */
static void resolve_attributes(ClewOtf2Definitions *definitions, ClewBuilder *builder) {
    g_autoptr(GList) entries = list_entries(definitions, CLEW_OTF2_ATTRIBUTES);
    for (const GList *item = entries; item; item = item->next) {
        ClewOtf2Entry *entry = item->data;
        const char *name = definitions->dialect ? text_of(definitions, entry->name) : "";
        entry->resolved = GINT_TO_POINTER(role_named(name, builder));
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

static ClewQuark host_of(ClewOtf2Definitions *definitions, const ClewOtf2Entry *location) {
    ClewOtf2Tables *tables = &definitions->tables;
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
    ClewOtf2Tables *tables = &definitions->tables;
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

static gboolean read_fact(ClewOtf2Definitions *definitions, ClewBuilder *builder, ClewFacts *facts,
                          const char *line) {
    const gint64 limit = (gint64)1 << 61;
    gboolean has_calls = g_str_has_prefix(line, CLEW_OTF2_OF_CALLS);
    if (has_calls || g_str_equal(line, CLEW_OTF2_OF_EVENTS)) {
        definitions->dialect = has_calls ? CLEW_OTF2_OWN_CALLS : CLEW_OTF2_OWN_EVENTS;
        return !has_calls || g_ascii_string_to_signed(line + strlen(CLEW_OTF2_OF_CALLS), 10, -limit,
                                                      limit, &definitions->origin, NULL);
    }
    definitions->dialect = MAX(definitions->dialect, CLEW_OTF2_OWN_WITH_IDS);
    return clew_facts_read(facts, builder, line);
}

static gboolean read_facts(ClewOtf2Definitions *definitions, ClewBuilder *builder,
                           ClewFacts *facts) {
    facts->budget.n_bytes = 1 << 20; /* libotf2 does not tell */
    for (guint i = 0; i < definitions->tables.properties->len; i++) {
        const ClewOtf2Entry *entry =
            &g_array_index(definitions->tables.properties, ClewOtf2Entry, i);
        if (g_str_equal(text_of(definitions, entry->name), CLEW_OTF2_FACT) &&
            !read_fact(definitions, builder, facts, text_of(definitions, entry->file)))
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
        return clew_fail(error, CLEW_ERROR_LIMIT, "more than the limit of %d ranks",
                         CLEW_MAX_PROCESSES);
    clew_builder_add_gap(builder, "clocks without a rate, taken as nanoseconds",
                         tables->ticks_per_second == 0);
    definitions->nanoseconds_per_tick =
        tables->ticks_per_second ? 1e9 / (double)tables->ticks_per_second : 1;
    clew_builder_process(builder, definitions->n_ranks - 1);
    resolve_locations(definitions, builder);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    resolve_comms(definitions, names);
    resolve_objects(definitions, CLEW_OTF2_WINDOWS, names);
    resolve_objects(definitions, CLEW_OTF2_FILES, names);
    if (!read_facts(definitions, builder, facts))
        return clew_fail(error, CLEW_ERROR_INPUT, "a property " CLEW_OTF2_FACT " is malformed");
    resolve_attributes(definitions, builder);
    return TRUE;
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
