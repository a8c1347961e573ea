#include "formats/storage/stream-file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_OPENING = 1 << 10,
    LONGEST_OPENING = 1 << 16,
    MOST_TRIES = 20, /* against a rank that changes its file meanwhile */
    MOST_TALLIES = 64,
};

gsize clew_stretch_read(ClewFileStretch stretch, guint64 at, gpointer bytes, gsize size) {
    gsize done = 0;
    size = at < stretch.size ? MIN(size, stretch.size - at) : 0;
    while (done < size) {
        ssize_t n = pread(stretch.descriptor, (char *)bytes + done, size - done,
                          (off_t)(stretch.offset + at + done));
        if (n == 0 || (n < 0 && errno != EINTR))
            break;
        done += (gsize)MAX(n, 0);
    }
    return done;
}

gboolean clew_stretch_copy(ClewFileStretch stretch, FILE *out) {
    char piece[1 << 16];
    for (guint64 at = 0, n; at < stretch.size; at += n) {
        errno = EIO;
        n = clew_stretch_read(stretch, at, piece, sizeof piece);
        if (n == 0 || fwrite(piece, 1, n, out) < n)
            return FALSE;
    }
    return TRUE;
}

guint64 clew_stretch_checksum(ClewFileStretch stretch) {
    guint64 words[(1 << 13) + 1];
    guint64 sum = stretch.size;
    for (guint64 at = 0, n;
         (n = clew_stretch_read(stretch, at, words, sizeof words - sizeof *words)); at += n) {
        memset((char *)words + n, 0, sizeof *words);
        for (gsize i = 0; i * sizeof *words < n; i++) {
            sum = (sum ^ GUINT64_FROM_LE(words[i])) * 0x9e3779b97f4a7c15U;
            sum ^= sum >> 32;
        }
    }
    return sum;
}

static void free_codec(gpointer codec) {
    clew_block_codec_clear(codec);
    g_free(codec);
}

ClewBlockCodec *clew_own_block_codec(void) {
    static GPrivate own = G_PRIVATE_INIT(free_codec);
    if (!g_private_get(&own))
        g_private_set(&own, g_new0(ClewBlockCodec, 1));
    return g_private_get(&own);
}

/* Appends as many of the bytes as there are, and returns whether that is all. */
static gboolean append_bytes(const ClewStreamFile *file, guint64 at, guint64 size,
                             ClewByteArray *out) {
    guint64 there = at < file->stretch.size ? MIN(size, file->stretch.size - at) : 0;
    guint8 *end = clew_byte_array_reserve(out, there);
    gsize n = end ? clew_stretch_read(file->stretch, at, end, there) : 0;
    out->size += n;
    return n == size;
}

static ClewStreamIndex choose_index(const ClewStreamIndexes *indexes) {
    ClewStreamIndex own = indexes->indexes[indexes->generation % 2];
    return (ClewStreamIndex){le64toh(own.first_block), le64toh(own.abridgement),
                             le64toh(own.gap_start),   le64toh(own.gap_end),
                             le64toh(own.blocks_end),  le64toh(own.open_block),
                             le64toh(own.last_tallies)};
}

/* Returns whether the index has changed. What it leads to was written before it. */
static gboolean refresh(ClewStreamFile *file) {
    ClewStreamIndexes seen[2] = {0};
    ClewStreamIndex old = file->index;
    struct stat status;
    for (int i = 0;
         file->indexes && i < MOST_TRIES && (i < 2 || memcmp(seen, seen + 1, sizeof *seen) != 0);
         i++)
        clew_stretch_read(file->stretch, file->indexes, &seen[i % 2], sizeof *seen);
    if (file->indexes)
        file->index = choose_index(seen);
    if (file->owns_descriptor && fstat(file->stretch.descriptor, &status) == 0)
        file->stretch.size = (guint64)status.st_size;
    return memcmp(&old, &file->index, sizeof old) != 0;
}

/* Returns FALSE if the records that it has run into the end of what was read. */
static gboolean read_opening(ClewStreamFile *file, gsize most) {
    file->opening.size = 0;
    gboolean has_more = append_bytes(file, 0, most, &file->opening);
    if (file->opening.size < sizeof(ClewStreamHeader))
        return TRUE;
    ClewBytes rest = clew_byte_array_bytes(&file->opening);
    ClewBytes body;
    rest.next += file->opening.size = sizeof(ClewStreamHeader);
    for (const ClewRecord *type = (const ClewRecord[]){CLEW_RECORD_PROCESS, CLEW_RECORD_STATE, 0};
         clew_bytes_record(&rest, &body) == (*type ? *type : CLEW_RECORD_INDEX); type++) {
        if (!*type) {
            if (clew_bytes_length(body) >= sizeof(ClewStreamIndexes)) {
                file->indexes = (guint64)(body.next - file->opening.data);
                file->index = choose_index((const ClewStreamIndexes *)body.next);
            }
            break;
        }
        file->opening.size = (gsize)(rest.next - file->opening.data);
    }
    return !rest.damaged || !has_more;
}

