/* The definitions as the archive gives them, in any order. Private to the OTF2 reader. */
#pragma once

#include "formats/otf2/definitions.h"

/* Any definition that is a few numbers. */
typedef struct {
    guint64 id;
    guint32 name;
    guint32 parent; /* a location's group, a group's node, a context's region, a window's or file's
                       comm */
    guint32 file;
    guint32 line;
    guint32 type;
    guint32 groups[2];
    GArray *members; /* guint64 */
    char *text;
    gpointer resolved;
} ClewOtf2Entry;

typedef enum {
    CLEW_OTF2_STRINGS,
    CLEW_OTF2_ATTRIBUTES,
    CLEW_OTF2_NODES,
    CLEW_OTF2_PROCESSES,
    CLEW_OTF2_REGIONS,
    CLEW_OTF2_SITES,
    CLEW_OTF2_CONTEXTS,
    CLEW_OTF2_GROUPS,
    CLEW_OTF2_COMMS,
    CLEW_OTF2_WINDOWS,
    CLEW_OTF2_FILES, /* handles on a communicator */
    CLEW_OTF2_N_TABLES,
} ClewOtf2Table;

typedef struct {
    GHashTable *entries[CLEW_OTF2_N_TABLES];
    ClewOtf2Entry *recent[CLEW_OTF2_N_TABLES][256]; /* by the id's low byte */
    GArray *locations;                              /* ClewOtf2Entry */
    GArray *properties;                             /* ClewOtf2Entry; the value is in `file` */
    GArray *rank_locations;                         /* guint64, by rank; NULL without MPI */
    guint64 ticks_per_second;
    guint64 first_tick;
} ClewOtf2Tables;

gboolean clew_otf2_tables_read(ClewOtf2Tables *tables, OTF2_Reader *reader);
void clew_otf2_tables_clear(ClewOtf2Tables *tables);

static inline ClewOtf2Entry *clew_otf2_entry(ClewOtf2Tables *tables, ClewOtf2Table table,
                                             guint32 id) {
    ClewOtf2Entry **recent = &tables->recent[table][(guint8)id];
    if (!*recent || (*recent)->id != id)
        *recent = g_hash_table_lookup(tables->entries[table], GUINT_TO_POINTER(id));
    return *recent;
}
