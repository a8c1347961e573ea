/* Reads the frames and regions of one stream. */
#pragma once

#include "formats/bundle/reader.h"

/* With the scalars that every frame of a bundle has. */
ClewFrames *clew_bundle_frames_new(void);

ClewOpenFrame *clew_open_frame_new(void);
void clew_open_frame_free(ClewOpenFrame *frame);

/* Gives up the frame and the regions that are open where calls were dropped. */
void clew_stream_pass_gap(ClewRankReader *reader, ClewBytes *body);

void clew_stream_read_frame_record(ClewRankReader *reader, ClewRecord type, ClewBytes *body);
void clew_stream_finish_frames(const ClewRankReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOpenFrame, clew_open_frame_free)
