/* Turns the addresses in streams into "file:line" and the names of routines. */
#pragma once

#include "formats/stream/records.h"
#include "history/builder.h"

#include <json.h>

typedef struct ClewSites ClewSites;

typedef struct {
    ClewQuark name;
    ClewQuark signature; /* these may be 0 */
    ClewQuark place;
} ClewRoutineName;

/* `known` holds the sites that were resolved before, and gains the new ones. */
ClewSites *clew_sites_new(json_object *known, const char *bundle);
void clew_sites_free(ClewSites *sites);

/* Modules are numbered within a stream. */
void clew_sites_begin_stream(ClewSites *sites);
void clew_sites_read_module(ClewSites *sites, ClewBytes *body);
ClewQuark clew_sites_read_site(ClewSites *sites, ClewBytes *body);
ClewRoutineName clew_sites_read_routine(ClewSites *sites, ClewBytes *body);

/* `holder` is a module's number + 1. Returns 0 for an unknown one. */
ClewQuark clew_sites_describe(ClewSites *sites, guint32 holder, guint64 offset);

/* Whether it is "file:line", and no mere offset. */
gboolean clew_site_has_line(ClewQuark site);

/* Tells of the modules that were needed and are no longer as they ran. */
void clew_sites_list_gaps(const ClewSites *sites, ClewBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSites, clew_sites_free)
