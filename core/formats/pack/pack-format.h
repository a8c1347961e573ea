/* The layout of a packed trace: a label, then a tar archive in a zstd frame. The label is a frame
 * that zstd skips, so `tar --zstd -xf` unpacks the file too. */
#pragma once

#include <glib.h>

#define CLEW_PACK_MAGIC "\x5c\x2a\x4d\x18\x10\0\0\0clewz\0"

/* What a trace that is a single file is called inside. */
#define CLEW_PACK_SINGLE_FILE "trace"

#define CLEW_PACK_MAX_BYTES ((guint64)64 << 30)

enum { CLEW_PACK_VERSION = 1, CLEW_PACK_MAX_FILES = 1 << 22, CLEW_TAR_BLOCK = 512 };

/* Numbers are little-endian. */
typedef struct {
    char magic[sizeof CLEW_PACK_MAGIC - 1];
    guint16 version;
    guint64 size; /* of the tar archive */
} ClewPackLabel;

G_STATIC_ASSERT(sizeof(ClewPackLabel) == 24);
