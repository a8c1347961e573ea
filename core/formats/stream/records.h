/* Walks the records of one rank's stream. A stream that is cut off simply ends early. */
#pragma once

#include "format/stream-format.h"

#include "base/quark.h"

/* Times are cut to this, so that sums of a few of them cannot overflow. */
#define CLEW_LATEST_TIME ((gint64)1 << 59)

typedef struct {
    const guint8 *next;
    const guint8 *end;
    gboolean damaged; /* something was read that is not there; it came as 0 */
} ClewBytes;

/* Whether a stream's rank still writes to it. */
typedef enum {
    CLEW_PRESENCE_GONE,    /* as this host sees for itself */
    CLEW_PRESENCE_ENDED,   /* by its own record or the manifest's */
    CLEW_PRESENCE_UNKNOWN, /* it is on another host, or this is a copy of its stream */
    CLEW_PRESENCE_RUNNING,
} ClewPresence;

typedef struct {
    GMappedFile *file;
    ClewStreamHeader header; /* these are zeros if it has none */
    ClewStreamState state;
    ClewPresence presence;
    gboolean is_copy;
    ClewBytes rest;
    GArray *awake_threads; /* see awake-threads.h; NULL if nobody has looked */
    gint64 looked_at;      /* in calendar nanoseconds */
} ClewRecords;

gboolean clew_records_open(ClewRecords *records, const char *path, GError **error);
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

/* Of the whole file. */
guint64 clew_records_checksum(const ClewRecords *records);

/* Refuses a format that is newer than this Clew. */
gboolean clew_check_bundle_version(const char *path, gint64 version, GError **error);

/* These are inlined, so that a ClewBytes whose address goes nowhere else lies in registers. */
G_ALWAYS_INLINE static inline guint64 clew_bytes_number(ClewBytes *bytes) {
    if (G_LIKELY(bytes->next < bytes->end) && G_LIKELY(*bytes->next < 0x80))
        return *bytes->next++;
    guint64 number = 0;
    for (guint shift = 0; bytes->next < bytes->end && shift < 64; shift += 7) {
        guint64 byte = *bytes->next++;
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    bytes->damaged = TRUE;
    return 0;
}

G_ALWAYS_INLINE static inline gint64 clew_bytes_signed(ClewBytes *bytes) {
    guint64 number = clew_bytes_number(bytes);
    return (gint64)(number >> 1) ^ -(gint64)(number & 1);
}

/* A number that has to be below `limit`. */
G_ALWAYS_INLINE static inline guint32 clew_bytes_index(ClewBytes *bytes, gsize limit) {
    guint64 number = clew_bytes_number(bytes);
    if (G_LIKELY(number < limit))
        return (guint32)number;
    bytes->damaged = TRUE;
    return 0;
}

/* How many of something follow, at a byte each or more. */
G_ALWAYS_INLINE static inline guint32 clew_bytes_count(ClewBytes *bytes) {
    return clew_bytes_index(bytes, (gsize)(bytes->end - bytes->next));
}

/* Eight bytes, little-endian. */
guint64 clew_bytes_fixed(ClewBytes *bytes);
double clew_bytes_real(ClewBytes *bytes);

/* These read a length and that many bytes. */
char *clew_bytes_text(ClewBytes *bytes);
ClewQuark clew_bytes_quark(ClewBytes *bytes);

G_ALWAYS_INLINE static inline ClewBytes clew_bytes_part(ClewBytes *bytes) {
    guint64 length = clew_bytes_number(bytes);
    const guint8 *start = bytes->next;
    if (G_UNLIKELY(bytes->damaged || length > (guint64)(bytes->end - start)))
        bytes->damaged = TRUE;
    else
        bytes->next += length;
    return (ClewBytes){start, bytes->next, FALSE};
}

/* Returns CLEW_RECORD_END at the end; `rest->damaged` then says if the file was cut short. */
G_ALWAYS_INLINE static inline ClewRecord clew_bytes_record(ClewBytes *rest, ClewBytes *body) {
    if (G_UNLIKELY(rest->damaged || rest->next == rest->end)) {
        rest->damaged = TRUE;
        return CLEW_RECORD_END;
    }
    ClewRecord type = __atomic_load_n(rest->next, __ATOMIC_ACQUIRE);
    if (G_UNLIKELY(type == CLEW_RECORD_END))
        return type;
    rest->next++;
    *body = clew_bytes_part(rest);
    return G_UNLIKELY(rest->damaged) ? CLEW_RECORD_END : type;
}

static inline ClewRecord clew_records_next(ClewRecords *records, ClewBytes *body) {
    return clew_bytes_record(&records->rest, body);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRecords, clew_records_clear)
