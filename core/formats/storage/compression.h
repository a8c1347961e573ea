/* Writes a stream as the tracer would have, but without the room that a running rank needs. */
#pragma once

#include "formats/storage/stream-file.h"

/* Replaces `stored` with a file that loads as `plain`. One that is short or damaged stays as it is.
 */
void clew_stream_compress(ClewBytes plain, ClewByteArray *stored);
