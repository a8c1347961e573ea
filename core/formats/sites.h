/* Turns the addresses in streams into "file:line" and the names of routines. */
#pragma once

#include "formats/records.h"

#include <json.h>

typedef struct ClewSites ClewSites;

typedef struct {
    ClewQuark name;
    ClewQuark signature; /* these may be 0 */
    ClewQuark place;
} ClewRoutineName;

/* `known` holds the sites that were resolved before, and gains the new ones. */
ClewSites *clew_sites_new(json_object *known);
void clew_sites_free(ClewSites *sites);

/* Modules are numbered within a stream. */
void clew_sites_begin_stream(ClewSites *sites);
void clew_sites_read_module(ClewSites *sites, ClewBytes *body);
ClewQuark clew_sites_read_site(ClewSites *sites, ClewBytes *body);
ClewRoutineName clew_sites_read_routine(ClewSites *sites, ClewBytes *body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSites, clew_sites_free)
