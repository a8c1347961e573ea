#include "formats/otf2/tables.h"

#define UNUSED G_GNUC_UNUSED

static void free_entry(gpointer entry) {
    g_clear_pointer(&((ClewOtf2Entry *)entry)->members, g_array_unref);
    g_free(((ClewOtf2Entry *)entry)->text);
    g_free(entry);
}

static OTF2_CallbackCode add(ClewOtf2Tables *tables, ClewOtf2Table table, ClewOtf2Entry entry) {
    g_hash_table_insert(tables->entries[table], GUINT_TO_POINTER(entry.id),
                        g_memdup2(&entry, sizeof entry));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset,
                                  uint64_t length UNUSED, uint64_t date UNUSED) {
    ClewOtf2Tables *tables = data;
    tables->ticks_per_second = resolution;
    tables->first_tick = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text) {
    return add(data, CLEW_OTF2_STRINGS, (ClewOtf2Entry){id, .text = g_strdup(text)});
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description UNUSED, OTF2_Type type UNUSED) {
    return add(data, CLEW_OTF2_ATTRIBUTES, (ClewOtf2Entry){id, name});
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class_name UNUSED, OTF2_SystemTreeNodeRef parent) {
    return add(data, CLEW_OTF2_NODES, (ClewOtf2Entry){id, name, parent});
}

static OTF2_CallbackCode on_property(void *data, OTF2_SystemTreeNodeRef node, OTF2_StringRef name,
                                     OTF2_Type type, OTF2_AttributeValue value) {
    if (type == OTF2_TYPE_STRING)
        g_array_append_vals(((ClewOtf2Tables *)data)->properties,
                            &(ClewOtf2Entry){node, name, .file = value.stringRef}, 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator UNUSED) {
    return add(data, CLEW_OTF2_PROCESSES, (ClewOtf2Entry){id, name, node, .type = type});
}

/* The stated number of events is not to be trusted. */
static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t n_events UNUSED,
                                     OTF2_LocationGroupRef process) {
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD || type == OTF2_LOCATION_TYPE_UNKNOWN)
        g_array_append_vals(((ClewOtf2Tables *)data)->locations,
                            &(ClewOtf2Entry){id, name, process}, 1);
    return OTF2_CALLBACK_SUCCESS;
}

/* Its canonical name is kept in `parent`. */
static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description UNUSED,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm UNUSED,
                                   OTF2_RegionFlag flags UNUSED, OTF2_StringRef file, uint32_t line,
                                   uint32_t end UNUSED) {
    return add(data, CLEW_OTF2_REGIONS, (ClewOtf2Entry){id, name, canonical, file, line, role});
}

static OTF2_CallbackCode on_site(void *data, OTF2_SourceCodeLocationRef id, OTF2_StringRef file,
                                 uint32_t line) {
    return add(data, CLEW_OTF2_SITES, (ClewOtf2Entry){id, .file = file, .line = line});
}

/* A context's own place is kept in `file`, and its caller's context in `line`. */
static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef site,
                                    OTF2_CallingContextRef caller) {
    return add(data, CLEW_OTF2_CONTEXTS,
               (ClewOtf2Entry){id, .parent = region, .file = site, .line = caller});
}

/* EZTrace gives the list of ranks and the world's group one id, so they are kept apart. */
static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t n, const uint64_t *members) {
    ClewOtf2Tables *tables = data;
    gboolean may_be_mpi = paradigm == OTF2_PARADIGM_MPI || paradigm == OTF2_PARADIGM_UNKNOWN;
    if (!may_be_mpi || type < OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return OTF2_CALLBACK_SUCCESS;
    GArray *list = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint64)), members, n);
    if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return add(data, CLEW_OTF2_GROUPS,
                   (ClewOtf2Entry){id, name, .line = flags, .type = type, .members = list});
    if (n > 0 && (!tables->rank_locations || paradigm == OTF2_PARADIGM_MPI)) {
        g_clear_pointer(&tables->rank_locations, g_array_unref);
        tables->rank_locations = g_array_ref(list);
    }
    g_array_unref(list);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_inter_comm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                       OTF2_GroupRef one, OTF2_GroupRef other,
                                       OTF2_CommRef common UNUSED, OTF2_CommFlag flags UNUSED) {
    return add(data, CLEW_OTF2_COMMS, (ClewOtf2Entry){id, name, .groups = {one, other}});
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags) {
    return on_inter_comm(data, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef id, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags UNUSED) {
    return add(data, CLEW_OTF2_WINDOWS, (ClewOtf2Entry){id, name, comm});
}

static OTF2_CallbackCode on_handle(void *data, OTF2_IoHandleRef id, OTF2_StringRef name,
                                   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm UNUSED,
                                   OTF2_IoHandleFlag flags UNUSED, OTF2_CommRef comm,
                                   OTF2_IoHandleRef parent UNUSED) {
    return comm == OTF2_UNDEFINED_COMM
               ? OTF2_CALLBACK_SUCCESS
               : add(data, CLEW_OTF2_FILES, (ClewOtf2Entry){id, name, comm, file});
}

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void) {
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodePropertyCallback(callbacks, on_property);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_site);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_handle);
    return callbacks;
}

gboolean clew_otf2_tables_read(ClewOtf2Tables *tables, OTF2_Reader *reader) {
    for (int i = 0; i < CLEW_OTF2_N_TABLES; i++)
        tables->entries[i] = g_hash_table_new_full(NULL, NULL, NULL, free_entry);
    tables->locations = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Entry));
    tables->properties = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Entry));
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return FALSE;
    OTF2_GlobalDefReaderCallbacks *callbacks = new_callbacks();
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, tables);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t n_read;
    OTF2_ErrorCode status = OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &n_read);
    OTF2_Reader_CloseGlobalDefReader(reader, definitions);
    return status == OTF2_SUCCESS;
}

void clew_otf2_tables_clear(ClewOtf2Tables *tables) {
    for (int i = 0; i < CLEW_OTF2_N_TABLES; i++)
        g_hash_table_unref(tables->entries[i]);
    g_array_unref(tables->locations);
    g_array_unref(tables->properties);
    g_clear_pointer(&tables->rank_locations, g_array_unref);
}
