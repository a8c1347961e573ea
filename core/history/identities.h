/* Numbers for what several histories of one run share. Unlike indexes and quarks, they are the same
 * in every part of the run and in every process that reads it. */
#pragma once

#include "history/history.h"

guint64 clew_text_identity(ClewQuark text);
guint64 clew_call_site_identity(const ClewHistory *history, const ClewCallSite *site);

/* By the index of each call site, and by each signature. That of CLEW_ANY_SIGNATURE is 0. */
guint64 *clew_list_site_identities(const ClewHistory *history);
guint64 *clew_list_signature_identities(const ClewHistory *history);

/* These give the history's ClewCallSite, or ClewComm, for a pointer to an identity. */
GHashTable *clew_index_sites_by_identity(const ClewHistory *history);
GHashTable *clew_index_comms_by_identity(const ClewHistory *history);
