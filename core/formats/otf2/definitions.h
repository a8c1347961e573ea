/* An archive's global definitions, resolved into ranks, calls, sites and communicators. */
#pragma once

#include "formats/facts.h"
#include "formats/otf2/common.h"

/* Who wrote an archive, and what its regions are. */
typedef enum {
    CLEW_OTF2_FOREIGN,
    CLEW_OTF2_OWN_WITH_IDS, /* by 0.1.0, where no attribute holds for later rows */
    CLEW_OTF2_OWN_EVENTS,   /* of a history without calls, whose regions are made up */
    CLEW_OTF2_OWN_CALLS,
} ClewOtf2Dialect;

/* One for each name of an MPI function, however many regions have it. */
typedef struct {
    ClewQuark name;
    const ClewFunction *function;
    guint64 n_calls;
    gboolean has_records;
} ClewOtf2Call;

typedef struct {
    ClewOtf2Call *call; /* NULL for a region of the user's */
    ClewQuark name;     /* these are of such a region */
    ClewQuark site;
    ClewCodeOwner owner;
} ClewOtf2Region;

/* A communicator, a window or a file. */
typedef struct {
    guint64 key; /* its id, with one of the bits below for a window or file */
    ClewQuark name;
    ClewQuark parent; /* of a window or file */
    gboolean is_self;
    gboolean has_world_ranks; /* its records name world ranks already */
    GArray *groups[2];        /* world ranks; only an inter-communicator has the second */
    guint32 sided_rank;       /* the rank for which `remote_side` was worked out */
    guint remote_side;
    guint n_self_sides; /* groups of an inter-communicator whose one member is not known yet */
    gboolean is_used;
} ClewOtf2Comm;

#define CLEW_OTF2_WINDOW_KEY ((guint64)1 << 32)
#define CLEW_OTF2_FILE_KEY ((guint64)1 << 33)

typedef struct {
    guint64 id;
    guint32 rank;
    guint32 thread;
} ClewOtf2Location;

typedef struct ClewOtf2Definitions ClewOtf2Definitions;

/* Gives the builder its processes, and `facts` those of an archive that Clew wrote. */
ClewOtf2Definitions *clew_otf2_definitions_read(OTF2_Reader *reader, ClewBuilder *builder,
                                                ClewFacts *facts, GError **error);
void clew_otf2_definitions_free(ClewOtf2Definitions *definitions);

/* ClewOtf2Location, by rank and then thread. */
const GArray *clew_otf2_locations(const ClewOtf2Definitions *definitions);
const GPtrArray *clew_otf2_calls(const ClewOtf2Definitions *definitions);
ClewOtf2Dialect clew_otf2_dialect(const ClewOtf2Definitions *definitions);
gint64 clew_otf2_nanoseconds(const ClewOtf2Definitions *definitions, OTF2_TimeStamp time);

/* These return NULL or 0 for what is not defined. */
const char *clew_otf2_string(ClewOtf2Definitions *definitions, OTF2_StringRef id);
ClewQuark clew_otf2_quark(ClewOtf2Definitions *definitions, OTF2_StringRef id);
ClewQuark clew_otf2_site(ClewOtf2Definitions *definitions, OTF2_SourceCodeLocationRef id);
const ClewOtf2Region *clew_otf2_region(ClewOtf2Definitions *definitions, OTF2_RegionRef id);
ClewOtf2Comm *clew_otf2_comm(ClewOtf2Definitions *definitions, guint64 key);
const GArray *clew_otf2_group(ClewOtf2Definitions *definitions, OTF2_GroupRef id);

typedef struct {
    OTF2_RegionRef region;
    ClewQuark site; /* within that region, or 0 */
    OTF2_CallingContextRef caller;
} ClewOtf2Context;

/* Returns FALSE if it is not defined. */
gboolean clew_otf2_context(ClewOtf2Definitions *definitions, OTF2_CallingContextRef id,
                           ClewOtf2Context *context);

/* A region as the routine of a frame, whatever its name. */
ClewOtf2Region clew_otf2_routine(ClewOtf2Definitions *definitions, OTF2_RegionRef id);

/* A field, another column of a table, or a role of common.h; CLEW_COLUMN_UNNAMED for another
 * tool's attribute. */
int clew_otf2_role(ClewOtf2Definitions *definitions, OTF2_AttributeRef id);

/* Says who the self sides of an inter-communicator are: the ranks outside its groups that have
 * records on it. If there are more or fewer than sides, they stay unknown. */
void clew_otf2_name_self_sides(ClewOtf2Comm *comm, const GArray *outsiders);

/* The world rank that `caller` means by `peer`, or CLEW_NONE. */
guint32 clew_otf2_world_rank(const ClewOtf2Definitions *definitions, ClewOtf2Comm *comm,
                             guint32 caller, guint32 peer);
