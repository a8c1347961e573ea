/* One worker's own opening of an archive. */
#pragma once

#include "formats/otf2/reader.h"

typedef struct {
    char *stem; /* the anchor without its ending */
    OTF2_Reader *library;
    uint64_t event_chunk, definition_chunk; /* bytes */
    OTF2_EvtReaderCallbacks *callbacks;
    ClewOtf2Reader reader;
} ClewOtf2Archive;

/* The first to be opened gives the shared builder its processes. Clear it even if this fails. */
gboolean clew_otf2_archive_open(ClewOtf2Archive *archive, const char *path, ClewOtf2Shared *shared,
                                GError **error);
void clew_otf2_archive_clear(ClewOtf2Archive *archive);

/* Adds a thread's records to the reader's rank. `cancellable` may be NULL. */
void clew_otf2_archive_read(ClewOtf2Archive *archive, const ClewOtf2Location *location,
                            GCancellable *cancellable);
