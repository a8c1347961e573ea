#include "formats/cache/index-checksum.h"

#include "base/parallel.h"

#include <unistd.h>
#include <xxhash.h>

/* Small enough to be hashed while it is in the core's cache. */
enum { PIECE_BYTES = 1 << 18 };

typedef struct {
    char *piece;
    guint64 sum;
    gboolean has_failed;
} Share;

typedef struct {
    int descriptor;
    off_t size;
    Share shares[CLEW_MOST_WORKERS];
} Summing;

/* Through a mapping, every page would count as the process's memory, and a bad disk would kill it.
 * The seed ties a piece to its place. */
static void add_piece(gpointer data, guint worker, guint item) {
    Summing *summing = data;
    Share *share = &summing->shares[worker];
    off_t offset = (off_t)item * PIECE_BYTES;
    gsize size = (gsize)MIN(summing->size - offset, PIECE_BYTES);
    if (!share->piece)
        share->piece = g_malloc(PIECE_BYTES);
    if (pread(summing->descriptor, share->piece, size, offset) == (gssize)size)
        share->sum += XXH3_64bits_withSeed(share->piece, size, item);
    else
        share->has_failed = TRUE;
}

static gboolean sum_up(int descriptor, off_t size, guint64 *sum) {
    Summing summing = {descriptor, size};
    guint n_pieces = (guint)((size + PIECE_BYTES - 1) / PIECE_BYTES);
    clew_pipeline_run(
        &(ClewPipeline){n_pieces, clew_count_workers(n_pieces), add_piece, .data = &summing}, NULL);
    gboolean is_read = TRUE;
    *sum = 0;
    for (guint i = 0; i < CLEW_MOST_WORKERS; i++) {
        *sum += summing.shares[i].sum;
        is_read &= !summing.shares[i].has_failed;
        g_free(summing.shares[i].piece);
    }
    return is_read;
}

gboolean clew_index_append_checksum(int descriptor) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    guint64 sum;
    return size > 0 && sum_up(descriptor, size, &sum) &&
           pwrite(descriptor, &sum, sizeof sum, size) == sizeof sum;
}

gboolean clew_index_is_intact(int descriptor) {
    guint64 stated;
    guint64 sum;
    off_t size = lseek(descriptor, -(off_t)sizeof stated, SEEK_END);
    return size > 0 && pread(descriptor, &stated, sizeof stated, size) == sizeof stated &&
           sum_up(descriptor, size, &sum) && sum == stated;
}
