/* Writes files into a pack, as formats/pack-format.h lays out. */
#pragma once

#include "base/progress.h"

typedef struct ClewPacker ClewPacker;

/* `expected` is about the size of the files, for progress and the strength of compression. */
ClewPacker *clew_packer_new(const char *path, guint64 expected, const ClewProgress *progress,
                            GError **error);

/* Adds nothing for NULL. */
gboolean clew_packer_add_bytes(ClewPacker *packer, const char *name, GBytes *bytes, GError **error);

/* Refuses a link. */
gboolean clew_packer_add_file(ClewPacker *packer, const char *name, const char *path,
                              GError **error);

/* Until this, the pack's place is as it was. */
gboolean clew_packer_commit(ClewPacker *packer, GError **error);
void clew_packer_free(ClewPacker *packer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPacker, clew_packer_free)
