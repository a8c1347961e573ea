/* A window's script gathers statements from the user, from files and from the trace's own script.
 * This remembers who named which file, so that running it all again gives none of them more rights
 * than it had, and an include finds the file that it found. */
#pragma once

#include "session/session.h"

typedef struct ClewProvenance ClewProvenance;

ClewProvenance *clew_provenance_new(void);
void clew_provenance_free(ClewProvenance *provenance);

/* Every file that this text names, even in a comment, is from now on a stranger's. */
void clew_provenance_distrust(ClewProvenance *provenance, const char *text, gsize length);

/* Notes a statement that has run with the user's rights. */
void clew_provenance_trust(ClewProvenance *provenance, const ClewStatement *statement);

/* For a statement that names a file. */
ClewFileRights clew_provenance_rights(const ClewProvenance *provenance,
                                      const ClewStatement *statement);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewProvenance, clew_provenance_free)
