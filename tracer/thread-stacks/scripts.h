/* Reads another thread's Python frames. That thread may wake and free them meanwhile, so a fault in
 * the reading only ends it. */
#pragma once

#include "python/frames.h"

#include <sys/types.h>

/* Call it once, before the reading thread starts. */
void clew_prepare_scripts(void);

size_t clew_read_script_frames(pid_t thread, ClewPythonFrame *frames, size_t room);
bool clew_read_script_line(const ClewPythonFrame *frame, ClewPythonLine *line);
