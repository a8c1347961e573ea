#include "export/otf2/catalog.h"

#include "formats/facts.h"
#include "formats/table/header.h"

#include <string.h>

enum { WORLD, SELF, FIRST_LISTED_COMM, N_OTF2_TYPES = 32 };

/* Keys, numbered in order of appearance. */
typedef struct {
    GHashTable *numbers;
    GArray *keys;
} Numbering;

typedef struct {
    Numbering processes;
    guint32 n_first_group; /* 0 unless it is an inter-communicator */
} Members;

struct ClewCatalog {
    const ClewHistory *history;
    GPtrArray *facts;
    Numbering strings, regions, sites, attributes, comms, windows, files;
    Numbering loners;        /* the processes that have a group to themselves */
    GArray *members;         /* Members, for each communicator */
    GHashTable *known_comms; /* by name: the history's ClewComm */
    GArray *inter_comms;     /* ClewInterComm */
    gint64 origin;
    GHashTable *site_numbers;
    guint32 n_late_strings, n_groups;
    OTF2_GlobalDefWriter *writer;
};

static Numbering new_numbering(void) {
    return (Numbering){g_hash_table_new(NULL, NULL), clew_ids_new()};
}

static void clear_numbering(gpointer numbering) {
    g_hash_table_unref(((Numbering *)numbering)->numbers);
    g_array_unref(((Numbering *)numbering)->keys);
}

static guint32 number(Numbering *numbering, guint32 key) {
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, GUINT_TO_POINTER(key)));
    if (known)
        return known - 1;
    clew_ids_add(numbering->keys, key);
    g_hash_table_insert(numbering->numbers, GUINT_TO_POINTER(key),
                        GUINT_TO_POINTER(numbering->keys->len));
    return numbering->keys->len - 1;
}

static Members *members_of(const ClewCatalog *catalog, OTF2_CommRef comm) {
    return &g_array_index(catalog->members, Members, comm);
}

static void clear_inter_comm(gpointer comm) {
    g_array_unref(((ClewInterComm *)comm)->instances);
}

/* They are numbered before all others that are listed. */
static void list_inter_comms(ClewCatalog *catalog) {
    const ClewHistory *history = catalog->history;
    GArray *list = catalog->inter_comms;
    for (guint32 i = 0; i < history->n_instances; i++) {
        const ClewInstance *instance = &history->instances[i];
        ClewQuark name =
            instance->first == instance->end
                ? 0
                : clew_history_quark(history, CLEW_FIELD_COMM, history->members[instance->first]);
        const ClewComm *known = g_hash_table_lookup(catalog->known_comms, GUINT_TO_POINTER(name));
        OTF2_CommRef comm =
            known && known->n_first_group ? clew_catalog_comm(catalog, name) : WORLD;
        if (comm == FIRST_LISTED_COMM + list->len)
            g_array_append_vals(list, &(ClewInterComm){comm, clew_ids_new()}, 1);
        if (comm >= FIRST_LISTED_COMM)
            clew_ids_add(g_array_index(list, ClewInterComm, comm - FIRST_LISTED_COMM).instances, i);
    }
}

static void state_regions(ClewCatalog *catalog) {
    const ClewCalls *calls = &catalog->history->calls;
    for (ClewCall call = 0; call < calls->count; call++)
        catalog->origin = MIN(catalog->origin, clew_call_code(calls, CLEW_CALLS_ENTRY, call));
    g_ptr_array_add(catalog->facts,
                    calls->count > 0
                        ? g_strdup_printf(CLEW_OTF2_OF_CALLS "%" G_GINT64_FORMAT, catalog->origin)
                        : g_strdup(CLEW_OTF2_OF_EVENTS));
}

