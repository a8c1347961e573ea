/* Packs a bundle that gives the same answers and source lines, but does not say where it ran. */
#pragma once

#include "export/packer.h"
#include "export/redaction/redactor.h"

typedef struct ClewRedactedBundle ClewRedactedBundle;

/* Tells the redactor the hosts. `files` are the bundle's own, and `folder` is for drafts; both and
 * the redactor have to outlive the result. Without a redactor only the user's data goes. */
ClewRedactedBundle *clew_redact_bundle(ClewRedactor *redactor, gboolean keeps_data,
                                       const char *path, const GArray *files, const char *folder,
                                       const ClewProgress *progress, GError **error);
gboolean clew_redacted_bundle_pack(ClewRedactedBundle *bundle, ClewPacker *packer, GError **error);
void clew_redacted_bundle_free(ClewRedactedBundle *bundle);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRedactedBundle, clew_redacted_bundle_free)
