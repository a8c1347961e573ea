/* Numbers the strings, regions, sites, attributes and communicators of an archive as its events
 * come to need them, and writes them as the global definitions. */
#pragma once

#include "formats/otf2/common.h"
#include "history/history.h"

typedef struct ClewCatalog ClewCatalog;

/* The collectives of an inter-communicator. */
typedef struct {
    OTF2_CommRef comm;
    GArray *instances; /* in order */
} ClewInterComm;

ClewCatalog *clew_catalog_new(const ClewHistory *history);
void clew_catalog_free(ClewCatalog *catalog);

/* The history's time at the first tick, if it has calls. */
gint64 clew_catalog_origin(const ClewCatalog *catalog);
const GArray *clew_catalog_inter_comms(const ClewCatalog *catalog);

OTF2_StringRef clew_catalog_string(ClewCatalog *catalog, ClewQuark text);
OTF2_RegionRef clew_catalog_region(ClewCatalog *catalog, ClewQuark name);

/* Returns CLEW_NONE for a site that is not `file:line`. */
OTF2_SourceCodeLocationRef clew_catalog_site(ClewCatalog *catalog, ClewQuark site);

/* The attribute for a column of an event table or a role of common.h. */
OTF2_AttributeRef clew_catalog_attribute(ClewCatalog *catalog, int role, OTF2_Type type);

/* `name` is 0 for the world. */
OTF2_CommRef clew_catalog_comm(ClewCatalog *catalog, ClewQuark name);

OTF2_RmaWinRef clew_catalog_window(ClewCatalog *catalog, OTF2_CommRef comm);
OTF2_IoHandleRef clew_catalog_file(ClewCatalog *catalog, OTF2_CommRef comm);

/* The group that has only this process. */
OTF2_GroupRef clew_catalog_group_of(ClewCatalog *catalog, guint32 pid);

/* The rank of a process in a communicator, or in its group of an inter-communicator. It joins the
 * former if the history does not list it. */
guint32 clew_catalog_rank(ClewCatalog *catalog, OTF2_CommRef comm, guint32 pid);

/* 1 or 2 for a process in that group of an inter-communicator, else 0. */
guint clew_catalog_side(const ClewCatalog *catalog, OTF2_CommRef comm, guint32 pid);
gboolean clew_catalog_is_inter(const ClewCatalog *catalog, OTF2_CommRef comm);

/* A chunk size that holds the largest definition. */
guint64 clew_catalog_chunk_size(const ClewCatalog *catalog);

/* `n_records` goes by rank. */
void clew_catalog_write(ClewCatalog *catalog, OTF2_GlobalDefWriter *writer, gint64 length,
                        const guint64 *n_records);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCatalog, clew_catalog_free)
