/* Numbers the strings, regions, sites, attributes and communicators of an archive as its events
 * come to need them, and writes them as the global definitions. */
#pragma once

#include "formats/otf2/common.h"
#include "history/history.h"

typedef struct ClewCatalog ClewCatalog;

ClewCatalog *clew_catalog_new(const ClewHistory *history);
void clew_catalog_free(ClewCatalog *catalog);

OTF2_StringRef clew_catalog_string(ClewCatalog *catalog, ClewQuark text);
OTF2_RegionRef clew_catalog_region(ClewCatalog *catalog, ClewQuark name);

/* Returns CLEW_NONE for a site that is not `file:line`. */
OTF2_SourceCodeLocationRef clew_catalog_site(ClewCatalog *catalog, ClewQuark site);

/* The attribute for a column of an event table, or with CLEW_FIELD_SITE and its own type, the
 * usual one for source locations. */
OTF2_AttributeRef clew_catalog_attribute(ClewCatalog *catalog, int role, OTF2_Type type);

/* `name` is 0 for the world. */
OTF2_CommRef clew_catalog_comm(ClewCatalog *catalog, ClewQuark name);

/* The rank of a process in a communicator. It joins if the history does not list it. */
guint32 clew_catalog_rank(ClewCatalog *catalog, OTF2_CommRef comm, guint32 pid);

/* A chunk size that holds the largest definition. */
guint64 clew_catalog_chunk_size(const ClewCatalog *catalog);

/* `n_records` goes by rank. */
void clew_catalog_write(ClewCatalog *catalog, OTF2_GlobalDefWriter *writer, gint64 length,
                        const guint64 *n_records);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCatalog, clew_catalog_free)
