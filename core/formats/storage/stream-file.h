/* The file of one rank's stream, whose records come a piece at a time. Its rank may be writing. */
#pragma once

#include "format/blocks.h"

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewByteArray, clew_byte_array_clear)

/* A stream's bytes: a whole file, or a stretch of one. */
typedef struct {
    int descriptor;
    guint64 offset;
    guint64 size;
} ClewFileStretch;

/* Returns how many bytes there were. */
gsize clew_stretch_read(ClewFileStretch stretch, guint64 at, gpointer bytes, gsize size);

/* Returns FALSE with errno set. */
gboolean clew_stretch_copy(ClewFileStretch stretch, FILE *out);

/* As the manifest has it. */
guint64 clew_stretch_checksum(ClewFileStretch stretch);

typedef struct {
    ClewFileStretch stretch;
    gboolean owns_descriptor;
    gboolean may_grow;
    ClewByteArray opening; /* the header, and the records of the process and its state */
    guint64 indexes;       /* their offset, or 0 if the stream is all plain records */
    ClewStreamIndex index; /* in this machine's byte order */
    ClewByteArray block;
} ClewStreamFile;

ClewStreamFile *clew_stream_file_new(ClewFileStretch stretch, gboolean owns_descriptor);
void clew_stream_file_free(ClewStreamFile *file);

/* A place among the records after the opening. It starts as zeros, and outlives the file's being
 * open. */
typedef struct {
    guint64 position;
    guint64 block; /* the offset of the latest that was read, and the position of its end */
    guint64 block_end;
} ClewStreamCursor;

typedef enum {
    CLEW_PIECE_READ,
    CLEW_PIECE_END,
    CLEW_PIECE_DAMAGED,
    CLEW_PIECE_DROPPED, /* the rank has meanwhile dropped what comes next; start again */
} ClewPiece;

/* Appends whole records from the cursor on, and moves it past them. The cursor may then be moved
 * back to any of them, but not into an abridgement. */
ClewPiece clew_stream_file_read(ClewStreamFile *file, ClewStreamCursor *cursor,
                                ClewByteArray *records);

/* The same, but it passes over blocks that name no place in the program. */
ClewPiece clew_stream_file_read_definitions(ClewStreamFile *file, ClewStreamCursor *cursor,
                                            ClewByteArray *records);

/* Appends a record for each set of tallies that lies apart. */
void clew_stream_file_read_tallies(const ClewStreamFile *file, ClewByteArray *records);

/* Replaces `plain` with the stream as it would be without compression. It lacks its last zero if it
 * is damaged. */
void clew_stream_file_load(ClewStreamFile *file, ClewByteArray *plain);

/* The bytes of records that loading it would give, or a few more. */
guint64 clew_stream_file_measure(const ClewStreamFile *file);

/* Each thread has one. */
ClewBlockCodec *clew_own_block_codec(void);
