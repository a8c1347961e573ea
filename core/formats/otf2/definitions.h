/* An archive's global definitions, resolved into ranks, calls, sites and communicators. */
#pragma once

#include "formats/facts.h"
#include "formats/otf2/common.h"

typedef enum {
    CLEW_REGION_USER,
    CLEW_REGION_OTHER_CALL,
    CLEW_REGION_PHASE,
    CLEW_REGION_WAIT,
    /* The calls from here on should hold records. */
    CLEW_REGION_SEND,
    CLEW_REGION_RECEIVE,
    CLEW_REGION_COLLECTIVE,
    CLEW_REGION_NONBLOCKING_COLLECTIVE,
} ClewRegionKind;

/* One for each name of an MPI function, however many regions have it. */
typedef struct {
    ClewQuark name;
    ClewQuark op; /* of a collective */
    ClewRegionKind kind;
    guint64 n_calls;
    gboolean has_records;
} ClewOtf2Call;

typedef struct {
    ClewOtf2Call *call; /* NULL for a region of the user's */
    ClewQuark site;
} ClewOtf2Region;

typedef struct {
    guint32 id;
    ClewQuark name;
    gboolean is_self;
    gboolean has_world_ranks; /* its records name world ranks already */
    GArray *groups[2];        /* world ranks; only an inter-communicator has the second */
    guint32 sided_rank;       /* the rank for which `remote_side` was worked out */
    guint remote_side;
    gboolean is_used;
} ClewOtf2Comm;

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
gint64 clew_otf2_nanoseconds(const ClewOtf2Definitions *definitions, OTF2_TimeStamp time);

/* These return NULL or 0 for what is not defined. */
const char *clew_otf2_string(const ClewOtf2Definitions *definitions, OTF2_StringRef id);
const char *clew_otf2_attribute_name(const ClewOtf2Definitions *definitions, OTF2_AttributeRef id);
ClewQuark clew_otf2_site(const ClewOtf2Definitions *definitions, OTF2_SourceCodeLocationRef id);
const ClewOtf2Region *clew_otf2_region(ClewOtf2Definitions *definitions, OTF2_RegionRef id);
const ClewOtf2Region *clew_otf2_context(ClewOtf2Definitions *definitions, OTF2_CallingContextRef id,
                                        ClewQuark *site);
ClewOtf2Comm *clew_otf2_comm(ClewOtf2Definitions *definitions, OTF2_CommRef id);

/* The world rank that `caller` means by `peer`, or CLEW_NONE. */
guint32 clew_otf2_world_rank(const ClewOtf2Definitions *definitions, ClewOtf2Comm *comm,
                             guint32 caller, guint32 peer);