ClewCatalog *clew_catalog_new(const ClewHistory *history) {
    ClewCatalog *catalog = g_new(ClewCatalog, 1);
    *catalog = (ClewCatalog){history,
                             clew_facts_list(history),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             new_numbering(),
                             .members = g_array_new(FALSE, FALSE, sizeof(Members)),
                             .known_comms = g_hash_table_new(NULL, NULL),
                             .inter_comms = g_array_new(FALSE, FALSE, sizeof(ClewInterComm)),
                             .site_numbers = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(catalog->members, clear_numbering);
    g_array_set_clear_func(catalog->inter_comms, clear_inter_comm);
    for (guint i = 0; i < history->comms->len; i++) {
        ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        g_hash_table_insert(catalog->known_comms, GUINT_TO_POINTER(comm->name), comm);
    }
    clew_catalog_comm(catalog, clew_intern("world"));
    clew_catalog_comm(catalog, clew_intern("self"));
    list_inter_comms(catalog);
    state_regions(catalog);
    for (ClewStack stack = 1; stack < history->stacks->frames->len; stack++)
        clew_catalog_site(catalog, clew_stack_top(history->stacks, stack)->place);
    return catalog;
}

gint64 clew_catalog_origin(const ClewCatalog *catalog) {
    return catalog->origin;
}

const GArray *clew_catalog_inter_comms(const ClewCatalog *catalog) {
    return catalog->inter_comms;
}

void clew_catalog_free(ClewCatalog *catalog) {
    g_ptr_array_unref(catalog->facts);
    clear_numbering(&catalog->strings);
    clear_numbering(&catalog->regions);
    clear_numbering(&catalog->sites);
    clear_numbering(&catalog->attributes);
    clear_numbering(&catalog->comms);
    clear_numbering(&catalog->windows);
    clear_numbering(&catalog->files);
    clear_numbering(&catalog->loners);
    g_array_unref(catalog->inter_comms);
    g_array_unref(catalog->members);
    g_hash_table_unref(catalog->known_comms);
    g_hash_table_unref(catalog->site_numbers);
    g_free(catalog);
}

OTF2_StringRef clew_catalog_string(ClewCatalog *catalog, ClewQuark text) {
    return number(&catalog->strings, text);
}

OTF2_RegionRef clew_catalog_region(ClewCatalog *catalog, ClewQuark name) {
    return number(&catalog->regions, name);
}

OTF2_SourceCodeLocationRef clew_catalog_site(ClewCatalog *catalog, ClewQuark site) {
    gpointer known;
    if (!g_hash_table_lookup_extended(catalog->site_numbers, GUINT_TO_POINTER(site), NULL,
                                      &known)) {
        known = GUINT_TO_POINTER(
            clew_line_of_site(clew_quark_text(site)) ? number(&catalog->sites, site) : CLEW_NONE);
        g_hash_table_insert(catalog->site_numbers, GUINT_TO_POINTER(site), known);
    }
    return GPOINTER_TO_UINT(known);
}

OTF2_AttributeRef clew_catalog_attribute(ClewCatalog *catalog, int role, OTF2_Type type) {
    return number(&catalog->attributes,
                  (guint32)(role - CLEW_OTF2_FIRST_ROLE) * N_OTF2_TYPES + type);
}

OTF2_CommRef clew_catalog_comm(ClewCatalog *catalog, ClewQuark name) {
    guint32 comm = name ? number(&catalog->comms, name) : WORLD;
    if (comm < catalog->members->len)
        return comm;
    Members members = {new_numbering()};
    const ClewComm *known = g_hash_table_lookup(catalog->known_comms, GUINT_TO_POINTER(name));
    for (guint i = 0; known && comm >= FIRST_LISTED_COMM && i < known->members->len; i++) {
        if (i == known->n_first_group)
            members.n_first_group = members.processes.keys->len;
        if (clew_ids_get(known->members, i) < catalog->history->n_procs)
            number(&members.processes, clew_ids_get(known->members, i));
    }
    g_array_append_val(catalog->members, members);
    return comm;
}

OTF2_RmaWinRef clew_catalog_window(ClewCatalog *catalog, OTF2_CommRef comm) {
    return number(&catalog->windows, comm);
}

OTF2_IoHandleRef clew_catalog_file(ClewCatalog *catalog, OTF2_CommRef comm) {
    return number(&catalog->files, comm);
}

/* These follow the group of all locations. */
OTF2_GroupRef clew_catalog_group_of(ClewCatalog *catalog, guint32 pid) {
    return 1 + number(&catalog->loners, pid);
}

guint32 clew_catalog_rank(ClewCatalog *catalog, OTF2_CommRef comm, guint32 pid) {
    if (comm < FIRST_LISTED_COMM)
        return comm == WORLD ? pid : 0;
    Members *members = members_of(catalog, comm);
    guint32 place = number(&members->processes, pid);
    return place < members->n_first_group ? place : place - members->n_first_group;
}

gboolean clew_catalog_is_inter(const ClewCatalog *catalog, OTF2_CommRef comm) {
    return members_of(catalog, comm)->n_first_group > 0;
}

guint clew_catalog_side(const ClewCatalog *catalog, OTF2_CommRef comm, guint32 pid) {
    const Members *members = members_of(catalog, comm);
    guint count =
        GPOINTER_TO_UINT(g_hash_table_lookup(members->processes.numbers, GUINT_TO_POINTER(pid)));
    if (count == 0 || members->n_first_group == 0)
        return 0;
    return count <= members->n_first_group ? 1 : 2;
}

guint64 clew_catalog_chunk_size(const ClewCatalog *catalog) {
    enum { BYTES_PER_MEMBER = 10, ROOM_FOR_THE_REST = 1 << 12 };
    guint64 size = (guint64)catalog->history->n_procs * BYTES_PER_MEMBER;
    for (guint i = 0; i < catalog->facts->len; i++)
        size = MAX(size, strlen(catalog->facts->pdata[i]));
    return CLAMP(size + ROOM_FOR_THE_REST, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
}

/* Strings that only definitions use are numbered after those of the events. */
static OTF2_StringRef write_string(ClewCatalog *catalog, const char *text) {
    OTF2_StringRef id = catalog->strings.keys->len + catalog->n_late_strings++;
    OTF2_GlobalDefWriter_WriteString(catalog->writer, id, text);
    return id;
}

static void write_machine(ClewCatalog *catalog) {
    OTF2_StringRef machine = write_string(catalog, "machine");
    OTF2_StringRef fact = write_string(catalog, CLEW_OTF2_FACT);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(catalog->writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint i = 0; i < catalog->facts->len; i++) {
        OTF2_AttributeValue value = {.stringRef = write_string(catalog, catalog->facts->pdata[i])};
        OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(catalog->writer, 0, fact, OTF2_TYPE_STRING,
                                                         value);
    }
}

static void write_processes(ClewCatalog *catalog, const guint64 *n_records) {
    Numbering hosts = new_numbering();
    OTF2_StringRef node_class = write_string(catalog, "node");
    OTF2_StringRef thread = write_string(catalog, "Master thread");
    number(&hosts, 0);
    for (guint32 pid = 0; pid < catalog->history->n_procs; pid++) {
        ClewQuark host = catalog->history->processes[pid].host;
        guint32 n_nodes = hosts.keys->len;
        guint32 node = number(&hosts, host);
        if (node == n_nodes)
            OTF2_GlobalDefWriter_WriteSystemTreeNode(
                catalog->writer, node, write_string(catalog, clew_quark_text(host)), node_class, 0);
        g_autofree char *name = g_strdup_printf("MPI Rank %u", pid);
        OTF2_GlobalDefWriter_WriteLocationGroup(catalog->writer, pid, write_string(catalog, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(catalog->writer, pid, thread,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, n_records[pid], pid);
    }
    clear_numbering(&hosts);
}

static OTF2_RegionRole role_of(const ClewFunction *function) {
    if (function->object != CLEW_OBJECT_COMM)
        return function->object == CLEW_OBJECT_WINDOW ? OTF2_REGION_ROLE_RMA
                                                      : OTF2_REGION_ROLE_FILE_IO;
    if (function->op)
        return function->synchrony == CLEW_SYNCS_ALWAYS ? OTF2_REGION_ROLE_BARRIER
                                                        : OTF2_REGION_ROLE_COLL_OTHER;
    return function->role >= CLEW_CALL_SEND && function->role <= CLEW_CALL_RELEASE
               ? OTF2_REGION_ROLE_POINT2POINT
               : OTF2_REGION_ROLE_FUNCTION;
}

static void write_regions(ClewCatalog *catalog, OTF2_StringRef empty) {
    for (guint32 i = 0; i < catalog->regions.keys->len; i++) {
        ClewQuark call = clew_ids_get(catalog->regions.keys, i);
        const ClewFunction *function = clew_function_of_call(call);
        OTF2_StringRef name = write_string(catalog, call ? clew_quark_text(call) : "");
        OTF2_GlobalDefWriter_WriteRegion(catalog->writer, i, name, name, empty, role_of(function),
                                         function->name ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                         OTF2_REGION_FLAG_NONE, empty, 0, 0);
    }
    for (guint32 i = 0; i < catalog->sites.keys->len; i++) {
        const char *site = clew_quark_text(clew_ids_get(catalog->sites.keys, i));
        g_autofree char *file = g_strndup(site, (gsize)(strrchr(site, ':') - site));
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(
            catalog->writer, i, write_string(catalog, file), clew_line_of_site(site));
    }
}

/* A frame is the calling context whose id is one less than its stack. Without a line, its place is
 * the canonical name of its region. The region's role tells a library's code from the program's. */
static void write_contexts(ClewCatalog *catalog, OTF2_StringRef empty) {
    const ClewStacks *stacks = catalog->history->stacks;
    guint32 first_region = catalog->regions.keys->len;
    g_autoptr(ClewStacks) routines = clew_stacks_new();
    for (ClewStack stack = 1; stack < stacks->frames->len; stack++) {
        const ClewStackFrame *frame = clew_stack_top(stacks, stack);
        guint32 site = clew_catalog_site(catalog, frame->place);
        ClewQuark place = site == CLEW_NONE ? frame->place : 0;
        guint32 n_known = routines->frames->len;
        guint32 routine = clew_stacks_push(
            routines, (ClewStackFrame){0, frame->function, .place = place, .owner = frame->owner});
        if (routine == n_known)
            OTF2_GlobalDefWriter_WriteRegion(
                catalog->writer, first_region + routine - 1,
                write_string(catalog, frame->function ? clew_quark_text(frame->function)
                                                      : CLEW_OTF2_NO_ROUTINE),
                place ? write_string(catalog, clew_quark_text(place)) : empty, empty,
                frame->owner == CLEW_CODE_PROGRAM ? OTF2_REGION_ROLE_FUNCTION
                                                  : OTF2_REGION_ROLE_WRAPPER,
                OTF2_PARADIGM_SAMPLING, OTF2_REGION_FLAG_NONE, empty, 0, 0);
        OTF2_GlobalDefWriter_WriteCallingContext(
            catalog->writer, stack - 1, first_region + routine - 1, site, frame->caller - 1);
    }
}

static char *name_attribute(const ClewCatalog *catalog, int role, OTF2_Type type) {
    if (type == OTF2_TYPE_SOURCE_CODE_LOCATION)
        return g_strdup("SOURCE_CODE_LOCATION");
    if (role < CLEW_OTF2_END_OF_ROLES)
        return g_strdup(clew_otf2_role_names[role - CLEW_OTF2_FIRST_ROLE]);
    g_autofree char *heading = clew_table_heading(catalog->history, role);
    return g_strconcat(CLEW_OTF2_PREFIX, heading, NULL);
}

static void write_attributes(ClewCatalog *catalog, OTF2_StringRef empty) {
    for (guint32 i = 0; i < catalog->attributes.keys->len; i++) {
        guint32 key = clew_ids_get(catalog->attributes.keys, i);
        OTF2_Type type = key % N_OTF2_TYPES;
        g_autofree char *name =
            name_attribute(catalog, (int)(key / N_OTF2_TYPES) + CLEW_OTF2_FIRST_ROLE, type);
        OTF2_GlobalDefWriter_WriteAttribute(catalog->writer, i, write_string(catalog, name), empty,
                                            type);
    }
}

/* It holds `ranks` from `from` to `to - 1`, or without them those numbers. */
static OTF2_GroupRef write_group(ClewCatalog *catalog, OTF2_StringRef name, OTF2_GroupType type,
                                 const GArray *ranks, guint32 from, guint32 to) {
    g_autofree uint64_t *members = g_new(uint64_t, to - from + 1);
    for (guint32 i = from; i < to; i++)
        members[i - from] = ranks ? clew_ids_get(ranks, i) : i;
    OTF2_GlobalDefWriter_WriteGroup(catalog->writer, catalog->n_groups, name, type,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, to - from, members);
    return catalog->n_groups++;
}

static void write_comm(ClewCatalog *catalog, OTF2_CommRef comm, OTF2_StringRef empty) {
    static const char *const standard[] = {[WORLD] = "MPI_COMM_WORLD", [SELF] = "MPI_COMM_SELF"};
    OTF2_StringRef name =
        write_string(catalog, comm < FIRST_LISTED_COMM
                                  ? standard[comm]
                                  : clew_quark_text(clew_ids_get(catalog->comms.keys, comm)));
    const GArray *ranks = comm == WORLD ? NULL : members_of(catalog, comm)->processes.keys;
    guint32 n_first = members_of(catalog, comm)->n_first_group;
    OTF2_GroupType type = comm == SELF ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP;
    OTF2_GroupRef last = write_group(catalog, empty, type, ranks, n_first,
                                     ranks ? ranks->len : catalog->history->n_procs);
    if (n_first > 0)
        OTF2_GlobalDefWriter_WriteInterComm(catalog->writer, comm, name,
                                            write_group(catalog, empty, type, ranks, 0, n_first),
                                            last, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(catalog->writer, comm, name, last, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
}

static void write_comms(ClewCatalog *catalog, OTF2_StringRef empty) {
    write_group(catalog, empty, OTF2_GROUP_TYPE_COMM_LOCATIONS, NULL, 0, catalog->history->n_procs);
    for (guint32 i = 0; i < catalog->loners.keys->len; i++)
        write_group(catalog, empty, OTF2_GROUP_TYPE_COMM_GROUP, catalog->loners.keys, i, i + 1);
    for (guint32 comm = 0; comm < catalog->members->len; comm++)
        write_comm(catalog, comm, empty);
    for (guint32 window = 0; window < catalog->windows.keys->len; window++)
        OTF2_GlobalDefWriter_WriteRmaWin(catalog->writer, window, empty,
                                         clew_ids_get(catalog->windows.keys, window),
                                         OTF2_RMA_WIN_FLAG_NONE);
}

/* A trace has no paths, so a file has the name of its handle. */
static void write_files(ClewCatalog *catalog) {
    if (catalog->files.keys->len == 0)
        return;
    OTF2_StringRef paradigm = write_string(catalog, "MPI-IO");
    OTF2_GlobalDefWriter_WriteIoParadigm(catalog->writer, 0, paradigm, paradigm,
                                         OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                         OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    for (guint32 file = 0; file < catalog->files.keys->len; file++) {
        OTF2_CommRef comm = clew_ids_get(catalog->files.keys, file);
        OTF2_StringRef name =
            write_string(catalog, clew_quark_text(clew_ids_get(catalog->comms.keys, comm)));
        OTF2_GlobalDefWriter_WriteIoRegularFile(catalog->writer, file, name, 0);
        OTF2_GlobalDefWriter_WriteIoHandle(catalog->writer, file, name, file, 0,
                                           OTF2_IO_HANDLE_FLAG_NONE, comm,
                                           OTF2_UNDEFINED_IO_HANDLE);
    }
}

void clew_catalog_write(ClewCatalog *catalog, OTF2_GlobalDefWriter *writer, gint64 length,
                        const guint64 *n_records) {
    catalog->writer = writer;
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, (guint64)length + 1,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (guint32 i = 0; i < catalog->strings.keys->len; i++)
        OTF2_GlobalDefWriter_WriteString(writer, i,
                                         clew_quark_text(clew_ids_get(catalog->strings.keys, i)));
    OTF2_StringRef empty = write_string(catalog, "");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, write_string(catalog, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    write_machine(catalog);
    write_processes(catalog, n_records);
    write_regions(catalog, empty);
    write_contexts(catalog, empty);
    write_attributes(catalog, empty);
    write_comms(catalog, empty);
    write_files(catalog);
}
