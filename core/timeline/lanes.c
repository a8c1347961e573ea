#include "timeline/lanes.h"

guint32 clew_count_inner_lanes(const ClewBars *bars, guint32 rank) {
    guint32 count = 0;
    for (guint32 track = bars->first_track[rank]; track < bars->first_track[rank + 1]; track++)
        count += clew_bars_track(bars, track)->n_frames + 1U;
    return count > 1 ? count : 0;
}

static guint count_unfolded(const ClewRankLanes *lanes) {
    return lanes->bars && lanes->unfolded ? lanes->unfolded->len : 0;
}

gboolean clew_lanes_are_unfolded(const ClewRankLanes *lanes, guint32 rank) {
    return count_unfolded(lanes) > 0 && clew_ids_contain(lanes->unfolded, rank);
}

guint32 clew_lane_of_rank(const ClewRankLanes *lanes, guint32 rank) {
    guint32 number = rank;
    for (guint i = 0; i < count_unfolded(lanes) && clew_ids_get(lanes->unfolded, i) < rank; i++)
        number += clew_count_inner_lanes(lanes->bars, clew_ids_get(lanes->unfolded, i));
    return number;
}

static ClewLane inner_lane(const ClewBars *bars, guint32 rank, guint32 number) {
    for (guint32 track = bars->first_track[rank];; track++) {
        guint32 n_frames = clew_bars_track(bars, track)->n_frames;
        if (number <= n_frames)
            return (ClewLane){rank, track, number < n_frames ? number : CLEW_NONE};
        number -= n_frames + 1;
    }
}

ClewLane clew_lane_at(const ClewRankLanes *lanes, guint32 number) {
    for (guint i = 0; i < count_unfolded(lanes) && clew_ids_get(lanes->unfolded, i) < number; i++) {
        guint32 rank = clew_ids_get(lanes->unfolded, i);
        guint32 n_inner = clew_count_inner_lanes(lanes->bars, rank);
        if (number - rank <= n_inner)
            return inner_lane(lanes->bars, rank, number - rank - 1);
        number -= n_inner;
    }
    return (ClewLane){MIN(number, lanes->n_ranks - 1), CLEW_NONE, CLEW_NONE};
}
