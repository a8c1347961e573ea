/* Reads packed traces (.clewz): any trace and its saved session in one compressed file. */
#pragma once

#include "base/io/files.h"
#include "base/progress.h"

gboolean clew_pack_recognise(const char *path);

/* Writes only regular files, only below the new folder, and no more than the pack states. */
ClewScratch *clew_pack_unpack(const char *path, const ClewProgress *progress, GError **error);

/* The trace within such a folder. */
char *clew_pack_find_trace(const ClewScratch *folder);

/* Returns NULL if the pack lacks the file, is damaged, or has more than `max_size` bytes of it. */
GBytes *clew_pack_read_file(const char *path, const char *name, gsize max_size);

/* Up to `size` bytes of the first file whose name fits a pattern with `*`, or NULL. */
GBytes *clew_pack_read_start(const char *path, const char *pattern, gsize size);
