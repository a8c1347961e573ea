#include "formats/parts/follower.h"

#include "formats/parts/reel.h"

/* Less would have a rank's definitions abridged again for every few calls. */
enum { LEAST_KEPT = 1 << 14 };

struct ClewFollower {
    char *path;
    guint64 most_kept;
    ClewReel *reel;
    GArray *blocks_ends; /* by rank */
};

ClewFollower *clew_follower_new(const char *bundle, guint64 most_kept) {
    ClewFollower follower = {g_strdup(bundle), most_kept, clew_reel_new(NULL, NULL),
                             g_array_new(FALSE, TRUE, sizeof(guint64))};
    return g_memdup2(&follower, sizeof follower);
}

void clew_follower_free(ClewFollower *follower) {
    g_free(follower->path);
    clew_reel_free(follower->reel);
    g_array_unref(follower->blocks_ends);
    g_free(follower);
}

ClewHistory *clew_follower_look(ClewFollower *follower, const ClewProgress *progress,
                                GError **error) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(follower->path, error);
    if (!bundle)
        return NULL;
    ClewWinding winding = {CLEW_END_OF_TIME,
                           MAX(follower->most_kept / MAX(bundle->ranks->len, 1), LEAST_KEPT)};
    follower->reel->bundle = bundle;
    follower->reel->ranks = bundle->ranks;
    return clew_reel_read(follower->reel, &(ClewReelReading){.winding = &winding}, progress, error);
}

gboolean clew_follower_sees_all_busy(ClewFollower *follower) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(follower->path);
    gboolean are_busy = ranks->len > 0;
    for (guint i = 0; i < ranks->len; i++) {
        guint32 rank = clew_ids_get(ranks, i);
        g_autofree char *path = clew_bundle_stream_path(follower->path, rank);
        g_auto(ClewRecords) records = {0};
        if (!clew_records_open(&records, path, NULL))
            return FALSE;
        g_array_set_size(follower->blocks_ends, MAX(follower->blocks_ends->len, rank + 1));
        guint64 *end = &g_array_index(follower->blocks_ends, guint64, rank);
        are_busy &= records.file->index.blocks_end > *end;
        *end = records.file->index.blocks_end;
    }
    return are_busy;
}
