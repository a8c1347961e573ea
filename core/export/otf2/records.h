/* Writes a rank's rows as the records that other tools expect. Wherever a reader would make of
 * that something other than the row, an attribute says what the row holds. */
#pragma once

#include "export/otf2/catalog.h"

/* What a reader knows of the region that is open. */
typedef struct {
    ClewQuark name, site;
    guint32 number; /* of its call, or CLEW_NONE */
    gint64 entry;
    ClewValue duration;
    guint64 last_tick;
} ClewOtf2OpenRegion;

typedef struct {
    OTF2_EvtWriter *out;
    OTF2_AttributeList *attributes;
    ClewCatalog *catalog;
    const ClewHistory *history;
    guint32 pid;
    guint32 *numbers; /* by the rank's calls, in the order of their regions; NULL without calls */
    guint32 *posted;  /* by the rank's events: how many preceded its request, or CLEW_NONE */
    guint32 *n_turns; /* by the catalog's inter-communicators: those that the rank has taken */
    guint32 position; /* how many events are written */
    guint64 now;
    ClewOtf2OpenRegion region;
    ClewValue implied[CLEW_N_FIELDS]; /* by the regions and records written for this row */
    ClewValue lasting_fields[CLEW_N_TYPES][CLEW_N_FIELDS];
} ClewOtf2Writer;

void clew_otf2_add_attribute(ClewOtf2Writer *writer, int role, ClewValue value);

/* The same, unless it is as implied. */
void clew_otf2_state(ClewOtf2Writer *writer, int role, ClewValue value, ClewValue implied);

/* The number of a row's call in the archive, or CLEW_NONE. */
guint32 clew_otf2_call_number(const ClewOtf2Writer *writer, ClewDetail detail, ClewEvent row);

/* Phases, user events, pending calls and the like have no record, just a region. */
gboolean clew_otf2_has_record(const ClewOtf2Writer *writer, ClewEvent row);

/* Whether a request's record stands apart from the row's: before it, or for a send after it. */
gboolean clew_otf2_has_request(const ClewOtf2Writer *writer, ClewEvent row);

/* The function that starts such a request. */
ClewQuark clew_otf2_starting_call(const ClewOtf2Writer *writer, ClewEvent row);
void clew_otf2_write_request(ClewOtf2Writer *writer, ClewEvent row);
void clew_otf2_write_record(ClewOtf2Writer *writer, ClewEvent row);

/* Adds the attributes that make the next region a row. */
void clew_otf2_state_bare_row(ClewOtf2Writer *writer, ClewEvent row);

/* In the root's group of an inter-communicator, the others have no event but take their turn. The
 * first gives the open region such a record if one of that function is due; the second writes all
 * that are left. */
void clew_otf2_stand_by_in(ClewOtf2Writer *writer, const ClewFunction *function);
void clew_otf2_stand_by_to_the_end(ClewOtf2Writer *writer);
