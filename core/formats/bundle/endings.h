/* How a rank ended, from its stream's header and its last calls. */
#pragma once

#include "formats/stream/stream.h"

/* Whether it exited or faulted, so that it was not polling any more. */
gboolean clew_ended_itself(const ClewRecords *records);

void clew_stream_note_ending(const ClewStream *stream, const ClewRecords *records,
                             gboolean damaged);
