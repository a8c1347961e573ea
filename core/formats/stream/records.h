/* Walks the records of one rank's stream. A stream that is cut off simply ends early. */
#pragma once

#include "base/quark.h"
#include "formats/storage/stream-file.h"

/* Whether a stream's rank still writes to it. */
typedef enum {
    CLEW_PRESENCE_GONE,    /* as this host sees for itself */
    CLEW_PRESENCE_ENDED,   /* by its own record or the manifest's */
    CLEW_PRESENCE_UNKNOWN, /* it is on another host, or this is a copy of its stream */
    CLEW_PRESENCE_RUNNING,
} ClewPresence;

typedef struct {
    ClewStreamFile *file;
    ClewStreamHeader header; /* these are zeros if it has none */
    ClewStreamState state;
    ClewPresence presence;
    gboolean is_copy;
    gboolean has_checksum;
    guint64 checksum;
    ClewByteArray plain; /* these two once it is loaded: all of it, and the records still to come */
    ClewBytes rest;
    gsize n_seen; /* an earlier part has had what lies in the first so many bytes of `plain` */
    GArray *awake_threads; /* see awake-threads.h; NULL if nobody has looked */
    gint64 looked_at;      /* in calendar nanoseconds */
} ClewRecords;

/* These read only the opening. */
gboolean clew_records_open(ClewRecords *records, const char *path, GError **error);
gboolean clew_records_open_stretch(ClewRecords *records, ClewFileStretch stretch, const char *path,
                                   GError **error);

void clew_records_set_presence(ClewRecords *records, ClewPresence presence);

/* About the bytes that loading takes. */
guint64 clew_records_measure(const ClewRecords *records);

/* It may borrow memory: `plain` may hold that of other records. */
gboolean clew_records_load(ClewRecords *records, const char *path, GError **error);

/* For a `plain` that the caller has filled. */
void clew_records_rewind(ClewRecords *records);

void clew_records_clear(ClewRecords *records);

static inline gboolean clew_records_may_grow(const ClewRecords *records) {
    return records->presence >= CLEW_PRESENCE_UNKNOWN;
}

/* Fills in `awake_threads`, if the rank runs on this host and the kernel tells. */
void clew_records_look_at_threads(ClewRecords *records);

/* The signal that ended the process, itself or through its handler, or 0. */
int clew_records_signal(const ClewRecords *records);

/* Whether the process exited or faulted, and was not ended from outside. */
gboolean clew_ended_itself(const ClewRecords *records);

/* TRUE as well if no checksum is known. */
gboolean clew_records_are_unchanged(const ClewRecords *records);

/* Refuses a format that is newer than this Clew. */
gboolean clew_check_bundle_version(const char *path, gint64 version, GError **error);

double clew_bytes_real(ClewBytes *bytes);

/* These read a length and that many bytes. */
char *clew_bytes_text(ClewBytes *bytes);
ClewQuark clew_bytes_quark(ClewBytes *bytes);

static inline ClewRecord clew_records_next(ClewRecords *records, ClewBytes *body) {
    return clew_bytes_record(&records->rest, body);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRecords, clew_records_clear)
