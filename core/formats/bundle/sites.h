/* Turns the addresses in streams into frames, "file:line" and the names of routines. */
#pragma once

#include "formats/stream/stream.h"
#include "history/builder.h"
#include "symbols/source-paths.h"
#include "symbols/variable.h"

#include <json.h>

typedef struct ClewSites ClewSites;

typedef struct {
    ClewQuark name;
    ClewQuark signature; /* these may be 0 */
    ClewQuark place;
} ClewRoutineName;

/* `known` holds the sites that were resolved before, and gains the new ones. Frames go to
 * `stacks`, unless that is NULL. */
ClewSites *clew_sites_new(json_object *known, const char *bundle, ClewStacks *stacks);
void clew_sites_free(ClewSites *sites);

/* From now on, the whole path of each frame's source goes to `paths`. */
void clew_sites_note_sources(ClewSites *sites, ClewSourcePaths *paths);

/* NULL unless they are being noted. */
ClewSourcePaths *clew_sites_get_sources(const ClewSites *sites);

/* Modules and callers are numbered within a stream. */
void clew_sites_begin_stream(ClewSites *sites);
void clew_sites_read_module(ClewSites *sites, ClewBytes *body);
void clew_sites_read_caller(ClewSites *sites, ClewRecord type, ClewBytes *body);
ClewQuark clew_sites_read_site(ClewSites *sites, ClewBytes *body);
ClewRoutineName clew_sites_read_routine(ClewSites *sites, ClewBytes *body);

/* What lies at the place that a variable record gives. */
ClewVariable clew_sites_read_variable(ClewSites *sites, ClewBytes place);

/* `caller` is a number + 1 that the stream has defined. The second gives the routine whose frame
 * has so many others within it, or 0. */
ClewStack clew_sites_stack_of(const ClewSites *sites, guint32 caller);
ClewQuark clew_sites_routine_around(const ClewSites *sites, guint32 caller, guint32 depth);

/* `holder` is a module's number + 1. Returns 0 for an unknown one. */
ClewQuark clew_sites_describe(ClewSites *sites, guint32 holder, guint64 offset);

/* Its stack leaves out the frames of the runtime. */
ClewCallSite clew_sites_describe_call(ClewSites *sites, const ClewSite *site);

/* `caller` with the frames of a return address in any module on top. */
ClewStack clew_sites_push(ClewSites *sites, ClewStack caller, const char *path,
                          const char *build_id, guint64 offset);

/* The frame of a line of Python. Its caller is unset. */
ClewStackFrame clew_script_frame(const char *function, const char *path, guint32 line);
ClewStackFrame clew_sites_read_script_frame(ClewSites *sites, ClewBytes *body);

/* Whether it is "file:line", and no mere offset. */
gboolean clew_site_has_line(ClewQuark site);

/* Tells of the modules that were needed and are no longer as they ran. */
void clew_sites_list_gaps(const ClewSites *sites, ClewBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSites, clew_sites_free)
