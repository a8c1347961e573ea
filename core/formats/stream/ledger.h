/* Enters in the ledger what a rank's calls say beyond the fields of their events. */
#pragma once

#include "formats/stream/operations.h"

/* The message that a probe has found, until it is received. */
typedef struct {
    const ClewRankComm *comm;
    gint32 source;
    guint32 traits;
} ClewProbed;

GHashTable *clew_attributes_index_new(void);

guint32 clew_traits_of_site(const ClewSite *site);
guint32 clew_traits_of_pattern(const ClewMessage *wanted);

ClewProbed clew_probed_from(const ClewOpenCall *probe, ClewStatus status);

/* A receive of the probed message is as much a wildcard as the probe was. It may be NULL. */
void clew_probed_pass_on(ClewProbed *probed, ClewOperation *receive);

/* For an operation that has its row. */
void clew_ledger_note_start(const ClewStream *stream, const ClewOperation *operation,
                            guint32 position);
void clew_ledger_note_finish(const ClewStream *stream, const ClewOperation *operation,
                             guint32 n_started);

/* For a request that is still there at the stream's end. */
void clew_ledger_note_request(const ClewStream *stream, const ClewRequest *request);

void clew_ledger_note_creation(const ClewStream *stream, const ClewOperation *operation);