ClewStreamFile *clew_stream_file_new(ClewFileStretch stretch, gboolean owns_descriptor) {
    ClewStreamFile *file = g_new(ClewStreamFile, 1);
    *file = (ClewStreamFile){stretch, owns_descriptor};
    if (!read_opening(file, USUAL_OPENING))
        read_opening(file, LONGEST_OPENING);
    if (!file->indexes)
        file->index.open_block = file->opening.size;
    return file;
}

void clew_stream_file_free(ClewStreamFile *file) {
    if (file->owns_descriptor)
        close(file->stretch.descriptor);
    clew_byte_array_clear(&file->opening);
    clew_byte_array_clear(&file->block);
    g_free(file);
}

/* The bytes of the whole records at the start. Sets whether a zero follows them. */
static gsize measure_records(ClewBytes bytes, gboolean *is_ended) {
    const guint8 *start = bytes.next;
    const guint8 *end = start;
    for (ClewBytes body; clew_bytes_record(&bytes, &body);)
        end = bytes.next;
    *is_ended = !bytes.damaged;
    return (gsize)(end - start);
}

/* A record's type is written last, but a read may take the bytes in any order. So a second read
 * gets what the first has found. */
static ClewPiece read_open_block(ClewStreamFile *file, ClewStreamCursor *cursor,
                                 ClewByteArray *records) {
    guint64 at = file->index.open_block + (cursor->position - file->index.blocks_end);
    gsize first = records->size;
    gsize size = 0;
    gboolean is_ended = file->index.open_block == 0;
    gboolean has_more = TRUE;
    for (guint64 most = CLEW_USUAL_BLOCK_BYTES; !size && !is_ended && has_more; most *= 2) {
        has_more = append_bytes(file, at, most, records);
        size =
            records->has_failed
                ? 0
                : measure_records((ClewBytes){records->data + first, records->data + records->size},
                                  &is_ended);
        records->size = first;
    }
    if (!file->may_grow)
        records->size += size;
    else if (!append_bytes(file, at, size, records))
        return CLEW_PIECE_DAMAGED;
    cursor->position += size;
    return size                         ? CLEW_PIECE_READ
           : is_ended || file->may_grow ? CLEW_PIECE_END
                                        : CLEW_PIECE_DAMAGED;
}

static gboolean read_header(const ClewStreamFile *file, guint64 offset, ClewBlockHeader *header) {
    ClewBlockHeader own;
    if (!offset || clew_stretch_read(file->stretch, offset, &own, sizeof own) < sizeof own)
        return FALSE;
    *header = (ClewBlockHeader){le64toh(own.next),  0,
                                le64toh(own.start), le64toh(own.end),
                                le32toh(own.size),  own.has_definitions};
    return header->start < header->end;
}

/* Returns the offset of the block that holds the cursor's position, or 0. */
static guint64 find_block(const ClewStreamFile *file, const ClewStreamCursor *cursor,
                          ClewBlockHeader *header) {
    const ClewStreamIndex *index = &file->index;
    guint64 offset = cursor->block ? cursor->block : index->first_block;
    if (index->abridgement && cursor->position >= index->gap_start &&
        cursor->block_end <= index->gap_end)
        offset = index->abridgement;
    if (!read_header(file, offset, header))
        return 0;
    while (header->end <= cursor->position) {
        guint64 end = header->end;
        if (!read_header(file, offset = header->next, header) || header->start != end)
            return 0;
    }
    return header->start <= cursor->position ? offset : 0;
}

static ClewPiece read_block(ClewStreamFile *file, ClewStreamCursor *cursor,
                            gboolean only_definitions, ClewByteArray *records) {
    const ClewStreamIndex *index = &file->index;
    ClewBlockHeader header;
    if (index->abridgement && cursor->position > index->gap_start &&
        cursor->position < index->gap_end)
        return CLEW_PIECE_DROPPED;
    guint64 offset = find_block(file, cursor, &header);
    if (!offset)
        return CLEW_PIECE_DAMAGED;
    gsize first = records->size;
    guint64 n_passed = cursor->position - header.start;
    file->block.size = 0;
    if (!only_definitions || header.has_definitions) {
        if (!append_bytes(file, offset, sizeof header + header.size, &file->block) ||
            le64toh(((const ClewBlockHeader *)file->block.data)->start) != header.start ||
            !clew_block_unpack(clew_own_block_codec(), clew_byte_array_bytes(&file->block),
                               records) ||
            (offset != index->abridgement && records->size - first != header.end - header.start))
            return CLEW_PIECE_DAMAGED;
        records->size -= n_passed;
        if (n_passed > 0)
            memmove(records->data + first, records->data + first + n_passed, records->size - first);
    }
    *cursor = (ClewStreamCursor){header.end, offset, header.end};
    return CLEW_PIECE_READ;
}

static ClewPiece read_piece(ClewStreamFile *file, ClewStreamCursor *cursor,
                            gboolean only_definitions, ClewByteArray *records) {
    gsize first = records->size;
    /* The oldest blocks of a ring are the next to go, and reading the beginning has taken time. */
    if (file->may_grow && cursor->position == file->index.gap_start)
        refresh(file);
    for (int i = 0; i < MOST_TRIES; i++) {
        ClewStreamCursor moved = *cursor;
        gboolean is_open = cursor->position >= file->index.blocks_end;
        ClewPiece piece = is_open ? read_open_block(file, &moved, records)
                                  : read_block(file, &moved, only_definitions, records);
        gboolean is_stale =
            file->may_grow && (is_open || piece == CLEW_PIECE_DAMAGED) && refresh(file);
        if (piece != CLEW_PIECE_READ || is_stale)
            records->size = first;
        if (!is_stale) {
            *cursor = moved;
            return piece;
        }
    }
    return CLEW_PIECE_END;
}

ClewPiece clew_stream_file_read(ClewStreamFile *file, ClewStreamCursor *cursor,
                                ClewByteArray *records) {
    return read_piece(file, cursor, FALSE, records);
}

ClewPiece clew_stream_file_read_definitions(ClewStreamFile *file, ClewStreamCursor *cursor,
                                            ClewByteArray *records) {
    return read_piece(file, cursor, TRUE, records);
}

static void append_tallies(const ClewStreamFile *file, guint64 offset, int depth,
                           ClewByteArray *records) {
    ClewTalliesHeader header;
    if (!offset || depth == MOST_TALLIES ||
        clew_stretch_read(file->stretch, offset, &header, sizeof header) < sizeof header)
        return;
    append_tallies(file, le64toh(header.previous), depth + 1, records);
    g_auto(ClewByteArray) body = {0};
    if (append_bytes(file, offset + offsetof(ClewTalliesHeader, size),
                     sizeof header.size + le64toh(header.size), &body))
        clew_byte_array_add_record(records, CLEW_RECORD_TALLIES, NULL, 0,
                                   clew_byte_array_bytes(&body));
}

void clew_stream_file_read_tallies(const ClewStreamFile *file, ClewByteArray *records) {
    append_tallies(file, file->index.last_tallies, 0, records);
}

guint64 clew_stream_file_measure(const ClewStreamFile *file) {
    const ClewStreamIndex *index = &file->index;
    guint64 dropped = MIN(index->gap_end - index->gap_start, index->blocks_end);
    guint64 rest = file->stretch.size - MIN(index->open_block, file->stretch.size);
    return index->blocks_end - dropped +
           (index->first_block ? MIN(rest, CLEW_USUAL_BLOCK_BYTES) : rest);
}

/* A rank that runs could be followed for ever, so reading ends with its open block. */
static ClewPiece load_records(ClewStreamFile *file, ClewByteArray *plain) {
    ClewStreamCursor cursor = {0};
    ClewPiece piece;
    while ((piece = clew_stream_file_read(file, &cursor, plain)) == CLEW_PIECE_READ)
        if (file->may_grow && cursor.position > file->index.blocks_end &&
            cursor.position - file->index.blocks_end < CLEW_USUAL_BLOCK_BYTES / 2)
            return CLEW_PIECE_END;
    return piece;
}

void clew_stream_file_load(ClewStreamFile *file, ClewByteArray *plain) {
    ClewPiece piece = CLEW_PIECE_DROPPED;
    for (int i = 0; i < MOST_TRIES && piece == CLEW_PIECE_DROPPED; i++) {
        plain->size = 0;
        clew_byte_array_add(plain, file->opening.data, file->opening.size);
        if (!file->indexes) {
            append_bytes(file, plain->size, file->stretch.size, plain);
            return;
        }
        piece = load_records(file, plain);
    }
    clew_stream_file_read_tallies(file, plain);
    if (piece != CLEW_PIECE_DAMAGED)
        clew_byte_array_add(plain, "", 1);
}
